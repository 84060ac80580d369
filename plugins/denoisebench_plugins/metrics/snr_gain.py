"""The improvement in signal-to-noise ratio."""

from denoisebench import LAYOUTS, FloatArray, Risk, Skip, component
from denoisebench_plugins.metrics.mse import decibels, mse


@component(accepts=LAYOUTS, unit="dB", relative=True)
def snr_gain(
    clean: FloatArray, estimate: FloatArray, *, noisy: FloatArray, risk: Risk | None = None
) -> float:
    """SNR improvement: 10 log10(MSE of the noisy input / MSE of the estimate).

    It uses the noise that was actually drawn, so returning the input scores exactly 0.
    With no clean data, both MSEs are estimated.
    """
    if risk:
        return risk.gain
    noise_power = mse(clean, noisy)
    if noise_power == 0:
        raise Skip("the SNR gain is undefined when the input has no noise")
    return decibels(noise_power, mse(clean, estimate))
