name: CI

on: [push, pull_request]

permissions:
  contents: read

env:
  DENOISEBENCH_OFFLINE: "1"

jobs:
  scores:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - name: Install
        run: pip install -e ".[dev]"
      - name: Gate the scores
        run: >
          denoisebench run suites/regression.yaml
          --baseline reports/baselines/regression.json
          --markdown "$GITHUB_STEP_SUMMARY"
          --junit reports/gate.xml
      - name: Test what depends on the system
        run: pytest -n auto tests/execute tests/cache/test_probes.py tests/results tests/releases
      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: regression-${{ matrix.os }}
          path: |
            reports/regression
            reports/gate.xml

  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - name: Lint and test
        run: .ci/run

  manual:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - name: Install
        run: pip install ".[docs]"
      - name: Build the site
        run: mkdocs build
      - name: Keep it
        uses: actions/upload-artifact@v7
        with:
          name: manual
          path: build/site
