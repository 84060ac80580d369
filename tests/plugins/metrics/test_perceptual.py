"""Luma, MS-SSIM and LPIPS, against their references."""

import numpy as np
import pytest
from skimage.color import rgb2ycbcr
from skimage.metrics import peak_signal_noise_ratio

from denoisebench import Skip, Unavailable
from denoisebench_plugins.metrics.lpips import Lpips
from denoisebench_plugins.metrics.luma import psnr_y, ssim_y
from denoisebench_plugins.metrics.ms_ssim import ms_ssim
from denoisebench_plugins.metrics.ssim import ssim


def pair(*shape):
    rows, columns = np.indices(shape[:2])
    clean = 0.5 + 0.4 * np.sin(rows / 7) * np.cos(columns / 11)
    clean = clean[..., None] * [1, 0.8, 0.5] if len(shape) == 3 else clean
    # The old generator, since its numbers never change.
    return clean, np.clip(clean + np.random.RandomState(0).normal(0, 0.1, shape), 0, 1)


def test_luma_is_that_of_rgb2ycbcr():
    images = pair(30, 40, 3)
    lumas = [rgb2ycbcr(image)[..., 0] for image in images]
    expected = peak_signal_noise_ratio(*lumas, data_range=255)
    assert psnr_y(*images) == pytest.approx(expected, abs=1e-9)
    assert psnr_y(*images, full_range=True) == pytest.approx(expected - 1.322, abs=1e-3)
    assert ssim_y(*images) == pytest.approx(ssim(*lumas, data_range=(0, 255)), abs=1e-12)


def test_a_gray_image_is_its_own_luma():
    assert psnr_y(np.zeros((4, 4)), np.full((4, 4), 0.1)) == pytest.approx(20)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [((176, 192), 0.913970), ((161, 203), 0.913677), ((181, 163, 3), 0.871205)],
)
def test_ms_ssim_is_that_of_tensorflow(shape, expected):
    """From `tf.image.ssim_multiscale` 2.22."""
    assert ms_ssim(*pair(*shape)) == pytest.approx(expected, abs=2e-6)


def test_ms_ssim_at_its_ends():
    clean, _ = pair(161, 161)
    assert (ms_ssim(clean, clean), ms_ssim(clean, 1 - clean)) == pytest.approx((1, 0))
    with pytest.raises(Skip, match="161×161 pixels, not 160×161"):
        ms_ssim(clean[1:], clean[1:])


def test_lpips_is_that_of_its_authors(data_folder):
    """From `lpips.LPIPS(net="vgg")` 0.1.4, with `normalize=True`."""
    try:
        lpips = Lpips()
    except Unavailable as error:
        pytest.skip(str(error))
    assert lpips(*pair(37, 50)) == pytest.approx(0.677340, abs=1e-5)
    assert lpips(*pair(48, 33, 3)) == pytest.approx(0.590641, abs=1e-5)
    with pytest.raises(Skip, match="not 15×20"):
        lpips(*pair(15, 20))


def test_tiles_do_not_change_lpips(monkeypatch):
    torch = pytest.importorskip("torch")
    vgg = pytest.importorskip("denoisebench_plugins.support.networks.vgg")
    torch.manual_seed(0)
    blocks = [
        [(torch.rand(3, 3, 3, 3) - 0.4, torch.rand(3)) for _ in block] for block in vgg.BLOCKS
    ]
    distance = vgg.FeatureDistance(blocks, torch.rand(5, 1, 3, 1, 1))
    whole = distance(*pair(333, 41, 3))
    monkeypatch.setattr(vgg, "TILE", 64)
    assert 0 < whole == pytest.approx(distance(*pair(333, 41, 3)), rel=1e-5)


def test_lpips_says_what_it_lacks():
    with pytest.raises(Unavailable, match=r"lpips (needs|lacks)"):
        Lpips()
