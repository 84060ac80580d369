import struct
import zlib
from pathlib import Path

import h5py
import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin
from scipy.io import loadmat, savemat

from denoisebench import InputError
from denoisebench_plugins.support.formats import axes, limits
from denoisebench_plugins.support.formats.data_file import ReadOptions
from denoisebench_plugins.support.formats.reading import read
from tests.plugins.support.formats.makers import GREEN

RANDOM = np.random.default_rng(0).integers(0, 256, (5, 2, 12, 14), dtype=np.uint8)
SIGNAL = np.random.default_rng(0).normal(size=60)


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parts(name, **options):
    return dict(read(Path(name), ReadOptions(**options)).parts)


def shapes(name, **options):
    return [values.shape for values in parts(name, **options).values()]


@pytest.mark.parametrize(
    ("shape", "layout", "expected"),
    [
        ((1, 60), None, [(60,)]),
        ((3, 20, 30), None, [(20, 30, 3)]),
        ((600, 2), "signal", [(600,)] * 2),
        ((3, 900), "signal", [(900,)] * 3),
        ((600, 2), "image", [(600, 2)]),
        ((1, 60), "image", [(1, 60)]),
        ((20, 30, 2), "image", [(20, 30)] * 2),
        ((3, 20, 30), "stack", [(20, 30)] * 3),
        ((5, 20, 30, 3), "stack", [(20, 30, 3)] * 5),
        ((5, 20, 30), "volume", [(5, 20, 30)]),
        ((2, 5, 20, 30), "volume", [(5, 20, 30)] * 2),
    ],
)
def test_an_array_is_cut_as_its_layout_says(shape, layout, expected):
    np.save("a.npy", np.random.default_rng(0).random(shape))
    assert shapes("a.npy", layout=layout) == expected


@pytest.mark.parametrize("shape", [(600, 2), (3, 8250), (128, 2600), (12, 2), (5, 9, 9), (9, 9, 4)])
def test_a_doubtful_array_names_the_option(shape):
    np.save("a.npy", np.zeros(shape, "u1"))
    with pytest.raises(InputError, match="layout"):
        parts("a.npy")


def test_a_time_axis_is_not_a_signal():
    times = np.cumsum(np.abs(SIGNAL))
    np.save("a.npy", np.c_[times, SIGNAL])
    savemat("a.mat", {"t": times, "data": {"v": SIGNAL, "size": [1.0, 3, 2]}})
    for found in parts("a.npy", layout="signal"), parts("a.npy", columns=[2]), parts("a.mat"):
        np.testing.assert_equal(list(found.values()), [SIGNAL])
    assert "Passed over t, data.size" in read(Path("a.mat")).notes[0]
    np.testing.assert_equal(parts("a.mat", columns=["t", "v"]), {"t": times, "data.v": SIGNAL})


def test_matlab_has_its_frames_last_in_either_version():
    savemat("old.mat", {"movie": RANDOM[:, 0].T, "trials": np.array([SIGNAL, "x"], object)})
    with h5py.File("new.mat", "w", userblock_size=512) as file:
        file["movie"], file["#refs#/a"] = RANDOM[:, 0], SIGNAL[None]
        file["trials"] = np.array([[file["#refs#/a"].ref]], h5py.ref_dtype)
        for name, kind in ("movie", "uint8"), ("#refs#/a", "double"), ("trials", "cell"):
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
    with Path("new.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    expected = {f"movie:frame {at + 1}": frame.T for at, frame in enumerate(RANDOM[:, 0])}
    for name in "old.mat", "new.mat":
        np.testing.assert_equal(parts(name, layout="stack"), expected | {"trials{1}": SIGNAL})


@pytest.mark.parametrize("order", "<>")
def test_whole_doubles_that_matlab_stores_as_bytes_stay_doubles(order):
    def element(kind, data):
        return struct.pack(f"{order}II", kind, len(data)) + data + bytes(-len(data) % 8)

    mask = RANDOM[0, 0] % 2
    head = element(6, struct.pack(f"{order}II", 6, 0)) + element(
        5, struct.pack(f"{order}ii", 12, 14)
    )
    matrix = element(14, head + element(1, b"m") + element(2, mask.tobytes("F")))
    # The header points to the element that holds MATLAB's objects.
    header = b"MATLAB 5.0".ljust(116) + struct.pack(f"{order}QHH", 128 + len(matrix), 256, 0x4D49)
    objects = element(14, head + element(1, b"") + element(2, bytes(mask.size)))
    Path("a.mat").write_bytes(header + matrix + objects)
    found = read(Path("a.mat"))
    assert found.value_range is None
    found.write({"m": found.parts["m"] / 2}, out := Path("out.mat"))
    np.testing.assert_array_equal(loadmat(out, mat_dtype=True)["m"], mask / 2)
    assert out.read_bytes()[struct.unpack_from(f"{order}Q", out.read_bytes(), 116)[0] :] == objects


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_the_axes_of_a_tiff_decide(kind):
    tifffile.imwrite("z.tif", RANDOM, metadata={"axes": "ZCYX"}, **{kind: True})
    tifffile.imwrite("t.tif", RANDOM, metadata={"axes": "TCYX"}, **{kind: True})
    volumes = {"channel 1": RANDOM[:, 0], "channel 2": RANDOM[:, 1]}
    frames = {f"frame {t + 1}, channel {c + 1}": RANDOM[t, c] for t, c in np.ndindex(5, 2)}
    np.testing.assert_equal([parts("z.tif"), parts("t.tif", layout="volume")], [volumes] * 2)
    np.testing.assert_equal([parts("t.tif"), parts("z.tif", layout="stack")], [frames] * 2)
    np.testing.assert_equal(parts("z.tif", columns=[2]), {"channel 2": RANDOM[:, 1]})
    assert {part.stack for part in read(Path("t.tif")).contents.values()} == set(volumes)


def test_a_volume_past_the_limit_is_read_by_slices(monkeypatch):
    monkeypatch.setattr(axes, "MAX_LENGTH", 200)
    tifffile.imwrite("a.tif", RANDOM[:, 0], imagej=True, metadata={"axes": "ZYX"})
    assert shapes("a.tif") == [(12, 14)] * 5


@pytest.mark.parametrize("metadata", [{}, None])
def test_frames_that_are_written_one_by_one_are_all_read(metadata):
    with tifffile.TiffWriter("a.tif") as writer:
        for frame in RANDOM[:, 0]:
            writer.write(frame, metadata=metadata)
    np.testing.assert_equal(list(parts("a.tif").values()), list(RANDOM[:, 0]))
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[:1000])
    with pytest.raises(InputError, match="cut short"):
        parts("a.tif")


def test_one_file_of_an_ome_set_is_its_own_planes():
    planes = "".join(
        f'<TiffData FirstT="{n}" PlaneCount="1"><UUID FileName="{n}.ome.tif">{n}</UUID></TiffData>'
        for n in range(2)
    )
    sizes = 'SizeX="14" SizeY="12" SizeZ="1" SizeC="1" SizeT="2"'
    pixels = f'<Pixels DimensionOrder="XYZCT" Type="uint8" {sizes}>{planes}</Pixels>'
    for at in range(2):
        text = f'<?xml version="1.0"?><OME UUID="{at}"><Image>{pixels}</Image></OME>'
        tifffile.imwrite(f"{at}.ome.tif", RANDOM[at, 0], description=text, metadata=None)
    np.testing.assert_equal(parts("1.ome.tif"), {"the image": RANDOM[1, 0]})


@pytest.mark.parametrize(
    ("stored", "options"),
    [
        (RANDOM[0, 0], {"imagej": True, "colormap": GREEN}),
        (RANDOM[0, 0], {"colormap": GREEN}),
        (RANDOM[0, 0].astype("f4"), {"photometric": "miniswhite"}),
    ],
)
def test_a_look_up_table_leaves_the_values_alone(stored, options):
    tifffile.imwrite("a.tif", stored, **options)
    np.testing.assert_equal(parts("a.tif"), {"the image": stored})


def test_colours_that_a_palette_lacks_are_not_dropped_in_silence():
    Image.fromarray(RANDOM[:3, 0].T).quantize(4).save("a.png")
    found = read(Path("a.png"))
    (lost,) = found.write({"the image": found.parts["the image"] + 9}, Path("b.png"))
    assert "palette" in lost


def test_transparency_by_colour_stays_where_it_was():
    with Path("a.png").open("wb") as stream:
        stream.write(b"\x89PNG\r\n\x1a\n")
        PngImagePlugin.putchunk(stream, b"IHDR", struct.pack(">IIBBBBB", 4, 1, 4, 0, 0, 0, 0))
        PngImagePlugin.putchunk(stream, b"tRNS", b"\0\x0f")
        PngImagePlugin.putchunk(stream, b"IDAT", zlib.compress(b"\0\x44\xff"))
        PngImagePlugin.putchunk(stream, b"IEND", b"")
    assert parts("a.png")["the image"].tolist() == [[68, 68, 255, 255]]
    read(Path("a.png")).write({"the image": np.array([[255.0, 70, 200, 255]])}, Path("b.png"))
    with Image.open("b.png") as image:
        assert np.asarray(image).tolist() == [[[255, 255], [70, 255], [200, 0], [255, 0]]]


def test_nifti_and_hdf5_are_read_in_their_scaled_units():
    image = nibabel.Nifti1Image(RANDOM.T.astype("i2"), np.eye(4))
    image.header.set_slope_inter(2, -7)
    image.to_filename("a.nii.gz")
    np.testing.assert_equal(list(parts("a.nii.gz").values()), [2.0 * v.T - 7 for v in RANDOM])
    with h5py.File("a.h5", "w") as file:
        file["g/x"] = RANDOM[:, 0]
        file["g/x"].attrs.update(axes="ZYX", scale_factor=2, add_offset=-7)
    np.testing.assert_equal(parts("a.h5", columns=["/g/x"]), {"g/x": 2.0 * RANDOM[:, 0] - 7})


def test_values_that_lie_in_another_file_are_never_written_to():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("x", data=SIGNAL, external=[("raw.bin", 0, SIGNAL.nbytes)])
    with pytest.raises(InputError, match="other files"):
        parts("a.h5")


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED", 1000)
    np.savez_compressed("a.npz", np.zeros(10**5))
    savemat("a.mat", {"s": {"x": np.zeros(10**5)}}, do_compression=True)
    with h5py.File("image.h5", "w") as file:
        file.create_dataset("x", (10**4, 10**4), "f8", chunks=True)
    with h5py.File("stack.h5", "w") as file:
        file.create_dataset("x", (10**4, 4000, 4000), "f8", chunks=True)
    header = nibabel.Nifti1Header()
    header.set_data_shape((20_000, 20_000))
    Path("a.nii").write_bytes(header.binaryblock + bytes(4))
    tifffile.imwrite("a.tif", RANDOM[0, 0], compression="zlib", metadata=None)
    with tifffile.TiffFile("a.tif", mode="r+") as tiff:
        for tag in "ImageWidth", "ImageLength":
            tiff.pages.first.tags[tag].overwrite(50_000)
    for name in "a.npz", "a.mat", "image.h5", "stack.h5", "a.nii", "a.tif":
        with pytest.raises(InputError, match=f"{name}: .*past the limit"):
            read(Path(name))


def test_two_arrays_of_one_name_are_not_confused():
    savemat("a.mat", {"s": {"first": SIGNAL, "other": -SIGNAL}})
    Path("a.mat").write_bytes(Path("a.mat").read_bytes().replace(b"other", b"first"))
    with pytest.raises(InputError, match=r"two arrays named s\.first"):
        read(Path("a.mat"))


def test_structs_may_not_nest_without_limit():
    nested = SIGNAL
    for _ in range(40):
        nested = {"inner": nested}
    savemat("a.mat", nested)
    with pytest.raises(InputError, match="nest past the limit"):
        read(Path("a.mat"))


@pytest.mark.parametrize(
    ("shape", "layout", "expected"),
    [
        ((2, 30, 1024, 1024), None, "volume"),
        ((80, 12, 1024, 1024), None, "volume"),
        ((32, 30, 1024, 1024), None, "image"),
        ((32, 30, 1024, 1024), "volume", "volume"),
    ],
)
def test_the_large_volumes_of_a_large_stack_are_read_as_slices(tmp_path, shape, layout, expected):
    with h5py.File(path := tmp_path / "stack.h5", "w") as file:
        file.create_dataset("x", shape, "u2").attrs["axes"] = "TZYX"
    data_file = read(path, ReadOptions(layout=layout))
    assert {part.layout for part in data_file.contents.values()} == {expected}
    assert any("slice by slice" in note for note in data_file.notes) == (expected == "image")
