"""Users' own noisy files, with no clean counterpart."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from denoisebench import Dataset, FloatArray, InputError, Noisy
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
from denoisebench_plugins.support.formats.finding import find_files

_MOST_CAPTURES = 100


def noisy(
    *,
    path: Path,
    captures: Path | Annotated[list[Path], Field(max_length=_MOST_CAPTURES)] | None = None,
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
            They match `path` by name, as in `pairs`. If `path` is one file, a glob may name all its
            captures. With them, scores need no noise model.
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
    path, others = Path(path), [*map(Path, others)]
    if path.is_file():
        others = [file for other in others for file in _captures_of(path, other, options)]
    if len(others) > _MOST_CAPTURES:
        raise InputError(f"captures: {len(others):,} files are past the limit of {_MOST_CAPTURES}")
    groups, passed_over = matched([path, *others], options)

    def make_item(stack: FloatArray) -> Noisy:
        return Noisy(stack[0], list(stack[1:]), checked_sigma(sigma, stack))

    cutter = Cutter(options, data_range, gray, crop, window, is_noisy=True)
    return cutter.dataset(groups, make_item, passed_over)


def _captures_of(file: Path, named: Path, options: Options) -> list[Path]:
    """The further captures of one file. A glob such as take*.tif may include the file itself."""
    if named.is_dir():  # It may as well hold other scenes.
        raise InputError(f"path is one file, so name its captures in {named} by file or by glob")
    found = find_files(named, options).files.values()
    if others := [each for each in found if not each.samefile(file)]:
        return others
    raise InputError(f"captures: {named} names no file but {file.name} itself")
