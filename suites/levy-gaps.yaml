description: >-
  The denoising gaps of Zach, Haouchat and Unser, "A statistical benchmark for diffusion posterior
  sampling algorithms" (arXiv 2509.12821). A signal is the running sum of 64 independent increments,
  of which the first sample is one. The noise's variance is the median mean square of a source's signals,
  less 25 dB. Each denoiser has one weight for a source, which minimises the MSE on 1,000 other
  signals; learned Q-MAP chooses its own on its training signals. The gap is the mean, over 1,000
  signals, of the ratio of squared errors in dB. The last source varies the share q0 of increments that
  are not zero, at one σ.
sources:
  - {use: levy, label: Gaussian, with: {<<: &size {length: 64, count: 1000}, density: norm, density_params: {scale: 0.5}}}
  - {use: levy, label: Laplace, with: {<<: *size, density: laplace}}
  - {use: levy, label: Bernoulli-Laplace, with: {<<: *size, density: laplace, q0: 0.1}}
  - {use: levy, label: Student 1, with: {<<: *size, density: t, density_params: {df: 1}}}
  - {use: levy, label: Student 2, with: {<<: *size, density: t, density_params: {df: 2}}}
  - {use: levy, label: Student 3, with: {<<: *size, density: t, density_params: {df: 3}}}
  - use: levy
    label: Sparsity
    with: {length: 64, count: 300, density: laplace}
    sweep: {q0: [0.05, 0.1, 0.2, 0.5, 1]}
noise:
  - {label: σ 0.125, sigma: 0.125, sources: [Gaussian]}
  - {label: σ 0.339, sigma: 0.339, sources: [Laplace]}
  - {label: σ 0.098, sigma: 0.098, sources: [Bernoulli-Laplace, Sparsity]}
  - {label: σ 2.47, sigma: 2.47, sources: [Student 1]}
  - {label: σ 0.576, sigma: 0.576, sources: [Student 2]}
  - {label: σ 0.386, sigma: 0.386, sources: [Student 3]}
denoisers:
  - {use: mmse, label: MMSE}
  - {use: lmmse, label: ℓ2, with: {from_rest: true}, tune: &tune {draws: 1000, metric: mse-ratio, defaults: false}}
  - {use: tv, label: TV, with: {from_rest: true}, tune: *tune}
  - {use: log, label: Log, with: {from_rest: true}, tune: *tune}
  - {use: potts, label: Potts, tune: *tune}
  - {use: qmap-learned, label: Learned Q-MAP}
metrics: [snr-gain, mse-ratio]
# Each tolerance is the 95% sampling error of the difference between two sets of 1,000 signals.
expect:
  - {<<: &quoted {denoiser: ℓ2, gap: true, citation: "Zach, Haouchat and Unser, as others' notes on the paper quote them"},
     source: Gaussian, value: 0.00, tolerance: 0.01}
  - {<<: *quoted, source: Laplace, value: 0.16, tolerance: 0.02}
  - {<<: *quoted, source: Bernoulli-Laplace, value: 8.61, tolerance: 0.28}
  - {<<: *quoted, source: Student 1, value: 3.25, tolerance: 0.09}
  - {denoiser: ℓ2, gap: true, source: Student 3, value: 0.27, tolerance: 0.03,
     citation: &other An independent implementation of their protocol}
  - {denoiser: ℓ2, gap: true, source: Student 2, value: 0.98, check: none,
     citation: "An independent implementation. These increments have no variance, so the largest one in the tuning
       set decides the weight: over 40 such sets, the gap ran from 0.79 to 1.08"}
  - {<<: &error {denoiser: MMSE, metric: mse-ratio, tolerance: 0.014, citation: *other},
     source: Gaussian, value: 0.902}
  - {<<: *error, source: Laplace, value: 0.870}
  - {<<: *error, source: Bernoulli-Laplace, value: 0.161, tolerance: 0.008}
  - {<<: *error, source: Student 1, value: 0.482}
  - {<<: *error, source: Student 2, value: 0.782}
  - {<<: *error, source: Student 3, value: 0.860}
