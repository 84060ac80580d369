"""The quantiser: from a patch of each input plane to a cell.

The kernels read `planes`, of shape `(images, inputs, height, width)` and with noise of σ = 1. Input
0 is the pilot, input 1 is the noisy image, and any others are further estimates. A patch is named
by its corner: the flat index of its first pixel in the pilot.
"""

import numpy as np
from numpy.typing import NDArray

from denoisebench import kernel
from denoisebench_plugins.denoisers.qmap_vq.patches import (
    AREA,
    SIDE,
    centred,
    load_patch,
    rough_log2,
    spectrum,
    turn,
)
from denoisebench_plugins.support.imaging.simd import inlined, load, splat, store, total

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

FEATURES = 3 * AREA

_ROWS, _COLUMNS = np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2


def bell(width: float) -> Floats:
    """A Gaussian over the patch."""
    return np.asarray(np.exp(-(_ROWS**2 + _COLUMNS**2) / (2 * width**2)), np.float32)


_FOCUS = bell(1.8)
_CENTRE_SURROUND = _FOCUS - _FOCUS.mean()
_NEGATED = 8


@inlined
def _pose_of(planes: Floats, corner: int) -> int:
    """The symmetry, and in bit 3 the sign, that bring the pilot's patch to a standard pose.

    There, its centre is brighter than its rim, its structure tensor points into the first octant,
    and it brightens to the right. One cell thus serves sixteen variants of a pattern.
    """
    width = planes.shape[3]
    right = load_patch(planes, corner + 1, width) - load_patch(planes, corner - 1, width)
    down = load_patch(planes, corner + width, width) - load_patch(planes, corner - width, width)
    focus = load(_FOCUS, 0, AREA)
    negated = total(load_patch(planes, corner, width) * load(_CENTRE_SURROUND, 0, AREA)) < 0
    steep = total(focus * (down * down - right * right)) > 0
    skewed = total(focus * right * down) < 0
    leftward, upward = total(focus * right) < 0, total(focus * down) < 0
    mirrored = (steep & (upward ^ skewed) | (not steep) & leftward) ^ negated
    pose: int = mirrored + 2 * (mirrored ^ skewed) + 4 * steep + _NEGATED * negated
    return pose


@inlined
def read_context(planes: Floats, corner: int, pose: int, context: Floats, start: int) -> None:
    """Write the pilot's patch less its mean, then each other input's patch less the pilot's."""
    _, inputs, height, width = planes.shape
    pilot = load_patch(planes, corner, width)
    for index in range(inputs):
        patch = load_patch(planes, corner + index * height * width, width)
        store(context, start + index * AREA, turn(patch - pilot if index else centred(pilot), pose))


@inlined
def _describe(context: Floats, pose: int, features: Floats) -> None:
    """Write the shape of the pilot's patch, then its log spectrum and the noisy patch's."""
    pilot = load(context, 0, AREA)
    gain = np.float32(-6 if pose & _NEGATED else 6) / np.sqrt(total(pilot * pilot) + np.float32(4))
    store(features, 0, pilot * gain)
    for index in range(2):
        patch = load(context, index * AREA, AREA)
        coefficients = spectrum(patch + pilot if index == 1 else patch)
        scale = np.float32(0.25 if index == 1 else 8)
        store(features, (index + 1) * AREA, rough_log2(coefficients * coefficients * scale + 1))


@kernel(_nrt=False)
def quantise(
    planes: Floats,
    corners: Integers,
    normals: Floats,
    thresholds: Floats,
    context: Floats,
    features: Floats,
    poses: Integers,
    cells: Integers,
) -> None:
    """Find each patch's pose and cell, by tree-structured vector quantisation.

    Node k sends a patch to node 2k + 2 if `normals[k] @ features > thresholds[k]`, and otherwise
    to node 2k + 1. The leaves are the cells. `context` and `features` are rings of rows to work
    in, and hold every patch's if they are long enough.
    """
    nodes, size = normals.shape
    for first in range(0, len(corners), len(context)):
        batch = min(len(context), len(corners) - first)
        for row in range(batch):
            pose = poses[first + row] = _pose_of(planes, corners[first + row])
            read_context(planes, corners[first + row], pose, context, row * context.shape[1])
            _describe(context[row], pose, features[row])
            cells[first + row] = 0
        # A level at a time, so that one patch's sums overlap the wait for another's.
        while cells[first] < nodes:
            for row in range(batch):
                node = cells[first + row]
                terms = splat(0, AREA)
                for i in range(0, size, AREA):
                    normal = load(normals, node * size + i, AREA)
                    terms += normal * load(features, row * size + i, AREA)
                cells[first + row] = 2 * node + 1 + (total(terms) > thresholds[node])
        for row in range(batch):
            cells[first + row] -= nodes


@kernel(_nrt=False)
def read_contexts(planes: Floats, corners: Integers, poses: Integers, contexts: Floats) -> None:
    """Write the context of the patch at each of these corners, in its pose, as a row."""
    for row in range(len(corners)):
        read_context(planes, corners[row], poses[row], contexts, row * contexts.shape[1])
