"""Exact 1-D total variation: minimise ½ Σ (y[k] − s[k])² + radius · Σ |s[k] − s[k−1]|.

The running sum of s is the shortest path, or taut string, that stays within `radius` of the
running sum of y and shares its two ends (Davies and Kovac, "Local extremes, runs, strings and
multiresolution", 2001). Each straight stretch of the string is a plateau of s.
"""

import numpy as np

from denoisebench import FloatArray, kernel
from denoisebench_plugins.support.imaging.simd import inlined

_READS_PER_SAMPLE = 12
_SPARE_READS = 1024
_STRIDE = 16
"""Most plateaus of a noisy signal are shorter."""
_SPARE_ROWS = 1024

_Hull = tuple[int, int, float, float]
"""Its (sum, length) pieces: those in the rows `first:stop` of an array, then the newest."""


def taut_string(y: FloatArray, radius: float) -> FloatArray:
    """Solve by the quick scan, and hand over to the funnel if the scan stops being linear."""
    out = np.empty(y.size)
    done, slack = _scan(y, radius, out)
    if done < y.size:
        uppers, lowers = np.empty((2, y.size - done, 2))
        _funnel(y[done:], radius, slack, uppers, lowers, out[done:])
    return out


@kernel(_nrt=False)
def _scan(y: FloatArray, radius: float, out: FloatArray) -> tuple[int, float]:
    """Extend each plateau while some level keeps the string in the tube, then back up to its bend.

    This is the search of Condat ("A direct algorithm for 1-D total variation denoising", 2013),
    with the feasible levels kept as a running maximum and minimum, which need no branches.
    Backing up is quadratic on smooth input, so the scan stops once it has reread too much. It
    returns how many samples are done, and the slack Σ (y − s) over them.
    """
    last = y.size - 1
    start, slack, reads = 0, 0.0, 0
    while start <= last and reads <= _READS_PER_SAMPLE * start + _SPARE_READS + last // 32:
        origin = y[start]
        total, count = slack, 0.0
        low, high = -np.inf, np.inf
        low_end = high_end = k = start
        while True:
            total += y[np.uintp(k)] - origin
            count += 1
            share = 1 / count
            margin = radius if k < last else 0.0
            floor, ceiling = (total - margin) * share, (total + margin) * share
            if floor > high or ceiling < low or k == last:
                break
            low_end, low = (k, floor) if floor >= low else (low_end, low)
            high_end, high = (k, ceiling) if ceiling <= high else (high_end, high)
            k += 1
        # Neither the next jump's direction nor a plateau's length can be predicted, so there are
        # no branches on them: whatever is written past the plateau, the next ones overwrite.
        rises, falls = floor > high, ceiling < low
        end, level = (high_end, high) if rises else (low_end, low)
        slack = -radius if rises else radius
        if not (rises | falls):
            end, level = last, floor
        written = start
        if start + _STRIDE <= last:
            for i in range(_STRIDE):
                out[np.uintp(start + i)] = origin + level
            written += _STRIDE
        for i in range(written, end + 1):
            out[np.uintp(i)] = origin + level
        reads += k + 1 - start
        start = end + 1
    return start, slack


@kernel(_nrt=False)
def _funnel(
    y: FloatArray,
    radius: float,
    slack: float,
    uppers: FloatArray,
    lowers: FloatArray,
    out: FloatArray,
) -> None:
    """Keep the convex hull of the tube's upper wall and the concave hull of its lower wall.

    The lower one is kept upside down, so the means of the pieces rise in both. Where one hull
    crosses the other, the string is fixed. A sample enters and leaves each hull once, so the time
    is linear for every input. `uppers` and `lowers` are rows to work in.
    """
    last, origin, done = y.size - 1, y[0], 0
    upper = lower = (0, 0, 0.0, 0.0)
    for k in range(y.size):
        value, widening = y[k] - origin, 0.0
        if k == 0 or k == last:
            value += slack * (k == 0)
            widening = radius * ((k == 0) - (k == last))
        upper = _append(uppers, upper, widening + value)
        lower = _append(lowers, lower, widening - value)
        if lower[0] == lower[1]:
            upper, lower, done = _settle(uppers, upper, lower, origin, 1.0, out, done)
        elif upper[0] == upper[1]:
            lower, upper, done = _settle(lowers, lower, upper, origin, -1.0, out, done)
    # The walls meet at the end, so both hulls now trace the rest of the string.
    first, stop, total, count = upper
    for row in range(first, stop):
        done = _write(origin + uppers[row, 0] / uppers[row, 1], uppers[row, 1], out, done)
    _write(origin + total / count, count, out, done)


@inlined
def _append(rows: FloatArray, hull: _Hull, value: float) -> _Hull:
    """Add a sample, and pool it with the pieces before it whose means are no lower."""
    first, stop, total, count = hull
    if total < value * count:
        rows[np.uintp(stop), 0], rows[np.uintp(stop), 1] = total, count
        return first, stop + 1, value, 1.0
    total, count = total + value, count + 1
    while stop > first:
        earlier_total, earlier_count = rows[np.uintp(stop - 1), 0], rows[np.uintp(stop - 1), 1]
        if earlier_total * count < total * earlier_count:
            break
        stop, total, count = stop - 1, total + earlier_total, count + earlier_count
    return first, stop, total, count


@inlined
def _settle(
    rows: FloatArray,
    hull: _Hull,
    other: _Hull,
    origin: float,
    sign: float,
    out: FloatArray,
    done: int,
) -> tuple[_Hull, _Hull, int]:
    """Write out the pieces of a hull that the other hull, now one piece, has crossed."""
    first, stop, _, _ = hull
    _, _, other_total, other_count = other
    while first < stop:
        total, count = rows[np.uintp(first), 0], rows[np.uintp(first), 1]
        if not total * other_count < -other_total * count:
            break
        other_total, other_count = other_total + total, other_count - count
        first, done = first + 1, _write(origin + sign * total / count, count, out, done)
    if first > _SPARE_ROWS + 4 * (stop - first):  # Move back, to stay in the CPU's cache.
        for row in range(first, stop):
            rows[row - first, 0], rows[row - first, 1] = rows[row, 0], rows[row, 1]
        first, stop = 0, stop - first
    return (first, stop, hull[2], hull[3]), (0, 0, other_total, other_count), done


@inlined
def _write(level: float, count: float, out: FloatArray, done: int) -> int:
    while count > 0:
        out[np.uintp(done)] = level
        done, count = done + 1, count - 1
    return done
