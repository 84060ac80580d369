"""`results.csv`. Text that a spreadsheet would run as a formula is stored behind a quote."""

import csv
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from denoisebench.api.columns import COLUMNS, NUMBER_COLUMNS, TEXT_COLUMNS
from denoisebench.results.integrity import in_run_order, require_whole
from denoisebench.results.manifest import Manifest
from denoisebench.results.migration import with_every_column
from denoisebench.results.row import Row, columns_of

if TYPE_CHECKING:
    import pandas as pd

# Leading quotes count too, so that reading can undo exactly what writing did.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def write_table(rows: Sequence[Row], manifest: Manifest, path: Path) -> None:
    """Write the results, with each level as the suite spells it."""
    levels = [0, *(level for noise in manifest.noises for level in noise.levels)]
    typed = {level: level for level in levels}  # 1 == 1.0, so either finds it.
    columns = columns_of(rows, manifest)
    columns["level"] = [typed.get(level, level) for level in columns["level"]]
    cells = (
        map(cache(_quoted), values)
        if isinstance(values[0], str)
        else [value if value == value else "" for value in values]
        for values in columns.values()
    )
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_quoted, columns))
        writer.writerows(zip(*cells, strict=True))


def read_table(path: Path, manifest: Manifest) -> "pd.DataFrame":
    """Read the results back exactly, leaving out any columns that the user has added."""
    metrics = [metric.name for metric in manifest.metrics]
    # As text first: pandas would take the item "NA" as missing, and may round a last digit.
    columns = [*COLUMNS, *map(_quoted, metrics), *manifest.swept]
    frame = with_every_column(_read_texts(path, columns), manifest)
    if missing := [name for name in columns if name not in frame]:
        raise ValueError(f"it has no column {missing[0]!r}")
    frame = frame[columns]
    for name in (*NUMBER_COLUMNS, "level", "repeat", *map(_quoted, metrics)):
        frame[name] = [_number(text, name, row) for row, text in frame[name].items()]
    for name in (*TEXT_COLUMNS, *manifest.swept):
        frame[name] = frame[name].map({text: _unquoted(text) for text in frame[name].unique()})
    require_whole(frame, manifest)
    frame = in_run_order(frame, manifest).reset_index(drop=True)
    is_whole = bool((frame["level"] % 1 == 0).all())
    frame = frame.astype({"repeat": int, "level": int if is_whole else float})
    return frame.rename(columns=_unquoted)


def _read_texts(path: Path, wanted: Sequence[str]) -> "pd.DataFrame":
    """Those columns that it has, by the numbers that a spreadsheet gives its rows."""
    import pandas as pd  # A run only writes, and does without it.

    cells = pd.read_csv(path, header=None, dtype=str, na_filter=False, skip_blank_lines=False)
    cells.index += 1
    names = cells.iloc[0]
    if "source" not in names.tolist():
        raise ValueError("its first row must name the columns, separated by commas")
    if (twice := names[names.duplicated() & names.isin(wanted)]).size:
        raise ValueError(f"it has two columns named {twice.iloc[0]!r}")
    rows = cells.iloc[1:].set_axis(names.tolist(), axis="columns")
    frame = rows.loc[:, names.isin(wanted).tolist()]
    return frame[(frame != "").any(axis="columns")]


def _number(text: str, column: str, row: object) -> float:
    try:
        return float(text or "nan")
    except ValueError:
        raise ValueError(f"row {row} has {text!r} as its {column}, which is not a number") from None


def _quoted(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _unquoted(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text
