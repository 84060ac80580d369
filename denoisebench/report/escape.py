"""Keep users' text as text in each output format. Jinja does HTML, and `latex_text` LaTeX."""

import html
import re
import unicodedata
from collections import Counter

# An underscore inside a word is never emphasis, and reads better left alone.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+](?=[-+ ]|$)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def plain(text: str) -> str:
    """One line, with no control characters for a terminal to obey."""
    line = " ".join(unicodedata.normalize("NFC", text).split())
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)


def markdown(text: str) -> str:
    """Text that Markdown shows as it is."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", html.escape(plain(text), quote=False))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def file_stem(text: str) -> str:
    """A name that is safe in any file system, and in `\\includegraphics`."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60].rstrip("-")


class Stems:
    """Gives a `file_stem` that it has not given before."""

    def __init__(self) -> None:
        self._uses = Counter[str]()

    def __call__(self, text: str) -> str:
        stem = file_stem(text) or "unnamed"
        self._uses[stem] += 1
        return stem if self._uses[stem] == 1 else f"{stem}_{self._uses[stem]}"


def shortened(text: str, most: int) -> str:
    """Cut from the middle, since the end of a name holds swept values and the oracle mark."""
    text = plain(text)
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"
