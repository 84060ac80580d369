"""The limits that keep a huge run's report readable."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from denoisebench.report.document import Block, Figure, Statement, Table


class Limits(NamedTuple):
    """The most that one section shows."""

    blocks: int
    cells: int


FULL = Limits(blocks=200, cells=10_000)
BRIEF = Limits(blocks=40, cells=1_000)

_TOO_MANY = Statement("There is more than fits here; results.csv has every case.", tone="quiet")


def first(most: int, blocks: Iterable[Figure | Table | None]) -> list[Figure | Table]:
    """At most that many, the last of which says so if there are more."""
    kept = list(islice(filter(None, blocks), most + 1))
    if len(kept) <= most:
        return kept
    *others, last = kept[:most]
    remark = f"Only the first {most} of these are shown."
    if isinstance(last, Figure):
        return [*others, replace(last, remarks=f"{last.remarks} {remark}")]
    return [*others, replace(last, notes=[*last.notes, remark])]


def within(limits: Limits, blocks: Iterable[Block | None]) -> Iterator[Block]:
    """Pass blocks on until a limit is reached, and then say so."""
    cells_left = limits.cells
    for count, block in enumerate(filter(None, blocks)):
        if count == limits.blocks:
            yield _TOO_MANY
            return
        if isinstance(block, Table):
            if not block.rows:
                continue
            room = cells_left // len(block.header)
            cells_left -= len(block.rows) * len(block.header)
            if room < len(block.rows):
                if room > 0:
                    yield replace(block, rows=block.rows[:room])
                yield _TOO_MANY
                return
        yield block
