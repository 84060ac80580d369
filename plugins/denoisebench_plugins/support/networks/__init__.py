"""Running neural networks: the published ones in ncnn, and users' own."""
