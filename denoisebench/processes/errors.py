"""Putting a plugin's exception into words, since its traceback is not shown."""

from pathlib import Path
from traceback import extract_tb

from denoisebench.api.errors import RemoteError
from denoisebench.components.origins import is_plugin_path


def described(error: BaseException) -> str:
    """Its type and message, and the last line of the user's own code that it passed through."""
    if isinstance(error, RemoteError):
        return str(error)
    places = [
        f" (at {Path(frame.filename).name}:{frame.lineno})"
        for frame in extract_tb(error.__traceback__)
        if is_plugin_path(frame.filename)
    ]
    return f"{type(error).__name__}: {error}{''.join(places[-1:])}"
