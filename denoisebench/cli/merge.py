"""`denoisebench merge`."""

from itertools import islice
from pathlib import Path

import click

from denoisebench.api.errors import ExitCode, InputError

_MOST_CONFLICTS = 20


@click.command(short_help="Join comparable runs into one, with its report.")
@click.argument("folders", metavar="RUN...", type=Path, nargs=-1, required=True)
@click.option("--out", type=Path, metavar="DIR", required=True, help="The new run folder.")
@click.pass_context
def merge(ctx: click.Context, /, folders: tuple[Path, ...], out: Path) -> None:
    """Join the run folders RUN, as if one suite had had all of their cases.

    They must agree on the seed, the protocol, and whatever data, noise, denoisers and metrics they
    share by name. If they do not, nothing is written, and the exit code is 4.
    """
    from rich.console import Console

    from denoisebench.gate.conflicts import conflicts
    from denoisebench.gate.merge import merged
    from denoisebench.report.escape import plain
    from denoisebench.report.terminal import print_summary
    from denoisebench.report.writers import ReportWriter
    from denoisebench.results.estimates import copy_estimates
    from denoisebench.results.folder import read_run
    from denoisebench.results.publish import check_destination
    from denoisebench.runner import save

    if len(folders) < 2:
        raise click.UsageError("give two or more run folders")
    if out.resolve() in [folder.resolve() for folder in folders]:
        raise InputError(f"{out} is one of the runs; choose a new folder")
    check_destination(out)
    runs = list(map(read_run, folders))
    if found := list(islice(conflicts(runs), _MOST_CONFLICTS)):
        click.echo("\n  ".join(["The runs are not comparable:", *map(plain, found)]), err=True)
        ctx.exit(ExitCode.NOT_COMPARABLE)

    def add_estimates(staging: Path) -> None:
        for run, folder in reversed(list(zip(runs, folders, strict=True))):
            copy_estimates(run.manifest, folder, staging)

    joint = merged(runs, out.resolve().name)
    save(joint, out, [ReportWriter()], add_estimates)
    print_summary(joint, Console(highlight=False))
    click.echo(f"Report: {out / 'report.html'}")
