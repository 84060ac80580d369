description: >-
  Set12 under noise that is blurred, and noise in streaks. bm3d is given the noise's correlation,
  and must match the bm3d package of Mäkinen, Azzari and Foi, given the spectrum. The package's
  values were measured on this suite's own noisy images.
sources: [set12]
noise:
  - {use: correlated, with: {kernel: gaussian, width: 1}, label: blurred, sigma255: 25}
  - {use: correlated, with: {kernel: horizontal}, label: streaky, sigma255: 25}
denoisers:
  - {use: bm3d, with: {sigma255: 25}, label: bm3d white}
  - wavelet
  - hard-threshold
  - bm3d
  - qmap-vq
metrics: [psnr, ssim]
expect:
  - &package
    denoiser: bm3d
    noise: blurred
    value: 25.74
    check: at-least
    citation: PyPI bm3d 4.0.3, after Mäkinen, Azzari and Foi, 2020
  - {<<: *package, noise: streaky, value: 28.07}
