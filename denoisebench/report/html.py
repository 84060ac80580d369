"""`report.html`: one file, with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from denoisebench.report.document import FINDINGS, Document
from denoisebench.report.escape import file_stem, plain


def to_html(document: Document, pictures: Mapping[str, bytes]) -> str:
    """`pictures` holds each figure as a PNG file, by the figure's name."""
    return template("report.html").render(document=document, pictures=pictures, FINDINGS=FINDINGS)


@cache
def template(name: str) -> Template:
    """One of the report's HTML templates."""
    environment = Environment(
        loader=PackageLoader("denoisebench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        plain=plain,
        anchor=file_stem,
        data_url=lambda png: f"data:image/png;base64,{b64encode(png).decode()}",
        kind=lambda block: type(block).__name__,
        runs=lambda blocks: [list(run) for _, run in groupby(blocks, type)],
    )
    return environment.get_template(name)
