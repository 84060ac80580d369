import numpy as np
import pytest

from denoisebench import InputError, digest, estimate_sigma, layout_of
from denoisebench.api.arrays import as_item, checksum


@pytest.mark.parametrize("shape", [(20_000,), (150, 150), (90, 90, 3), (1, 20_000)])
def test_sigma_is_recovered_beside_edges(shape):
    rng = np.random.default_rng(0)
    clean = (np.indices(shape).sum(axis=0) // 70 % 2).astype(float)
    assert estimate_sigma(clean + rng.normal(0, 0.05, shape)) == pytest.approx(0.05, rel=0.12)


@pytest.mark.parametrize("clean", [np.ones(1), np.ones((9, 9)), np.repeat([0.0, 1, 5], 101)])
def test_sigma_of_clean_data_is_zero(clean):
    assert estimate_sigma(clean) == 0


def test_sigma_is_recovered_beside_a_tone():
    tone = 0.5 * np.sin(2 * np.pi * 440 / 8000 * np.arange(8000))
    assert estimate_sigma(np.random.default_rng(0).normal(tone, 0.01)) == pytest.approx(
        0.01, rel=0.1
    )


def test_checksum_sees_one_gray_level_and_a_swap_but_not_rounding():
    image = np.random.default_rng(0).random((300, 300))
    touched, swapped = image.copy(), image[::-1].copy()
    touched[7, 7] += 1 / 255
    assert checksum(np.nextafter(image, 2)) == pytest.approx(checksum(image), rel=1e-13)
    assert checksum(touched) != pytest.approx(checksum(image), rel=1e-9)
    assert checksum(swapped) != pytest.approx(checksum(image), rel=1e-9)


def test_digest_covers_the_shape():
    assert digest(np.zeros((2, 3))) != digest(np.zeros((3, 2)))


@pytest.mark.parametrize(
    ("values", "cause"),
    [([1, np.nan], r"nan at index \[1\]"), ([], "samples"), ([1j], "real")],
)
def test_bad_items_are_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        as_item(values)


@pytest.mark.parametrize(
    ("shape", "declared", "layout"),
    [((9,), None, "signal"), ((9, 20), None, "gray"), ((2, 900, 3), "image", "colour")],
)
def test_a_layout_is_declared_or_plain_to_see(shape, declared, layout):
    assert layout_of(shape, declared) == layout


@pytest.mark.parametrize(
    ("shape", "declared"),
    [((2000, 2), None), ((12, 5000), None), ((9, 9), "signal"), ((9,), "image"), ((1, 1, 1), None)],
)
def test_a_doubtful_or_contrary_layout_is_refused(shape, declared):
    with pytest.raises(InputError, match="shape"):
        layout_of(shape, declared)
