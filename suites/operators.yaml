description: >-
  The same innovations through four differential operators. Each variational denoiser penalises the
  generalised increments of the source's own operator, and "TV on D" shows what ignoring it costs.
  For impulsive innovations above first order, MMSE is sampled. On the first-order Gaussian source,
  LMMSE differs from MMSE only by the error in its tuned weight.
sources:
  - {use: impulsive-poisson, label: "Impulsive, D", with: {rate: 0.1}}
  - {use: impulsive-poisson, label: "Impulsive, D + 0.3 I", with: {rate: 0.1, operator: [0.3, 1]}}
  - {use: impulsive-poisson, label: "Impulsive, D²", with: {rate: 0.1, operator: [0, 0, 1]}}
  - use: impulsive-poisson
    label: Impulsive, D², short
    with: {rate: 0.1, operator: [0, 0, 1], length: 64, count: 300}
  - use: impulsive-poisson
    label: Impulsive, damped oscillator
    with: {rate: 0.1, operator: [0.25, 0.1, 1]}
  - {use: gaussian, label: "Gaussian, D + 0.3 I", with: {operator: [0.3, 1]}}
  - {use: gaussian, label: "Gaussian, damped oscillator", with: {operator: [0.25, 0.1, 1]}}
noise:
  variance: [0.01, 0.1, 1]
denoisers:
  - {use: mmse, label: MMSE}
  - {use: log, label: Log, with: {operator: source}, tune: &one-weight {defaults: false}}
  - {use: tv, label: TV, with: {operator: source}, tune: *one-weight}
  - {use: lmmse, label: LMMSE, with: {operator: source}, tune: *one-weight}
  - {use: tv, label: TV on D, tune: *one-weight}
metrics: [snr-gain]
expect:
  - denoiser: MMSE
    source: Impulsive, D², short
    values: {0.1: 7.34, 1: 8.32}
    tolerance: 0.37
    citation: An independent dense reversible-jump sampler, on 300 other signals, ±0.26 dB
