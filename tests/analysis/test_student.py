"""Student's t, against SciPy's."""

import numpy as np
import pytest
from scipy import stats

from denoisebench.analysis.student import critical_value, tail_beyond

FREEDOMS = [1, 2, 3, 4, 5, 10, 39, 200, 9999]


@pytest.mark.parametrize("freedom", FREEDOMS)
def test_tails(freedom):
    t = np.array([0, 0.01, 0.5, 2, 5, 100, np.inf])
    found = tail_beyond(np.arctan(t / freedom**0.5), freedom)
    np.testing.assert_allclose(found, stats.t.sf(t, freedom), atol=1e-12)


@pytest.mark.parametrize(
    ("tail", "error"), [(0.4, 1e-11), (0.025, 1e-10), (1e-5, 1e-7), (1e-9, 1e-4)]
)
def test_critical_values(tail, error):
    np.testing.assert_allclose(critical_value(FREEDOMS, tail), stats.t.isf(tail, FREEDOMS), error)
