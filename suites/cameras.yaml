description: >-
  Real photographs with their cameras' own noise, each scored against the mean of many shots.
  bm3d white 20 is told of white noise of 20 gray levels, which was picked on CC15. The rest are
  blind, with their defaults. Those were chosen on simulated noise and on CC15, so CC15's scores
  are not held out. PolyU has only ever been scored, and there bm3d misses this project's target,
  so the suite exits with 1.
sources: [cc15, polyu]
denoisers:
  - identity
  - wavelet
  - hard-threshold
  - {use: bm3d, with: {sigma255: 20}, label: bm3d white 20}
  - bm3d
  - qmap-vq
metrics: [psnr, ssim]
expect:
  - {denoiser: bm3d, source: cc15, value: 37.5, check: at-least, citation: this project's target}
  - {denoiser: bm3d, source: polyu, value: 38.3, check: at-least, citation: this project's target}
