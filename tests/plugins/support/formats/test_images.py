import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from denoisebench import InputError
from denoisebench_plugins.support.formats.reading import read

RANDOM = np.random.default_rng(0).integers(0, 65536, (24, 40, 4), dtype=np.uint16)
BYTES = (RANDOM >> 8).astype(np.uint8)


def scaled(path):
    data_file = read(path)
    return data_file.parts["the image"] / (data_file.value_range or (0, 1))[1]


@pytest.mark.parametrize("suffix", [".png", ".TIF", ".pgm"])
def test_a_16_bit_ramp_keeps_its_levels(tmp_path, suffix):
    ramp = np.arange(1000, 1256, dtype=np.uint16).reshape(16, 16)
    Image.fromarray(ramp).save(path := tmp_path / f"ramp{suffix}")
    np.testing.assert_array_equal(scaled(path), ramp / 65535)


@pytest.mark.parametrize("peak", [100, 4095])
def test_a_pgm_keeps_its_own_levels_and_peak(tmp_path, peak):
    (path := tmp_path / "a.pgm").write_text(f"P2 2 2 {peak} 0 {peak} 1 33\n")
    data_file = read(path)
    assert data_file.parts["the image"].tolist() == [[0, peak], [1, 33]]
    assert data_file.value_range == (0, peak)
    data_file.write(data_file.parts, out := tmp_path / "out.pgm")
    np.testing.assert_allclose(scaled(out), scaled(path), atol=0.5 / peak)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("pixels", [BYTES, RANDOM], ids=["8-bit", "16-bit"])
def test_depth_and_alpha_survive_reading_and_writing(tmp_path, pixels, channels):
    pixels = pixels[..., :channels].squeeze().copy()
    (path := tmp_path / "in.png").write_bytes(imagecodecs.png_encode(pixels))
    visible = pixels if channels == 1 else pixels[..., 0] if channels == 2 else pixels[..., :3]
    data_file = read(path)
    for suffix in set(data_file.suffixes) - {".jpg", ".jpeg"}:
        data_file.write(data_file.parts, out := tmp_path / f"out{suffix}")
        np.testing.assert_array_equal(scaled(out), visible / np.iinfo(pixels.dtype).max)
    np.testing.assert_array_equal(imagecodecs.imread(tmp_path / "out.png"), pixels, strict=True)
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "out.tif"), pixels, strict=True)


def test_writing_rounds_and_saturates(tmp_path):
    Image.new("L", (3, 1)).save(path := tmp_path / "a.png")
    read(path).write({"the image": np.array([[-3, 7.6, 300]])}, path)
    assert read(path).parts["the image"].tolist() == [[0, 8, 255]]


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tif"])
@pytest.mark.parametrize(("entry", "expected"), [([255] * 3, 1.0), ([255, 0, 0], [1.0, 0, 0])])
def test_a_palette_is_looked_up(tmp_path, suffix, entry, expected):
    image = Image.new("P", (4, 4), 0)
    image.putpalette(entry)
    image.save(path := tmp_path / f"a{suffix}")
    assert scaled(path)[0, 0].tolist() == expected


@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp"])
def test_a_bilevel_image(tmp_path, suffix):
    Image.fromarray(BYTES[..., 0] > 127).save(path := tmp_path / f"a{suffix}")
    data_file = read(path)
    data_file.write(data_file.parts, out := tmp_path / "out.tif")
    np.testing.assert_array_equal(scaled(out), BYTES[..., 0] > 127)


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_cmyk_becomes_rgb(tmp_path, suffix):
    Image.new("CMYK", (8, 8), (0, 255, 255, 0)).save(path := tmp_path / f"a{suffix}")
    np.testing.assert_allclose(scaled(path)[0, 0], [1, 0, 0], atol=0.01)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["L.png", "RGB.jpg", "RGB.tif", "P.tif", "CMYK.tif"])
def test_orientation_is_applied_once(tmp_path, orientation, kind):
    image = Image.fromarray(BYTES[..., :3]).convert(kind.partition(".")[0])
    image.save(plain := tmp_path / f"plain-{kind}")
    exif = Image.Exif()
    exif[274] = orientation
    image.save(tmp_path / kind, exif=exif)
    expected = Image.fromarray(read(plain).parts["the image"].astype(np.uint8))
    expected.getexif()[274] = orientation
    upright = ImageOps.exif_transpose(expected)
    np.testing.assert_array_equal(read(tmp_path / kind).parts["the image"], upright)


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (BYTES[..., 0], {"photometric": "miniswhite"}, (255 - BYTES[..., 0]) / 255),
        (RANDOM[..., 0], {"byteorder": ">", "compression": "lzw"}, RANDOM[..., 0] / 65535),
        (RANDOM[..., 0] >> 4, {"bitspersample": 12}, (RANDOM[..., 0] >> 4) / 4095),
        (BYTES[..., 0].astype("f4") / 128, {}, BYTES[..., 0] / 128),
        (
            BYTES.T[:3],
            {"photometric": "rgb", "planarconfig": 2},
            BYTES.swapaxes(0, 1)[..., :3] / 255,
        ),
    ],
)
def test_tiff_layouts(tmp_path, stored, options, expected):
    tifffile.imwrite(path := tmp_path / "a.tif", stored, **options)
    data_file = read(path)
    data_file.write(data_file.parts, out := tmp_path / "out.tif")
    np.testing.assert_array_equal(scaled(path), expected)
    np.testing.assert_array_equal(scaled(out), expected)
    assert tifffile.imread(out).dtype == stored.dtype


def test_the_contents_decide_and_not_the_extension(tmp_path):
    Image.fromarray(BYTES[..., 0]).save(path := tmp_path / "a.jpg", format="PNG")
    np.testing.assert_array_equal(scaled(path), BYTES[..., 0] / 255)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
@pytest.mark.parametrize("name", ["8.png", "16.png", "8.jpg", "8.tif", "8.bmp", "16.pgm"])
def test_a_truncated_image_is_refused_by_name(tmp_path, name, share):
    Image.fromarray((RANDOM if "16" in name else BYTES)[..., 0]).save(path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=name):
        dict(read(path).parts)


@pytest.mark.parametrize("side", [8001, 10_000, 100_000])
def test_the_size_limit_is_checked_before_decoding(tmp_path, side):
    (path := tmp_path / "huge.pgm").write_text(f"P5 {side} {side} 255\n")
    with pytest.raises(InputError, match=r"huge\.pgm: .*limit of 64,000,000"):
        read(path)


def test_what_would_lose_data_is_refused(tmp_path):
    pages = [Image.fromarray(page) for page in BYTES.T]
    pages[0].save(moving := tmp_path / "moving.png", save_all=True, append_images=pages[1:])
    (deep := tmp_path / "deep.ppm").write_bytes(b"P6 1 1 65535\n" + bytes(6))
    tifffile.imwrite(holed := tmp_path / "holed.tif", np.array([[0, 0], [np.nan, 0]]))
    causes = {moving: "an animation", deep: "16-bit", holed: "NaN at row 2, column 1"}
    for path, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            dict(read(path).parts)
