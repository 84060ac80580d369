"""The command line. `--help` imports every command, so each defers its heavy imports."""

import errno
import faulthandler
import functools
import gc
import io
import os
import sys
import threading
import traceback
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

import click

from denoisebench.api.environment import __version__
from denoisebench.api.errors import BadArray, Crashed, ExitCode, InputError, Skip, did_you_mean

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_BUILT_IN = {
    "run": "run:run",
    "list": "catalogue:list_components",
    "describe": "catalogue:describe",
    "report": "report:report",
    "merge": "merge:merge",
    "compare": "compare:compare",
    "history": "history:history",
    "new": "new:new",
    "check": "check:check",
    "debug": "debug:debug",
    "cache": "cache:cache",
    "schema": "catalogue:schema",
}


class _Commands(click.Group):
    """The built-in commands, and those of the `denoisebench.commands` entry-point group."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*_BUILT_IN, *sorted(_offered())]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name in _BUILT_IN:
            module, _, attribute = _BUILT_IN[cmd_name].partition(":")
            return cast(click.Command, getattr(import_module(f"{__name__}.{module}"), attribute))
        if cmd_name not in _offered():
            ctx.fail(f"no command {cmd_name!r}; {did_you_mean(cmd_name, self.list_commands(ctx))}")
        try:
            return cast(click.Command, _offered()[cmd_name].load())
        except Exception as error:
            message = f"This command's plugin is broken: {error!r}"
            return click.Command(cmd_name, help=message, callback=lambda: ctx.fail(message))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except (Exception, SystemExit) as error:  # A plugin in this process may call `sys.exit`.
            message, code = _explained(error)
            if message:
                click.echo(
                    f"Errors:\n{message}" if "\n" in message else f"Error: {message}", err=True
                )
            ctx.exit(code)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. The same command resumes a run from the cache.", err=True)
            ctx.exit(ExitCode.INTERRUPTED)


def _explained(error: BaseException) -> tuple[str, ExitCode]:
    """A message in place of a traceback, and an exit code that cannot pass for a regression."""
    if isinstance(error, BrokenPipeError) or isinstance(error.__context__, BrokenPipeError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return "", ExitCode.OUTPUT_CLOSED
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return f"out of memory ({error})".removesuffix(" ()"), ExitCode.CASE_FAILED
    if isinstance(error, Crashed | BadArray):
        return str(error), ExitCode.CASE_FAILED
    if isinstance(error, InputError | Skip | OSError):
        return str(error), ExitCode.BAD_INPUT
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})",
        ExitCode.CASE_FAILED,
    )


@functools.cache
def _offered() -> "dict[str, EntryPoint]":
    from denoisebench.components.entry_points import installed

    return {entry.name: entry for entry in installed("commands")}


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="denoisebench", message="%(prog)s %(version)s")
def main() -> None:
    """Benchmark denoisers. To start, try `denoisebench run table1`.

    \b
    Exit codes: 0 success; 1 a regression or a missed expectation;
    2 a bad command, suite or input; 3 something crashed or timed out;
    4 two runs are not comparable.
    """


def program() -> None:
    """The command as a process of its own, which may set up the interpreter as it likes."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every encoding has a σ.
        is_chosen = sys.stdout.isatty() or "PYTHONIOENCODING" in os.environ
        sys.stdout.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")
    # Collecting at the usual pace, and again at exit, would take a fifth of a short run.
    gc.set_threshold(1_000_000, 10, 100)
    faulthandler.enable()  # `check` and `denoise` call plugins here, and they may crash.
    try:
        main(prog_name="denoisebench")
    except SystemExit as ending:
        gc.freeze()
        if threading.active_count() > 1:  # Python would wait for ever for a plugin's thread.
            sys.stdout.flush()
            timer = threading.Timer(2, os._exit, [ending.code or 0])
            timer.daemon = True
            timer.start()
        raise
