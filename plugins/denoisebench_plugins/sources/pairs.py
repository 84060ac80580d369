"""Users' own noisy files, each with a clean counterpart."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from denoisebench import Dataset, FloatArray, Pair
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


def pairs(
    *,
    clean: Path,
    noisy: Path,
    sigma: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None,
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
    """Really noisy files and their clean counterparts. No noise is added.

    Files match by their names, less the extension and whatever a glob spells out: with
    `*_mean.png` and `*_real.jpg`, `a_mean.png` matches `a_real.jpg`. Every file needs a partner.

    Args:
        clean: The clean file, folder or glob.
        noisy: The noisy file, folder or glob.
        sigma: The noise level that denoisers are told, on a scale of 0 to 1 for images. By
            default, it is estimated from each noisy item.
        layout: As for `files`.
        data_range: As for `files`.
        gray: As for `files`.
        crop: As for `files`.
        window: As for `files`.
        column: As for `files`.
        missing: As for `files`. A sample that either file lacks is skipped in both.
        delimiter: As for `files`.
        decimal: As for `files`.
        header: As for `files`.
        encoding: As for `files`.
    """
    options = Options(as_columns(column), missing, delimiter, decimal, header, encoding, layout)
    groups, passed_over = matched([Path(clean), Path(noisy)], options, named_by=1)

    def make_pair(stack: FloatArray) -> Pair:
        return Pair(stack[0], stack[1], checked_sigma(sigma, stack))

    return Cutter(options, data_range, gray, crop, window).dataset(groups, make_pair, passed_over)
