import numpy as np
import pytest
import soundfile
from scipy.io import loadmat, savemat, wavfile

from denoisebench import InputError
from denoisebench_plugins.support.formats.data_file import ReadOptions
from denoisebench_plugins.support.formats.reading import read

SINE = 0.5 * np.sin(np.arange(400) * np.pi / 8)


@pytest.mark.parametrize(
    "stored",
    [np.rint(128 + 128 * SINE).astype("u1"), np.rint(32768 * SINE).astype("i2"), SINE.astype("f4")],
)
def test_audio_has_one_scale_whatever_its_depth(tmp_path, stored):
    wavfile.write(path := tmp_path / "a.wav", 8000, stored)
    (values,) = read(path).parts.values()
    assert (values.min(), values.max()) == (-0.5, 0.5)


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "ULAW"])
def test_writing_audio_keeps_the_rate_the_depth_and_other_channels(tmp_path, subtype):
    soundfile.write(path := tmp_path / "a.wav", np.stack([SINE, -SINE], 1), 22050, subtype)
    read(path, ReadOptions(columns=[2])).write({"channel 2": 3 * SINE}, out := tmp_path / "out.wav")
    assert (soundfile.info(out).samplerate, soundfile.info(out).subtype) == (22050, subtype)
    kept, changed = read(out).parts.values()
    np.testing.assert_array_equal(kept, read(path).parts["channel 1"])
    expected = 3 * SINE if subtype == "FLOAT" else (3 * SINE).clip(-1, 1)
    np.testing.assert_allclose(changed, expected, atol=0.03)


@pytest.mark.parametrize("name", ["a.wav", "a.npy", "a.npz", "a.mat"])
def test_a_truncated_file_is_refused_by_name(tmp_path, name):
    soundfile.write(tmp_path / "a.wav", SINE, 8000)
    np.save(tmp_path / "a.npy", SINE)
    np.savez(tmp_path / "a.npz", SINE)
    savemat(tmp_path / "a.mat", {"x": SINE})
    (path := tmp_path / name).write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match=f"{name}: .*cut short"):
        read(path)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([1, 2, np.nan]), "NaN at row 3"),
        (np.array([1j, 2]), "not real numbers"),
        (np.zeros((2, 2, 5)), "shape"),
        (np.zeros(0), "no values"),
        (np.array([{}, {}]), "objects"),
    ],
)
def test_a_bad_array_is_refused(tmp_path, array, cause):
    np.save(path := tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=f"a.npy: .*{cause}"):
        dict(read(path).parts)


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_an_archive_keeps_its_other_arrays(tmp_path, suffix):
    arrays = {"x": np.array([[1], [2]], dtype="i2"), "t": np.arange(3.0), "rate": 50, "unit": "V"}
    np.savez(tmp_path / "a.npz", **arrays)
    savemat(tmp_path / "a.mat", arrays)
    path, out = tmp_path / f"a{suffix}", tmp_path / f"out{suffix}"
    assert list(read(path).parts) == ["x", "t"]
    read(path, ReadOptions(columns=["x"])).write({"x": np.array([2.6, 1e9])}, out)
    saved = loadmat(out) if suffix == ".mat" else dict(np.load(out))
    np.testing.assert_array_equal(saved["x"], np.array([[3], [32767]], dtype="i2"), strict=True)
    assert (saved["rate"].item(), saved["unit"].item(), saved["t"].size) == (50, "V", 3)
