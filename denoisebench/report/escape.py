"""Keep users' text as text in each output format. Jinja does HTML, and `latex_text` LaTeX."""

import html
import re
import unicodedata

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
