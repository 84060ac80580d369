description: >-
  Figure 2 of Amini and Unser: the SNR gain of three variational denoisers, and of the optimal
  estimator, on a Lévy process with impulsive Poisson innovations. The paper does not give its
  settings, so the rate, the length and the noise levels are ours.
sources:
  - use: impulsive-poisson
    with: {rate: 0.6, length: 200, count: 600}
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
    values: {0.01: 2.15, 0.1: 2.16, 1: 4.60, 10: 9.17}
    tolerance: 0.1
    citation: &reference An independent implementation, 600 signals, ±0.04 dB (the paper prints no values)
  - denoiser: Log
    values: {0.01: 0.41, 0.1: 1.72, 1: 4.51, 10: 8.88}
    tolerance: 0.1
    citation: *reference
  - denoiser: TV
    values: {0.01: 1.27, 0.1: 2.02, 1: 4.33, 10: 8.58}
    tolerance: 0.1
    citation: *reference
  - denoiser: LMMSE
    values: {0.01: 0.14, 0.1: 1.13, 1: 4.38, 10: 9.15}
    tolerance: 0.1
    citation: *reference
