"""The colour space that the noise estimate and the colour denoisers both work in."""

import numpy as np

OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])
"""From red, green and blue to brightness and two colour differences, with a row for each.

It is orthonormal, so white noise stays white and keeps its σ.
"""
OPPONENT.flags.writeable = False
