"""`denoisebench new`."""

import shlex
from pathlib import Path

import click

from denoisebench.api.kinds import KINDS, Kind


@click.command()
@click.argument("name", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--kind",
    type=click.Choice(KINDS),
    default="denoiser",
    show_default=True,
    help="What the plugin provides.",
)
def new(name: Path, kind: Kind) -> None:
    """Start a plugin in a new folder called NAME.

    It is an installable package with a working component, a test, a suite and a CI workflow.
    """
    from denoisebench.authoring.scaffold import write_package

    write_package(name, kind)
    # Without the "./", pip could take the folder's name for that of a package to download.
    folder = shlex.quote(str(name) if name.is_absolute() else f"./{name}")
    click.echo(
        f"Wrote a {kind} in {name}. To see it at work:\n\n"
        f"  pip install -e {folder}\n"
        f"  denoisebench run {folder}/suite.yaml"
    )
