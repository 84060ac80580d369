"""The release, its defaults, and settings that come from environment variables."""

import os
from pathlib import Path

__version__ = "0.2.0"

DEFAULT_TIMEOUT = 3600.0


def cache_folder() -> Path:
    """Where results, downloads and learned priors are kept. It may not exist yet."""
    from platformdirs import user_cache_path

    chosen = os.environ.get("DENOISEBENCH_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("denoisebench")


def is_offline() -> bool:
    """Whether `--offline` or `DENOISEBENCH_OFFLINE` forbids downloads."""
    return os.environ.get("DENOISEBENCH_OFFLINE", "").lower() not in {"", "0", "false", "no"}
