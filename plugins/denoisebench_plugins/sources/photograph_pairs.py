"""Really noisy photographs, each with the mean of many shots of its scene."""

from collections.abc import Callable

from denoisebench import Dataset, Pair, component
from denoisebench_plugins.sources.standard_sets import read_image
from denoisebench_plugins.support.datasets.choosing import Items, choose
from denoisebench_plugins.support.datasets.downloads import Archive
from denoisebench_plugins.support.datasets.outputs import polyu_name

_MCWNNM = "csjunxu/MCWNNM-ICCV2017/e6db69b01ff21e89461cc49893c89afb1a9a941c"
_POLYU = "csjunxu/PolyU-Real-World-Noisy-Images-Dataset/3af0f2646b267a00446fe4b7113a15e67bc80b4e"


@component(
    citation="Nam, Hwang, Matsushita and Kim, “A holistic approach to cross-channel image noise "
    "modeling and its application to image denoising”, CVPR 2016",
    terms="From a repository that is for non-commercial use only; the authors' own terms are not "
    "known. Do not redistribute the images.",
)
def cc15(*, items: Items = None) -> Dataset:
    """CC15: 15 noisy colour photographs of 512×512 pixels, downloaded on first use.

    Args:
        items: The photographs to use, by camera, ISO and number, such as d800_iso6400_1; by
            default, all.
    """
    return _dataset(Archive("cc15", f"{_MCWNNM}/Real_ccnoise_denoised_part"), items, str.lower)


@component(
    citation="Xu, Li, Liang, Zhang and Zhang, “Real-world noisy image denoising: a new "
    "benchmark”, 2018",
    terms="For non-commercial use only. Do not redistribute the images.",
)
def polyu(*, items: Items = None) -> Dataset:
    """PolyU: 100 noisy colour photographs of 512×512 pixels, downloaded on first use.

    Args:
        items: The photographs to use, by camera, ISO, scene and crop, such as
            canon5d2_iso3200_chair_5; by default, all.
    """
    return _dataset(Archive("polyu", f"{_POLYU}/CroppedImages"), items, polyu_name)


def _dataset(archive: Archive, items: Items, name_of: Callable[[str], str]) -> Dataset:
    """The pairs of an archive whose files end in `_mean` and `_real`."""
    noisy = {
        name_of(file.split("_real.")[0]): file for file in archive.checksums if "_real." in file
    }
    names = choose(items, noisy)
    noisy_paths = archive.fetch({name: noisy[name] for name in names})
    clean_paths = archive.fetch({name: noisy[name].replace("_real.", "_mean.") for name in names})

    def load(name: str) -> Pair:
        return Pair(read_image(clean_paths[name]), read_image(noisy_paths[name]))

    return Dataset(names, load, data_range=(0.0, 1.0))
