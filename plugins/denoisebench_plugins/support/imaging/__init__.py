"""What the image denoisers share: colour, tiles, block matching and vector arithmetic."""
