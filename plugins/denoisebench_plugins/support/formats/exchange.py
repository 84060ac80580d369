"""How exported inputs are named, so that an output can be traced to its input."""

import re

from denoisebench import FloatArray, digest

_LENGTH = 16
# MATLAB users add a prefix or a suffix of their own, so the tag may stand anywhere in a name.
_TAG = re.compile(rf"(?<![0-9a-f])[0-9a-f]{{{_LENGTH}}}(?![0-9a-f])")


def tag_of(noisy: FloatArray) -> str:
    """A fingerprint of the exact noisy values."""
    return digest(noisy)[:_LENGTH]


def tags_in(name: str) -> list[str]:
    """The parts of a file's name that may be the tag of a noisy input."""
    return _TAG.findall(name.lower())
