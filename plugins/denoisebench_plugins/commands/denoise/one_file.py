"""Denoising one file into another."""

import re
from dataclasses import replace
from glob import escape
from pathlib import Path
from typing import NamedTuple

from denoisebench import InputError, Skip
from denoisebench_plugins.commands.denoise.estimates import Estimates
from denoisebench_plugins.commands.denoise.treatment import Request
from denoisebench_plugins.commands.drafts import drafting, require_new
from denoisebench_plugins.support.formats.data_file import DataFile, ReadOptions
from denoisebench_plugins.support.formats.reading import read, suffix_of

_OPTION = re.compile(r"the option (layout|column|missing|delimiter|decimal|header|encoding)")


class Output(NamedTuple):
    """How the user wants a file written."""

    force: bool = False
    as_float: bool | None = None
    """None leaves it to whether rounding would undo the work."""
    may_rename: bool = False
    """The name was not typed, so its ending may change to one that holds floats."""


def denoise_file(
    source: Path, target: Path, request: Request, options: ReadOptions, output: Output
) -> list[str]:
    """Write a denoised copy of `source`, and say what was done to each of its parts."""
    try:
        data_file = read(source, options)
        target = _checked_target(source, target, data_file, output)
        try:
            return _write(data_file, request, target, output)
        except Skip:
            if all(part.layout != "volume" for part in data_file.contents.values()):
                raise
        slices = read(source, replace(options, layout="stack"))
        note = f"{request.use} does not take this volume, so it ran slice by slice."
        return [note, *_write(slices, request, target, output)]
    except Skip as reason:
        raise InputError(f"{request.use} does not apply: {reason}") from None
    except InputError as error:  # The readers also serve suites, whose options have no dashes.
        error.args = (_OPTION.sub(r"\g<0> (--\1)", str(error), count=1),)
        raise
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}") from None


def _checked_target(source: Path, target: Path, data_file: DataFile, output: Output) -> Path:
    suffixes = data_file.float_suffixes if output.as_float else data_file.suffixes
    if suffix_of(target) not in suffixes:
        if not output.may_rename:
            aim = "hold floats" if output.as_float else f"keep the format and depth of {source}"
            raise InputError(f"{target}: to {aim}, end it in {', '.join(suffixes)}")
        has_namesake = len([*source.parent.glob(f"{escape(source.stem)}.*")]) > 1
        target = target.with_name((target.name if has_namesake else target.stem) + suffixes[0])
    require_new(target, force=output.force)
    return target


def _write(data_file: DataFile, request: Request, target: Path, output: Output) -> list[str]:
    with drafting(target) as draft:
        estimates = Estimates(data_file, request)
        as_float, remarks = _depth(data_file, estimates, target, output.as_float)
        lost = data_file.write(estimates, draft, as_float=as_float)
    if lost:
        remarks.append(f"{target} does not keep {', '.join(lost)}.")
    return [*data_file.notes, *estimates.describe(), *remarks, f"Wrote {target}."]


def _depth(
    data_file: DataFile, estimates: Estimates, target: Path, as_float: bool | None
) -> tuple[bool, list[str]]:
    """Whether to write floats, and what to say of that."""
    if as_float or (as_float is None and data_file.default_depth == "float"):
        return True, []
    if not (loss := estimates.rounding_loss()):
        return False, []
    has_floats = suffix_of(target) in data_file.float_suffixes
    if has_floats and as_float is None and data_file.default_depth == "as needed":
        why = f"Rounding to whole numbers would lose {loss} of the gain"
        return True, [f"{why}, so the values are floats; --keep-depth would round them."]
    where = "" if has_floats else f", in a {data_file.float_suffixes[0]} file"
    why = f"Rounding to whole numbers loses {loss} of the gain"
    return False, [f"{why}; --float would keep it{where}."]
