name: pinned
description: A little of everything that a run folder can hold.
seed: 7
repeats: 2
sources:
  - {use: own.py:pictures, label: pictures}
  - {use: own.py:pairs, label: pairs}
  - {use: impulsive-poisson, with: {length: 40, count: 2}, sweep: {rate: [0.3]}}
  - {use: set12, optional: true}
noise: {sigma: [0.05, 0.1]}
denoisers:
  - identity
  - mmse
  - {use: own.py:Shrink, label: "=shrink", sweep: {share: [0.1, 0.2]}}
  - {use: own.py:dither, label: dither, tune: {ranges: {gain: [0.1, 0.5]}}}
  - {use: own.py:fragile, label: fragile}
  - {use: own.py:Mean, label: mean}
metrics: [mse, psnr]
tuning_budget: 6
expect:
  - {denoiser: identity, source: pictures, level: 0.1, value: 0.01, tolerance: 0.005}
gate:
  tolerances: [{metric: psnr, case: 0.05}]
