"""Redraw docs/pictures/, from the tutorials and bundled photographs. It needs Chromium."""

import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from examples import follow
from matplotlib.figure import Figure
from PIL import Image
from skimage import data

import denoisebench

DOCS = Path(__file__).parents[1].absolute() / "docs"
RESULTS = {  # Each tutorial's picture, and its longest side in pixels
    "paper": ("reports/paper/figures/face.png", 900),
    "noisy-data": ("reports/pick/figures/preview-noisy.png", 520),
    "gate": ("scores.png", 900),
    "gap": ("reports/gap/figures/gap-impulsive-poisson.png", 480),
}


def keep(file: Path, name: str, side: int) -> None:
    """Save a small copy."""
    picture = Image.open(file).convert("RGB")
    picture.thumbnail((side, side), Image.Resampling.LANCZOS)
    picture.quantize(256).save(DOCS / "pictures" / f"{name}.png", optimize=True)


def screenshot(page: Path) -> Path:
    file = Path("screenshot.png").absolute()
    options = ["--headless", "--no-sandbox", "--hide-scrollbars", "--window-size=900,605"]
    command = ["chromium", *options, f"--screenshot={file}", page.absolute().as_uri()]
    subprocess.run(command, check=True, capture_output=True)
    return file


def denoisers() -> Path:
    clean, sigma = data.astronaut() / 255, 25 / 255
    noisy = np.random.default_rng(0).normal(clean, sigma)
    panels = {"noisy, σ = 25": noisy}
    for name in ("wavelet", "qmap-patch", "bm3d", "qmap-vq"):
        panels[name] = denoisebench.denoise(name, noisy, sigma)
    figure = Figure(figsize=(10, 2.35), layout="constrained")
    for axes, (name, image) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        shown = image.clip(0, 1)
        psnr = -10 * np.log10(np.mean((shown - clean) ** 2))
        axes.imshow(shown[40:220, 135:315], interpolation="nearest")
        axes.set_title(f"{name}: {psnr:.1f} dB", size=11)
        axes.set_axis_off()
    figure.savefig(file := Path("denoisers.png"), dpi=96, bbox_inches="tight")
    return file


with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
    for tutorial, (result, side) in RESULTS.items():
        Path(tutorial).mkdir()
        with chdir(tutorial):
            follow(DOCS / "tutorials" / f"{tutorial}.md")
            keep(Path(result), tutorial, side)
    keep(screenshot(Path("paper/reports/paper/report.html")), "report", 900)
    keep(denoisers(), "denoisers", 1000)
