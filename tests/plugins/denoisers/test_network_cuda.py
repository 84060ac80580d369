"""`network`, and plugins of their own, on a real GPU. These skip on a machine with none."""

import numpy as np
import pytest

import denoisebench

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no GPU")

Y = np.random.default_rng(0).random((64, 64))

ON_THE_GPU = """
import os, torch

def exclusive(y, sigma, *, device="cuda"):
    x = torch.tensor(y, device=device)
    os.mkdir("claim")  # Fails if another worker has the GPU.
    torch.cuda._sleep(10**8)
    torch.cuda.synchronize()
    os.rmdir("claim")
    return x

def unfinished(y, sigma, *, device="cuda"):
    x = torch.tensor(y, device=device)
    torch.cuda._sleep(10**9)  # It returns at once, and keeps the GPU busy for so many cycles.
    return x

def half(y, sigma, *, device="cuda"):
    return torch.tensor(y, device=device, dtype=torch.bfloat16, requires_grad=True)
"""


def small_net():
    torch.manual_seed(0)
    widths = (1, 64), (64, 64), (64, 1)
    return torch.nn.Sequential(*(torch.nn.Conv2d(*each, 3, padding=1) for each in widths)).eval()


@pytest.mark.filterwarnings("ignore:The given buffer is not writable")  # PyTorch 2.11's own
def test_a_class_and_a_program_compute_what_they_do_on_the_cpu(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)  # That type keeps 11 bits.
    torch.save(small_net().state_dict(), state := tmp_path / "a.pth")
    exported = torch.export.export(small_net(), (torch.rand(1, 1, *Y.shape),))
    torch.export.save(exported, program := tmp_path / "a.pt2")
    for params in ({"weights": state, "architecture": small_net}, {"weights": program}):
        on_cpu, on_gpu = (
            denoisebench.denoise("network", Y, 0.1, device=device, **params)
            for device in ("cpu", "cuda")
        )
        np.testing.assert_allclose(on_gpu, on_cpu, atol=1e-5)


def test_plugins_take_turns_and_are_timed_until_their_values_exist(project):
    project.write("mine.py", ON_THE_GPU)
    names = [f"mine.py:{name}" for name in ("exclusive", "unfinished", "half")]
    results = project.run(*names, sources=[project.waves(6)], options={"jobs": 4}).results
    assert set(results["status"]) == {"ok"}
    seconds = results.groupby("denoiser")["seconds"].min()
    assert seconds["mine.py:unfinished"] > seconds["mine.py:exclusive"]
