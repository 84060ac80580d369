"""The memory that `denoise` takes for a stack of 2 GB. It needs 4 GB of disk."""

import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import tifffile

SIDE = 1024


def test_a_stack_of_two_gigabytes(benchmark, tmp_path):
    frame = np.random.default_rng(0).normal(2000, 60, (SIDE, SIDE)).astype(np.uint16)
    source, target = tmp_path / "in.tif", tmp_path / "out.tif"
    layout = {"shape": (SIDE,) * 3, "dtype": frame.dtype, "metadata": {"axes": "ZYX"}}
    tifffile.imwrite(source, (frame for _ in range(SIDE)), imagej=True, **layout)
    command = ["denoise", source, target, "--use", "gaussian-blur", "--keep-depth"]

    def most_memory():
        with subprocess.Popen([sys.executable, "-m", "denoisebench", *command]) as child:
            most, process = 0, psutil.Process(child.pid)
            while child.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    most = max(most, process.memory_info().rss)
                time.sleep(0.01)
        assert child.returncode == 0
        return most

    benchmark.group = "denoise, a stack of 2 GB"
    most = benchmark.pedantic(most_memory, rounds=1)
    benchmark.extra_info["megabytes"] = most // 10**6
    print(f"Most memory: {most // 10**6} MB")
    source.unlink()
    target.unlink()
