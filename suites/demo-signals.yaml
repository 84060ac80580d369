description: >-
  Blocks, Bumps, HeaviSine and Doppler in the manner of Donoho and Johnstone (1994): 2,048 samples,
  scaled to a standard deviation of 7, under noise of σ = 1. The MSE is then the risk for each sample,
  and that of the noisy signal is 1.
repeats: 10
sources:
  - use: demo-signals
    with: {deviation: 7}
    sweep: {items: [blocks, bumps, heavisine, doppler]}
noise: {sigma: 1}
denoisers:
  - {use: identity, label: Noisy}
  - {use: wavelet, label: VisuShrink, with: {wavelet: sym8, method: VisuShrink}}
  - {use: wavelet, label: BayesShrink, with: {wavelet: sym8}}
  - {use: hard-threshold, label: Hard threshold, with: {basis: sym8}}
  - {use: hard-threshold, label: Best threshold, with: {basis: sym8}, tune: oracle}
  - {use: ti-wavelet, label: Translation-invariant}
  - {use: tv, label: TV}
  - {use: potts, label: Potts}
  - {use: lmmse, label: Smoothing spline, with: {operator: [0, 0, 1]}}
metrics: [mse, snr-gain]
