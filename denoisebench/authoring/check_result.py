"""The result of one conformance check."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from denoisebench.api.errors import BadArray, InputError, Skip, Unavailable
from denoisebench.components.origins import is_core_path, is_library_path

CheckStatus = Literal["pass", "note", "skip", "fail"]


class Fault(Exception):
    """The component breaks the contract. The message says what to change."""


class Remark(Exception):
    """The component keeps the contract, but its author may want to know this."""


@dataclass(frozen=True)
class CheckResult:
    """How one check ended on one kind of data."""

    status: CheckStatus
    data: str
    check: str
    message: str = ""

    def __str__(self) -> str:
        return f"{self.data}, {self.check}" + (f": {self.message}" if self.message else "")


def attempt(
    data: str, name: str, check: Callable[[], object], advice: str = "", *, may_refuse: bool = False
) -> CheckResult:
    """Run a check. `advice` says what to change if the component raises an exception.

    With `may_refuse`, the input is so unusual that raising draws a note. A bad answer still fails.
    """
    refusal: CheckStatus = "note" if may_refuse else "fail"
    try:
        check()
    except Remark as remark:
        return CheckResult("note", data, name, str(remark))
    except Skip as reason:
        return CheckResult("skip", data, name, str(reason))
    except Unavailable:
        raise
    except Fault as fault:
        return CheckResult("fail", data, name, str(fault))
    except InputError as error:
        return CheckResult(refusal, data, name, str(error))
    except BadArray as error:
        return CheckResult("fail", data, name, _advised(str(error), advice))
    except (Exception, SystemExit) as error:
        what = f"raised {type(error).__name__}: {error}{_origin(error)}"
        return CheckResult(refusal, data, name, _advised(what, advice))
    return CheckResult("pass", data, name)


def _advised(what: str, advice: str) -> str:
    return f"{what}. {advice}" if advice else what


def _origin(error: BaseException) -> str:
    """The last line of the author's own code that the error passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    frames_outside = [frame for frame in frames if not is_core_path(frame.filename)]
    own = [frame for frame in frames_outside if not is_library_path(frame.filename)]
    if not (found := own[-1:] or frames_outside[:1]):
        return ""
    return f" ({Path(found[0].filename).name}, line {found[0].lineno})"
