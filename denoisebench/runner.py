"""The whole pipeline: suite, plan, execution, results, report."""

import functools
import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from denoisebench.api.environment import DEFAULT_TIMEOUT
from denoisebench.api.errors import InputError, Status
from denoisebench.components.hooks import plugin_manager
from denoisebench.evaluation.result import Result
from denoisebench.execute.case import Case
from denoisebench.execute.engine import execute
from denoisebench.execute.pools.choice import Options
from denoisebench.plan.opening import open_plan
from denoisebench.plan.plan import Plan
from denoisebench.report.notebook import NotebookRun
from denoisebench.results.collect import Collector
from denoisebench.results.estimates import ESTIMATES, EstimateFiles, saved_estimates
from denoisebench.results.folder import read_run, write_run
from denoisebench.results.publish import check_destination, publish, scratch_for
from denoisebench.results.run import Run
from denoisebench.suite.reading import SuiteLike

if TYPE_CHECKING:
    from distributed import Client

    from denoisebench.report.writers import ReportWriter


def run(
    suite: SuiteLike,
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    cache: bool = True,
    figures: bool = True,
    save_estimates: bool = False,
    scheduler: str | None = None,
    client: "Client | None" = None,
    plugins: Sequence[object] = (),
) -> Run:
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
        save_estimates: Whether `out` gets every estimate, in `estimates/`.
        scheduler: The address of a Dask scheduler to run on.
        client: A `dask.distributed.Client` to run on. It is left open.
        plugins: Objects whose methods implement hooks, beside the installed ones.

    Raises:
        InputError: The suite is bad. The message lists every problem.
    """
    if scheduler is not None and client is not None:
        raise InputError("give a scheduler or a client, not both")
    if save_estimates and out is None:
        raise InputError("save_estimates needs a folder; give `out`")
    options = Options(jobs, threads, timeout, cache, scheduler or client, save_estimates)
    folder = None if out is None else Path(out).absolute()
    with open_plan(suite, timeout) as plan:
        finished = run_plan(plan, options, folder, plugins, figures=figures)
    for note in finished.manifest.notes:
        warnings.warn(note, stacklevel=2)
    return NotebookRun.of(replace(finished, folder=folder))


def load(folder: str | os.PathLike[str]) -> Run:
    """Open a run folder that this release or an earlier one wrote.

    Raises:
        InputError: It is not a run folder, or its results no longer agree with its manifest.
    """
    return NotebookRun.of(read_run(Path(folder).absolute()))


def run_plan(
    plan: Plan, options: Options, out: Path | None, plugins: Sequence[object], *, figures: bool
) -> Run:
    """Execute a plan and, given `out`, write its run folder."""
    estimates = EstimateFiles(plan) if options.estimates else None
    if out is not None:
        check_destination(out, estimates or ())
    hook, total = plugin_manager(*plugins).hook, plan.size
    collector = Collector(plan)

    def writer() -> "ReportWriter":
        from denoisebench.report.writers import ReportWriter

        return ReportWriter(figures, out if options.cache else None)

    def import_ahead() -> None:
        """Load what the report or the data frame needs, while the runner only waits for workers."""
        if out is None:
            import_module("pandas")
        else:
            writer().warm_up()

    def report(case: Case, result: Result) -> None:
        if estimates and waiting and result.status is Status.OK and result.estimate is not None:
            estimates.save(result.estimate, case.at, case.job.denoiser.name, Path(waiting))
        hook.denoisebench_result(row=collector.add(case, result).by_column(), total=total)

    def add_estimates(staging: Path) -> None:
        if waiting and Path(waiting, ESTIMATES).exists():
            Path(waiting, ESTIMATES).rename(staging / ESTIMATES)

    with scratch_for(out) if out and estimates else nullcontext() as waiting:
        with ThreadPoolExecutor(1) as thread:
            on_idle = functools.cache(lambda: thread.submit(import_ahead))
            execute(plan, options, report, collector.notes.append, on_idle)
        finished = collector.finish()
        if out is not None:
            save(finished, out, [writer(), *plugins], add_estimates)
    return finished


def save(
    finished: Run,
    folder: Path,
    plugins: Sequence[object],
    add_estimates: Callable[[Path], None] = lambda staging: None,
) -> None:
    """Write a run, and whatever these and the installed plugins report of it."""

    def write(staging: Path) -> None:
        write_run(finished, staging)
        add_estimates(staging)
        plugin_manager(*plugins).hook.denoisebench_report(run=finished, folder=staging)

    kept = saved_estimates(finished.manifest, folder) if finished.folder == folder else []
    publish(folder, finished.manifest, write, kept)
