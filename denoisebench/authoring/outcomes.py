"""The result of one conformance check."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from denoisebench.api.errors import BadArray, InputError, Skip, Unavailable
from denoisebench.components.origins import is_core_path, is_library_path


class Fault(Exception):
    """The component breaks the contract. The message says what to change."""


class Remark(Exception):
    """The component keeps the contract, but its author may want to know this."""


@dataclass(frozen=True)
class CheckResult:
    """How one check ended on one kind of data."""

    status: Literal["pass", "note", "skip", "fail"]
    data: str
    check: str
    message: str = ""

    def __str__(self) -> str:
        return f"{self.data}, {self.check}" + (f": {self.message}" if self.message else "")


def attempt(data: str, name: str, check: Callable[[], object], advice: str = "") -> CheckResult:
    """Run a check. `advice` says what to change if the component raises an exception."""
    try:
        check()
    except Remark as remark:
        return CheckResult("note", data, name, str(remark))
    except Skip as reason:
        return CheckResult("skip", data, name, str(reason))
    except Unavailable:
        raise
    except (Fault, InputError) as fault:
        return CheckResult("fail", data, name, str(fault))
    except (Exception, SystemExit) as error:
        what = f"raised {type(error).__name__}: {error}{_origin(error)}"
        what = str(error) if isinstance(error, BadArray) else what
        return CheckResult("fail", data, name, f"{what}. {advice}" if advice else what)
    return CheckResult("pass", data, name)


def _origin(error: BaseException) -> str:
    """The last line of the author's own code that the error passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    frames_outside = [frame for frame in frames if not is_core_path(frame.filename)]
    own = [frame for frame in frames_outside if not is_library_path(frame.filename)]
    if not (found := own[-1:] or frames_outside[:1]):
        return ""
    return f" ({Path(found[0].filename).name}, line {found[0].lineno})"
