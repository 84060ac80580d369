"""`denoisebench compare`, and the same gate as part of `denoisebench run --baseline`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from denoisebench.api.errors import ExitCode, InputError

if TYPE_CHECKING:
    from denoisebench.gate.snapshot import Snapshot
    from denoisebench.results.run import Run


def gate_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that `gate_run` takes."""
    file = click.Path(dir_okay=False, writable=True, path_type=Path)
    junit = click.option("--junit", type=file, help="Write the gate's verdict as JUnit XML.")
    markdown = click.option("--markdown", type=file, help="Write the gate's verdict as Markdown.")
    return markdown(junit(command))


def gate_run(
    run: Run,
    baseline: Path,
    *,
    update: bool,
    markdown: Path | None = None,
    junit: Path | None = None,
) -> ExitCode:
    """Gate a run on a baseline or, with `update`, make it the baseline."""
    from denoisebench.gate.baseline import write_baseline
    from denoisebench.gate.snapshot import snapshot_of
    from denoisebench.gate.tolerances import check_names

    new = snapshot_of(run)
    if not update:
        return _judge(_load(baseline), new, markdown=markdown, junit=junit)
    check_names(new)
    if run.broken:
        click.echo(f"Did not write {baseline}: some cases crashed or timed out.", err=True)
        return ExitCode.CASE_FAILED
    if not new.cases:
        click.echo(f"Did not write {baseline}: the run has no scores at all.", err=True)
        return ExitCode.REGRESSION
    write_baseline(new, baseline)
    click.echo(f"Wrote the baseline {baseline}.")
    for (kind, label), reason in new.left_out.items():
        click.echo(f"It does not guard the optional {kind} {label}: {reason}", err=True)
    return ExitCode.OK


@click.command()
@click.argument("old", type=click.Path(exists=True, path_type=Path))
@click.argument("new", type=click.Path(exists=True, path_type=Path))
@gate_options
@click.pass_context
def compare(
    ctx: click.Context, old: Path, new: Path, markdown: Path | None, junit: Path | None
) -> None:
    """Fail if NEW scores worse than OLD.

    Each is a run folder or a baseline file. Exits with 1 if a score is worse or missing, 3 if a
    case of NEW crashed, and 4 if the data, noise or protocol differ.
    """
    ctx.exit(_judge(_load(old), _load(new), markdown=markdown, junit=junit))


def _load(path: Path) -> Snapshot:
    from denoisebench.gate.baseline import read_baseline
    from denoisebench.gate.snapshot import snapshot_of
    from denoisebench.results.folder import read_run

    return snapshot_of(read_run(path)) if path.is_dir() else read_baseline(path)


def _judge(old: Snapshot, new: Snapshot, *, markdown: Path | None, junit: Path | None) -> ExitCode:
    from denoisebench.gate import comparison, output
    from denoisebench.gate.baseline import is_baseline
    from denoisebench.gate.files import write_whole

    verdict = comparison.compare(old, new)
    click.echo(output.as_terminal(verdict))
    for path, render in [(markdown, output.as_markdown), (junit, output.as_junit)]:
        if path is None:
            continue
        if is_baseline(path):
            raise InputError(f"{path} is a baseline; give the verdict a file of its own")
        write_whole(path, render(verdict).encode())
    return verdict.exit_code
