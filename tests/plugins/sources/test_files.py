import numpy as np
import pytest
import soundfile
from PIL import Image

from denoisebench import InputError
from denoisebench_plugins.sources.files import files
from denoisebench_plugins.sources.pairs import pairs

RAMP = np.arange(48, dtype=np.uint8).reshape(6, 8)


def save(path, pixels=RAMP):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def loaded(dataset):
    return {name: dataset.load(name).tolist() for name in dataset.names}


def test_a_folder_is_named_by_paths_and_its_strays_are_counted(tmp_path):
    root = tmp_path / ".data [2024]"
    for name in ("b.png", "sub dir/Café.PNG", ".hidden/c.png"):
        save(root / name)
    for name in ("._b.png", "Thumbs.db", "labels.csv"):
        (root / name).write_text("b.png,1\n")
    dataset = files(path=root)
    assert loaded(dataset) == dict.fromkeys(["b.png", "sub dir/Café.PNG"], (RAMP / 255).tolist())
    assert "Passed over 4 files" in dataset.notes[0]
    assert files(path=root / "*.png").names == ["b.png"]
    assert files(path=root / "**/*.PNG").names == ["sub dir/Café.PNG"]
    assert files(path=root / "b.png").names == ["b.png"]


@pytest.mark.parametrize(
    "prose", ["Recorded on 3 May.\nProbe 2 was loose all day.\n", "Nothing here.", "Run 2", ""]
)
def test_prose_beside_signals_is_passed_over(tmp_path, prose):
    (tmp_path / "a.txt").write_text("1\n2\n")
    (tmp_path / "notes.txt").write_text(prose)
    dataset = files(path=tmp_path)
    assert (loaded(dataset), dataset.data_range) == ({"a.txt": [1, 2]}, None)
    assert "notes.txt" in dataset.notes[0]


def test_a_damaged_signal_in_a_folder_is_not_passed_over(tmp_path):
    (tmp_path / "a.txt").write_text("1\nnan\n2\n")
    with pytest.raises(InputError, match=r"a\.txt: line 2"):
        files(path=tmp_path)


def test_the_output_of_an_earlier_run_is_not_data(tmp_path):
    save(tmp_path / "a.png")
    save(tmp_path / "reports/mine/figures/psnr.png")
    for name in ("manifest.json", "results.csv"):
        (tmp_path / "reports/mine" / name).touch()
    assert files(path=tmp_path).names == ["a.png"]


@pytest.mark.parametrize(
    ("name", "cause"), [("x", "no such"), ("*.png", "no data"), ("", "no data")]
)
def test_finding_nothing_is_an_error(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        files(path=tmp_path / name)


def test_12_bits_can_be_declared_in_a_16_bit_file(tmp_path):
    path = save(tmp_path / "a.png", np.array([[0, 4095], [819, 0]], dtype=np.uint16))
    assert loaded(files(path=path, data_range=(0, 4095))) == {"a.png": [[0, 1], [0.2, 0]]}
    with pytest.raises(InputError, match="from 0 to 4095, outside"):
        loaded(files(path=path, data_range=(0, 255)))


def test_a_float_image_off_the_unit_scale_needs_a_range(tmp_path):
    np.save(path := tmp_path / "a.npy", [[-1e-6, 1], [0, 0]])
    assert loaded(files(path=path)) == {"a.npy": [[-1e-6, 1], [0, 0]]}
    np.save(path, [[0.0, 255], [0, 0]])
    with pytest.raises(InputError, match="option data_range"):
        loaded(files(path=path))


def test_pure_red_is_gray_level_76(tmp_path):
    Image.new("RGB", (1, 1), "red").save(path := tmp_path / "a.png")
    assert loaded(files(path=path, gray=True)) == {"a.png": [[76 / 255]]}


def test_cropping_is_central_and_comes_before_windows(tmp_path):
    path = save(tmp_path / "a.png")
    assert loaded(files(path=path, crop=(2, 4), window=2)) == {
        "a.png#1": (RAMP[2:4, 2:4] / 255).tolist(),
        "a.png#2": (RAMP[2:4, 4:6] / 255).tolist(),
    }
    with pytest.raises(InputError, match=r"a\.png: crop 7×7 does not fit in 6×8"):
        loaded(files(path=path, crop=7))


def test_columns_and_windows_of_a_table(tmp_path):
    (path := tmp_path / "a.csv").write_text("x,y\n1,6\n2,\n3,8\n4,9\n")
    dataset = files(path=path, column=["x", "y"], window=2, missing="skip", data_range=(0, 10))
    assert loaded(dataset) == {"a.csv:x#1": [1, 2], "a.csv:x#2": [3, 4], "a.csv:y#1": [6, 8]}
    assert dataset.data_range == (0, 10)


def test_each_channel_of_a_recording_is_an_item(tmp_path):
    soundfile.write(tmp_path / "a.wav", [[0.5, -0.5]] * 2, 8000)
    dataset = files(path=tmp_path)
    assert loaded(dataset) == {"a.wav:channel 1": [0.5] * 2, "a.wav:channel 2": [-0.5] * 2}
    assert dataset.data_range == (-1, 1)


@pytest.mark.parametrize(
    ("clean", "noisy", "patterns"),
    [
        ("clean/{}.png", "noisy/{}.bmp", ("clean", "noisy")),
        ("{}_mean.png", "{}_real.tif", ("*_mean.png", "*_real.tif")),
        ("{}/gt.png", "{}/raw.png", ("*/gt.png", "*/raw.png")),
        ("x/{}/GT_1.png", "x/{}/RAW_1.png", ("**/GT_*", "**/RAW_*")),
    ],
)
def test_pairs_match_by_name(tmp_path, clean, noisy, patterns):
    for offset, name in enumerate(["a", "a.b", "b"]):
        save(tmp_path / clean.format(name), RAMP + offset)
        save(tmp_path / noisy.format(name), RAMP + offset + 51)
    dataset = pairs(clean=tmp_path / patterns[0], noisy=tmp_path / patterns[1], crop=4, sigma=0.2)
    assert len(dataset.names) == 3
    for pair in map(dataset.load, dataset.names):
        np.testing.assert_allclose(pair.noisy - pair.clean, np.full((4, 4), pair.sigma))


def test_a_gap_in_either_file_of_a_pair_is_skipped_in_both(tmp_path):
    (clean := tmp_path / "clean.csv").write_text("1\nNA\n3\n4\n")
    (noisy := tmp_path / "noisy.csv").write_text("5\n6\nNA\n8\n")
    pair = pairs(clean=clean, noisy=noisy, missing="skip").load("noisy.csv")
    assert (pair.clean.tolist(), pair.noisy.tolist(), pair.sigma) == ([1, 4], [5, 8], None)


@pytest.mark.parametrize(
    ("extra", "pixels", "cause"),
    [
        ("clean/b.png", RAMP, r"noisy has no partner for b\.png"),
        ("noisy/b.png", RAMP, r"clean has no partner for b\.png"),
        ("noisy/a.bmp", RAMP, "the same partner"),
        ("noisy/a.png", RAMP.T, r"has the shape \(6, 8\), but .* has \(8, 6\)"),
    ],
)
def test_pairs_that_do_not_match_are_refused(tmp_path, extra, pixels, cause):
    save(tmp_path / "clean/a.png")
    save(tmp_path / "noisy/a.png")
    save(tmp_path / extra, pixels)
    with pytest.raises(InputError, match=cause):
        pairs(clean=tmp_path / "clean", noisy=tmp_path / "noisy").load("a.png")


def test_a_pair_refuses_sigma_in_gray_levels_and_a_file_as_its_own_partner(tmp_path):
    clean, noisy = save(tmp_path / "a.png"), save(tmp_path / "b.png")
    with pytest.raises(InputError, match="divide 25 by 255"):
        pairs(clean=clean, noisy=noisy, sigma=25).load("b.png")
    with pytest.raises(InputError, match="would be its own partner"):
        pairs(clean=tmp_path, noisy=tmp_path)
