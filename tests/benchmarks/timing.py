"""Time a function on rotating inputs, alone or in turn with a peer.

One input, again and again, would train the branch predictor and show a third of the true cost.
"""

import time
from collections.abc import Callable
from itertools import cycle
from typing import NamedTuple

_LEAST_TURN = 0.05
"""Seconds. A quick function is called until they have passed."""


class Job(NamedTuple):
    """Our side of a comparison, and how many times as fast as the peer it should be."""

    name: str
    function: Callable
    must: float | None = None
    aim: float | None = None


def measure(benchmark, group, function, inputs, *, rounds=3):
    """Time one function, after a call that compiles it."""
    benchmark.group, rotation = group, cycle(inputs)
    return benchmark.pedantic(
        function, setup=lambda: ((next(rotation),), {}), rounds=rounds, warmup_rounds=1
    )


def compare(benchmark, jobs, peer, theirs, inputs, *, rounds=5, clock=time.process_time):
    """Time the peer's function and each job in turn, so that a slow spell meets all of them.

    The summary gives the lowest ratio of any round, and the median.
    """
    functions = [theirs, *(job.function for job in jobs)]
    rotations, times = [cycle(inputs) for _ in functions], [[] for _ in functions]

    def take_turns():
        for function, rotation, seconds in zip(functions, rotations, times, strict=True):
            calls, start = 0, clock()
            while clock() - start < _LEAST_TURN:
                function(next(rotation))
                calls += 1
            seconds.append((clock() - start) / calls)

    benchmark.group = "whole rounds, with a peer"
    benchmark.pedantic(take_turns, rounds=rounds, warmup_rounds=1)
    their_times, *our_times = (seconds[1:] for seconds in times)
    benchmark.extra_info["comparisons"] = [
        {"job": job.name, "ours": ours, "peer": peer, "theirs": their_times}
        | {"must": job.must, "aim": job.aim}
        for job, ours in zip(jobs, our_times, strict=True)
    ]
