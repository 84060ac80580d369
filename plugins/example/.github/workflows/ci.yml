
name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install
        env:
          DENOISEBENCH_URL: ${{ vars.DENOISEBENCH_URL }}
        run: pip install "${DENOISEBENCH_URL:?set this repository variable, see README.md}" pytest .
      - name: Test
        run: pytest
      - name: Gate the scores
        run: denoisebench run suite.yaml --baseline baseline.json --markdown "$GITHUB_STEP_SUMMARY"
