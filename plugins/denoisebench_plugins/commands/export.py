"""`denoisebench export`: write a suite's noisy inputs for a method that runs elsewhere."""

import csv
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from denoisebench import FloatArray

_INDEX = "index.csv"
_INDEX_VERSION = 1
_HEADING = ["file", "sigma", "source", "item", "level", "repeat", "format_version", "noise"]


@click.command()
@click.argument("suite")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--format",
    "suffix",
    type=click.Choice(["npy", "mat", "tiff"]),
    default="npy",
    show_default=True,
    help="Each holds unclipped 64-bit floats. A MAT file has the variables noisy and sigma.",
)
def export(suite: str, folder: Path, suffix: str) -> None:
    """Write a suite's noisy inputs, for a method that runs elsewhere.

    DIR must be new or empty. Its index.csv gives each file's σ. Save each output under its
    input's name in another folder, and score that folder with the denoiser `precomputed`.
    """
    from denoisebench import InputError, noisy_inputs
    from denoisebench_plugins.support.datasets.choosing import listing
    from denoisebench_plugins.support.formats.exchange import tag_of

    files: dict[str, tuple[str, float]] = {}
    rows = []
    sources, unscorable = set[str](), set[str]()
    try:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty; old inputs must not mix with new ones")
        for case in noisy_inputs(suite):
            tag = tag_of(case.noisy)
            facts = [case.source, case.item, case.level, case.repeat]
            if tag not in files:  # with no noise, repeats are one and the same input
                files[tag] = f"{'_'.join(map(_slug, facts))}_{tag}.{suffix}", case.sigma
                folder.mkdir(parents=True, exist_ok=True)
                _save(case.noisy, case.sigma, folder / files[tag][0])
            sources.add(case.source)
            if not case.has_reference:
                unscorable.add(case.source)
            name, sigma = files[tag]
            if sigma != case.sigma:
                raise InputError(
                    f"the noise {case.noise} repeats another's input with another σ, so their "
                    "outputs could not be told apart; put the blind noise in a suite of its own"
                )
            rows.append([name, float(sigma), *map(_inert, [*facts, _INDEX_VERSION, case.noise])])
        if not rows:
            raise InputError(f"{suite} has no inputs to export: none of its sources is available")
        with (folder / _INDEX).open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([_HEADING, *rows])
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    noun = "input" if len(files) == 1 else "inputs"
    click.echo(f"Wrote {len(files)} noisy {noun} and {folder / _INDEX}.")
    if sources - unscorable:
        click.echo(
            "To score the outputs, add {use: precomputed, with: {path: FOLDER}} to denoisers."
        )
    if unscorable:
        click.echo(
            f"Outputs for {listing(sorted(unscorable))} cannot be scored, as there is no clean "
            "data and no second capture. Give `captures`, or run the method as a plugin."
        )


def _slug(fact: object) -> str:
    """A short piece of a file's name that is safe on any system."""
    return re.sub(r"[^A-Za-z0-9]+", "-", str(fact)).strip("-")[-40:].lstrip("-") or "x"


def _inert(fact: object) -> object:
    """Keep a spreadsheet from running a name as a formula."""
    is_formula = isinstance(fact, str) and fact.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{fact}" if is_formula else fact


def _save(noisy: "FloatArray", sigma: float, path: Path) -> None:
    if path.suffix == ".tiff":
        import tifffile

        from denoisebench import is_colour

        pixels = noisy[None] if noisy.ndim == 1 else noisy
        tifffile.imwrite(
            path, pixels, photometric="rgb" if is_colour(noisy.shape) else "minisblack"
        )
    else:
        from denoisebench_plugins.support.formats.arrays import save

        save({"noisy": noisy, "sigma": sigma}, path)
