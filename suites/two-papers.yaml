description: >-
  The methods of Zhou and Jalali (Q-MAP, and Potts, its limit at infinite bit depth) against those
  of Amini and Unser (TV and Log), with the optimum, on each paper's piecewise-constant source.
  Weights are tuned on fresh draws, except in the last row, which picks its own from the noisy
  signal. Q-MAP with the true model needs the Markov source, so on the impulsive one only the
  learned Q-MAP runs.
sources:
  - {use: markov, label: Markov, with: {q0: 0.1, length: 200, count: 200}}
  - use: impulsive-poisson
    label: Impulsive Poisson
    with: {rate: 0.1, length: 200, count: 200}
noise:
  sigma: [0.01, 0.03, 0.1, 0.3]
denoisers:
  - {use: mmse, label: MMSE}
  - {use: qmap-markov, label: Q-MAP, tune: &one-weight {defaults: false}}
  - {use: qmap-learned, label: Learned Q-MAP, tune: *one-weight}
  - {use: potts, label: Potts, tune: *one-weight}
  - {use: tv, label: TV, tune: *one-weight}
  - {use: log, label: Log, tune: *one-weight}
  # The paper's Log measures increments in units of 1, which dwarfs most of these jumps.
  - {use: log, label: Log in units of σ}
metrics: [snr-gain, mse-ratio]
expect:
  - denoiser: MMSE
    metric: mse-ratio
    source: Markov
    level: 0.01
    value: 0.1
    check: none
    citation: Zhou and Jalali, Theorem IV.2; q0 is the limit as σ tends to 0
