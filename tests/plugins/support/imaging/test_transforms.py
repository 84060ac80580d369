import numpy as np
import pytest
import pywt
import scipy.fft

from denoisebench_plugins.support.imaging.transforms import (
    bior,
    dct,
    inverse_bior,
    inverse_dct,
    matrix_of,
)


def test_dct_agrees_with_scipy():
    expected = scipy.fft.dct(np.eye(8), axis=0, norm="ortho")
    np.testing.assert_allclose(matrix_of(dct), expected, atol=1e-15)


def test_bior_agrees_with_pywavelets():
    coarse, details = np.eye(8), []
    for _ in range(3):
        coarse, detail = pywt.dwt(coarse, "bior1.5", mode="periodization", axis=0)
        details.insert(0, detail)
    rows = np.concatenate([coarse, *details])
    expected = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    np.testing.assert_allclose(matrix_of(bior), expected, atol=1e-14)


@pytest.mark.parametrize(("forward", "inverse"), [(dct, inverse_dct), (bior, inverse_bior)])
def test_inverses(forward, inverse):
    np.testing.assert_allclose(matrix_of(inverse) @ matrix_of(forward), np.eye(8), atol=1e-15)
