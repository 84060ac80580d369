"""The built-in plugin that writes a run's report files."""

from collections import Counter
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from denoisebench.components.hooks import hookimpl
from denoisebench.report import html, latex, markdown
from denoisebench.report.document import Block, Document, Figure
from denoisebench.report.escape import file_stem
from denoisebench.report.gallery import place
from denoisebench.report.sections.outline import compose
from denoisebench.results.run import Run


@dataclass(frozen=True)
class ReportWriter:
    """Writes the report. Figures that have not changed are copied from the `earlier` run folder."""

    figures: bool = True
    earlier: Path | None = None

    @hookimpl
    def denoisebench_report(self, run: Run, folder: Path) -> None:
        """Write summary.md, tables.tex, figures/ and report.html."""
        document = _name_files(compose(run)) if self.figures else compose(run).text_only()
        earlier = self.earlier / "figures" if self.earlier else None
        pictures = {
            each.name: place(each, folder / "figures", earlier) for each in document.figures
        }
        (folder / "summary.md").write_text(markdown.to_markdown(document), encoding="utf-8")
        (folder / "tables.tex").write_text(latex.to_latex(document), encoding="utf-8")
        (folder / "report.html").write_text(html.to_html(document, pictures), encoding="utf-8")

    def warm_up(self) -> None:
        """Load what drawing will need. A thread can do this while the workers compute."""
        html.template("report.html")
        if self.figures:
            import_module("denoisebench.report.figures")


def _name_files(document: Document) -> Document:
    """Make each figure's name a safe file name that no other has."""
    uses: Counter[str] = Counter()

    def name(block: Block) -> Block:
        if not isinstance(block, Figure):
            return block
        stem = file_stem(block.name)
        uses[stem] += 1
        return replace(block, name=stem if uses[stem] == 1 else f"{stem}_{uses[stem]}")

    sections = [replace(each, blocks=list(map(name, each.blocks))) for each in document.sections]
    return replace(document, sections=sections)
