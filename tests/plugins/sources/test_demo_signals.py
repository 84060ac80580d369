import numpy as np
import pytest

from denoisebench import InputError
from denoisebench_plugins.sources.demo_signals import demo_signals


def test_every_length_has_that_many_samples_of_the_formula():
    for length in range(8, 300):
        t = np.arange(1, length + 1) / length
        doppler = np.sqrt(t * (1 - t)) * np.sin(2.1 * np.pi / (t + 0.05))
        np.testing.assert_allclose(demo_signals(length=length).load("doppler"), doppler, atol=1e-6)


def test_deviation_scales_each_signal_and_does_not_shift_it():
    plain, scaled = demo_signals(), demo_signals(deviation=7)
    assert plain.names == ["blocks", "bumps", "heavisine", "doppler"]
    for name in plain.names:
        signal = plain.load(name)
        np.testing.assert_allclose(scaled.load(name), 7 * signal / signal.std())


def test_items_are_named_in_any_case():
    assert demo_signals(items=["HeaviSine"]).names == ["heavisine"]
    with pytest.raises(InputError, match="choose from blocks"):
        demo_signals(items="ramp")
