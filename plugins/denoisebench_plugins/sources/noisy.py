"""Users' own noisy files, with no clean counterpart."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from denoisebench import Dataset, FloatArray, Noisy
from denoisebench_plugins.support.datasets.cutting import (
    Bounds,
    Columns,
    Cutter,
    Size,
    as_columns,
    checked_sigma,
)
from denoisebench_plugins.support.datasets.matching import matched
from denoisebench_plugins.support.formats.document import FileLayout, Options


def noisy(
    *,
    path: Path,
    captures: Path | Annotated[list[Path], Field(max_length=100)] | None = None,
    sigma: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None,
    layout: FileLayout | None = None,
    data_range: Bounds = None,
    gray: bool = False,
    crop: Size = None,
    window: Size = None,
    column: Columns = None,
    missing: Literal["refuse", "skip"] = "refuse",
    delimiter: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    header: NonNegativeInt | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """Your own noisy signals, images or volumes. No noise is added, and scores are estimates.

    Args:
        path: The file, folder or glob to denoise.
        captures: Further takes of the same scenes: a file, folder or glob, or a list of them.
            They match `path` by name, as in `pairs`. With them, scores need no noise model.
        sigma: The level of white noise, on a scale of 0 to 1 for images. By default, the noise is
            estimated from each item.
        layout: As for `files`.
        data_range: As for `files`.
        gray: As for `files`.
        crop: As for `files`.
        window: As for `files`.
        column: As for `files`.
        missing: As for `files`. A sample that any capture lacks is skipped in all.
        delimiter: As for `files`.
        decimal: As for `files`.
        header: As for `files`.
        encoding: As for `files`.
    """
    options = Options(as_columns(column), missing, delimiter, decimal, header, encoding, layout)
    others = captures if isinstance(captures, list) else [captures] if captures else []
    groups, passed_over = matched([*map(Path, [path, *others])], options)

    def make_item(stack: FloatArray) -> Noisy:
        return Noisy(stack[0], list(stack[1:]), checked_sigma(sigma, stack))

    cutter = Cutter(options, data_range, gray, crop, window, is_noisy=True)
    return cutter.dataset(groups, make_item, passed_over)
