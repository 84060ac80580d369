description: >-
  Synthetic volumes of 64³ voxels. Denoisers that work in three dimensions are set beside image
  denoisers that see one slice at a time. BM4D takes part if the bm3d extra is installed.
sources:
  - phantom
noise: {sigma255: [15, 40]}
denoisers:
  - {use: identity, label: Noisy}
  - gaussian-blur
  - median
  - wavelet
  - ti-wavelet
  - nl-means
  - tv
  - {use: tv, with: {by_slice: true}, label: tv by slice}
  - {use: bm3d, with: {by_slice: true}, label: bm3d by slice}
  - {use: bm4d-reference, optional: true}
metrics: [psnr, ssim]
