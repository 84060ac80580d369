"""What a comparison found, and the exit code that follows from it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from denoisebench.api.errors import ExitCode
from denoisebench.api.text import counted

_FORMS = {
    "source": "{}",
    "noise": "{} noise",
    "item": "{}",
    "level": "level {:.10g}",
    "repeat": "repeat {}",
}


class FindingKind(Enum):
    """The kinds of finding, from the gravest down."""

    CRASHED = "Crashed or timed out", ExitCode.CASE_FAILED
    INCOMPARABLE = "Not comparable", ExitCode.NOT_COMPARABLE
    MISSING = "Missing", ExitCode.REGRESSION
    WORSE = "Worse", ExitCode.REGRESSION
    SLOWER = "Slower", ExitCode.REGRESSION
    CHANGED = "Changed settings", ExitCode.OK
    BETTER = "Better", ExitCode.OK
    NEW = "New", ExitCode.OK

    def __init__(self, title: str, exit_code: ExitCode) -> None:
        self.title = title
        self.exit_code = exit_code


@dataclass(frozen=True)
class Finding:
    """One difference between two runs. With no `method`, it is about the run as a whole."""

    kind: FindingKind
    method: str
    where: str
    detail: str
    weight: tuple[float, ...] = ()
    """Among findings of one kind, the heaviest comes first."""

    def __str__(self) -> str:
        return ": ".join(part for part in (self.method, self.where, self.detail) if part)


@dataclass(frozen=True)
class Verdict:
    """All that a comparison found, among the `methods` of either run."""

    suite: str
    methods: Sequence[str]
    compared: int
    """How many cases had their scores compared."""
    findings: Sequence[Finding]

    @property
    def exit_code(self) -> ExitCode:
        return next((kind.exit_code for kind, _ in self.sections()), ExitCode.OK)

    @property
    def headline(self) -> str:
        outcome = "failed" if self.exit_code else "passed"
        counts = [f"{len(found):,} {kind.title.lower()}" for kind, found in self.sections()]
        tally = ", ".join([f"{counted(self.compared, 'case')} compared", *counts])
        return f"Gate {outcome} for {self.suite}: {tally}"

    def sections(self) -> Iterator[tuple[FindingKind, list[Finding]]]:
        """The findings of each kind that has any, worst first."""
        for kind in FindingKind:
            if found := [finding for finding in self.findings if finding.kind is kind]:
                yield kind, sorted(found, key=lambda finding: finding.weight, reverse=True)


def place(fields: Mapping[str, object]) -> str:
    """Name a case, or a group of them, as in `set12, house, level 25, repeat 0`."""
    known = (name for name in _FORMS if fields.get(name, "") != "")
    return ", ".join(_FORMS[name].format(fields[name]) for name in known)
