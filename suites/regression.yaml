description: >
  Every built-in denoiser that needs no extra package or weights, with its defaults, on a little of each kind
  of data and noise. It needs no network, and is too small to rank methods: it is there to be gated on a
  baseline, so that a change which costs quality is noticed.
sources:
  - {use: iid, with: {length: 2000, count: 2}}
  - {use: markov, with: {length: 2000, count: 2}}
  - {use: gaussian, with: {length: 200, count: 2}}
  - {use: impulsive-poisson, with: {length: 200, count: 2}}
  - {use: alpha-stable, with: {length: 200, count: 2}}
  - {use: samples, label: gray, with: {items: [coins]}}
  - {use: samples, label: colour, with: {items: [astronaut], colour: true}}
  - {use: phantom, with: {side: 24, count: 1}}
noise:
  - {sigma: 0.1}
  - {use: poisson, with: {read_noise: 0.02}, peak: 20, sources: [gray]}
  - {use: correlated, sigma: 0.1, sources: [markov, gray]}
  - {use: impulse, sigma: 0.1, sources: [gray]}
  - {use: camera, sigma: 0.04, blind: true, sources: [colour]}
denoisers:
  - identity
  - hard-threshold
  - gaussian-blur
  - median
  - savitzky-golay
  - spectral-filter
  - wavelet
  - ti-wavelet
  - tv
  - log
  - lmmse
  - mmse
  - potts
  - qmap-scalar
  - qmap-markov
  - qmap-learned
  - qmap-patch
  - qmap-vq
  - nl-means
  - bm3d
  - auto
metrics: [snr-gain, psnr, ssim]
