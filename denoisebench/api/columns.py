"""The columns of a run's results that come before the metrics. docs/reports.md defines them."""

COLUMNS = [
    *("source", "item", "level", "sigma", "repeat", "denoiser", "method", "params", "tuning"),
    *("status", "message", "seconds", "noise_checksum", "noise", "told_noise", "told_sigma"),
    *("scored_by", "risk_estimate"),
]
NUMBER_COLUMNS = ["sigma", "seconds", "noise_checksum", "told_sigma"]
TEXT_COLUMNS = [name for name in COLUMNS if name not in (*NUMBER_COLUMNS, "level", "repeat")]
REAL_NOISE = "real"
"""The `noise` of an item that came with its own."""
MEASURED = "clean data"
"""The `scored_by` of a case whose scores are not estimates."""
