site_name: denoisebench
strict: true
# The site mirrors the repository, so that the same links work here and on GitHub.
docs_dir: .
site_dir: build/site
use_directory_urls: false
exclude_docs: |
  *
  !/README.md
  !/CHANGELOG.md
  !/docs/**
  !/reports/reference/*.md
  !CREDITS.md
  !/assets/**
not_in_nav: |
  /reports/
  CREDITS.md
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]
extra_css: [docs/site.css]
plugins: [search, same-dir]
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Home: README.md
  - Tutorials:
      - docs/tutorials/paper.md
      - docs/tutorials/noisy-data.md
      - docs/tutorials/gate.md
      - docs/tutorials/gap.md
  - Guides:
      - docs/suites.md
      - docs/running.md
      - docs/reports.md
      - docs/writing-a-paper.md
      - docs/your-data.md
      - docs/no-reference.md
      - docs/files.md
      - docs/volumes.md
      - docs/plugins.md
      - docs/ci.md
      - docs/clusters.md
  - Methods:
      - docs/noise.md
      - docs/sources-and-metrics.md
      - docs/image-denoisers.md
      - docs/qmap-vq.md
      - docs/networks.md
      - docs/structured-processes.md
      - docs/sparse-processes.md
      - docs/papers.md
  - Reference:
      - docs/components.md
      - docs/api.md
      - docs/performance.md
      - docs/architecture.md
      - CHANGELOG.md
