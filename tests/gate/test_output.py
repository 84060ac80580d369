from xml.etree import ElementTree

import click

from denoisebench.gate.output import as_junit, as_markdown, as_terminal
from denoisebench.gate.verdict import Finding, FindingKind, Verdict

ODD = "<b>a|b</b>\x1b[31m\n*c*"
VERDICT = Verdict(
    "toy",
    ["fine", "lucky", "slight", "severe", ODD],
    40,
    [
        Finding(FindingKind.BETTER, "lucky", "here", "rose"),
        *(Finding(FindingKind.WORSE, "slight", f"case {n}", "fell", (1,)) for n in range(30)),
        Finding(FindingKind.WORSE, "severe", "there", "fell", (9,)),
        Finding(FindingKind.CRASHED, ODD, "there", "failed: boom"),
    ],
)


def test_every_format_gives_the_worst_first():
    for render in as_terminal, as_markdown, as_junit:
        text = render(VERDICT)
        assert (
            text.index("boom") < text.index("severe") < text.index("slight") < text.index("lucky")
        )


def test_long_lists_are_cut_with_a_count():
    assert "and 21 more" in as_terminal(VERDICT)
    assert "and 6 more" in as_markdown(VERDICT)


def test_labels_stay_text():
    assert "<b>a|b</b>?[31m *c*" in click.unstyle(as_terminal(VERDICT))
    assert r"| &lt;b&gt;a\|b&lt;/b&gt;?\[31m \*c\* |" in as_markdown(VERDICT)


def test_junit_counts_its_tests_and_holds_every_finding():
    suite = ElementTree.fromstring(as_junit(VERDICT).encode()).find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["6", "2", "1"]
    assert len(suite.find("testcase[@name='slight']/failure").text.splitlines()) == 30
    assert not list(suite.find("testcase[@name='fine']"))
