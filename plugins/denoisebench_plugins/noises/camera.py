"""The noise of a simulated digital camera."""

from collections.abc import Callable
from io import BytesIO
from typing import Annotated

import numpy as np
from PIL import Image
from pydantic import Field
from scipy.ndimage import convolve

from denoisebench import FloatArray, NoiseModel, Skip, component
from denoisebench_plugins.noises.measurement import measure_noise
from denoisebench_plugins.support.imaging.colour import LUMA

_BAYER = np.array([[0, 1], [1, 2]])  # which of red, green and blue each site sees
_BILINEAR = np.outer([1, 2, 1], [1, 2, 1]) / 4
_BILINEAR_GREEN = np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 4
_READ_LEVEL = 0.002  # the share of white at which read noise equals photon noise
_PHOTON_SIZES = (1e-16, 10.0)  # as shares of white
_JPEG_MAX_SIDE = 65_500


@component(accepts=["gray", "colour"])
def camera(
    clean: FloatArray,
    sigma: float,
    *,
    quality: Annotated[int, Field(ge=1, le=100)] | None = 95,
    rng: np.random.Generator,
    data_range: tuple[float, float] | None = None,
) -> tuple[FloatArray, NoiseModel]:
    """Sensor noise as it leaves a camera: demosaiced, tone-mapped and compressed.

    The sRGB curve is undone, photon and read noise are drawn on a Bayer mosaic and interpolated,
    and the result goes through the curve and JPEG. The exposure is set so that the
    root-mean-square deviation is about σ. Only the noise is interpolated, so the picture stays
    as sharp as its reference.

    Args:
        quality: The JPEG quality, or null for no compression.
    """
    if sigma == 0:
        return clean.copy(), NoiseModel(0.0)
    low, high = data_range or (0.0, 1.0)
    if clean.min() < low or clean.max() > high:
        raise Skip(f"camera noise needs values from {low:g} to {high:g}")
    if quality and max(clean.shape) > _JPEG_MAX_SIDE:
        raise Skip(f"a JPEG's side is at most {_JPEG_MAX_SIDE:,} pixels")
    light, seed = _to_linear((clean - low) / (high - low)), rng.integers(2**63)

    def photograph(photon: float) -> FloatArray:
        noise = _sensor_noise(light, photon, np.random.default_rng(seed))
        picture = _to_srgb(np.clip(light + noise, 0, 1))
        return low + (high - low) * (_jpeg(picture, quality) if quality else picture)

    noisy = _expose(photograph, clean, sigma, first_guess=(3 * sigma / (high - low)) ** 2)
    return noisy, measure_noise(clean, noisy)


def _expose(
    photograph: Callable[[float], FloatArray], clean: FloatArray, sigma: float, first_guess: float
) -> FloatArray:
    """Find the size of a photon at which the photograph is σ away from the clean image."""
    photon, nearest, least_miss = first_guess, clean, np.inf
    for _ in range(12):
        noisy = photograph(photon := float(np.clip(photon, *_PHOTON_SIZES)))
        ratio = float(np.sqrt(np.mean((noisy - clean) ** 2))) / sigma
        if abs(ratio - 1) < least_miss:
            nearest, least_miss = noisy, abs(ratio - 1)
        if least_miss < 0.02:
            break
        photon /= max(ratio, 0.1) ** 2
    if least_miss > 0.2:
        advice = "; raise the JPEG quality" if ratio > 1 else ""
        reached = np.sqrt(np.mean((nearest - clean) ** 2))
        raise Skip(f"the camera comes no nearer to σ = {sigma:.3g} than {reached:.3g}{advice}")
    return nearest


def _sensor_noise(light: FloatArray, photon: float, rng: np.random.Generator) -> FloatArray:
    """Photon and read noise of one colour at each pixel, interpolated to all three."""
    rows, columns = np.ogrid[: light.shape[0], : light.shape[1]]
    colours = _BAYER[rows % 2, columns % 2]
    mosaic = light if light.ndim == 2 else light[rows, columns, colours]
    noise = photon * rng.poisson(mosaic / photon) - mosaic
    noise += rng.normal(0, np.sqrt(photon * _READ_LEVEL), mosaic.shape)
    planes = [
        convolve(noise * (colours == colour), weights, mode="mirror")
        for colour, weights in enumerate([_BILINEAR, _BILINEAR_GREEN, _BILINEAR])
    ]
    demosaiced: FloatArray = np.stack(planes, axis=-1)
    return demosaiced @ LUMA if light.ndim == 2 else demosaiced


def _to_linear(values: FloatArray) -> FloatArray:
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def _to_srgb(light: FloatArray) -> FloatArray:
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def _jpeg(picture: FloatArray, quality: int) -> FloatArray:
    stream = BytesIO()
    levels = np.rint(255 * picture).astype(np.uint8)
    Image.fromarray(levels).save(stream, "JPEG", quality=quality, subsampling="4:4:4")
    with Image.open(stream) as image:
        return np.asarray(image, dtype=np.float64) / 255
