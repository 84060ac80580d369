"""How every figure looks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito's colour-blind-safe palette, without its yellow, which is too faint on white."""
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p")
GRAY = "#666666"

_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.frameon": False,
}


def colour(index: int) -> str:
    """The colour of the method with this index."""
    return PALETTE[index % len(PALETTE)]


def marker(index: int) -> str:
    """The marker of the method with this index."""
    return MARKERS[index % len(MARKERS)]


@contextmanager
def figure_style() -> Iterator[None]:
    """Draw the same whatever the user's matplotlib settings are, and leave those as they were."""
    import matplotlib

    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_SETTINGS)
        yield
