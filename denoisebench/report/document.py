"""What a report says, in no particular format. All of its text is plain, never markup."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import groupby, pairwise, starmap, takewhile, zip_longest
from typing import Literal, Self, TypeAlias

from denoisebench.api.arrays import FloatArray

Tone: TypeAlias = Literal["", "best", "second", "good", "bad", "quiet"]

FINDINGS = "Findings"
SLASH = " / "
GUTTER = 2
_WIDEST = 40


@dataclass(frozen=True)
class Cell:
    """A table's cell: its text, a fainter aside such as an interval, and a sign or verdict."""

    text: str
    aside: str = ""
    mark: str = ""
    tone: Tone = ""
    following: Sequence["Cell"] = ()
    """Further values, each after a slash, as SSIM follows PSNR."""

    @property
    def parts(self) -> list["Cell"]:
        return [self, *self.following]


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header. The first `labels` columns name a row."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    _: KW_ONLY
    labels: int = 1
    groups: Sequence[str] = ()
    """If there is one for each column: a heading above its own, which neighbours may share."""
    label: str = ""
    """What a paper refers to it by."""

    def legend(
        self, best: str = "The best is in bold.", second: str = "The second is underlined."
    ) -> str:
        """The notes as one paragraph, with a word on how the best are marked if any are."""
        tones = {part.tone for row in self.rows for cell in row for part in cell.parts}
        marks = [best if "best" in tones else "", second if "second" in tones else ""]
        return " ".join(filter(None, [*self.notes[:1], *marks, *self.notes[1:]]))

    def spans(self) -> list[tuple[str, range]]:
        """Each heading among the `groups`, with the columns below it."""
        runs = groupby(range(len(self.groups)), self.groups.__getitem__)
        listed = ((name, list(run)) for name, run in runs)
        return [(name, range(columns[0], columns[-1] + 1)) for name, columns in listed]

    def stacks(self, index: int) -> list[tuple[Cell, ...]]:
        """A column's first values, then its second values, and so on, with blanks for gaps."""
        return list(zip_longest(*(row[index].parts for row in self.rows), fillvalue=Cell("")))

    def column_width(self, index: int) -> int:
        """In characters, with values, asides and marks each lined up. A long heading wraps."""
        stacks = self.stacks(index)
        body = sum(map(stack_width, stacks)) + len(SLASH) * (len(stacks) - 1)
        headings = [len(self.header[index])]
        if self.groups:
            sharers = self.groups.count(self.groups[index])
            headings.append(math.ceil((len(self.groups[index]) + GUTTER) / sharers) - GUTTER)
        return min(_WIDEST * len(stacks), max(body, min(max(headings), _WIDEST // 2)))

    @property
    def width(self) -> int:
        """In characters."""
        return sum(self.column_width(i) + GUTTER for i in range(len(self.header))) - GUTTER

    def split(self, width: int) -> Iterator[Self]:
        """Cut it evenly into tables of `width` characters, repeating the label columns."""
        sizes = [self.column_width(index) + GUTTER for index in range(len(self.header))]
        room = width + GUTTER - sum(sizes[: self.labels])
        every = range(self.labels, len(sizes))
        between_groups = [span.start for _, span in self.spans() if span.start in every]
        are_groups_whole = between_groups[:1] == [self.labels] and all(
            sum(sizes[start:stop]) <= room
            for start, stop in pairwise([*between_groups, every.stop])
        )
        places = [*(between_groups if are_groups_whole else every), every.stop]
        units = len(places) - 1
        fewest = min(math.ceil(sum(sizes[self.labels :]) / max(room, 1)), units)
        for count in range(max(fewest, 1), max(units, 1) + 1):
            cuts = [places[units * part // count] for part in range(count + 1)]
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
                groups=[self.groups[index] for index in kept] if self.groups else (),
            )

    def repeats(self, row: int) -> int:
        """How many of a row's outer labels are those of the row above, and so need no saying."""
        pairs = zip(self.rows[row][: self.labels - 1], self.rows[row - 1], strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))) if row else 0


def stack_width(cells: Sequence[Cell]) -> int:
    """The characters that these take, one below another."""
    text = max(len(cell.text) for cell in cells)
    aside = max(len(cell.aside) for cell in cells)
    mark = max(len(cell.mark) for cell in cells)
    if any(cell.tone == "best" for cell in cells):  # A terminal gives it a sign.
        mark = max(mark, 1)
    # A space comes before an aside, and before a mark that is a word.
    return text + (aside + 1 if aside else 0) + (mark + 1 if mark > 1 else mark)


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
    kind: Literal["measured", "curve", "constant", "reference", "limit"] = "measured"
    low: FloatArray | None = None
    high: FloatArray | None = None
    is_apart: bool = False
    """It lies so far from the others that it gets a panel and a scale of its own."""


@dataclass(frozen=True)
class Axis:
    """One axis of a chart."""

    label: str
    log: bool = False
    _: KW_ONLY
    ticks: Sequence[float] = ()
    """Where the data lie, if that is at a few places."""
    names: Sequence[str] = ()
    """What to write at the ticks, if they stand for something other than numbers."""


@dataclass(frozen=True)
class Chart:
    """Series drawn on one pair of axes."""

    x: Axis
    y: Axis
    series: Sequence[Series]


@dataclass(frozen=True)
class Traces:
    """A stretch of a signal, with each estimate drawn over it."""

    clean: FloatArray | None
    noisy: FloatArray
    estimates: Sequence[Series]
    start: int = 0
    """The index of its first sample."""


@dataclass(frozen=True)
class Tile:
    """A crop and perhaps its residual, both on a display scale of 0 to 1."""

    label: str
    score: str
    image: FloatArray
    residual: FloatArray | None


@dataclass(frozen=True)
class Overview:
    """A whole image, and a box in it: its left, top, width and height as shares of the whole."""

    label: str
    image: FloatArray
    box: tuple[float, float, float, float]


@dataclass(frozen=True)
class Crops:
    """One part of an image, as each method left it."""

    tiles: Sequence[Tile]
    overview: Overview | None


@dataclass(frozen=True)
class Figure:
    """A picture with its caption. Its files are named after `name`."""

    name: str
    title: str
    content: Chart | Traces | Crops
    label: str = ""
    """What a paper refers to it by."""
    remarks: str = ""
    """How to read it: sentences that follow any title, each after a space."""

    @property
    def caption(self) -> str:
        return self.title + self.remarks


Block: TypeAlias = Statement | Table | Figure


@dataclass(frozen=True)
class Section:
    """A part of a report."""

    title: str
    blocks: Sequence[Block]
    _: KW_ONLY
    typeset: bool = False
    """Its tables and figures go into the LaTeX files."""
    is_chosen: bool = False
    """The suite asked for its blocks. They take the place of the others in the LaTeX files."""


@dataclass(frozen=True)
class Document:
    """A whole report. It opens on what the suite chose, if anything, and then on the findings."""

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
