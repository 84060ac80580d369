"""The plain filters on every layout, and the other denoisers of volumes, on one thread."""

from functools import partial

import pytest

from denoisebench import denoise
from tests.benchmarks.inputs import SIGMA, clean, draws, named
from tests.benchmarks.timing import measure

SIGNALS = [(300,), (1_000_000,)]
IMAGES = [(64, 64), (600, 800, 3)]
VOLUMES = [(16, 24, 24), (50, 90, 90)]

pytestmark = pytest.mark.usefixtures("one_thread")


def time_on(benchmark, name, shape):
    function = partial(denoise, name, sigma=SIGMA)
    measure(benchmark, f"filters, {named(shape)}", function, draws(clean(shape)), rounds=2)


@pytest.mark.parametrize("shape", SIGNALS + IMAGES + VOLUMES, ids=named)
@pytest.mark.parametrize(
    "name", ["gaussian-blur", "median", "savitzky-golay", "wavelet", "ti-wavelet", "tv"]
)
def test_on_any_layout(benchmark, name, shape):
    time_on(benchmark, name, shape)


@pytest.mark.parametrize("shape", SIGNALS, ids=named)
@pytest.mark.parametrize("name", ["spectral-filter", "hard-threshold"])
def test_on_signals(benchmark, name, shape):
    time_on(benchmark, name, shape)


@pytest.mark.parametrize("shape", VOLUMES, ids=named)
def test_non_local_means_on_volumes(benchmark, shape):
    time_on(benchmark, "nl-means", shape)
