"""The built-in plugin that writes a run's report files."""

from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from denoisebench.components.hooks import hookimpl
from denoisebench.report import html, latex, markdown
from denoisebench.report.document import Block, Document, Figure
from denoisebench.report.escape import Stems
from denoisebench.report.figure_files import write_figure
from denoisebench.report.sections.outline import compose
from denoisebench.results.run import Run


@dataclass(frozen=True)
class ReportWriter:
    """Writes the report. Figures that have not changed are copied from the `earlier` run folder."""

    figures: bool = True
    earlier: Path | None = None

    @hookimpl
    def denoisebench_report(self, run: Run, folder: Path) -> None:
        """Write summary.md, report.html, figures/ and the LaTeX files."""
        document = _name_files(compose(run)) if self.figures else compose(run).text_only()
        earlier = self.earlier / "figures" if self.earlier else None
        pictures = {
            each.name: write_figure(each, folder / "figures", earlier) for each in document.figures
        }
        texts = {
            "summary.md": markdown.to_markdown(document),
            "report.html": html.to_html(document, pictures),
            **latex.latex_files(document),
        }
        for name, text in texts.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")

    def warm_up(self) -> None:
        """Load what drawing will need. A thread can do this while the workers compute."""
        html.template("report.html")
        if self.figures:
            import_module("denoisebench.report.figures")


def _name_files(document: Document) -> Document:
    """Make each figure's name a safe file name that no other has."""
    unique = Stems()

    def name(block: Block) -> Block:
        return replace(block, name=unique(block.name)) if isinstance(block, Figure) else block

    sections = [replace(each, blocks=list(map(name, each.blocks))) for each in document.sections]
    return replace(document, sections=sections)
