"""Keep users' text as text in each output format. Jinja does it for HTML."""

import html
import re
import unicodedata

# An underscore inside a word is never emphasis, and reads better left alone.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+](?=[-+ ]|$)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_LATEX = str.maketrans(
    {
        **{char: "\\" + char for char in "#$%&_{}"},
        # Braces stop a row's first character being read as an argument of `\\`.
        **{char: "{" + char + "}" for char in "[]*`"},
        **{char: f"${char}$" for char in "<>|"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        '"': r"\texttt{\char34}",
        "−": "$-$",
        "–": "--",
        "±": r"$\pm$",
        "×": r"$\times$",
        "²": "$^2$",
        "∞": r"$\infty$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "≈": r"$\approx$",
        "→": r"$\to$",
        "√": r"$\surd$",
        "\N{MICRO SIGN}": r"$\mu$",
        "ℓ": r"$\ell$",
        "†": r"$\dagger$",
        "‡": r"$\ddagger$",
    }
)
for _letter in _GREEK:
    _name = unicodedata.name(_letter).split()[-1].replace("LAMDA", "LAMBDA")
    _LATEX[ord(_letter)] = f"$\\{_name.title() if _letter.isupper() else _name.lower()}$"


def plain(text: str) -> str:
    """One line, with no control characters for a terminal to obey."""
    line = " ".join(unicodedata.normalize("NFC", text).split())
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)


def markdown(text: str) -> str:
    """Text that Markdown shows as it is."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", html.escape(plain(text), quote=False))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def latex(text: str) -> str:
    """Text that LaTeX shows as it is."""
    return plain(text).replace("--", "-\0-").translate(_LATEX).replace("\0", "{}")


def file_stem(text: str) -> str:
    """A name that is safe in any file system, and in `\\includegraphics`."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60].rstrip("-")
