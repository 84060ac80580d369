"""Calling functions in another process, which may crash or hang. It knows nothing of denoising."""
