"""What denoisers share to make use of a noise model."""
