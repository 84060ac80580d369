"""Files of every format, with random values and all the metadata that they can hold.

Each maker has a partner that reads the file with another library, and gives its samples and
everything else that it holds.
"""

import struct
from functools import partial
from zipfile import ZipFile

import h5py
import imagecodecs
import nibabel
import numpy as np
import scipy.sparse
import soundfile
import tifffile
from PIL import Image, PngImagePlugin
from scipy.io import loadmat, savemat, whosmat

GREEN = np.outer([0, 1, 0], np.arange(256) * 256).astype(np.uint16)


def samples(rng, shape, dtype):
    shape = tuple(side + int(rng.integers(9)) if side > 8 else side for side in shape)
    if np.dtype(dtype).kind == "f":
        return rng.normal(100, 30, shape).astype(dtype)
    return rng.integers(0, min(np.iinfo(dtype).max, 2**20), shape, endpoint=True).astype(dtype)


def tiff(path, rng, shape, dtype, **options):
    private = [(65000, "s", 0, f"serial {rng.integers(1000)}", True)]
    options.setdefault("resolution", (int(rng.integers(1, 99)), 10))
    tifffile.imwrite(path, samples(rng, shape, dtype), extratags=private, **options)


def paged_tiff(path, rng):
    frames = samples(rng, (3, 17, 17), "u2")
    with tifffile.TiffWriter(path) as writer:
        for at, frame in enumerate(frames):
            writer.write(frame, description=f"at {at} s", metadata=None, compression="zlib")
        writer.write(frames[0].astype("u1"), metadata=None)
        writer.write(samples(rng, (17, 17, 3), "u1"), compression="lzw", predictor=True)


def palette_image(path, rng, **options):
    image = Image.fromarray(samples(rng, (17, 17), "u1"), "P")
    image.putpalette(rng.integers(0, 256, 768, dtype="u1").tobytes())
    image.save(path, **options)


def in_tiff(path):
    with tifffile.TiffFile(path) as file:
        tags = [
            {
                tag.code: tag.value
                for tag in page.aspage().tags
                if tag.code not in (273, 279, 324, 325)
            }
            for page in file.pages
        ]
        return [series.asarray() for series in file.series], tags


def picture(path, rng, shape, **options):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[274], exif[271] = int(rng.integers(1, 9)), "a camera"
    text.add_text("Comment", f"sample {rng.integers(1000)}")
    metadata = {"exif": exif, "pnginfo": text, "comment": b"day 3", "icc_profile": b"profile"}
    Image.fromarray(samples(rng, shape, "u1")).save(path, dpi=(300, 200), **metadata, **options)


def deep_png(path, rng):
    data = bytes(imagecodecs.png_encode(samples(rng, (17, 17, 4), "u2")))
    with path.open("wb") as stream:
        stream.write(data[:33])
        PngImagePlugin.putchunk(stream, b"tEXt", b"Comment\0sixteen bits")
        stream.write(data[33:])


def in_picture(path):
    with Image.open(path) as image:
        pixels = np.asarray(image)
        alpha = pixels[..., -1] if image.mode.endswith("A") else None
        return [pixels], [image.info, image.mode, image.getpalette(), alpha]


def pgm(path, rng):
    levels = rng.integers(0, 1001, (5, 7)).astype(">u2")
    path.write_bytes(b"P5\n# exposure 2 s\n7 5\n1000\n" + levels.tobytes())


def in_pgm(path):
    return [np.frombuffer(path.read_bytes()[-70:], ">u2")], path.read_bytes()[:-70]


def sound(path, rng, subtype):
    with soundfile.SoundFile(path, "w", int(rng.integers(8000, 48000)), 2, subtype) as file:
        file.title = f"take {rng.integers(1000)}"
        file.write(rng.uniform(-1, 1, (int(rng.integers(50, 99)), 2)))
    if path.suffix == ".wav":
        body = path.read_bytes()[8:] + b"cue " + struct.pack("<II", 4, 0)
        path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)


def in_sound(path):
    with soundfile.SoundFile(path) as file:
        facts = file.samplerate, file.subtype, file.title, b"cue " in path.read_bytes()
        return [file.read()], facts


def npy(path, rng):
    np.save(path, np.asfortranarray(samples(rng, (3, 17, 17), ">i2")))


def npz(path, rng):
    others = {"file": np.arange(60.0), "labels": np.array([{}, "a"]), "size": [0.1, 0.1, 0.3]}
    with ZipFile(path, "w", compression=8) as archive:
        for name, array in {"x": samples(rng, (60,), "i8"), **others}.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array)


def in_numpy(path):
    if path.suffix == ".npy":
        return [np.load(path)], np.load(path).flags.f_contiguous
    with np.load(path, allow_pickle=True) as archive:
        arrays = dict(archive)
    return [arrays.pop("x")], arrays


def mat(path, rng, **options):
    others = {"t": np.arange(60.0), "mask": rng.random(60) < 0.5, "z": rng.random(60) * 1j}
    inner = {"x": samples(rng, (60,), "i2"), "a_field_name_of_more_than_31_characters": "µV"}
    variables = {"data": inner | others, "sparse": scipy.sparse.eye(9, format="csc"), "fs": 250.0}
    savemat(path, variables, long_field_names=True, **options)


def in_mat(path):
    variables = loadmat(path, simplify_cells=True)
    variables["sparse"] = variables["sparse"].toarray()
    return [variables["data"].pop("x")], [variables, whosmat(path)]


def hdf5(path, rng, *, is_matlab=False):
    with h5py.File(path, "w", userblock_size=512 * is_matlab) as file:
        x = file.create_dataset("scan/x", data=samples(rng, (2, 17, 17), "u2"), compression="gzip")
        file.attrs["operator"], x.attrs["element_size_um"] = "Ada", rng.random(3)
        file["t"], file["notes"] = np.arange(2.0), "none"
        if is_matlab:
            x.attrs["MATLAB_class"] = np.bytes_("uint16")
        else:
            x.dims[0].label, x.dims[1].label, x.dims[2].label = "zyx"
            file["t"].make_scale()
            x.dims[0].attach_scale(file["t"])
    if is_matlab:
        with path.open("r+b") as stream:
            stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def in_hdf5(path):
    with h5py.File(path) as file:
        x = file["scan/x"]
        scales = [
            (dimension.label, [scale[()] for scale in dimension.values()]) for dimension in x.dims
        ]
        facts = x.attrs["element_size_um"], x.compression, scales, file["notes"][()]
        return [x[()]], [dict(file.attrs), facts, path.read_bytes()[:6]]


def nifti(path, rng, shape):
    image = nibabel.Nifti1Image(samples(rng, shape, "i2"), np.diag([*rng.uniform(1, 2, 3), 1]))
    image.header["descrip"] = b"a scan"
    image.header.set_slope_inter(0.5, -1024)
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"a remark"))
    image.to_filename(path)


def in_nifti(path):
    image = nibabel.load(path, mmap=False)
    facts = image.header.binaryblock, image.dataobj.slope, image.header.extensions[0].content
    return [np.asarray(image.dataobj.get_unscaled())], facts


def table(path, rng):
    rows = "".join(f"{at:02};{value:.3f};ok\r\n" for at, value in enumerate(rng.normal(size=20)))
    path.write_bytes(f"Run 7\r\nt;x;note\r\n{rows}End\r\n".replace(".", ",").encode("utf-16"))


def in_table(path):
    rows = [line.split(";") for line in path.read_bytes().decode("utf-16").split("\r\n")]
    return [np.array([float(row.pop(1).replace(",", ".")) for row in rows[2:-2]])], rows


def _tiff(shape, dtype, **options):
    return partial(tiff, shape=shape, dtype=dtype, **options), in_tiff


_ZCYX = {"axes": "ZCYX", "unit": "um", "spacing": 0.3, "Labels": [*"abcd"]}
_OME = {"axes": "TCYX", "PhysicalSizeX": 0.1, "Channel": {"Name": ["DAPI", "GFP"]}}
MAKERS = {
    "imagej.tif": _tiff((2, 2, 17, 17), "u2", imagej=True, metadata=_ZCYX),
    "lut.tif": _tiff((17, 17), "u1", imagej=True, colormap=GREEN),
    "truncated.tif": _tiff((5, 17, 17), "u2", imagej=True, truncate=True, byteorder=">"),
    "a.ome.tif": _tiff((2, 2, 17, 17), "u2", metadata=_OME, compression="zstd", bigtiff=True),
    "tiled.tif": _tiff((2, 33, 33), "f4", tile=(16, 16), compression="zlib", predictor=True),
    "inverted.tif": _tiff((17, 17), "u2", photometric="miniswhite", compression="packbits"),
    "planar.tif": _tiff((2, 3, 17, 17), "u1", photometric="rgb", planarconfig="separate"),
    "samples.tif": _tiff((17, 17, 7), "f4", photometric="rgb", extrasamples=[0] * 4, compression=8),
    "cmyk.tif": _tiff((17, 17, 4), "u2", photometric="separated"),
    "jpeg.tif": _tiff((33, 33, 3), "u1", compression="jpeg"),
    "paged.tif": (paged_tiff, in_tiff),
    "palette.tif": (palette_image, in_tiff),
    "palette.png": (partial(palette_image, transparency=bytes([0, 128])), in_picture),
    "palette.bmp": (palette_image, in_picture),
    "rgba.png": (partial(picture, shape=(17, 17, 4)), in_picture),
    "deep.png": (deep_png, in_picture),
    "a.jpg": (partial(picture, shape=(17, 17, 3)), in_picture),
    "a.webp": (partial(picture, shape=(17, 17, 4), lossless=True), in_picture),
    "a.pgm": (pgm, in_pgm),
    "a.wav": (partial(sound, subtype="PCM_24"), in_sound),
    "a.flac": (partial(sound, subtype="PCM_16"), in_sound),
    "a.npy": (npy, in_numpy),
    "a.npz": (npz, in_numpy),
    "plain.mat": (mat, in_mat),
    "packed.mat": (partial(mat, do_compression=True), in_mat),
    "hdf5.mat": (partial(hdf5, is_matlab=True), in_hdf5),
    "a.h5": (hdf5, in_hdf5),
    "a.nii": (partial(nifti, shape=(9, 9, 9)), in_nifti),
    "a.nii.gz": (partial(nifti, shape=(9, 9, 9, 2)), in_nifti),
    "a.csv": (table, in_table),
}
OPTIONS = {"a.csv": {"columns": ["x"]}, "hdf5.mat": {"layout": "volume"}}
