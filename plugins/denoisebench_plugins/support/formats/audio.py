"""WAV and FLAC recordings, on a scale of −1 to 1 whatever their encoding."""

import io
import shutil
from pathlib import Path

import numpy as np
import soundfile

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.chunks import spliced_flac, spliced_wav
from denoisebench_plugins.support.formats.codings import Coding, Samples
from denoisebench_plugins.support.formats.data_file import DataFile, ReadOptions, Values
from denoisebench_plugins.support.formats.limits import check_size
from denoisebench_plugins.support.formats.rounding import cast
from denoisebench_plugins.support.formats.selection import Selection
from denoisebench_plugins.support.formats.stored import StoredArray

_PCM_BITS = {"PCM_S8": 8, "PCM_U8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}
_FLOATS = ("FLOAT", "DOUBLE")
_UNKNOWN_SIZE = 0x7FFF0000  # programs that write to a pipe put this much or more in the header


def read(path: Path, options: ReadOptions) -> DataFile:
    """Read the channels of a recording."""
    _check_complete(path)
    with soundfile.SoundFile(path) as sound:
        check_size(sound.frames * sound.channels, "samples")
        rate, subtype, container = sound.samplerate, sound.subtype, sound.format
        frames, tags = sound.read(sound.frames, always_2d=True), sound.copy_metadata()
        if len(frames) < sound.frames:
            raise InputError(f"it is cut short: {len(frames):,} samples of {sound.frames:,}")

    def stored_as(subtype: str) -> StoredArray:
        coding = _coding(subtype)
        return StoredArray(
            "channel 1", frames.shape, frames.dtype, frames.__getitem__, axes="NC", coding=coding
        )

    selection = Selection([stored_as(subtype)], options)

    def save(new: Values, target: Path, as_float: bool) -> list[str]:
        kind = subtype
        if as_float and subtype not in _FLOATS:
            kind = "DOUBLE" if subtype == "PCM_32" else "FLOAT"
        if not selection.fill(stored_as(kind), changed := frames.copy(), new) and kind == subtype:
            shutil.copyfile(path, target)
            return []
        form = "WAV" if as_float and container == "FLAC" else container
        with soundfile.SoundFile(
            encoded := io.BytesIO(), "w", rate, frames.shape[1], kind, format=form
        ) as sound:
            for name, text in tags.items():
                setattr(sound, name, text)
            sound.write(changed)
        old, data, lost = path.read_bytes(), encoded.getvalue(), []
        if form == "FLAC":
            data = spliced_flac(old, data)
        elif old.startswith(b"RIFF"):
            data = spliced_wav(old, data, keep_format=kind == subtype and "ADPCM" not in kind)
        else:
            lost = ["any metadata but the usual text tags"]
        target.write_bytes(data)
        return lost

    suffixes = [path.suffix.lower()]
    return DataFile(selection.contents, save, suffixes, [".wav"], sample_rate=rate)


def _coding(subtype: str) -> Coding:
    steps = 2.0 ** (_PCM_BITS.get(subtype, 1) - 1)

    def encode(values: FloatArray, _old: Samples) -> Samples:
        if subtype in _PCM_BITS:  # libsndfile would round down, which adds a bias
            levels = cast((values * steps).clip(-steps, steps - 1), np.dtype(np.int32))
            return np.asarray(levels / steps)
        return values if subtype in _FLOATS else values.clip(-1, 1)

    return Coding(np.array, encode, (-1, 1), step=1 / steps if subtype in _PCM_BITS else 0)


def _check_complete(path: Path) -> None:
    """Compare the RIFF header with the file, as libsndfile reads a truncated one in silence."""
    with path.open("rb") as stream:
        tag, promised = stream.read(4), int.from_bytes(stream.read(4), "little")
    size = path.stat().st_size
    if tag == b"RIFF" and size < promised + 7 < _UNKNOWN_SIZE:  # 8, less a byte of padding
        raise InputError(f"it is cut short: {size:,} bytes of {promised + 8:,}")
