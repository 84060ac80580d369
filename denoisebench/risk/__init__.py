"""Estimating a denoiser's error from noisy data alone."""
