"""What a report says, in no particular format. All of its text is plain, never markup."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import pairwise, starmap
from typing import Literal, Self, TypeAlias

from denoisebench.api.arrays import FloatArray

Tone: TypeAlias = Literal["", "best", "good", "bad", "quiet"]

_GUTTER = 2
_WIDEST = 40


@dataclass(frozen=True)
class Cell:
    """A table's cell: its text, a fainter aside such as an interval, and a sign or verdict."""

    text: str
    aside: str = ""
    mark: str = ""
    tone: Tone = ""


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header. The first `labels` columns name a row."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    _: KW_ONLY
    labels: int = 1

    def legend(self, best: str = "The best is in bold.") -> str:
        """The notes as one paragraph, with a word on how the best is marked if there is one."""
        marked = any(cell.tone == "best" for row in self.rows for cell in row)
        return " ".join([*self.notes[:1], *[best] * marked, *self.notes[1:]])

    def column_width(self, index: int) -> int:
        """In characters, with values, asides and marks each lined up. A long heading wraps."""
        cells = [row[index] for row in self.rows]
        text = max(len(cell.text) for cell in cells)
        aside = max(len(cell.aside) for cell in cells)
        mark = max(len(cell.mark) or cell.tone == "best" for cell in cells)
        body = text + aside + bool(aside) + mark + (mark > 1)
        return min(_WIDEST, max(body, min(len(self.header[index]), _WIDEST // 2)))

    def split(self, width: int) -> Iterator[Self]:
        """Cut it evenly into tables of `width` characters, repeating the label columns."""
        sizes = [self.column_width(index) + _GUTTER for index in range(len(self.header))]
        room = width + _GUTTER - sum(sizes[: self.labels])
        columns = len(sizes) - self.labels
        fewest = min(math.ceil(sum(sizes[self.labels :]) / max(room, 1)), columns)
        for count in range(max(fewest, 1), max(columns, 1) + 1):
            cuts = [self.labels + columns * part // count for part in range(count + 1)]
            parts = list(starmap(range, pairwise(cuts)))
            if all(sum(sizes[index] for index in part) <= room for part in parts):
                break
        for part in parts:
            kept = [*range(self.labels), *part]
            yield replace(
                self,
                title=self.title if part is parts[0] else "",
                header=[self.header[index] for index in kept],
                rows=[[row[index] for index in kept] for row in self.rows],
            )


@dataclass(frozen=True)
class Statement:
    """A paragraph, after an optional lead-in."""

    text: str
    lead: str = ""
    tone: Tone = ""


@dataclass(frozen=True)
class Series:
    """One line of a chart. `style` makes a method look the same in every figure."""

    label: str
    x: FloatArray
    y: FloatArray
    _: KW_ONLY
    style: int = 0
    kind: Literal["measured", "curve", "reference", "limit"] = "measured"
    low: FloatArray | None = None
    high: FloatArray | None = None


@dataclass(frozen=True)
class Axis:
    """One axis of a chart."""

    label: str
    log: bool = False


@dataclass(frozen=True)
class Chart:
    """Series drawn on one pair of axes."""

    x: Axis
    y: Axis
    series: Sequence[Series]


@dataclass(frozen=True)
class Traces:
    """A stretch of a signal, with each estimate drawn over it."""

    clean: FloatArray
    noisy: FloatArray
    estimates: Sequence[Series]


@dataclass(frozen=True)
class Tile:
    """A crop and its residual, both on a display scale of 0 to 1."""

    label: str
    image: FloatArray
    residual: FloatArray


@dataclass(frozen=True)
class Crops:
    """One part of an image, as each method left it."""

    tiles: Sequence[Tile]

    @property
    def columns(self) -> int:
        """How many go side by side, for even rows of up to six."""
        return math.ceil(len(self.tiles) / math.ceil(len(self.tiles) / 6))


@dataclass(frozen=True)
class Figure:
    """A picture with its caption. Its files are named after `name`."""

    name: str
    caption: str
    content: Chart | Traces | Crops


Block: TypeAlias = Statement | Table | Figure


@dataclass(frozen=True)
class Section:
    """A part of a report. If it is `typeset`, its tables go into the LaTeX file."""

    title: str
    blocks: Sequence[Block]
    _: KW_ONLY
    typeset: bool = False


@dataclass(frozen=True)
class Document:
    """A whole report. Its first section is the answer."""

    title: str
    description: str
    sections: Sequence[Section]

    @property
    def figures(self) -> list[Figure]:
        return [b for section in self.sections for b in section.blocks if isinstance(b, Figure)]

    def text_only(self) -> Self:
        sections = [
            replace(section, blocks=[b for b in section.blocks if not isinstance(b, Figure)])
            for section in self.sections
        ]
        return replace(self, sections=[section for section in sections if section.blocks])
