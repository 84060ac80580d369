description: >-
  The colour table of Zhang, Zuo and Zhang, "FFDNet: toward a fast and flexible solution for
  CNN-based image denoising", at σ = 15, 25 and 50, measured beside the published values. The
  networks have their authors' weights. Kodak24 is the paper's 500×500 crops.
sources: [cbsd68, kodak24, mcmaster]
noise:
  sigma255: [15, 25, 50]
denoisers:
  - bm3d
  - {use: dncnn, optional: true}
  - {use: ffdnet, optional: true}
metrics: [psnr, ssim]

report:
  names:
    source: Dataset
    denoiser: Method
    item: Image
    average: Average
    time: Time
    cbsd68: CBSD68
    kodak24: Kodak24
    mcmaster: McMaster
    bm3d: CBM3D
    dncnn: CDnCNN
    ffdnet: FFDNet
  tables:
    - caption: >-
        Mean PSNR (dB) on colour images with Gaussian noise, measured and as published.
        CBM3D is measured with denoisebench's implementation
      label: tab:published
      metrics: [psnr]
      rows: [source, denoiser]
      expected: published
    - caption: Mean PSNR (dB) / SSIM, with each method's size and its time on the CPU
      label: tab:colour
      digits: {ssim: 3}
      facts:
        Weights: {dncnn: 0.67 M, ffdnet: 0.85 M}
      time: true
    - caption: PSNR (dB) on each image of McMaster at σ = 50
      label: tab:mcmaster
      sources: [mcmaster]
      levels: [50]
      metrics: [psnr]
      rows: [item]
  figures:
    - label: fig:parrots
      source: kodak24
      item: kodim23
      level: 50
      crop: {left: 325, top: 130, width: 100, height: 100}

expect:
  # bm3d is this project's own, and not the authors' program, so it has more room.
  - &bm3d
    denoiser: bm3d
    source: cbsd68
    values: {15: 33.52, 25: 30.71, 50: 27.38}
    tolerance: 0.15
    citation: Zhang, Zuo and Zhang, 2018
  - {<<: *bm3d, source: kodak24, values: {15: 34.28, 25: 31.68, 50: 28.46}}
  - {<<: *bm3d, source: mcmaster, values: {15: 34.06, 25: 31.66, 50: 28.51}}
  - &dncnn
    denoiser: dncnn
    source: cbsd68
    values: {15: 33.89, 25: 31.23, 50: 27.92}
    tolerance: 0.05
    citation: Zhang, Zuo and Zhang, 2018
  - {<<: *dncnn, source: kodak24, values: {15: 34.48, 25: 32.03, 50: 28.85}}
  - {<<: *dncnn, source: mcmaster, values: {15: 33.44, 25: 31.51, 50: 28.61}}
  - &ffdnet
    denoiser: ffdnet
    source: cbsd68
    values: {15: 33.87, 25: 31.21, 50: 27.96}
    tolerance: 0.05
    citation: Zhang, Zuo and Zhang, 2018
  - {<<: *ffdnet, source: kodak24, values: {15: 34.63, 25: 32.13, 50: 28.98}}
  - {<<: *ffdnet, source: mcmaster, values: {15: 34.66, 25: 32.35, 50: 29.18}}
