import numpy as np
import pytest
from click.testing import CliRunner

from denoisebench_plugins.commands.denoise import denoise
from denoisebench_plugins.support.formats.data_file import ReadOptions
from denoisebench_plugins.support.formats.reading import read, suffix_of
from tests.plugins.support.formats.makers import MAKERS, OPTIONS

LOSSY = {"a.jpg": 50, "jpeg.tif": 50, "palette.png": 2, "cmyk.tif": 1}
"""How far the mean error may go: for JPEG's colours, for colours tied to opacity, and for inks."""


@pytest.fixture(params=MAKERS)
def name(request):
    return request.param


def made(folder, name, seed):
    MAKERS[name][0](path := folder / name, np.random.default_rng(seed))
    return path, read(path, ReadOptions(**OPTIONS.get(name, {})))


@pytest.mark.parametrize("seed", range(2))
def test_new_values_go_in_and_all_else_stays(tmp_path, name, seed):
    path, data_file = made(tmp_path, name, seed)
    mirrored = {part: values[::-1] for part, values in data_file.parts.items()}
    out = tmp_path / f"out-{name}"
    assert not data_file.write(mirrored, out)
    (before, metadata), (after, kept) = map(MAKERS[name][1], (path, out))
    np.testing.assert_equal(kept, metadata)
    assert [(a.shape, a.dtype) for a in after] == [(a.shape, a.dtype) for a in before]
    assert not np.array_equal(after[0], before[0])
    written = read(out, ReadOptions(**OPTIONS.get(name, {}))).parts
    assert list(written) == list(mirrored)
    for part, values in mirrored.items():
        assert np.abs(written[part] - values).mean() <= LOSSY.get(name, 0)


@pytest.mark.parametrize("seed", range(2))
def test_identity_gives_back_the_same_values_and_metadata(tmp_path, name, seed):
    path, out = made(tmp_path, name, seed)[0], tmp_path / f"out-{name}"
    options = {"a.csv": ["--column", "x"], "hdf5.mat": ["--layout", "volume"]}.get(name, [])
    arguments = [str(path), str(out), "--use", "identity", "--sigma", "0.001", *options]
    assert CliRunner().invoke(denoise, arguments, catch_exceptions=False).exit_code == 0
    np.testing.assert_equal(*map(MAKERS[name][1], (out, path)))


def test_floats_are_stored_unrounded(tmp_path, name):
    path, data_file = made(tmp_path, name, 0)
    own = suffix_of(path)
    suffix = own if own in data_file.float_suffixes else next(iter(data_file.float_suffixes))
    new = {part: values * 0.75 + 0.125 for part, values in data_file.parts.items()}
    data_file.write(new, out := tmp_path / f"out{suffix}", as_float=True)
    written = read(out, ReadOptions(**OPTIONS.get(name, {}))).parts
    assert len(written) == len(new)
    for values, expected in zip(written.values(), new.values(), strict=True):
        np.testing.assert_allclose(values, expected, rtol=1e-6, atol=1e-7)
