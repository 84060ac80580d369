"""Writing a command's output, so that a failure leaves nothing half written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from denoisebench import InputError


def require_new(target: Path, *, force: bool) -> None:
    """Refuse to overwrite a file unasked."""
    if target.exists() and not force:
        raise InputError(f"{target} exists; pass --force to overwrite it")


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """Give a path to write, whose file takes the place of `target` if nothing goes wrong."""
    final = target.absolute()  # The user's code may change the working folder meanwhile.
    try:
        with TemporaryDirectory(dir=final.parent, prefix=".denoisebench-") as scratch:
            draft = Path(scratch, final.name)
            yield draft
            draft.replace(final)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}") from None
