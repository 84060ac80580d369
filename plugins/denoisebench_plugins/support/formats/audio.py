"""WAV recordings, on a scale of −1 to 1 whatever their encoding."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import soundfile

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.document import DataFile, Options, check_size, pick

_PCM_BITS = {"PCM_U8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}
_UNKNOWN_SIZE = 0x7FFF0000  # programs that write to a pipe put this much or more in the header


def read(path: Path, options: Options) -> DataFile:
    """Read the channels of a recording."""
    _check_complete(path)
    with soundfile.SoundFile(path) as sound:
        check_size(sound.frames * sound.channels, "samples")
        rate, subtype, container = sound.samplerate, sound.subtype, sound.format
        frames = sound.read(sound.frames, dtype="float64", always_2d=True)
    names = [str(number + 1) for number in range(frames.shape[1])]
    chosen = {f"channel {at + 1}": at for at in pick(names, options, noun="channel")}

    def write(new: Mapping[str, FloatArray], target: Path) -> None:
        changed = frames.copy()
        for name, values in new.items():
            changed[:, chosen[name]] = values
        if subtype in _PCM_BITS:  # libsndfile would round down, which adds a bias
            steps = 2.0 ** (_PCM_BITS[subtype] - 1)
            changed = np.rint(changed * steps) / steps
        if subtype not in ("FLOAT", "DOUBLE"):
            changed = changed.clip(-1, 1)
        soundfile.write(target, changed, rate, subtype=subtype, format=container)

    parts = {name: frames[:, at] for name, at in chosen.items()}
    return DataFile(parts, write, [".wav"], (-1, 1), sample_rate=rate)


def _check_complete(path: Path) -> None:
    """Compare the RIFF header with the file, as libsndfile reads a truncated one in silence."""
    with path.open("rb") as stream:
        tag, promised = stream.read(4), int.from_bytes(stream.read(4), "little")
    size = path.stat().st_size
    if tag == b"RIFF" and size < promised + 7 < _UNKNOWN_SIZE:  # 8, less a byte of padding
        raise InputError(f"it is cut short: {size:,} bytes of {promised + 8:,}")
