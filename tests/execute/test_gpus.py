"""One worker to a GPU. The denoiser only names one, so none is needed."""

from denoisebench.execute.pools.gpus import GpuClaims

EXCLUSIVE = """
import os, time

def f(y, sigma, *, device="cuda"):
    os.mkdir(claim := "gpu" + os.environ["CUDA_VISIBLE_DEVICES"])  # Fails if another has it.
    time.sleep(0.05)
    os.rmdir(claim)
    return 0 * y + 1000 * int(os.environ["CUDA_VISIBLE_DEVICES"])
"""


def test_each_visible_gpu_gets_one_worker(project, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5,7")
    project.write("mine.py", EXCLUSIVE)
    sources = [{"use": "waves.py:waves", "with": {"count": 8}}]
    results = project.run("mine.py:f", sources=sources, options={"jobs": 4}).results
    assert set(results["status"]) == {"ok"}
    assert set((results["mse"] ** 0.5).round(-3)) == {5000, 7000}


def test_a_named_gpu_is_not_given_to_a_worker_that_takes_any(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5, 7")
    claims = GpuClaims()
    with claims.claim("cuda:0") as named, claims.claim("cuda") as other, claims.claim("") as cpu:
        assert (named, other, cpu) == (("cuda:0", None), ("cuda:1", "7"), None)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    with claims.claim("cuda") as first:
        assert first == ("cuda:0", None)
