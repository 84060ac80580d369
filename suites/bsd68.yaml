description: >-
  68 gray Berkeley photographs under Gaussian noise.
  bm3d, dncnn and ffdnet must match their published means, and qmap-vq must beat BM3D's.
  The other published results are shown for context.
sources: [bsd68]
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
    values: {15: 31.07, 25: 28.57, 50: 25.62}
    check: within
    tolerance: 0.1
    citation: BM3D, as tabulated by Zhang et al., 2017
  - denoiser: qmap-vq
    values: {15: 31.07, 25: 28.57, 50: 25.62}
    check: at-least
    citation: BM3D, as tabulated by Zhang et al., 2017
  - denoiser: dncnn
    values: {15: 31.73, 25: 29.23, 50: 26.23}
    check: within
    tolerance: 0.05
    citation: Zhang et al., 2017
  - denoiser: ffdnet
    values: {15: 31.63, 25: 29.19, 50: 26.29}
    check: within
    tolerance: 0.05
    citation: Zhang, Zuo and Zhang, 2018
  - denoiser: EPLL
    values: {15: 31.21, 25: 28.68, 50: 25.67}
    check: none
    citation: Zoran and Weiss, 2011, as tabulated by Zhang et al., 2017
  - denoiser: WNNM
    values: {15: 31.37, 25: 28.83, 50: 25.87}
    check: none
    citation: Gu et al., 2014, as tabulated by Zhang et al., 2017
  - denoiser: DRUNet (neural)
    values: {15: 31.91, 25: 29.48, 50: 26.59}
    check: none
    citation: Zhang et al., 2021
  - denoiser: SwinIR (neural)
    values: {15: 31.97, 25: 29.50, 50: 26.58}
    check: none
    citation: Liang et al., 2021
