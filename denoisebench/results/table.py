"""`results.csv`. Text that a spreadsheet would run as a formula is stored behind a quote."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from denoisebench.api.columns import COLUMNS, NUMBER_COLUMNS, TEXT_COLUMNS
from denoisebench.api.text import spelled
from denoisebench.results.manifest import Manifest
from denoisebench.results.migration import with_every_column

# Leading quotes count too, so that reading can undo exactly what writing did.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def frame_of(rows: Sequence[Sequence[object]], manifest: Manifest) -> pd.DataFrame:
    """The results of a run. A swept parameter is a column of numbers if it can be, or of text."""
    metrics = [metric.name for metric in manifest.metrics]
    frame = pd.DataFrame(rows, columns=[*COLUMNS, *metrics, *manifest.swept])
    for index, name in enumerate(manifest.swept, len(COLUMNS) + len(metrics)):
        frame[name] = _swept(["" if row[index] is None else spelled(row[index]) for row in rows])
    return frame.astype(dict.fromkeys([*NUMBER_COLUMNS, *metrics], float))


def write_table(results: pd.DataFrame, levels: Sequence[int | float], path: Path) -> None:
    """Write the results, with each level as the suite spells it."""
    columns, typed = [], {level: level for level in levels}  # 1 == 1.0, so either finds it.
    for name in results:
        values = results[name].tolist()
        if name == "level" or isinstance(values[0], str):
            cells = {v: typed.get(v, v) if name == "level" else _quoted(v) for v in set(values)}
            columns.append([cells[value] for value in values])
        else:
            columns.append([value if value == value else "" for value in values])
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_quoted, results.columns))
        writer.writerows(zip(*columns, strict=True))


def read_table(path: Path, manifest: Manifest) -> pd.DataFrame:
    """Read the results back exactly, leaving out any columns that the user has added."""
    metrics = [metric.name for metric in manifest.metrics]
    # As text first: pandas would take the item "NA" as missing, and may round a last digit.
    columns = [*COLUMNS, *map(_quoted, metrics), *manifest.swept]
    frame = pd.read_csv(
        path, usecols=lambda name: name in columns, dtype=str, keep_default_na=False
    )
    frame = with_every_column(frame, manifest)[columns]
    for name in (*NUMBER_COLUMNS, "level", *map(_quoted, metrics)):
        frame[name] = [float(text or "nan") for text in frame[name].tolist()]
    is_whole = bool((frame["level"] % 1 == 0).all())
    frame = frame.astype({"repeat": int, "level": int if is_whole else float})
    for name in (*TEXT_COLUMNS, *manifest.swept):
        frame[name] = frame[name].map({text: _unquoted(text) for text in frame[name].unique()})
    swept = {name: _swept(frame[name].tolist()) for name in manifest.swept}
    return frame.assign(**swept).rename(columns=_unquoted)


def _swept(texts: list[str]) -> list[float] | list[str]:
    try:
        return [float(text or "nan") for text in texts]
    except ValueError:
        return texts


def _quoted(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _unquoted(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text
