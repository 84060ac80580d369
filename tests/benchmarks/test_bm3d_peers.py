"""The image denoisers beside other implementations of BM3D, with both sides on one core."""

from functools import partial

import numpy as np
import pytest

from denoisebench import denoise
from denoisebench_plugins.denoisers.bm3d import bm3d
from denoisebench_plugins.noises.correlated import correlated
from denoisebench_plugins.noises.kernels import unit_kernel
from tests.benchmarks.inputs import SIGMA, camera, draws
from tests.benchmarks.timing import Job, compare
from tests.conftest import DATA
from tests.plugins.support.imaging.pictures import psnr

pytestmark = pytest.mark.usefixtures("one_core")


def test_the_bm3d_package(benchmark, request):
    pytest.importorskip("bm3d")
    targets = {"bm3d": (20, 50), "qmap-patch": (10, 30), "qmap-vq": (8, 20)}
    if DATA is not None:
        request.getfixturevalue("data_folder")
        targets |= {"ffdnet": (), "dncnn": ()}
    jobs = [
        Job(f"{name}, 256×256", partial(denoise, name, sigma=SIGMA), *ratios)
        for name, ratios in targets.items()
    ]
    theirs = partial(denoise, "bm3d-reference", sigma=SIGMA)
    compare(benchmark, jobs, "PyPI bm3d", theirs, draws(camera(256)))


@pytest.mark.parametrize("kernel", ["gaussian", "horizontal"])
def test_the_bm3d_package_on_correlated_noise(benchmark, kernel, monkeypatch):
    package = pytest.importorskip("bm3d")
    # The package still calls the name that NumPy has removed.
    monkeypatch.setattr(np, "trapz", np.trapezoid, raising=False)
    profile = package.BM3DProfile()
    profile.num_threads = 1
    spectrum = abs(256 * SIGMA * np.fft.fft2(unit_kernel(kernel, None, 2), (256, 256))) ** 2
    clean, estimates = camera(256), []
    y, noise = correlated(clean, SIGMA, kernel=kernel, rng=np.random.default_rng(0))

    def theirs(y):
        estimates.append(package.bm3d(y, spectrum, profile))

    ours = partial(bm3d, sigma=SIGMA, noise=noise)
    job = Job(f"bm3d given a spectrum ({kernel}), 256×256", ours, must=20, aim=50)
    compare(benchmark, [job], "PyPI bm3d", theirs, [y], rounds=3)
    assert psnr(clean, ours(y)) > psnr(clean, estimates[0])


def bm3dcpu(vapoursynth, y, **search):
    """Both stages, at the two values of `sigma` that score best under a true σ of 25."""

    def filled(n, f):
        frame = f.copy()
        np.asarray(frame[0])[:] = y
        return frame

    core, (height, width) = vapoursynth.core, y.shape
    blank = core.std.BlankClip(width=width, height=height, format=vapoursynth.GRAYS, length=1)
    noisy = core.std.ModifyFrame(blank, blank, filled)
    basic = core.bm3dcpu.BM3D(noisy, sigma=37, **search)
    with core.bm3dcpu.BM3D(noisy, ref=basic, sigma=29, **search).get_frame(0) as frame:
        return np.array(frame[0])


@pytest.mark.parametrize("side", [256, 512])
@pytest.mark.parametrize(("preset", "step", "reach"), [("best", 3, 19), ("fast", 4, 9)])
def test_bm3dcpu(benchmark, preset, step, reach, side):
    """VapourSynth's plugin, which needs Python 3.12. Each row gives both sides' PSNR."""
    vapoursynth = pytest.importorskip("vapoursynth")
    if not hasattr(vapoursynth.core, "bm3dcpu"):
        pytest.skip("VapourSynth has no bm3dcpu plugin")
    vapoursynth.core.num_threads = 1
    inputs = draws(clean := camera(side))
    ours = partial(bm3d, sigma=SIGMA, preset=preset)
    theirs = partial(bm3dcpu, vapoursynth, block_step=step, bm_range=reach)

    def quality(function):
        return f"{np.mean([psnr(clean, function(y)) for y in inputs]):.2f} dB"

    job = Job(f"bm3d ({preset}), {side}×{side}, {quality(ours)}", ours, aim=1)
    peer = f"bm3dcpu, step {step}, range {reach}, {quality(theirs)}"
    compare(benchmark, [job], peer, theirs, inputs)
