description: >-
  The photographs of bsd68 in colour, with independent Gaussian noise in each channel.
  bm3d must match its published means, and qmap-vq must beat them.
  The networks are quoted from their papers, and not run here; the suite ffdnet-colour measures
  DnCNN and FFDNet on these images.
sources: [cbsd68]
noise:
  sigma255: [15, 25, 50]
denoisers:
  - nl-means
  - qmap-patch
  - bm3d
  - {use: qmap-vq, with: {preset: fast}, label: qmap-vq fast}
  - qmap-vq
metrics: [psnr, ssim]
expect:
  - denoiser: bm3d
    values: {15: 33.52, 25: 30.71, 50: 27.38}
    check: within
    tolerance: 0.15
    citation: CBM3D, as tabulated by Zhang et al., 2021
  - denoiser: qmap-vq
    values: {15: 33.52, 25: 30.71, 50: 27.38}
    check: at-least
    citation: CBM3D, as tabulated by Zhang et al., 2021
  - denoiser: DnCNN (neural)
    values: {15: 33.90, 25: 31.24, 50: 27.95}
    check: none
    citation: Zhang et al., 2017, as tabulated by Zhang et al., 2021
  - denoiser: FFDNet (neural)
    values: {15: 33.87, 25: 31.21, 50: 27.96}
    check: none
    citation: Zhang, Zuo and Zhang, 2018, as tabulated by Zhang et al., 2021
  - denoiser: DRUNet (neural)
    values: {15: 34.30, 25: 31.69, 50: 28.51}
    check: none
    citation: Zhang et al., 2021
