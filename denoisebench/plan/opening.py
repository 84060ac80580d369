"""Opening a plan. This module is quick to import, so that plugins' processes can start early."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from denoisebench.api.environment import DEFAULT_TIMEOUT
from denoisebench.components.params import names_code
from denoisebench.processes.hosts import Hosts
from denoisebench.suite.reading import SuiteLike, raw_suite

if TYPE_CHECKING:
    from denoisebench.plan.plan import Plan


@contextmanager
def open_plan(
    suite: SuiteLike, timeout: float = DEFAULT_TIMEOUT, *, denoisers: bool = True
) -> Iterator["Plan"]:
    """Load and plan a suite. Other people's sources live in processes that end with the block."""
    raw = raw_suite(suite)
    with closing(Hosts(Path.cwd(), timeout)) as hosts:
        if raw.file and names_code(raw.data):
            hosts.start_spare("denoisebench.plan.loader")
        # These bring NumPy and pydantic, which take about as long as that process does to start.
        from denoisebench.plan.plan import make_plan
        from denoisebench.suite.load import load_suite

        yield make_plan(load_suite(raw, hosts, denoisers=denoisers), hosts)
