description: >-
  Twelve classic gray images under Gaussian noise.
  bm3d, dncnn and ffdnet must match their published means, and qmap-vq must beat BM3D's.
  The other published results are shown for context.
sources: [set12]
noise:
  sigma255: [15, 25, 50]
denoisers:
  - nl-means
  - qmap-patch
  - bm3d
  - {use: qmap-vq, with: {preset: fast}, label: qmap-vq fast}
  - qmap-vq
  - {use: dncnn, optional: true}
  - {use: ffdnet, optional: true}
metrics: [psnr, ssim]
expect:
  - denoiser: bm3d
    values: {15: 32.37, 25: 29.97, 50: 26.72}
    check: within
    tolerance: 0.1
    citation: BM3D, as tabulated by Zhang et al., 2017
  - denoiser: qmap-vq
    values: {15: 32.37, 25: 29.97, 50: 26.72}
    check: at-least
    citation: BM3D, as tabulated by Zhang et al., 2017
  - denoiser: dncnn
    values: {15: 32.86, 25: 30.43, 50: 27.18}
    check: within
    tolerance: 0.05
    citation: Zhang et al., 2017
  - denoiser: ffdnet
    values: {15: 32.75, 25: 30.43, 50: 27.32}
    check: within
    tolerance: 0.05
    citation: Zhang, Zuo and Zhang, 2018
  - denoiser: EPLL
    values: {15: 32.14, 25: 29.69, 50: 26.47}
    check: none
    citation: Zoran and Weiss, 2011, as tabulated by Zhang et al., 2017
  - denoiser: WNNM
    values: {15: 32.70, 25: 30.26, 50: 27.05}
    check: none
    citation: Gu et al., 2014, as tabulated by Zhang et al., 2017
  - denoiser: DRUNet (neural)
    values: {15: 33.25, 25: 30.94, 50: 27.90}
    check: none
    citation: Zhang et al., 2021
  - denoiser: SwinIR (neural)
    values: {15: 33.36, 25: 31.01, 50: 27.91}
    check: none
    citation: Liang et al., 2021
