"""Where a value lies in a suite."""

from typing import Any

Location = tuple[Any, ...]
"""The keys and indices that lead to it."""
