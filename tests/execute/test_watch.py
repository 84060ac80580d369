"""How long a child lets its parent wait."""

from denoisebench.processes import watch
from denoisebench.processes.watch import Phase, Watch


def test_a_loop_that_compiles_at_every_step_stops_earning_time(monkeypatch):
    now, told = [0.0], []
    monkeypatch.setattr(watch, "time", type("Clock", (), {}), raising=False)
    watch.time.monotonic = watch.time.perf_counter = lambda: now[0]
    child = Watch()
    child.timeout, child.announce = 1, told.append
    child.enter(Phase.CALL)
    for _ in range(10):
        child._on_compile_start(None)
        now[0] += 200
        child._on_compile_end(None)
    assert told.count(Phase.COMPILE) == 3
