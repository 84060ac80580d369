"""The image sets of the denoising literature. Their terms forbid shipping them."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from denoisebench import Dataset, FloatArray, component
from denoisebench_plugins.support.datasets.choosing import Items, choose
from denoisebench_plugins.support.datasets.downloads import (
    DNCNN_REPOSITORY,
    FFDNET_REPOSITORY,
    Archive,
)

_SET12_NAMES = (
    *("cameraman", "house", "peppers", "starfish", "monarch", "airplane", "parrot"),
    *("lena", "barbara", "boat", "man", "couple"),
)
_BERKELEY_CITATION = (
    "Martin, Fowlkes, Tal and Malik, “A database of human segmented natural images and its "
    "application to evaluating segmentation algorithms and measuring ecological statistics”, "
    "ICCV 2001"
)
_BERKELEY_TERMS = (
    "From the Berkeley Segmentation Dataset, for non-commercial research and education only. "
    "Do not redistribute the images."
)
_NO_LICENCE = "No licence is stated. Use the images for research, and do not redistribute them."


@component(
    citation="Zhang, Zuo, Chen, Meng and Zhang, “Beyond a Gaussian denoiser: residual learning "
    "of deep CNN for image denoising”, IEEE Transactions on Image Processing, 2017",
    terms="No open licence: for non-commercial research only, and not to be redistributed. "
    "Cameraman is copyright MIT. Lena is copyright Playboy and has been withdrawn; do not show "
    "it in figures. No licence is known for the others.",
)
def set12(*, items: Items = None) -> Dataset:
    """Set12: twelve classic gray test images, downloaded on first use.

    256×256: cameraman, house, peppers, starfish, monarch, airplane and parrot.
    512×512: lena, barbara, boat, man and couple.

    Args:
        items: The images to use; by default, all.
    """
    return _dataset(
        Archive("set12", f"{DNCNN_REPOSITORY}/testsets/Set12"), items, names=_SET12_NAMES
    )


@component(citation=_BERKELEY_CITATION, terms=_BERKELEY_TERMS)
def bsd68(*, items: Items = None) -> Dataset:
    """BSD68: 68 gray test photographs of 481×321 pixels, downloaded on first use.

    Args:
        items: The images to use, from test001 to test068; by default, all.
    """
    return _dataset(Archive("bsd68", f"{DNCNN_REPOSITORY}/testsets/BSD68"), items)


@component(citation=_BERKELEY_CITATION, terms=_BERKELEY_TERMS)
def cbsd68(*, items: Items = None) -> Dataset:
    """CBSD68: the photographs of `bsd68` in colour, downloaded on first use.

    Args:
        items: The images to use, by Berkeley's numbers such as 101085; by default, all.
    """
    return _dataset(Archive("cbsd68", f"{FFDNET_REPOSITORY}/testsets/CBSD68"), items)


@component(citation="Kodak Lossless True Color Image Suite", terms=_NO_LICENCE)
def kodak24(*, items: Items = None) -> Dataset:
    """Kodak24: 24 colour photographs, downloaded on first use.

    These are the 500×500 central crops that the FFDNet paper scored. Later papers score the whole
    images, so their figures are not comparable.

    Args:
        items: The images to use, from kodim01 to kodim24; by default, all.
    """
    return _dataset(Archive("kodak24", f"{FFDNET_REPOSITORY}/testsets/Kodak24"), items)


@component(
    citation="Zhang, Wu, Buades and Li, “Color demosaicking by local directional interpolation "
    "and nonlocal adaptive thresholding”, Journal of Electronic Imaging, 2011",
    terms=_NO_LICENCE,
)
def mcmaster(*, items: Items = None) -> Dataset:
    """McMaster: 18 saturated colour images of 500×500 pixels, downloaded on first use.

    Args:
        items: The images to use, from 1 to 18; by default, all.
    """
    return _dataset(Archive("mcmaster", f"{FFDNET_REPOSITORY}/testsets/McMaster"), items)


@component(citation=_BERKELEY_CITATION, terms=_BERKELEY_TERMS)
def train400(*, items: Items = None) -> Dataset:
    """Train400: 400 gray training crops of 180×180 pixels, downloaded on first use.

    Nothing learns from test_020, because it shares pixels with Set12's starfish.

    Args:
        items: The images to use, from test_001 to test_400; by default, all.
    """
    archive = Archive(
        "train400", f"{DNCNN_REPOSITORY}/TrainingCodes/DnCNN_TrainingCodes_v1.0/data/Train400"
    )
    return _dataset(archive, items, score_only=("test_020",))


def _dataset(
    archive: Archive, items: Items, *, names: Sequence[str] = (), score_only: Collection[str] = ()
) -> Dataset:
    names = names or [Path(file).stem for file in archive.checksums]
    files = dict(zip(names, archive.checksums, strict=True))
    paths = archive.fetch({name: files[name] for name in choose(items, files)})
    return Dataset(list(paths), partial(_load, paths), data_range=(0.0, 1.0), score_only=score_only)


def _load(paths: dict[str, Path], name: str) -> FloatArray:
    return read_image(paths[name])


def read_image(path: Path) -> FloatArray:
    """An 8-bit image of a standard set, on a scale of 0 to 1."""
    with Image.open(path) as image:
        return np.asarray(image, dtype=np.float64) / 255
