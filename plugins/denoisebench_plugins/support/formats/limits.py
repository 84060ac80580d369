"""The limits on what a file may hold, which are checked before it is read into memory."""

from pathlib import Path

from denoisebench import InputError

MAX_LENGTH = 64_000_000
"""The most pixels in an image, voxels in a volume, or samples in a recording."""
MAX_PARTS = 100_000
"""The most frames, channels and arrays in a file."""
MOST_CELLS = 10_000
"""A longer MATLAB cell or array of structs holds labels or records, and is not looked into."""
_MAX_UNPACKED = MAX_LENGTH * 3 * 8
_ALWAYS_UNPACKED = 256_000_000
_MOST_PACKING = 200  # Measured data packs by a factor of a few, and a constant by 1,000.


def check_size(count: int, unit: str, limit: int = MAX_LENGTH) -> None:
    """Refuse data past a limit on its size."""
    if count > limit:
        raise InputError(f"its {count:,} {unit} are past the limit of {limit:,}")


def check_unpacked(count: int, path: Path) -> None:
    """Refuse to hold this many bytes of a file in memory, if they are far more than it has."""
    plausible = max(_ALWAYS_UNPACKED, _MOST_PACKING * path.stat().st_size)
    check_size(count, "bytes, once unpacked,", min(plausible, _MAX_UNPACKED))
