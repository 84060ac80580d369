"""A synthetic volume."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from denoisebench import FloatArray, Synthetic


def phantom(
    *,
    side: Annotated[int, Field(ge=8, le=400)] = 64,
    count: PositiveInt = 3,
    bodies: Annotated[int, Field(ge=1, le=1000)] = 40,
) -> Synthetic:
    """Volumes of overlapping ellipsoids, at random places and angles, each shaded along one axis.

    Args:
        side: Voxels along each edge of the cube.
        count: How many volumes are scored.
        bodies: Ellipsoids in each. Their radii run from a third of the side to a twentieth.
    """
    return Synthetic(partial(_draw, side, bodies), count, data_range=(0.0, 1.0), layout="volume")


def _draw(side: int, bodies: int, rng: np.random.Generator) -> FloatArray:
    volume = np.full((side,) * 3, 0.1)
    grid = np.indices(volume.shape, sparse=True)
    for size in side * np.geomspace(1 / 3, 1 / 20, bodies):  # The small ones cover the large.
        centre, radii = side * rng.uniform(0.15, 0.85, 3), size * rng.uniform(0.5, 1, 3)
        directions, _ = np.linalg.qr(rng.standard_normal((3, 3)))
        box = tuple(slice(max(int(at - size), 0), int(at + size) + 1) for at in centre)
        z, y, x = (
            np.broadcast_to(grid[axis], volume.shape)[box] - centre[axis] for axis in range(3)
        )
        along = [a * z + b * y + c * x for a, b, c in directions / radii[:, None]]
        is_inside = along[0] ** 2 + along[1] ** 2 + along[2] ** 2 <= 1
        volume[box][is_inside] = rng.uniform(0.2, 0.9) + 0.1 * along[0][is_inside]
    return volume
