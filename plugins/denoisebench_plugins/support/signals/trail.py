"""The surviving paths of a Viterbi search, stored as a tree that sheds its dead branches.

A row holds a state and the row of its parent, which is earlier, or −1 at the first sample. Memory
then grows with the signal's length alone, not with the length times the number of states.
"""

import numpy as np
from numpy.typing import NDArray

from denoisebench import InputError, kernel

Rows = NDArray[np.int32]
STATE, PARENT = range(2)

MOST_VISITS = 10**10
MOST_WIDTH = 2**22
_SPARE_ROWS = 40_000_000


def new_trail(length: int, width: int) -> Rows:
    """Room for a search of up to `width` states at each sample, or a refusal."""
    if width > MOST_WIDTH or length * width > MOST_VISITS:
        raise InputError(
            f"the search needs up to {width:,} states at each of {length:,} samples, and the "
            f"limits are {MOST_WIDTH:,} at one and {MOST_VISITS:,} in all; lower bits or penalty"
        )
    return np.empty((length + _SPARE_ROWS, 2), np.int32)  # pages that are never touched are free


@kernel
def shed(trail: Rows, size: int, heads: Rows, width: int) -> tuple[int, int]:
    """Drop the rows from which none of `heads` descends, and renumber the rest.

    Returns the new size, and the size past which to shed again. A step adds up to `width` + 1 rows.
    """
    renumbered = np.zeros(size, np.int32)
    for head in heads:
        renumbered[head] = 1
    for row in range(size - 1, -1, -1):
        if renumbered[row] and trail[row, PARENT] >= 0:
            renumbered[trail[row, PARENT]] = 1
    kept = 0
    for row in range(size):
        if renumbered[row]:
            parent = trail[row, PARENT]
            trail[kept, STATE] = trail[row, STATE]
            trail[kept, PARENT] = renumbered[parent] if parent >= 0 else -1
            renumbered[row], kept = kept, kept + 1
    for j in range(heads.size):
        heads[j] = renumbered[heads[j]]
    room = len(trail) - width - 1
    if kept > room - _SPARE_ROWS // 10:
        raise InputError("too many paths of the search survive to fit in memory; lower bits")
    return kept, min(2 * kept + 100_000, room)


@kernel
def trace(trail: Rows, last_state: int, row: int, length: int) -> NDArray[np.int64]:
    """The states of the path that goes through `row` and ends, a sample later, in `last_state`."""
    states = np.empty(length, np.int64)
    states[-1] = last_state
    for i in range(length - 2, -1, -1):
        states[i], row = trail[row, STATE], trail[row, PARENT]
    return states
