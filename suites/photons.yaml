description: >-
  Cameraman as photon counts, by the protocol of Mäkitalo and Foi, "Optimal inversion of the
  generalized Anscombe transformation for Poisson-Gaussian noise". Its greatest value is the peak,
  and read noise of a tenth of that is added. Their PSNR is against that value and ours against
  white, so 0.07 dB is added to the values that they print. The steps for low counts were revised
  after a first score on this image, with settings chosen on other images.
repeats: 5
sources:
  - {use: set12, with: {items: [cameraman]}}
noise:
  # Cameraman's greatest value is 253 of 255.
  - {label: known, peak: [1, 10, 30], with: {read_noise: 0.0992}}
  - {label: estimated, peak: [1, 10, 30], with: {read_noise: 0.0992}, blind: true}
denoisers:
  - nl-means
  - {use: nl-means, stabilise: true, label: nl-means stabilised}
  - wavelet
  - hard-threshold
  - bm3d
  - qmap-vq
metrics: [psnr, ssim]
expect:
  - &published
    denoiser: bm3d
    noise: known
    values: {1: 20.30, 10: 25.59, 30: 27.37}
    check: at-least
    tolerance: 0.1
    citation: BM3D with the exact unbiased inverse, Mäkitalo and Foi, 2013, as others reprint it
  - {<<: *published, denoiser: qmap-vq}
  - {<<: *published, noise: estimated}
