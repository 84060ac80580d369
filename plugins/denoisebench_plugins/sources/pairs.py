"""Users' own noisy files, each with a clean counterpart."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from denoisebench import Dataset, FloatArray, Pair
from denoisebench_plugins.support.datasets.cutting import Cutter, checked_sigma
from denoisebench_plugins.support.datasets.file_options import FileOptions, with_file_options
from denoisebench_plugins.support.datasets.matching import matched


@with_file_options
def pairs(
    options: FileOptions,
    *,
    clean: Path,
    noisy: Path,
    sigma: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None,
) -> Dataset:
    """Really noisy files and their clean counterparts. No noise is added.

    Files match by their names, less the extension and whatever a glob spells out: with
    `*_mean.png` and `*_real.jpg`, `a_mean.png` matches `a_real.jpg`. Every file needs a partner.

    Args:
        clean: The clean file, folder or glob.
        noisy: The noisy file, folder or glob.
        sigma: The noise level that denoisers are told, on a scale of 0 to 1 for images. By
            default, it is estimated from each noisy item.
    """
    groups, passed_over = matched([Path(clean), Path(noisy)], options.reading, named_by=1)

    def make_pair(stack: FloatArray) -> Pair:
        return Pair(stack[0], stack[1], checked_sigma(sigma, stack))

    return Cutter(options).dataset(groups, make_pair, passed_over)
