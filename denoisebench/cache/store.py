"""The SQLite database that holds results and estimates. Trouble with it never ends a run."""

import json
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.environment import cache_folder

MAX_ARRAY_BYTES = 2**30
"""Past this, the oldest estimates make way. Scores are small, and are kept."""

_Table = Literal["records", "arrays"]
_SETTINGS = """
    PRAGMA journal_mode = TRUNCATE;  -- WAL needs shared memory, which network disks lack
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -32000;
"""
_SCHEMA = """
    PRAGMA synchronous = OFF;  -- There is nothing to lose yet
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, value BLOB, crc INT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS arrays (key TEXT UNIQUE, crc INT, value BLOB);
"""
_LAST_TABLE = "SELECT name FROM sqlite_master WHERE name = 'arrays'"
_EVICT = """
    DELETE FROM arrays WHERE rowid <= (
        SELECT max(rowid) FROM (
            SELECT rowid, sum(length(value)) OVER (ORDER BY rowid DESC) AS newer FROM arrays
        ) WHERE newer > ?
    )
"""
_COMMIT_SECONDS = 1.0
_MAX_PENDING_BYTES = 2**24
_KEYS_PER_QUERY = 500


def database_file() -> Path:
    """Where results and estimates are kept."""
    return cache_folder() / "results-v1.sqlite"


class Store:
    """Maps keys to JSON records and to arrays. With no file, it holds nothing."""

    def __init__(
        self,
        file: Path | None = None,
        warn: Callable[[str], None] = print,
        changed_file: Callable[[], str | None] = lambda: None,
    ) -> None:
        """Once `changed_file` names a file, keys no longer hold, and nothing more is stored."""
        self._file, self._warn, self._changed_file = file, warn, changed_file
        self._connection: sqlite3.Connection | None = None
        self._pending: dict[_Table, dict[str, bytes]] = {"records": {}, "arrays": {}}
        self._next_commit = time.monotonic() + _COMMIT_SECONDS
        self._array_bytes = self._pending_bytes = 0
        self._was_rebuilt = False
        self._connect()

    @property
    def is_open(self) -> bool:
        return self._connection is not None

    @property
    def has_room(self) -> bool:
        return self._connection is not None and self._array_bytes < MAX_ARRAY_BYTES

    def records(self, keys: Sequence[str]) -> dict[str, Any]:
        found = dict(self._read("records", keys))
        # Parsed as one list, since a call for each would take longer than the query did.
        return dict(zip(found, json.loads(b"[%b]" % b",".join(found.values())), strict=True))

    def array(self, key: str, shape: Sequence[int] = (-1,)) -> FloatArray | None:
        found = (np.frombuffer(value, "<f8") for _, value in self._read("arrays", [key]))
        return next((values.reshape(shape) for values in found), None)

    def put_record(self, key: str, record: Any) -> None:
        if self._connection is not None:
            self._pending["records"][key] = json.dumps(record).encode()

    def put_array(self, key: str, array: FloatArray) -> None:
        if self._connection is not None:
            self._pending["arrays"][key] = array.astype("<f8", copy=False).tobytes()
            self._array_bytes += array.nbytes
            self._pending_bytes += array.nbytes

    def commit_if_due(self) -> None:
        """One commit for each result would cost more than a small case does."""
        is_due = time.monotonic() >= self._next_commit or self._pending_bytes > _MAX_PENDING_BYTES
        if is_due and any(self._pending.values()):
            self._commit()
            self._next_commit = time.monotonic() + _COMMIT_SECONDS

    def abandon(self, reason: str) -> None:
        """Store nothing more, and say why."""
        if self._connection is not None:
            self._warn(f"{reason}, so later results were not cached")
        self._disconnect()

    def close(self) -> None:
        self._commit()
        with self._guarded():
            is_large = (
                self._file and self._array_bytes and self._file.stat().st_size > MAX_ARRAY_BYTES
            )
            if self._connection is not None and is_large:
                with self._connection:
                    self._connection.execute(_EVICT, [MAX_ARRAY_BYTES])
        self._disconnect()

    def _read(self, table: _Table, keys: Sequence[str]) -> list[tuple[str, bytes]]:
        found = []
        with self._guarded():
            for start in range(0, len(keys) if self._connection else 0, _KEYS_PER_QUERY):
                assert self._connection is not None
                some = keys[start : start + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(some))
                query = f"SELECT key, value, crc FROM {table} WHERE key IN ({marks})"
                for key, value, crc in self._connection.execute(query, some).fetchall():
                    if not isinstance(value, bytes) or crc != _crc(key, value):
                        raise _Damaged("an entry does not match its checksum")
                    found.append((key, value))
        return found

    def _commit(self) -> None:
        pending, self._pending = self._pending, {"records": {}, "arrays": {}}
        self._pending_bytes = 0
        if self._connection is None or not any(pending.values()):
            return
        if file := self._changed_file():
            self.abandon(f"{file} changed during the run")
            return
        with self._guarded(), self._connection as connection:
            for table, entries in pending.items():
                connection.executemany(
                    f"INSERT OR REPLACE INTO {table} (key, value, crc) VALUES (?, ?, ?)",
                    ((key, value, _crc(key, value)) for key, value in entries.items()),
                )

    def _connect(self) -> None:
        if self._file is not None:
            with self._guarded():
                self._file.parent.mkdir(parents=True, exist_ok=True)
                self._connection = sqlite3.connect(
                    self._file, timeout=60, isolation_level="IMMEDIATE"
                )
                is_new = not self._connection.execute(_LAST_TABLE).fetchall()
                self._connection.executescript(_SCHEMA + _SETTINGS if is_new else _SETTINGS)

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection = None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, _Damaged) as error:
            self._disconnect()
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            damaged = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
            if isinstance(error, OSError) or not damaged or self._was_rebuilt:
                self._warn(f"the cache {self._file} cannot be used ({error}); going on without it")
                return
            self._was_rebuilt = True
            self._warn(f"the cache {self._file} was corrupt ({error}), and has been rebuilt")
            with self._guarded():
                assert self._file is not None
                self._file.unlink(missing_ok=True)
                self._connect()


class _Damaged(Exception):
    """SQLite does not notice a changed byte inside a value."""


def _crc(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))
