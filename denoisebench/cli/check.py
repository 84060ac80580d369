"""`denoisebench check`."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

import click

from denoisebench.api.errors import ExitCode
from denoisebench.api.kinds import KINDS, Kind

if TYPE_CHECKING:
    from denoisebench.authoring.check_result import CheckResult

_COLOURS = {"pass": "green", "note": "yellow", "skip": None, "fail": "red"}
_PRINTED_LINES = 10


@click.command()
@click.argument("component")
@click.option(
    "--kind",
    type=click.Choice(KINDS),
    help="What it is.  [default: what it is registered as, or else a denoiser]",
)
@click.option("--with", "settings", multiple=True, metavar="NAME=VALUE", help="Set a parameter.")
@click.pass_context
def check(ctx: click.Context, component: str, kind: Kind | None, settings: tuple[str, ...]) -> None:
    """Test a component against the plugin contract.

    COMPONENT is a registered name, package:name or file.py:name. Exits with 1 if a check fails.
    """
    from denoisebench.authoring.conformance import check_results, components_of
    from denoisebench.report.escape import plain

    params, failed = dict(map(_setting, settings)), False
    for loaded in components_of(component, kind, params):
        tally: Counter[str] = Counter()
        for result, printed in _captured(check_results(loaded, params)):
            tally[result.status] += 1
            status = click.style(result.status, fg=_COLOURS[result.status])
            click.echo(f"{status}  {plain(str(result))}")
            for line in printed[-_PRINTED_LINES:] if result.status == "fail" else ():
                click.echo(f"      printed: {plain(line)}")
        counts = ", ".join(f"{tally[status]} {status}" for status in _COLOURS if tally[status])
        verdict = "does not conform" if tally["fail"] else "conforms"
        click.echo(f"The {loaded.kind} {plain(loaded.name)} {verdict}: {counts}")
        failed = failed or bool(tally["fail"])
    ctx.exit(ExitCode.REGRESSION if failed else ExitCode.OK)


def _captured(checks: Iterator[CheckResult]) -> Iterator[tuple[CheckResult, list[str]]]:
    """Each result, with the lines that the component printed on the way to it."""
    # A real file, since a component may ask the stream for its descriptor or its buffer.
    with TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        while True:
            with redirect_stdout(log), redirect_stderr(log):
                result = next(checks, None)
            if result is None:
                return
            log.seek(0)
            yield result, log.readlines()
            log.seek(0)
            log.truncate()


def _setting(text: str) -> tuple[str, Any]:
    if "=" not in text:
        raise click.BadParameter(f"expected NAME=VALUE, not {text!r}", param_hint="--with")
    name, value = text.split("=", 1)
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
