"""A verdict for the terminal, as Markdown and as JUnit XML. Each gives the worst first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

import click

from denoisebench.api.errors import ExitCode
from denoisebench.api.text import counted
from denoisebench.gate.events import Event
from denoisebench.gate.history import HistoryEntry
from denoisebench.gate.verdict import Finding, FindingKind, Verdict
from denoisebench.report.escape import markdown, plain

_TERMINAL_ROWS = 10
_MARKDOWN_ROWS = 25  # GitHub cuts a comment off at 65,536 characters.
_MARKDOWN_CELL = 300

_ADVICE = "If this is intended, run again with --update-baseline and commit the baseline."


def as_terminal(verdict: Verdict) -> str:
    """The worst findings of each kind, and then the headline."""
    lines = []
    for kind, findings in verdict.sections():
        lines.append(click.style(kind.title, bold=True, fg="red" if kind.exit_code else None))
        lines += _listed([str(finding) for finding in findings])
    colour = "red" if verdict.exit_code else "green"
    lines.append(click.style(plain(verdict.headline), bold=True, fg=colour))
    return "\n".join([*lines, *_advice(verdict)])


def as_markdown(verdict: Verdict) -> str:
    """The verdict for a job summary or a pull request."""
    blocks = [f"## {markdown(verdict.headline)}", *_advice(verdict)]
    for kind, findings in verdict.sections():
        rows = ["| Denoiser | Where | What |", "| --- | --- | --- |"]
        for finding in findings[:_MARKDOWN_ROWS]:
            cells = finding.method, finding.where, finding.detail
            rows.append(f"| {' | '.join(markdown(cell[:_MARKDOWN_CELL]) for cell in cells)} |")
        blocks += [f"### {kind.title}", "\n".join(rows), *_more(len(findings), _MARKDOWN_ROWS)]
    return "\n\n".join(blocks) + "\n"


def as_junit(verdict: Verdict) -> str:
    """A test for each method, and one for the run as a whole. Every finding is in it."""
    tests: defaultdict[str, list[Finding]] = defaultdict(list)
    for _, findings in verdict.sections():
        for finding in findings:
            tests[finding.method].append(finding)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=plain(verdict.suite))
    for method in dict.fromkeys([*tests, "", *verdict.methods]):
        name = plain(method) or "the run as a whole"
        test = ElementTree.SubElement(suite, "testcase", classname=plain(verdict.suite), name=name)
        if faults := [finding for finding in tests[method] if finding.kind.exit_code]:
            tag = "error" if faults[0].kind is FindingKind.CRASHED else "failure"
            fault = ElementTree.SubElement(test, tag, message=plain(str(faults[0])))
            fault.text = _in_full(faults)
        if remarks := [finding for finding in tests[method] if not finding.kind.exit_code]:
            ElementTree.SubElement(test, "system-out").text = _in_full(remarks)
    for attribute, path in [("tests", "*"), ("failures", "*/failure"), ("errors", "*/error")]:
        suite.set(attribute, str(len(suite.findall(path))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def history_as_terminal(entries: Sequence[HistoryEntry], events: Sequence[Event]) -> str:
    """Each commit, with what happened to the scores there."""
    at: defaultdict[int, list[Event]] = defaultdict(list)
    for event in events:
        at[event.index].append(event)
    lines = []
    for index, entry in enumerate(entries):
        drops = sum(event.kind == "drop" for event in at[index])
        line = plain(
            f"{entry.commit} ({entry.created[:10]}): {counted(len(entry.series), 'score')}"
        )
        lines.append(click.style(f"{line}, {drops:,} dropped", fg="red") if drops else line)
        lines += _listed(list(dict.fromkeys(f"{e.series}: {e.detail}" for e in at[index])))
    return "\n".join(lines)


def _listed(lines: Sequence[str]) -> list[str]:
    shown = [*map(plain, lines[:_TERMINAL_ROWS]), *_more(len(lines), _TERMINAL_ROWS)]
    return [f"  {line}" for line in shown]


def _more(count: int, shown: int) -> Iterator[str]:
    if count > shown:
        yield f"... and {count - shown:,} more"


def _advice(verdict: Verdict) -> Iterator[str]:
    if verdict.exit_code in (ExitCode.REGRESSION, ExitCode.NOT_COMPARABLE):
        yield _ADVICE


def _in_full(findings: Sequence[Finding]) -> str:
    return "\n".join(plain(f"{finding.kind.title}: {finding}") for finding in findings)
