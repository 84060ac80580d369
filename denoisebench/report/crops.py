"""Drawing the visual comparison: a whole image with a box, and beside it each method's crop."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet
from matplotlib.patches import Rectangle

from denoisebench.api.arrays import FloatArray
from denoisebench.report.document import Crops
from denoisebench.report.escape import shortened

_WIDTH = 7.0
"""In inches, as are the other lengths. That is the page of a two-column paper."""
_GAP, _CAPTION, _TALLEST_TILE = 0.04, 0.33, 1.7
_CHARACTERS_PER_INCH = 16
_MOST_IN_ONE_ROW = {1: 5, 2: 9}
"""By the pictures in a tile: a crop, or that and its residual."""
_BOX = ("white", 1.8), ("#e4002b", 0.8)
"""Red within white shows on any picture."""


def draw_crops(crops: Crops, dpi: int) -> Sheet:
    """The tiles are in one or two rows, and the whole image is as tall as they are together."""
    tiles, overview = crops.tiles, crops.overview
    layers = 1 if tiles[0].residual is None else 2
    rows = 1 if len(tiles) <= _MOST_IN_ONE_ROW[layers] else 2
    columns = math.ceil(len(tiles) / rows)
    shape, whole = _aspect(tiles[0].image), _aspect(overview.image) if overview else 0.0
    # A panorama would leave the tiles no room, so it gets less than their height.
    reserved = min(whole, 1.5 / math.sqrt(rows * layers))
    between = (rows * layers - 1) * _GAP + (rows - 1) * _CAPTION
    room = _WIDTH - columns * _GAP - reserved * between
    high = min(room / (columns * shape + reserved * rows * layers), _TALLEST_TILE)
    tall = rows * layers * high + between
    wide = high * shape
    left = reserved * tall + _GAP
    step = max(wide + _GAP, min(1.0, (_WIDTH - left) / columns))
    width, height = left + columns * step, tall + _CAPTION

    sheet = Sheet(figsize=(width, height), dpi=dpi)
    axes = sheet.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    if overview:
        across = reserved * tall
        down = across / whole
        _paste(axes, overview.image, (0, tall - down, across, down))
        x, y, box_width, box_height = np.multiply(overview.box, [across, down] * 2)
        corner = x, tall - down + y
        for colour, thickness in _BOX:
            box = Rectangle(corner, box_width, box_height, fill=False, color=colour, lw=thickness)
            axes.add_patch(box)
        _write(axes, [overview.label], across / 2, tall, across)
    for index, tile in enumerate(tiles):
        row, column = divmod(index, columns)
        x = left + column * step + (step - _GAP - wide) / 2
        y = row * (layers * (high + _GAP) + _CAPTION)
        for image in (tile.image, tile.residual):
            if image is not None:
                _paste(axes, image, (x, y, wide, high))
                y += high + _GAP
        _write(axes, [tile.label, tile.score], x + wide / 2, y - _GAP, step)
    axes.set(xlim=(0, width), ylim=(height, 0))
    return sheet


def _aspect(image: FloatArray) -> float:
    return float(image.shape[1] / image.shape[0])


def _paste(axes: Axes, image: FloatArray, place: tuple[float, float, float, float]) -> None:
    """Pixels are enlarged here, as some PDF viewers would smooth them and so hide the noise."""
    left, top, width, height = place
    zoom = math.ceil(256 / max(image.shape[:2]))
    pixels = np.rint(255 * np.atleast_3d(image)).astype(np.uint8)
    pixels = np.broadcast_to(pixels, (*image.shape[:2], 3)).repeat(zoom, 0).repeat(zoom, 1)
    extent = left, left + width, top + height, top
    axes.imshow(pixels, interpolation="none", aspect="auto", extent=extent)


def _write(axes: Axes, lines: list[str], centre: float, top: float, width: float) -> None:
    most = max(int(width * _CHARACTERS_PER_INCH), 8)
    for number, line in enumerate(lines):
        # A long line is set smaller, and only then cut.
        size = 8 * max(min(most / max(len(line), 1), 1), 0.7)
        text = shortened(line, int(most / 0.7))
        axes.text(centre, top + 0.135 * (number + 1), text, ha="center", size=size)
