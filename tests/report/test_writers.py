import json
import re
import shutil
import subprocess
from html.parser import HTMLParser

import matplotlib
import numpy as np
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from denoisebench.report import escape
from denoisebench.report.latex import latex_files
from denoisebench.report.notebook import NotebookRun
from denoisebench.report.sections.outline import compose
from denoisebench.report.writers import ReportWriter
from tests.report.runs import make_preview, make_run, noisy_scores, spoil

LABELS = ["<img src=x.png> &amp; <b>", r"[a](b)|*c* _d_ `e` ~$\f{$%#^", "_σ² ≤ α--é"]
SOURCE = "../my photos"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def run():
    """A run with every section, and awkward text wherever users supply some."""
    exhibit = {"method": LABELS[0], "source": SOURCE, "title": LABELS[1]}
    run = make_run(
        noisy_scores(dict(zip(LABELS, (31, 30, 29), strict=True))),
        sources=[SOURCE],
        optimal=LABELS[0],
        previews=[make_preview(shape, LABELS, source=SOURCE) for shape in [(9, 14, 3), (50,)]],
        name=LABELS[0],
        description=LABELS[1],
        expect=[{"denoiser": LABELS[1], "value": 28, "tolerance": 1, "citation": LABELS[1]}],
        exhibits=[
            exhibit | {"columns": {"rank": [1, 2, 3], "p": [0.5, 1e-5, 0]}, "plot": "loglog"},
            exhibit | {"columns": {"block": LABELS, "p": [0.5, 0.3, 0.2]}, "plot": None},
        ],
    )
    spoil(run, "index == 2", "failed", LABELS[0])
    return run


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    # A user's own settings, under which drawing would need TeX and fail on these labels.
    with matplotlib.rc_context({"text.usetex": True}):
        ReportWriter().denoisebench_report(run, folder)
        assert matplotlib.rcParams["text.usetex"]
    return folder


def test_each_figure_is_a_pdf_and_a_png(folder):
    pictures = sorted((folder / "figures").glob("*.png"))
    kinds = [picture.name.split("-")[0] for picture in pictures]
    assert kinds == ["exhibit", "gap", "level", "preview", "preview", "time"]
    for picture in pictures:
        with Image.open(picture) as image:
            assert np.asarray(image).std() > 10
        pdf = picture.with_suffix(".pdf").read_bytes()
        assert pdf.startswith(b"%PDF")
        assert b"/Type3" not in pdf


def test_the_page_holds_labels_as_text_and_refers_to_nothing_outside(folder):
    page = Page((folder / "report.html").read_text(encoding="utf-8"))
    assert set(LABELS) <= set(page.texts)
    assert "script" not in page.tags
    assert all(link.startswith(("data:", "#")) for link in page.links)


def test_the_summary_holds_labels_as_text_and_stands_alone(folder):
    reader = MarkdownIt().enable(["table", "strikethrough"])
    page = Page(reader.render((folder / "summary.md").read_text(encoding="utf-8")))
    assert set(LABELS) <= set(page.texts)
    assert not page.links


@pytest.mark.parametrize("text", ["- a", "1. a", "---", "+ a", "# a", "> a", "__a__", "a_b_c"])
def test_markdown_never_takes_text_for_structure(text):
    page = Page(MarkdownIt().render(escape.markdown(text)))
    assert (page.tags, page.texts[0]) == ({"p"}, text)


def test_a_notebook_shows_the_scores_and_no_figures(run):
    page = Page(NotebookRun.of(run)._repr_html_())
    assert set(LABELS[:2]) <= set(page.texts)
    assert "table" in page.tags
    assert not page.links


@pytest.mark.parametrize(
    "scores",
    [
        {"a": np.inf, "b": np.inf},
        {"a": np.nan},
        {"a": 0.0, "雑音": 0.0},
        {"a": 1e300, "b": -np.inf},
    ],
    ids=["infinite", "empty", "zero", "huge"],
)
def test_degenerate_runs_are_reported(scores, tmp_path):
    run = make_run(scores, levels=[0, 5], previews=[make_preview((1,), scores)], optimal="a")
    ReportWriter().denoisebench_report(run, tmp_path)
    assert not re.search(r"\b(nan|inf)\b", (tmp_path / "summary.md").read_text(encoding="utf-8"))


def test_a_run_with_no_cases_is_reported(tmp_path):
    ReportWriter().denoisebench_report(make_run({"a": 1}, sources=[]), tmp_path)
    assert "**Cases**: none" in (tmp_path / "summary.md").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(folder, tmp_path):
    many = make_run(
        noisy_scores(dict.fromkeys("abcdefgh", 30), items=1), sources=list(map(str, range(90)))
    )
    tables = (folder / "tables.tex").read_text(encoding="utf-8") + latex_files(compose(many))[
        "tables.tex"
    ]
    (tmp_path / "tables.tex").write_text(tables, encoding="utf-8")
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}"
    (tmp_path / "paper.tex").write_text(paper + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout
    assert b" pages" in done.stdout


PROBE = """<iframe src="report.html" width="360" onload="
  const page = this.contentDocument;
  document.body.textContent = JSON.stringify({
    images: [...page.images].map(image => image.naturalWidth),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    requests: this.contentWindow.performance.getEntriesByType('resource').length,
    opening: page.querySelector('h2').innerText,
  })"></iframe>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_a_browser_renders_the_page_at_phone_width_with_no_request(folder, tmp_path):
    shutil.copy(folder / "report.html", tmp_path)
    (tmp_path / "probe.html").write_text(PROBE)
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",  # it cannot start as root otherwise, as in a container
        "--allow-file-access-from-files",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--enable-logging=stderr",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "probe.html").as_uri(),
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    seen = json.loads(re.search(r"<body>(.*)</body>", done.stdout, re.DOTALL)[1])
    assert len(seen["images"]) == 6
    assert all(seen.pop("images"))
    assert seen == {"overflow": 0, "requests": 0, "opening": "Findings"}
    # A request that the page's own policy stopped would show only here.
    assert "Content Security Policy" not in done.stderr
