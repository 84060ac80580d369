"""`denoisebench debug`."""

import traceback
from contextlib import chdir

import click

from denoisebench.api.errors import ExitCode, InputError


@click.command(short_help="Run one case in the foreground.")
@click.argument("suite")
@click.argument("case", type=click.IntRange(min=1))
@click.option("--pdb", "post_mortem", is_flag=True, help="Open the debugger on an exception.")
@click.pass_context
def debug(ctx: click.Context, suite: str, case: int, post_mortem: bool) -> None:
    """Run one case of SUITE in this process, where prints and breakpoints work.

    CASE counts the rows of results.csv from 1, and is in the name of each file in failures/.
    """
    import pdb

    from denoisebench.execute.engine import execute_in_foreground
    from denoisebench.plan.plan import make_plan
    from denoisebench.results.collect import Collector
    from denoisebench.suite.load import load_suite

    plan = make_plan(load_suite(suite))
    if case > plan.size:
        raise InputError(f"there is no case {case}; the suite has {plan.size}")
    collector, rows = Collector(plan), []
    with chdir(plan.suite.folder):
        try:
            execute_in_foreground(plan, case - 1, lambda *ended: rows.append(collector.add(*ended)))
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            if post_mortem:
                pdb.post_mortem(error.__traceback__)
            ctx.exit(ExitCode.CASE_FAILED)
    for column, value in rows[0].by_column().items():
        click.echo(f"{column}: {value}")
