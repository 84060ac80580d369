import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import soundfile
import tifffile
from PIL import Image
from scipy.io import loadmat, savemat

from denoisebench import InputError
from denoisebench_plugins.commands.denoise import denoise
from tests.plugins.commands.calling import output_of

NOISE = np.random.default_rng(0).standard_normal((5, 48, 48))
COUNTS = np.random.default_rng(0).poisson(0.3, (64, 64)).astype(np.uint16)


@pytest.fixture(autouse=True)
def _probe(tmp_path):
    (tmp_path / "probe.py").write_text("def level(y, sigma):\n    return 0 * y + sigma\n")


call = partial(output_of, denoise)


def test_frames_share_a_sigma_unless_theirs_is_clearly_another():
    sigmas = np.array([100, 100, 0, 100, 300])  # The middle frame is the first to be tried.
    tifffile.imwrite("in.tif", np.rint(5000 + NOISE * sigmas[:, None, None]).astype(np.uint16))
    assert "Denoised 5 frames" in call("in.tif out.tif --use probe.py:level --keep-depth")
    told = tifffile.imread("out.tif").mean(axis=(1, 2))
    np.testing.assert_allclose(told, sigmas, rtol=0.1)
    assert told[0] == told[1] == told[3]


def test_an_image_denoiser_takes_a_volume_by_slices():
    tifffile.imwrite("in.tif", NOISE.astype("f4"), imagej=True, metadata={"axes": "ZYX"})
    assert "slice by slice" in call("in.tif a.tif --use probe.py:level --sigma 1")
    assert "slice" not in call("in.tif b.tif --use wavelet")
    assert tifffile.imread("b.tif").std() < 0.3


def test_a_stack_is_never_in_memory_at_once():
    frames = np.tile(np.rint(100 + 9 * NOISE[0]).astype(np.uint16), (60, 4, 4))
    tifffile.imwrite("in.tif", frames)
    tifffile.imwrite("first.tif", frames[0])
    call("first.tif warm.tif --use gaussian-blur --sigma-counts 9 --float")
    tracemalloc.start()
    call("in.tif out.tif --use gaussian-blur --sigma-counts 9 --float")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < frames.nbytes
    np.testing.assert_array_equal(tifffile.imread("out.tif")[-1], tifffile.imread("warm.tif"))


@pytest.mark.parametrize(("option", "dtype"), [("", "f4"), ("--keep-depth", "u2")])
def test_faint_counts_keep_their_sum(option, dtype):
    tifffile.imwrite("in.tif", COUNTS)
    assert "counts" in call(f"in.tif out.tif --use gaussian-blur --with width=3 {option}")
    assert tifffile.imread("out.tif").dtype == dtype
    assert tifffile.imread("out.tif").sum() == pytest.approx(COUNTS.sum(), rel=0.01)


def test_a_matlab_class_changes_only_if_asked():
    savemat("in.mat", {"x": COUNTS})
    assert "--float" in call("in.mat a.mat --use gaussian-blur")
    call("in.mat b.mat --use gaussian-blur --float")
    assert [loadmat(name)["x"].dtype for name in ("a.mat", "b.mat")] == ["u2", "f4"]


def test_floats_need_a_format_that_holds_them():
    Path("in").mkdir()
    for name in "a.png", "b.png", "b.tif":
        Image.fromarray(COUNTS).save(f"in/{name}")
    with pytest.raises(InputError, match=r"to hold floats, end it in \.tif"):
        call("in/a.png out.png --float")
    call("in out --float --use identity --sigma 0")
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.tif", "b.png.tif", "b.tif"]
    np.testing.assert_array_equal(tifffile.imread("out/a.tif"), COUNTS.astype("f4"), strict=True)


def test_sigma_of_a_recording_may_be_in_its_steps():
    soundfile.write("in.flac", 0.1 * NOISE[0, 0], 8000)
    assert "(50 counts)" in call("in.flac out.flac --use probe.py:level --sigma-counts 50")
    assert set(soundfile.read("out.flac", dtype="int16")[0]) == {50}


def test_what_another_format_cannot_keep_is_named():
    Image.new("L", (4, 4)).save("in.jpg", comment="day 3")
    assert "does not keep comment" in call("in.jpg out.png --use identity")


def test_a_message_spells_the_option_as_the_command_line_does():
    np.save("in.npy", NOISE)
    with pytest.raises(InputError, match="--layout"):
        call("in.npy out.npy")
