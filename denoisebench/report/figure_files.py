"""Each figure's two files: drawn afresh, or copied from the last run if they show the same.

Importing Matplotlib and drawing would take most of a rerun that the cache answers.
"""

from contextlib import suppress
from dataclasses import astuple
from functools import cache
from pathlib import Path

import numpy as np

from denoisebench.api.arrays import digest
from denoisebench.cache.keys import key_of
from denoisebench.report.document import Figure


def write_figure(figure: Figure, folder: Path, earlier: Path | None) -> bytes:
    """Write the figure as PNG and PDF, and return the PNG."""
    folder.mkdir(exist_ok=True)
    stamp = key_of(_drawing_code(), _plain(astuple(figure.content)))
    files = {}
    if earlier is not None:
        with suppress(OSError):
            files = {end: (earlier / f"{figure.name}.{end}").read_bytes() for end in ("png", "pdf")}
    if not files or not all(stamp.encode() in content for content in files.values()):
        from denoisebench.report.figures import draw

        files = draw(figure, stamp)
    for end, content in files.items():
        (folder / f"{figure.name}.{end}").write_bytes(content)
    return files["png"]


@cache
def _drawing_code() -> list[bytes]:
    names = "figures.py", "crops.py", "style.py", "ticks.py"
    return [Path(__file__).with_name(name).read_bytes() for name in names]


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return digest(value) if isinstance(value, np.ndarray) else value
