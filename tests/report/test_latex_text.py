import shutil
import subprocess

import pytest

from denoisebench.report.latex import latex_files
from denoisebench.report.latex_text import latex
from denoisebench.report.sections.outline import compose
from tests.report.runs import make_run, noisy_scores

LABELS = ["TV-ℓ₁", "Dąbrowski", "Nguyễn Đặng Ștefan", "σ̂ ≠ x⁻¹⁰", "Жук 小波 🙂", "[½] ﬁ", "\u0328*"]
# Latin, Greek, Cyrillic, phonetics and signs; some Chinese; ligatures; wide letters
BLOCKS = [(0x20, 0x500), (0x1D00, 0x2300), (0x4E00, 0x4E20), (0xFB00, 0xFB08), (0xFF01, 0xFF60)]


@pytest.mark.parametrize(
    ("label", "written"),
    [
        ("TV-ℓ₁", r"TV-$\ell$\textsubscript{1}"),
        ("x⁻¹⁰", r"x\textsuperscript{$-$10}"),
        ("Erdős", r"Erd\H{o}s"),
        ("Erdo\u030bs", r"Erd\H{o}s"),
        ("a---b 5%", r"a-{}-{}-b 5\%"),
        ("Ж", r"\ifdefined\Umathchar Ж\else Zh\fi{}"),
    ],
)
def test_a_label_keeps_its_meaning(label, written):
    assert latex(label) == written


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_any_label_compiles_with_booktabs_alone(tmp_path):
    every = [chr(code) for block in BLOCKS for code in range(*block)]
    captions = [" ".join(every[start : start + 200]) for start in range(0, len(every), 200)]
    run = make_run(
        noisy_scores(dict.fromkeys(LABELS, 30), items=1), sources=[" ".join(LABELS), *captions]
    )
    (tmp_path / "tables.tex").write_text(latex_files(compose(run))["tables.tex"], encoding="utf-8")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}"
        r"\begin{document}\listoftables\input{tables}\end{document}"
    )
    for _ in range(2):  # The second pass reads the captions back.
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stdout[-1000:]
    assert b"Missing character" not in (tmp_path / "paper.log").read_bytes()
