"""Denoising a folder, a glob or a list of files into a folder."""

from collections.abc import Callable, Sequence
from contextlib import chdir
from pathlib import Path

from rich.console import Console
from rich.progress import track

from denoisebench import InputError
from denoisebench_plugins.support.datasets.choosing import listing
from denoisebench_plugins.support.formats.data_file import ReadOptions
from denoisebench_plugins.support.formats.finding import find_files


def denoise_files(
    sources: Sequence[Path],
    folder: Path,
    options: ReadOptions,
    denoise_file: Callable[[Path, Path], list[str]],
) -> None:
    """Give each file its own name below `folder`. Those that fail are named again at the end."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; several inputs need a folder to go into")
    out, errors = Console(soft_wrap=True), Console(stderr=True, soft_wrap=True)
    files, passed_over = _by_name(sources, folder, options)
    failed = []
    has_bar = errors.is_interactive
    for name, file in track(files.items(), "Files", console=errors, disable=not has_bar):
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with chdir(Path.cwd()):  # The denoiser may change the working folder.
                lines = denoise_file(file, folder / name)
        except Exception as error:  # Whatever one file does to a denoiser, the next may be fine.
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            _say(errors, f"Error: {name}: {kind}{str(error).removeprefix(f'{file}: ')}")
            failed.append(name)
        else:
            _say(errors if has_bar and out.is_interactive else out, f"{name}: {' '.join(lines)}")
    if passed_over:
        _say(out, f"Passed over, as hidden or not data: {listing(passed_over)}.")
    _say(out, f"Wrote {len(files) - len(failed)} of {len(files)} files to {folder}.")
    if failed:
        raise InputError(f"not written: {listing(failed)}")


def _by_name(
    sources: Sequence[Path], folder: Path, options: ReadOptions
) -> tuple[dict[str, Path], list[str]]:
    files, passed_over, outputs = dict[str, Path](), list[str](), folder.resolve()
    for source in sources:
        found = find_files(source, options)
        passed_over += found.passed_over
        is_within = outputs in source.resolve().parents
        for name, file in found.files.items():
            is_replaced = (outputs / name).resolve() == file.resolve()
            if outputs in file.resolve().parents and not (is_replaced or is_within):
                continue  # An output of an earlier call.
            if files.setdefault(name, file) != file:
                raise InputError(f"{files[name]} and {file} would both become {folder / name}")
    if not files:
        raise InputError(f"found no data files outside {folder}")
    return files, passed_over


def _say(console: Console, text: str) -> None:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    console.print(printable, markup=False, highlight=False, emoji=False)
