description: >-
  Figure 3 of Amini and Unser: the SNR gain of three variational denoisers, and of the optimal
  estimator, on a Lévy process with Cauchy innovations. The MAP estimator here is Log with τ = 2σ²,
  not TV as the paper's caption says. The scale, the length and the noise levels are ours.
sources:
  - use: alpha-stable
    with: {alpha: 1, length: 200, count: 600}
noise:
  variance: [0.01, 0.03, 0.1, 0.3, 1, 3, 10]
denoisers:
  - {use: mmse, label: MMSE}
  - {use: log, label: Log, tune: &one-weight {defaults: false}}
  - {use: tv, label: TV, tune: *one-weight}
  - {use: lmmse, label: LMMSE, tune: *one-weight}
metrics: [snr-gain]
expect:
  - denoiser: MMSE
    values: {0.01: 0.04, 0.1: 0.32, 1: 1.53, 10: 3.77}
    tolerance: 0.1
    citation: &reference An independent implementation, 600 signals, ±0.04 dB (the paper prints no values)
  - denoiser: Log
    values: {0.01: 0.04, 0.1: 0.32, 1: 1.42, 10: 3.11}
    tolerance: 0.1
    citation: *reference
  - denoiser: TV
    values: {0.01: 0.04, 0.1: 0.26, 1: 1.29, 10: 3.32}
    tolerance: 0.1
    citation: *reference
  - denoiser: LMMSE
    values: {0.01: 0.0, 0.1: 0.0, 1: 0.0, 10: 0.0}
    tolerance: 0.1
    citation: *reference
