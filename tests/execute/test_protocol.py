"""What each denoiser is given, and how its estimate is scored."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import denoisebench
from denoisebench import Dataset, InputError, Pair, component
from denoisebench.analysis.gap import gap_to_optimum
from denoisebench.analysis.scores import tabulate
from tests.project import scores


def run(items, denoisers=("identity",), metrics=("mse",), **sections):
    source = {"use": items if callable(items) else lambda: items, "label": "data"}
    suite = {"sources": [source], "noise": {"sigma255": 25}} | sections
    return denoisebench.run(suite | {"denoisers": denoisers, "metrics": metrics}, jobs=1).results


def test_noise_is_not_clipped_and_the_estimate_is():
    black = {"black": np.zeros((512, 512))}
    ratio = lambda **protocol: run(black, metrics=["mse-ratio"], protocol=protocol)["mse-ratio"][0]  # noqa: E731
    assert ratio(clip_estimate=False) == pytest.approx(1, abs=0.01)
    assert ratio() == pytest.approx(0.5, abs=0.01)
    assert ratio(clip_estimate=False, clip_noisy=True) == pytest.approx(0.5, abs=0.01)


def test_rounding_and_the_border_apply_to_images_alone():
    def framed(y, sigma):
        y[...] = 9
        y[(slice(1, -1),) * y.ndim] = 0.4 / 255
        return y

    items = {"image": np.zeros((6, 6)), "signal": np.zeros(6)}
    protocol = {"round_8bit": True, "crop_border": 1}
    results = run(items, [framed], protocol=protocol, noise={"sigma": 0.1})
    assert list(results.mse) == [0, pytest.approx(27, abs=1e-3)]


@pytest.mark.parametrize(
    ("noise", "sigma"),
    [({"sigma": 3}, 3), ({"variance": 4}, 2), ({"sigma255": 51}, 2), ({"snr_db": 20}, 0.5)],
)
def test_the_four_ways_to_give_a_level(noise, sigma):
    data = Dataset(["flat"], lambda _: np.full(20_000, 5.0), data_range=(0, 10))
    (row,) = run(data, noise=noise).itertuples()
    assert (row.level, row.sigma) == (*noise.values(), pytest.approx(sigma))
    assert row.mse == pytest.approx(sigma**2, rel=0.05)


def test_images_are_brought_to_the_unit_range_or_refused():
    image = np.full((8, 8), 100, dtype=np.uint8)
    data = Dataset(["a"], lambda _: image, data_range=(0, 255))
    results = run(data, [lambda y, sigma: 0 * y + 116 / 255], ["psnr"])
    assert results.psnr[0] == pytest.approx(24.048, abs=1e-3)
    with pytest.raises(InputError, match="declare the source's `data_range`"):
        run({"a": image})


def test_blind_denoisers_get_an_estimate_and_metrics_the_truth():
    def told(clean, estimate, *, sigma):
        return estimate[0] / sigma

    noise = {"sigma": 0.3, "blind": True}
    ratio = run({"a": np.zeros(5000)}, [lambda y, s: 0 * y + s], [told], noise=noise).told[0]
    assert 0 < abs(ratio - 1) < 0.08


def test_pairs_get_no_noise_and_one_case_each():
    pair = Pair(np.zeros(4), np.full(4, 2.0), sigma=0.5)
    results = run({"a": pair}, noise={"sigma": [1, 2]}, repeats=3)
    assert results[["level", "sigma", "mse"]].to_numpy().tolist() == [[0, 0.5, 4]]


def test_what_does_not_apply_is_skipped_with_the_reason():
    @component(accepts=["gray"])
    def gray_only(y, sigma):
        return y

    results = run({"a": np.zeros(9)}, [gray_only, "mmse"], noise={"sigma": 1})
    assert list(results.status) == ["skipped", "skipped"]
    assert results.message[0] == "it takes gray images, not 1-D signals"
    assert "model" in results.message[1]


def test_too_small_an_image_keeps_its_psnr():
    (row,) = run({"a": np.zeros((5, 5))}, metrics=["psnr", "ssim"]).itertuples()
    assert (row.status, np.isfinite(row.psnr), np.isnan(row.ssim)) == ("ok", True, True)
    assert row.message.startswith("ssim: ")


def test_scores_do_not_depend_on_order_company_or_workers(project):
    project.write(
        "mine.py",
        """
        import numpy as np

        def dither(y, sigma, *, rng):
            return y + rng.normal(size=y.shape) + np.random.normal(size=y.shape)

        def spoil(y, sigma):
            assert y.dtype == float and y.flags.c_contiguous
            np.seterr(all="raise")
            y[:] = 0
            return y
        """,
    )

    def results(count, levels, denoisers, jobs):
        sources = [{"use": "iid", "with": {"count": count, "length": 50}}]
        sections = {"sources": sources, "noise": {"sigma": levels}, "repeats": 2}
        found = project.run(*denoisers, **sections, options={"jobs": jobs, "cache": False})
        return scores(found).set_index(["item", "level", "repeat", "denoiser"])

    few = results(2, [0.1], ["identity", "mine.py:dither"], jobs=1)
    many = results(3, [1, 0.1], ["mine.py:spoil", "mine.py:dither", "identity"], jobs=2)
    pd.testing.assert_frame_equal(many.loc[few.index], few, check_exact=True)
    assert few.mse.is_unique
    assert (many.groupby(["item", "level", "repeat"]).noise_checksum.nunique() == 1).all()


def test_exported_inputs_are_the_ones_that_denoisers_get(project):
    run = project.run(repeats=2)
    clean = {f"wave{i}": np.sin(np.arange(64) / (5 + i)) for i in range(2)}
    inputs = denoisebench.noisy_inputs(project.folder / "suite.yaml")
    errors = [np.mean((case.noisy - clean[case.item.removesuffix(".npy")]) ** 2) for case in inputs]
    assert errors == pytest.approx(list(run.results.mse))


def test_a_script_needs_no_main_guard(project):
    script = project.write(
        "script.py",
        """
        import denoisebench

        print("started")
        GAIN = 0.5

        def shrink(y, sigma):
            return GAIN * y

        suite = dict(sources="waves.py:waves", noise={"sigma": 1}, denoisers=shrink, metrics="mse")
        print(denoisebench.run(suite, jobs=2))
        """,
    )
    done = subprocess.run(
        [sys.executable, script], cwd=project.folder, capture_output=True, text=True
    )
    assert done.stdout == "started\n<Run 'suite': 2 ok>\n", done.stderr


@pytest.mark.parametrize(
    ("noise", "is_optimal"),
    [
        ({"use": "denoisebench_plugins.noises.gaussian:gaussian"}, True),
        ({"with": {"clip": False}}, True),
        ({"with": {"clip": True}}, False),
        ({"blind": True}, False),
        ({"use": "correlated"}, False),
    ],
)
def test_the_optimum_follows_from_the_declared_noise_and_not_from_its_name(
    project, noise, is_optimal
):
    sources = [{"use": "iid", "with": {"length": 100, "count": 1}}]
    done = project.run("mmse", "identity", sources=sources, noise=noise | {"sigma": 0.1})
    assert (gap_to_optimum(*tabulate(done)) is not None) == is_optimal


def test_two_channels_are_not_taken_for_an_image():
    stereo = {"song": np.random.default_rng(0).uniform(-0.4, 0.4, (2000, 2))}
    with pytest.raises(InputError, match="may be several signals or a thin image"):
        run(stereo, noise={"sigma": 0.01})
    strip = Dataset(["strip"], lambda _: np.full((2000, 2), 0.5), layout="image")
    assert run(strip, noise={"sigma": 0.01}).mse[0] == pytest.approx(1e-4, rel=0.1)
