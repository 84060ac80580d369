"""`denoisebench denoise`: denoise the user's files."""

import json
import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click


def _finite(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value < math.inf:
        raise click.BadParameter(f"expected a finite number of at least 0, not {value}")
    return value


def _settings(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, Any]:
    params = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter(f"expected NAME=VALUE, not {text!r}")
        if name in ("sigma", "noise", "data_range", "layout", "model", "train", "rng"):
            raise click.BadParameter(f"{name} is not a parameter of the denoiser")
        try:
            params[name] = json.loads(value)
        except ValueError:
            params[name] = value
    return params


@click.command()
@click.argument("sources", metavar="IN...", nargs=-1, required=True, type=Path)
@click.argument("target", metavar="OUT", type=Path)
@click.option(
    "--use",
    metavar="NAME",
    default="auto",
    help="The denoiser; by default, the one of least estimated risk among a few.",
)
@click.option(
    "--with",
    "params",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_settings,
    help="Set one of the denoiser's parameters. May be repeated.",
)
@click.option(
    "--sigma",
    type=float,
    callback=_finite,
    help="The noise level, where 8- and 16-bit images run from 0 to 1; by default, estimated.",
)
@click.option("--sigma255", type=float, callback=_finite, help="The same, in 255ths.")
@click.option(
    "--sigma-counts", type=float, callback=_finite, help="The same, in the numbers that IN stores."
)
@click.option(
    "--float/--keep-depth",
    "as_float",
    default=None,
    help="Write floats, or round to the type of IN; by default, floats where OUT's format holds "
    "them and rounding would lose some of the gain.",
)
@click.option("--force", is_flag=True, help="Overwrite files that exist.")
@click.option(
    "--layout",
    type=click.Choice(["signal", "image", "stack", "volume"]),
    help="What an array holds, where its file does not say.",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    help="A column, channel or array to denoise, by name or by number from 1. May be repeated.",
)
@click.option(
    "--missing",
    type=click.Choice(["refuse", "skip"]),
    default="refuse",
    help="Refuse a signal with missing values, or skip them and leave them missing.",
)
@click.option("--delimiter", help="The character between a table's cells, or tab or space.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="A table's decimal mark.")
@click.option("--header", type=click.IntRange(0), help="The line that names the columns, or 0.")
@click.option("--encoding", default="utf-8", show_default=True, help="A table's text encoding.")
def denoise(
    sources: tuple[Path, ...],
    target: Path,
    *,
    use: str,
    params: Mapping[str, Any],
    sigma: float | None,
    sigma255: float | None,
    sigma_counts: float | None,
    as_float: bool | None,
    force: bool,
    **reading: Any,
) -> None:
    """Denoise images, stacks, volumes, recordings, tables or arrays.

    IN is a file, and OUT its denoised copy. If IN is a folder, a glob or several files, OUT is a
    folder. A copy keeps its metadata, and whatever was not chosen to be denoised.
    """
    from denoisebench import InputError
    from denoisebench_plugins.commands.denoise.one_file import Output, denoise_file
    from denoisebench_plugins.commands.denoise.treatment import Request
    from denoisebench_plugins.support.formats.data_file import ReadOptions

    if sum(level is not None for level in (sigma, sigma255, sigma_counts)) > 1:
        raise InputError("give only one of --sigma, --sigma255 and --sigma-counts")
    request = Request(use, params, sigma if sigma255 is None else sigma255 / 255, sigma_counts)
    options, first = ReadOptions(**reading, allows_holes=True), sources[0]
    is_pattern = bool(set(str(first)) & set("*?[")) and not first.is_file()
    if len(sources) > 1 or first.is_dir() or is_pattern:
        from denoisebench_plugins.commands.denoise.many_files import denoise_files

        output = Output(force=force, as_float=as_float, may_rename=True)
        one_file = partial(denoise_file, request=request, options=options, output=output)
        denoise_files(sources, target, options, one_file)
    else:
        output = Output(force=force, as_float=as_float, may_rename=target.is_dir())
        target = target / first.name if target.is_dir() else target
        click.echo("\n".join(denoise_file(first, target, request, options, output)))
