from functools import partial

import numpy as np
import pytest
import soundfile
import tifffile
from PIL import Image

from denoisebench import InputError
from denoisebench_plugins.commands.denoise import denoise
from tests.plugins.commands.calling import output_of

STEP = np.repeat([0.25, 0.75], 100)
NOISE = 0.05 * np.random.default_rng(0).standard_normal((24, 200))


@pytest.fixture(autouse=True)
def _probe(tmp_path):
    (tmp_path / "probe.py").write_text(
        "def level(y, sigma, *, times: float = 1):\n    return 0 * y + times * sigma\n"
    )


call = partial(output_of, denoise)


def error_ratio(estimate):
    return np.mean((estimate - STEP) ** 2) / 0.05**2


def test_an_image_keeps_its_depth():
    Image.fromarray(np.rint(65535 * (STEP + NOISE)).astype(np.uint16)).save("in.png")
    said = call("in.png out.png").partition("at an estimated σ of ")[2]
    assert float(said.split()[0]) == pytest.approx(0.05 * 65535, rel=0.1)
    with Image.open("out.png") as image:
        assert image.mode == "I;16"
        assert error_ratio(np.asarray(image) / 65535) < 0.1


def test_gray_saved_as_colour_is_denoised_as_gray():
    gray = Image.fromarray(np.rint(255 * (STEP + NOISE)).astype(np.uint8))
    gray.save("gray.png")
    gray.convert("RGB").save("rgb.png")
    call("gray.png a.tif --use wavelet")
    call("rgb.png b.tif --use wavelet")
    np.testing.assert_array_equal(
        tifffile.imread("b.tif"), np.dstack([tifffile.imread("a.tif")] * 3)
    )


def test_a_float_image_keeps_its_units():
    tifffile.imwrite("in.tif", (1000 * (STEP + NOISE) - 5000).astype(np.float32))
    assert "σ of 50." in call("in.tif out.tif --sigma 50")
    assert error_ratio((tifffile.imread("out.tif") + 5000) / 1000) < 0.1


def test_a_table_keeps_its_gaps_and_other_columns():
    table = np.column_stack([np.arange(200), STEP + NOISE[0]])
    table[7, 1] = np.nan
    np.savetxt("in.csv", table, delimiter=",", header="t,x", comments="")
    call("in.csv out.csv --column x --missing skip")
    times, values = np.loadtxt("out.csv", delimiter=",", skiprows=1).T
    np.testing.assert_array_equal(times, table[:, 0])
    assert np.flatnonzero(np.isnan(values)).tolist() == [7]
    assert error_ratio(np.nan_to_num(values, nan=0.25)) < 0.2


def test_every_channel_of_a_recording_is_denoised():
    soundfile.write("in.wav", (STEP + NOISE[:2]).T, 8000)
    call("in.wav out.wav")
    assert max(map(error_ratio, soundfile.read("out.wav")[0].T)) < 0.7


def test_sigma_and_parameters_reach_the_denoiser():
    Image.new("L", (2, 2)).save("in.png")
    call("in.png out.tif --use probe.py:level --sigma255 25 --with times=2")
    assert tifffile.imread("out.tif").tolist() == [[50, 50], [50, 50]]


def test_nothing_is_overwritten_unasked(tmp_path):
    (tmp_path / "in.txt").write_text("1\n2\n")
    with pytest.raises(InputError, match="--force"):
        call("in.txt in.txt --use identity")
    assert (tmp_path / "in.txt").read_text() == "1\n2\n"
    call("in.txt in.txt --use identity --force")
    assert np.loadtxt("in.txt").tolist() == [1, 2]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("in.png out.jpg", "format and depth"),
        ("in.png nowhere/out.png", "cannot write"),
        ("absent.png out.png", "no such file"),
        ("in.png out.png --sigma 25", "--sigma255 25"),
        ("in.png out.png --use bm3", "bm3d"),
        ("in.png out.png --use potts", "does not apply"),
    ],
)
def test_a_bad_request_leaves_nothing_behind(tmp_path, line, cause):
    Image.new("I;16", (4, 4)).save("in.png")
    with pytest.raises(InputError, match=cause):
        call(line)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.png", "probe.py"]
