"""`denoisebench run`."""

import os
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from denoisebench.api.environment import DEFAULT_TIMEOUT
from denoisebench.api.errors import ExitCode, InputError
from denoisebench.api.text import counted
from denoisebench.cli.compare import gate_options, gate_run

if TYPE_CHECKING:
    from denoisebench.plan.plan import Plan
    from denoisebench.results.run import Run


@click.command(short_help="Run a suite, and write its report.")
@click.argument("suite")
@click.option("--out", type=Path, metavar="DIR", help="The run folder.  [default: reports/NAME]")
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Workers.  [default: as many as cores and memory allow]",
)
@click.option(
    "--threads",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Threads for each denoiser.  [default: its worker's share of the cores]",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e8, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="Stop a denoiser's call after this long.",
)
@click.option("--no-cache", is_flag=True, help="Neither reuse nor store results.")
@click.option("--no-figures", is_flag=True, help="Write the report without figures.")
@click.option("--save-estimates", is_flag=True, help="Write every estimate into the run folder.")
@click.option("--offline", is_flag=True, help="Download nothing.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--dry-run", is_flag=True, help="Check the suite, count its cases, and stop.")
@click.option(
    "--baseline", type=Path, metavar="FILE", help="Score afresh, and fail if worse than this."
)
@click.option("--update-baseline", is_flag=True, help="Write the baseline instead.")
@gate_options
@click.pass_context
def run(
    ctx: click.Context,
    /,
    suite: str,
    out: Path | None,
    jobs: int | None,
    threads: int | None,
    timeout: float,
    no_cache: bool,
    no_figures: bool,
    save_estimates: bool,
    offline: bool,
    scheduler: str | None,
    dry_run: bool,
    baseline: Path | None,
    update_baseline: bool,
    **gate: Any,
) -> None:
    """Run SUITE: a YAML file, or the name of a shipped suite."""
    from denoisebench.plan.opening import open_plan

    if baseline is None and (update_baseline or any(gate.values())):
        raise click.UsageError("the options of the gate need --baseline FILE")
    if baseline is not None and not update_baseline:
        from denoisebench.gate.baseline import read_baseline

        if not baseline.is_file():
            raise InputError(f"there is no baseline {baseline}; write one with --update-baseline")
        read_baseline(baseline)  # Refuse a damaged one before any work.
    if offline:
        os.environ["DENOISEBENCH_OFFLINE"] = "1"
    start = Path.cwd()
    with open_plan(suite, timeout) as plan:
        click.echo(_outline(plan), err=not dry_run)
        if dry_run:
            for kind, label, reason in plan.left_out:
                click.echo(f"Left out the optional {kind} {label}: {reason}")
            return

        from denoisebench.cli.progress import ProgressDisplay
        from denoisebench.execute.pools.choice import Options
        from denoisebench.runner import run_plan

        # The gate trusts nothing that was computed before.
        use_cache = not no_cache and baseline is None
        options = Options(jobs, threads, timeout, use_cache, scheduler, save_estimates)
        out = out or Path(
            "reports", re.sub(r"[^\w.-]+", "-", plan.suite.name).strip(".-") or "suite"
        )
        with ProgressDisplay(plan.size) as display:
            finished = run_plan(plan, options, start / out, [display], figures=not no_figures)
    os.chdir(start)  # A hook may have moved.

    from rich.console import Console

    from denoisebench.report.terminal import print_summary

    print_summary(finished, Console(highlight=False))
    codes = [_exit_code(finished)]
    if finished.tracebacks:
        first = next(iter(finished.tracebacks)).removeprefix("case-").removesuffix(".txt")
        click.echo(f"To debug the first failure: denoisebench debug {shlex.quote(suite)} {first}")
    click.echo(f"Report: {out / 'report.html'}")
    if baseline is not None:
        codes.append(gate_run(finished, baseline, update=update_baseline, **gate))
    ctx.exit(ExitCode.CASE_FAILED if ExitCode.CASE_FAILED in codes else max(codes))


def _outline(plan: "Plan") -> str:
    counts = {
        "item": sum(len(source.names) for source in plan.sources),
        **({"noise": len(plan.suite.noises)} if len(plan.suite.noises) > 1 else {}),
        "level": max(len(scenario.levels) for scenario in plan.scenarios),
        "repeat": plan.suite.settings.repeats,
        "denoiser": len(plan.denoisers),
    }
    parts = ", ".join(counted(count, noun) for noun, count in counts.items())
    return f"{plan.suite.name}: {counted(plan.size, 'case')} ({parts})"


def _exit_code(finished: "Run") -> ExitCode:
    from denoisebench.analysis.expectations import Outcome, verdicts

    if finished.broken:
        return ExitCode.CASE_FAILED
    missed = any(verdict.outcome is Outcome.MISSED for verdict in verdicts(finished))
    return ExitCode.REGRESSION if missed else ExitCode.OK
