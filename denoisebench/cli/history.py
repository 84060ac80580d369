"""`denoisebench history`."""

from pathlib import Path

import click

from denoisebench.api.errors import ExitCode, InputError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--add",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="First append the scores of this run folder.",
)
@click.option("--commit", help="The added run's commit.  [default: the one checked out]")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Draw each score across commits in this .svg, .png or .pdf file.",
)
@click.pass_context
def history(
    ctx: click.Context, file: Path, add: Path | None, commit: str | None, plot: Path | None
) -> None:
    """Track a suite's scores across commits.

    Lists the commits that FILE holds, and under each the scores that dropped there.
    """
    from denoisebench.gate.events import events
    from denoisebench.gate.history import append_entry, current_commit, entry_of, read_history
    from denoisebench.gate.output import history_as_terminal
    from denoisebench.gate.snapshot import snapshot_of
    from denoisebench.results.folder import read_run

    if commit and not add:
        raise click.UsageError("--commit needs --add")
    if plot and plot.suffix.lower() not in {".svg", ".png", ".pdf"}:
        raise click.UsageError("--plot needs a name that ends in .svg, .png or .pdf")
    if add:
        run = read_run(add)
        commit = commit or current_commit()
        append_entry(entry_of(snapshot_of(run), commit=commit, created=run.manifest.created), file)
    if not (entries := read_history(file) if file.exists() else []):
        raise InputError(f"{file} holds no runs yet; record one with --add RUN_FOLDER")
    found = events(entries)
    click.echo(history_as_terminal(entries, found))
    if plot:
        from denoisebench.gate.history_plot import plot_history

        plot_history(entries, found, plot)
    ctx.exit(ExitCode.OK)
