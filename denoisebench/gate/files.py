"""Writing a user's file so that a failure, such as a full disk, leaves it as it was."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from denoisebench.api.errors import InputError


def write_whole(path: Path, content: bytes) -> None:
    """Create or replace a file in one step. A link is followed, and permissions are kept."""
    with _explained(path):
        if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
            path.write_bytes(content)
            return
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".denoisebench-{uuid.uuid4().hex[:8]}")
        try:
            draft.write_bytes(content)
            with suppress(OSError):
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def append_whole(path: Path, content: bytes) -> None:
    """Add all of `content` or none. Unlike a rewrite, this keeps what others add meanwhile."""
    if not path.exists():
        write_whole(path, content)
        return
    with _explained(path):
        size = path.stat().st_size
        try:
            with path.open("ab") as file:
                file.write(content)
        except OSError:
            os.truncate(path, size)
            raise


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
