"""What `denoise` must neither lose nor make up: gaps, colours, gain, and the rest of a cut file."""

import re
from functools import partial
from pathlib import Path

import h5py
import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image

from denoisebench import InputError
from denoisebench_plugins.commands.denoise import denoise
from denoisebench_plugins.sources.files import files
from tests.plugins.commands.calling import output_of

NOISE = np.random.default_rng(0).standard_normal((5, 48, 48))
HOLE = np.add.outer(range(48), range(48)) < 30
BLUR = "--use gaussian-blur --with width=2"


call = partial(output_of, denoise)


@pytest.mark.parametrize(
    ("fill", "dtype"), [("nan", "f4"), ("-3.4028235e+38", "f4"), ("-9999", "i2"), ("0", "u2")]
)
def test_missing_pixels_stay_so_and_do_not_spread(fill, dtype):
    frames = np.where(HOLE, float(fill), 1000 + 20 * NOISE).astype(dtype)
    frames[2] = frames[0, 0, 0]
    tags = [] if fill == "nan" else [("GDAL_NODATA", "s", 0, fill, False)]
    tifffile.imwrite("in.tif", frames, extratags=tags)
    sigma = float(re.search(r"σ of (\d+\.\d+)", call(f"in.tif out.tif {BLUR}"))[1])
    after = tifffile.imread("out.tif")
    assert sigma == pytest.approx(20, rel=0.15)
    np.testing.assert_array_equal(after[:, HOLE], frames[:, HOLE])
    np.testing.assert_array_equal(after[2], frames[2])
    assert np.abs(after[0, ~HOLE] - 1000.0).max() < 25
    source = files(path="in.tif", data_range=(-1e4, 1e4))
    with pytest.raises(InputError, match=r"NaN at row 1, column 1 .* cannot be scored"):
        source.load(source.names[0])


def test_a_fill_value_is_a_missing_sample_of_a_signal():
    samples = np.where(HOLE[0], -32768, 1000 + 20 * NOISE[0, 0]).astype("i2")
    with h5py.File("in.h5", "w") as file:
        file["x"] = samples
        file["x"].attrs.update(_FillValue=samples[0], scale_factor=0.01, add_offset=273.15)
    with pytest.raises(InputError, match=r"fill value .* row 1 .*--missing"):
        call(f"in.h5 out.h5 {BLUR}")
    call(f"in.h5 out.h5 {BLUR} --missing skip")
    with h5py.File("out.h5") as file:
        assert set(file["x"][:30]) == {-32768}
        assert np.abs(file["x"][30:] - 1000).max() < 30


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_colours_that_a_palette_lacks_are_named(suffix):
    Image.fromarray((128 + 30 * NOISE[:3].T).astype("u1")).quantize(16).save(f"in.{suffix}")
    assert "palette lacks" in call(f"in.{suffix} a.{suffix} {BLUR}")
    assert "palette lacks" not in call(f"in.{suffix} b.{suffix} --use identity")


def test_the_gain_that_rounding_loses_is_given():
    counts = np.random.default_rng(0).poisson(0.1, (64, 64)).astype(np.uint16)
    tifffile.imwrite("in.tif", counts)
    said = call("in.tif out.tif --keep-depth")
    gain, loss = map(float, re.findall(r"about ([\d.]+) dB", said))
    errors = [np.mean((each - 0.1) ** 2) for each in (counts, tifffile.imread("out.tif"))]
    assert gain - loss == pytest.approx(10 * np.log10(errors[0] / errors[1]), abs=1)


def test_a_stack_that_lists_only_its_first_page_is_refused_if_cut_short():
    tifffile.imwrite("in.tif", NOISE.astype("f4"), imagej=True, truncate=True)
    call("in.tif whole.tif --use identity")
    Path("in.tif").write_bytes(Path("in.tif").read_bytes()[:-100])
    with pytest.raises(InputError, match="should hold 5 images"):
        call("in.tif out.tif --use identity")


@pytest.mark.parametrize("name", ["in.nii", "in.nii.gz"])
def test_a_damaged_nifti_file_is_blamed(name):
    nibabel.save(nibabel.Nifti1Image(NOISE, np.eye(4)), name)
    data = Path(name).read_bytes()
    wrong = [data[:5000] + bytes(9) + data[5009:]] if name.endswith(".gz") else []
    for damaged in data[:-100], *wrong:
        Path(name).write_bytes(damaged)
        with pytest.raises(InputError, match=rf"^{name}: .*cut short"):
            call(f"{name} out.nii --use identity")


def test_a_table_of_counts_keeps_whole_numbers_only_if_asked():
    counts = np.random.default_rng(0).poisson(0.2, 400)
    lines = [f"{at};{count};{count + 0.5}" for at, count in enumerate(counts)]
    Path("in.csv").write_text("\n".join(["t;n;v", *lines, "400;;0.5"]))
    options = f"{BLUR} --column n --column v --missing skip --decimal point"
    assert "Rounding to whole numbers loses" in call(f"in.csv whole.csv {options} --keep-depth")
    assert "Rounding" not in call(f"in.csv float.csv {options}")
    whole, floats = (
        np.genfromtxt(name, delimiter=";", skip_header=1) for name in ("whole.csv", "float.csv")
    )
    assert re.fullmatch(r"t;n;v(\n\d+;\d*;[\d.]+)+", Path("whole.csv").read_text())
    assert np.nansum(whole[:, 1]) == pytest.approx(counts.sum(), abs=1)
    assert np.isnan(whole[-1, 1])
    assert (floats[:, 1] % 1).any()
    np.testing.assert_array_equal(whole[:, 2], floats[:, 2])
