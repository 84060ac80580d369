"""Any text as LaTeX that pdflatex compiles with no package.

pylatexenc's tables are larger, but give commands of packages that a paper may not load.
"""

import re
import unicodedata
from itertools import groupby

from anyascii import anyascii

from denoisebench.report.escape import plain


def _commands(pairs: str, form: str) -> dict[str, str]:
    """From words that each hold a character, and then the name of its command."""
    return {pair[0]: form % pair[1:] for pair in pairs.split()}


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return f"$\\{name.title() if letter.isupper() else name.lower()}$"


_MATHS = """
    ±pm ∓mp ×times ÷div ·cdot ⋅cdot ∗ast ⋆star ∘circ •bullet ⊕oplus ⊗otimes ⊙odot †dagger ‡ddagger
    ≤le ≥ge ≠ne ≈approx ≃simeq ≅cong ≡equiv ∼sim ∝propto ≪ll ≫gg ∈in ∉notin ⊂subset ⊆subseteq ∩cap
    ∪cup ∧wedge ∨vee ¬neg ⊥perp ⊤top →to ←gets ↔leftrightarrow ↑uparrow ↓downarrow ⇒Rightarrow
    ↦mapsto ∞infty √surd ∂partial ∇nabla ∆Delta ∑Sigma ∏Pi ∫smallint ∅emptyset ∀forall ∃exists
    ‖Vert ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ℓell ℏhbar ςvarsigma ϑvartheta §S ¶P
"""  # noqa: RUF001
_CHARACTERS = {
    **{char: "\\" + char for char in "#$%&_{}"},
    # Braces stop a row's first character being read as an argument of `\\`.
    **{char: "{" + char + "}" for char in "[]*`"},
    **{char: f"${char}$" for char in "<>|"},
    **{letter: _greek(letter) for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"},
    **_commands(_MATHS, r"$\%s$"),
    **_commands(r"\textbackslash ~textasciitilde ^textasciicircum", r"\%s{}"),
    **_commands("ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi £pounds ©copyright", r"\%s{}"),  # noqa: RUF001
    **_commands("ðdh ÐDH đdj ĐDJ þth ÞTH ŋng ŊNG", r"\UseTextSymbol{T1}{\%s}"),
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "“": "{``}",
    "”": "{''}",
    "°": r"$^\circ$",
    "′": "$'$",  # noqa: RUF001
}
_ACCENTS = {
    **_commands("\u0300` \u0301' \u0302^ \u0303~ \u0304= \u0306u \u0307. \u0308\"", r"\%s"),
    **_commands("\u030ar \u030bH \u030cv \u0323d \u0326textcommabelow \u0327c \u0331b", r"\%s"),
    "\u0328": r"\UseTextAccent{T1}{\k}",
    "\u0338": r"\rlap{/}",
}
_MATHS_ACCENTS = {
    **_commands("\u0300grave \u0301acute \u0302hat \u0303tilde \u0304bar", r"\%s"),
    **_commands("\u0306breve \u0307dot \u0308ddot \u030ccheck", r"\%s"),
}
"""Unlike those of text, these can sit on a Greek letter or on another accent."""
_ABOVE = 230  # Unicode's combining class
_SCRIPTS = {"<sub>": r"\textsubscript{%s}", "<super>": r"\textsuperscript{%s}"}


def latex(text: str) -> str:
    """Text that LaTeX shows as it is or, where pdflatex has no such letters, in Latin ones."""
    runs = groupby(_letters(plain(text)), _script_of)
    escaped = "".join(script % "".join(map(_letter, letters)) for script, letters in runs)
    return escaped.replace("\0", "{}")


def _letters(text: str) -> list[str]:
    """Each character, with the accents that follow it."""
    return re.findall(r".[\u0300-\u036f]*", re.sub(r"-(?=-)", "-\0", text))


def _script_of(letter: str) -> str:
    return _SCRIPTS.get(unicodedata.decomposition(letter[0]).partition(" ")[0], "%s")


def _letter(letter: str) -> str:
    if letter in _CHARACTERS or letter.isascii():
        return _CHARACTERS.get(letter, letter)
    parts = unicodedata.normalize("NFKD", letter)
    base, accents = parts[0], parts[1:]
    if not base.isascii() and base not in _CHARACTERS:
        return _foreign(letter)
    if len(several := _letters(parts)) > 1:  # Such as the ligature ﬁ, or ½.
        return "".join(map(_letter, several))
    written = _CHARACTERS.get(base, base)
    for accent in accents:
        written = _accented(written, accent)
    return written


def _accented(written: str, accent: str) -> str:
    if len(written) > 1 and accent in _MATHS_ACCENTS:
        return rf"${_MATHS_ACCENTS[accent]}{{\mbox{{{written}}}}}$"
    if accent not in _ACCENTS:
        return written
    is_dotless = written in ("i", "j") and unicodedata.combining(accent) == _ABOVE
    return _ACCENTS[accent] + (rf"{{\{written}}}" if is_dotless else f"{{{written}}}")


def _foreign(letter: str) -> str:
    """XeLaTeX and LuaLaTeX, which alone define `\\Umathchar`, can take the letter itself."""
    spelling = "".join(map(_letter, anyascii(letter) or "?"))
    return rf"\ifdefined\Umathchar {letter}\else {spelling}\fi{{}}"
