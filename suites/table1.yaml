description: >-
  Table I of Zhou and Jalali, "Denoising of structured random processes", measured beside the
  printed values. The printed Thresh column equals the PSNR of the noisy input, so it is checked
  against identity, and shown for context beside a working hard threshold. Coins needs no
  download, and no default prior learns from it. qmap-vq is the best denoiser that we know of without
  a network. It is not the paper's estimator, and must beat the printed BM3D column.
repeats: 4  # One draw moves a score by about 0.05 dB, which is as much as a tolerance below.
sources:
  - use: set12
    with: {items: [cameraman, peppers]}
    optional: true
  - use: samples
    with: {items: [coins]}
noise:
  sigma255: [10, 15, 20, 25]
denoisers:
  - identity
  - hard-threshold
  - qmap-patch
  - bm3d
  - qmap-vq
metrics: [psnr]
report:
  names:
    set12: Set12
    cameraman: Camera
    peppers: Peppers
    hard-threshold: Thresh
    qmap-patch: Q-MAP
    bm3d: BM3D
  tables:
    - caption: "Table I of Zhou and Jalali: PSNR (dB), measured and as printed"
      label: tab:table1
      sources: [set12]
      items: [cameraman, peppers]
      denoisers: [hard-threshold, qmap-patch, bm3d]
      rows: [level]
      columns: [item, denoiser]
      expected: printed
    - caption: "Not in the paper: the noisy input, which matches the printed Thresh, and qmap-vq"
      label: tab:table1-more
      sources: [set12]
      items: [cameraman, peppers]
      denoisers: [identity, bm3d, qmap-vq]
      rows: [level]
      columns: [item, denoiser]
expect:
  # Clipping the estimate to the range gains identity up to 0.5 dB over the unclipped input.
  - denoiser: identity
    source: set12
    item: cameraman
    values: {10: 28.14, 15: 24.63, 20: 22.07, 25: 20.22}
    check: within
    tolerance: 0.6
    citation: Zhou and Jalali, Table I, Thresh
  - denoiser: identity
    source: set12
    item: peppers
    values: {10: 28.11, 15: 24.60, 20: 22.12, 25: 20.12}
    check: within
    tolerance: 0.6
    citation: Zhou and Jalali, Table I, Thresh
  - denoiser: hard-threshold
    source: set12
    item: cameraman
    values: {10: 28.14, 15: 24.63, 20: 22.07, 25: 20.22}
    check: none
    citation: Zhou and Jalali, Table I
  - denoiser: hard-threshold
    source: set12
    item: peppers
    values: {10: 28.11, 15: 24.60, 20: 22.12, 25: 20.12}
    check: none
    citation: Zhou and Jalali, Table I
  - denoiser: qmap-patch
    source: set12
    item: cameraman
    values: {10: 33.01, 15: 30.54, 20: 28.95, 25: 27.86}
    check: at-least
    tolerance: 0.05
    citation: Zhou and Jalali, Table I
  - denoiser: qmap-patch
    source: set12
    item: peppers
    values: {10: 33.53, 15: 31.38, 20: 29.73, 25: 28.45}
    check: at-least
    tolerance: 0.05
    citation: Zhou and Jalali, Table I
  - denoiser: bm3d
    source: set12
    item: cameraman
    values: {10: 34.18, 15: 31.91, 20: 30.48, 25: 29.45}
    check: at-least
    tolerance: 0.15
    citation: Zhou and Jalali, Table I
  - denoiser: bm3d
    source: set12
    item: peppers
    values: {10: 34.68, 15: 32.70, 20: 31.29, 25: 30.16}
    check: at-least
    tolerance: 0.15
    citation: Zhou and Jalali, Table I
  - denoiser: qmap-vq
    source: set12
    item: cameraman
    values: {10: 34.18, 15: 31.91, 20: 30.48, 25: 29.45}
    check: at-least
    citation: Zhou and Jalali, Table I, BM3D
  - denoiser: qmap-vq
    source: set12
    item: peppers
    values: {10: 34.68, 15: 32.70, 20: 31.29, 25: 30.16}
    check: at-least
    citation: Zhou and Jalali, Table I, BM3D
