"""Users' own noisy files, with no clean counterpart."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from denoisebench import Dataset, FloatArray, InputError, Noisy
from denoisebench_plugins.support.datasets.cutting import Cutter, checked_sigma
from denoisebench_plugins.support.datasets.file_options import FileOptions, with_file_options
from denoisebench_plugins.support.datasets.matching import matched
from denoisebench_plugins.support.formats.data_file import ReadOptions
from denoisebench_plugins.support.formats.finding import find_files

_MOST_CAPTURES = 100


@with_file_options
def noisy(
    options: FileOptions,
    *,
    path: Path,
    captures: Path | Annotated[list[Path], Field(max_length=_MOST_CAPTURES)] | None = None,
    sigma: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None,
) -> Dataset:
    """Your own noisy signals, images or volumes. No noise is added, and scores are estimates.

    Args:
        path: The file, folder or glob to denoise.
        captures: Further takes of the same scenes: a file, folder or glob, or a list of them.
            They match `path` by name, as in `pairs`. If `path` is one file, a glob may name all its
            captures. With them, scores need no noise model.
        sigma: The level of white noise, on a scale of 0 to 1 for images. By default, the noise is
            estimated from each item.
    """
    path, reading = Path(path), options.reading
    if not isinstance(captures, list):
        captures = [captures] if captures else []
    others = [Path(each) for each in captures]
    if path.is_file():
        others = [file for other in others for file in _captures_of(path, other, reading)]
    if len(others) > _MOST_CAPTURES:
        raise InputError(f"captures: {len(others):,} files are past the limit of {_MOST_CAPTURES}")
    groups, passed_over = matched([path, *others], reading)

    def make_item(stack: FloatArray) -> Noisy:
        return Noisy(stack[0], list(stack[1:]), checked_sigma(sigma, stack))

    return Cutter(options, is_noisy=True).dataset(groups, make_item, passed_over)


def _captures_of(file: Path, named: Path, options: ReadOptions) -> list[Path]:
    """The further captures of one file. A glob such as take*.tif may include the file itself."""
    if named.is_dir():  # It may as well hold other scenes.
        raise InputError(f"path is one file, so name its captures in {named} by file or by glob")
    found = find_files(named, options).files.values()
    if others := [each for each in found if not each.samefile(file)]:
        return others
    raise InputError(f"captures: {named} names no file but {file.name} itself")
