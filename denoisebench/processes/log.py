"""What a child prints. Only the end is kept, so a print in an endless loop cannot fill a disk."""

import tempfile
import threading

_TAIL_BYTES = 16_000
_MAX_BYTES = 2**19


class Log:
    """A file and not a pipe, so that a child's last words are there as soon as it has died."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._lock = threading.Lock()

    def take(self) -> bytes:
        """Empty it, and give its end. The child shares its position, so starts again too."""
        with self._lock:
            return b"" if self.file.closed or not self.file.tell() else self._cut(keep_end=False)

    def trim(self) -> None:
        """Cut it to its end, if it has grown long."""
        with self._lock:
            if not self.file.closed and self.file.tell() > _MAX_BYTES:
                self._cut(keep_end=True)

    def _cut(self, *, keep_end: bool) -> bytes:
        self.file.seek(max(self.file.tell() - _TAIL_BYTES, 0))
        end = self.file.read(_TAIL_BYTES)
        self.file.seek(0)
        self.file.write(end if keep_end else b"")
        self.file.truncate()
        return end

    def close(self) -> None:
        """Remove it."""
        with self._lock:
            self.file.close()
