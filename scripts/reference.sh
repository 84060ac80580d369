#!/usr/bin/env bash
# Regenerate reports/reference/ from the shipped suites, or from those named as arguments.
# The image suites need the standard sets, from DENOISEBENCH_DATA or by download.
set -euo pipefail
cd "$(dirname "$0")/.."

(($#)) || set -- $(basename -s .yaml suites/*.yaml)
mkdir -p reports/reference
for name in "$@"; do
    # Exit code 1 is a missed expectation, which the summary records.
    denoisebench run "suites/$name.yaml" --no-cache --threads 1 --out "reports/$name" >/dev/null ||
        (($? == 1))
    cp "reports/$name/summary.md" "reports/reference/$name.md"
done
