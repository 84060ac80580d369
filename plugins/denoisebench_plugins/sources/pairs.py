"""Users' own noisy files, each with a clean counterpart."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from denoisebench import Dataset, FloatArray, InputError, Pair
from denoisebench_plugins.support.datasets.choosing import listing
from denoisebench_plugins.support.datasets.cutting import Bounds, Columns, Cutter, Size, as_columns
from denoisebench_plugins.support.formats.document import FileLayout, Options
from denoisebench_plugins.support.formats.finding import find_files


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
    clean, noisy = Path(clean), Path(noisy)
    options = Options(as_columns(column), missing, delimiter, decimal, header, encoding, layout)
    references, inputs = find_files(clean, options), find_files(noisy, options)
    if shared := set(references.files.values()) & set(inputs.files.values()):
        raise InputError(f"{min(shared)} is among both the clean and the noisy files")
    clean_names, noisy_names = _by_key(references.files, clean), _by_key(inputs.files, noisy)
    for names, others, place in (
        (clean_names, noisy_names, noisy),
        (noisy_names, clean_names, clean),
    ):
        if alone := [name for key, name in names.items() if key not in others]:
            raise InputError(f"{place} has no partner for {listing(alone)}")
    groups = {
        name: (references.files[clean_names[key]], inputs.files[name])
        for key, name in noisy_names.items()
    }

    def make_pair(stack: FloatArray) -> Pair:
        if sigma is not None and sigma > 1 and stack.ndim > 2:
            raise InputError(
                f"sigma: images run from 0 to 1; for gray levels, divide {sigma:g} by 255"
            )
        return Pair(stack[0], stack[1], sigma)

    passed_over = [*references.passed_over, *inputs.passed_over]
    return Cutter(options, data_range, gray, crop, window).dataset(groups, make_pair, passed_over)


def _by_key(files: Mapping[str, Path], path: Path) -> dict[str, str]:
    """Each file's name, by the part of it that its partner shares."""
    if path.is_file():
        return {"": next(iter(files))}
    patterns = () if path.is_dir() else path.parts
    names: dict[str, str] = {}
    for name in files:
        parts = list(PurePosixPath(name).parts)
        if "**" in patterns:  # only the last part of the name is sure to line up with the pattern
            patterns = patterns[-1:]
        for at in range(-min(len(parts), len(patterns)), 0):
            literals = re.split(r"[*?]|\[.*\]", patterns[at])
            parts[at] = parts[at].removeprefix(literals[0]).removesuffix(literals[-1])
        key = "/".join(parts).removesuffix(PurePosixPath(name).suffix)
        key = unicodedata.normalize("NFC", key)  # macOS spells accents in another way
        if names.setdefault(key, name) != name:
            raise InputError(f"{path}: {names[key]} and {name} would have the same partner")
    return names
