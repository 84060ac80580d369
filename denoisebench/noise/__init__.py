"""Describing noise, and estimating it from noisy data."""
