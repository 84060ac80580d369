"""The columns of a run's results that come before the metrics. docs/reports.md defines them."""

COLUMNS = [
    *("source", "item", "level", "sigma", "repeat", "denoiser", "method", "params", "tuning"),
    *("status", "message", "seconds", "noise_checksum"),
]
TEXT_COLUMNS = ["source", "item", "denoiser", "method", "params", "tuning", "status", "message"]
