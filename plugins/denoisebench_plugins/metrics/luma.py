"""PSNR and SSIM on luma, as restoration papers report them for “the Y channel”."""

from denoisebench import FloatArray, component
from denoisebench_plugins.metrics.psnr import psnr
from denoisebench_plugins.metrics.ssim import ssim
from denoisebench_plugins.support.imaging.colour import LUMA


@component(accepts=["gray", "colour"], unit="dB")
def psnr_y(clean: FloatArray, estimate: FloatArray, *, full_range: bool = False) -> float:
    """PSNR of the luma of a colour image. A gray image is scored as it is.

    Args:
        full_range: Luma runs from 0 to 255, as in JPEG and OpenCV. By default it runs from 16 to
            235, as in MATLAB's `rgb2ycbcr` and most papers, which scores 1.32 dB higher.
    """
    return psnr(_luma(clean, full_range), _luma(estimate, full_range), data_range=(0, 1))


@component(accepts=["gray", "colour"])
def ssim_y(clean: FloatArray, estimate: FloatArray, *, full_range: bool = False) -> float:
    """SSIM of the luma of a colour image. A gray image is scored as it is.

    Args:
        full_range: Luma runs from 0 to 255, and not from 16 to 235; see `psnr-y`.
    """
    return ssim(_luma(clean, full_range), _luma(estimate, full_range), data_range=(0, 1))


def _luma(image: FloatArray, full_range: bool) -> FloatArray:
    if image.ndim == 2:
        return image
    luma: FloatArray = image @ LUMA
    return luma if full_range else (16 + 219 * luma) / 255
