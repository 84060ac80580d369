"""Running neural networks: the published ones, and users' own."""
