"""The whole pipeline: suite, plan, execution, results, report."""

import functools
import os
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from denoisebench.api.environment import DEFAULT_TIMEOUT
from denoisebench.api.errors import InputError
from denoisebench.components.hooks import plugin_manager
from denoisebench.evaluation.result import Result
from denoisebench.execute.engine import execute
from denoisebench.execute.job import Case
from denoisebench.execute.pools.choice import Options
from denoisebench.plan.plan import Plan, open_plan
from denoisebench.results.collect import Collector
from denoisebench.results.publish import check_destination, publish
from denoisebench.suite.load import SuiteLike

if TYPE_CHECKING:
    from distributed import Client

    from denoisebench.report.writers import ReportWriter
    from denoisebench.results.run import Run


def run(
    suite: SuiteLike,
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    cache: bool = True,
    figures: bool = True,
    scheduler: str | None = None,
    client: "Client | None" = None,
    plugins: Sequence[object] = (),
) -> "Run":
    """Run a suite. A case that fails becomes a row that says why, and raises nothing.

    Args:
        suite: A YAML file, the name of a shipped suite, or a mapping of the same shape, in which
            components may be callables.
        out: The folder for the results and the report. By default, no files are written.
        jobs: The number of worker processes; by default, as many as the cores and memory allow.
        threads: The threads that each denoiser may use; by default, a worker's share of the cores.
        timeout: The seconds after which one call of a denoiser is stopped.
        cache: Whether to reuse stored results, and to store new ones.
        figures: Whether the report in `out` has figures.
        scheduler: The address of a Dask scheduler to run on.
        client: A `dask.distributed.Client` to run on. It is left open.
        plugins: Objects whose methods implement hooks, beside the installed ones.

    Raises:
        InputError: The suite is bad. The message lists every problem.
    """
    if scheduler is not None and client is not None:
        raise InputError("give a scheduler or a client, not both")
    options = Options(jobs, threads, timeout, cache, scheduler or client)
    folder = None if out is None else Path(out).absolute()
    with open_plan(suite, timeout) as plan:
        finished = run_plan(plan, options, folder, plugins, figures=figures)
    for note in finished.manifest.notes:
        warnings.warn(note, stacklevel=2)
    from denoisebench.report.notebook import NotebookRun

    return NotebookRun(**vars(finished))


def run_plan(
    plan: Plan, options: Options, out: Path | None, plugins: Sequence[object], *, figures: bool
) -> "Run":
    """Execute a plan and, given `out`, write its run folder."""
    if out is not None:
        check_destination(out)
    hook, total = plugin_manager(*plugins).hook, plan.size
    collector = Collector(plan)

    def writer() -> "ReportWriter":
        from denoisebench.report.writers import ReportWriter

        return ReportWriter(figures, out if options.cache else None)

    def import_ahead() -> None:
        """Load pandas and Matplotlib while the runner would only be waiting for its workers."""
        import_module("denoisebench.results.table")
        if out is not None:
            writer().warm_up()

    def report(case: Case, result: Result) -> None:
        hook.denoisebench_result(row=collector.add(case, result), total=total)

    with ThreadPoolExecutor(1) as thread:
        on_idle = functools.cache(lambda: thread.submit(import_ahead))
        execute(plan, options, report, collector.notes.append, on_idle)
    finished = collector.finish()
    return finished if out is None else save(finished, out, [writer(), *plugins])


def save(finished: "Run", folder: Path, plugins: Sequence[object]) -> "Run":
    """Write a run, and whatever these and the installed plugins report of it."""
    from denoisebench.results.folder import write_run

    def write(staging: Path) -> None:
        write_run(finished, staging)
        plugin_manager(*plugins).hook.denoisebench_report(run=finished, folder=staging)

    publish(folder, finished.manifest, write)
    return replace(finished, folder=folder)
