"""What a denoiser is given, and what happens to it. No cache, process or report is in here."""
