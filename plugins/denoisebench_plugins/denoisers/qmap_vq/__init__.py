"""A denoiser with a learned vector quantiser. It grew from Q-MAP, but is not that estimator."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from pydantic import PositiveFloat

from denoisebench import FloatArray, NoiseModel, Range, component
from denoisebench_plugins.denoisers.qmap_vq.cascade import Cascade, Preset, run_cascade, steps_to
from denoisebench_plugins.denoisers.qmap_vq.correlated import run_on_correlated
from denoisebench_plugins.denoisers.qmap_vq.model import SHIPPED, load_cascade
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.covariance import Covariance
from denoisebench_plugins.support.imaging.scales import HALO
from denoisebench_plugins.support.imaging.tiles import denoise_by_tiles
from denoisebench_plugins.support.noise.gaussian import as_gaussian

_shipped_cascade = cache(partial(load_cascade, SHIPPED))


@component(
    accepts=["gray", "colour"],
    tune={"strength": Range(0.7, 1.4)},
    train="optional",
    citation="Prompted by Zhou and Jalali's Q-MAP, but not their estimator. It borrows from RAISR "
    "(Romano, Isidoro and Milanfar, 2016), BM3D (Dabov, Foi, Katkovnik and Egiazarian, 2007) and "
    "NL-Ridge (Herbreteau and Kervrann, 2022).",
    terms="The shipped model was trained on Train400, whose images are for non-commercial research "
    "and education. `denoisebench train-vq` trains one on other images. The `best` preset runs "
    "bm3d; see its terms.",
)
class QmapVq:
    """Quantise each patch into a learned cell, and apply that cell's learned linear estimator.

    It uses no network, and is not Zhou and Jalali's estimator.
    One model serves every σ. It learned from 4 to 90 gray levels. It uses the noise model.

    Args:
        preset: `fast` is two such stages. `best` goes on to fuse them with non-local estimates.
        weights: A model from `denoisebench train-vq`; by default, the shipped one.
        strength: A factor on σ; more gives a smoother estimate.
    """

    def __init__(self, *, preset: Preset = "best", weights: Path | None = None) -> None:
        self.preset = preset
        self.cascade = load_cascade(Path(weights), preset) if weights else _shipped_cascade(preset)

    def fit(
        self, items: Sequence[FloatArray], *, data_range: tuple[float, float] | None = None
    ) -> None:
        """Replace the model with one learned from these clean images alone."""
        from denoisebench_plugins.denoisers.qmap_vq.training import train_model

        model = train_model(items, data_range=data_range, preset=self.preset)
        stages = {name: packed.unpack() for name, packed in model.items()}
        self.cascade = Cascade(steps_to(self.preset), stages)

    def __call__(
        self,
        y: FloatArray,
        sigma: float,
        *,
        noise: NoiseModel | None = None,
        strength: PositiveFloat = 1.0,
    ) -> FloatArray:
        def denoise(y: FloatArray, sigma: float, covariance: Covariance | None) -> FloatArray:
            def run(noisy: Planes) -> Planes:
                if covariance is None:
                    return run_cascade(self.cascade, noisy)
                return run_on_correlated(self.cascade, noisy, covariance)

            halo = 16 if covariance is None else HALO
            return denoise_by_tiles(run, y, sigma * strength, halo=halo, bytes_per_pixel=400)

        return as_gaussian(denoise, y, sigma, noise)
