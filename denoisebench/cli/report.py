"""`denoisebench report`."""

from pathlib import Path

import click


@click.command(short_help="Rebuild a run's report without running anything.")
@click.argument("folder", metavar="DIR", type=Path)
@click.option("--suite", metavar="SUITE", help="Take the `report` section from this suite.")
def report(folder: Path, suite: str | None) -> None:
    """Rebuild the report in the run folder DIR, from its results."""
    from dataclasses import replace

    from rich.console import Console

    from denoisebench.report.terminal import print_summary
    from denoisebench.report.writers import ReportWriter
    from denoisebench.results.folder import read_run
    from denoisebench.results.manifest import Manifest
    from denoisebench.runner import save
    from denoisebench.suite.load import load_report

    run = read_run(folder)
    if suite is not None:
        fields = run.manifest.model_dump() | {"report": load_report(suite, run.contents)}
        run = replace(run, manifest=Manifest.model_validate(fields))
    save(run, folder, [ReportWriter()])
    print_summary(run, Console(highlight=False))
    click.echo(f"Report: {folder / 'report.html'}")
