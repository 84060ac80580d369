"""Time the working tree against a git revision, on jobs that release 0.1.0 could do.

    python scripts/compare_speed.py db9e9e1 [--rounds 5] [--only REGEX]

Both are installed apart, use this environment's libraries, and take turns. After a round that
compiles their kernels, the table gives each side's median, and the median ratio within a round.
CPU time includes the workers', but Windows does not report that.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click
import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[1]
TOLERANCE = 1.1

SHORT_CALLS = """
import time, numpy, denoisebench
signals = numpy.random.default_rng(0).normal(size=(10_000, 100))
denoisebench.denoise("tv", signals[0], sigma=1, tau=2)
start = time.perf_counter(), time.process_time()
for y in signals:
    denoisebench.denoise("tv", y, sigma=1, tau=2)
print(time.perf_counter() - start[0], time.process_time() - start[1])
"""


class Job(NamedTuple):
    """Arguments for Python. Unless it `is_cached`, what earlier jobs left is removed first."""

    arguments: list[str]
    is_cached: bool = False
    times_itself: bool = False


def command(text, *, is_cached=False):
    return Job(["-m", "denoisebench", *text.split()], is_cached)


def signals(count):
    return [{"use": "iid", "with": {"length": 64, "count": count}}]


def copies(use):
    return [{"use": use, "label": f"copy {index}"} for index in range(50)]


SUITES = {
    "small": {"sources": signals(4), "denoisers": ["identity"]},
    "plugin": {"sources": signals(4), "denoisers": ["mine.py:denoiser"]},
    "own-source": {"sources": ["mine.py:source"], "denoisers": ["identity"]},
    "large": {"sources": signals(400), "denoisers": copies("identity")},
    "large-plugin": {"sources": signals(400), "denoisers": copies("mine.py:denoiser")},
    "files": {"sources": [{"use": "files", "with": {"path": "images"}}], "denoisers": ["identity"]},
    "tuning": {"sources": signals(4), "denoisers": [{"use": "tv", "tune": "held-out"}]},
}
QUICKLY = "--jobs 1 --no-figures"
JOBS = {
    "--help": command("--help"),
    **{
        f"run {name}, {state}": command(f"run {name}.yaml {QUICKLY}", is_cached=state == "cached")
        for name in SUITES
        for state in ("cold", "cached")
    },
    "run with figures": command("run small.yaml --jobs 1 --out drawn"),
    "report": command("report stored"),
    "gate": command(f"run small.yaml {QUICKLY} --baseline baseline.json"),
    "export": command("export small.yaml exported"),
    "denoise --use": command("denoise images/0.png denoised.png --use tv --sigma255 25"),
    "denoise(), 10,000 × 100 samples": Job(["-c", SHORT_CALLS], times_itself=True),
}
OUTPUTS = ("cache", "reports", "drawn", "exported")


class Side:
    """One version, installed in a folder with the jobs' files."""

    def __init__(self, source, folder):
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
        site = folder / "site-packages"
        subprocess.run([*pip, "--target", site, source], check=True)
        self.folder = folder / "project"
        self.variables = os.environ | {
            "PYTHONPATH": str(site),
            "DENOISEBENCH_CACHE": str(self.folder / "cache"),
            "NUMBA_CACHE_DIR": str(folder / "kernels"),
        }
        write_project(self.folder)
        gate = "--baseline baseline.json --update-baseline"
        self.seconds(command(f"run small.yaml --out stored {gate}"))

    def seconds(self, job):
        """Wall time and CPU time."""
        for name in () if job.is_cached else OUTPUTS:
            shutil.rmtree(self.folder / name, ignore_errors=True)
        (self.folder / "denoised.png").unlink(missing_ok=True)
        start = clocks()
        where = {"cwd": self.folder, "env": self.variables}
        done = subprocess.run([sys.executable, *job.arguments], capture_output=True, **where)
        if done.returncode:
            raise click.ClickException(f"{job.arguments}: {done.stderr.decode()}")
        return np.array(done.stdout.split(), float) if job.times_itself else clocks() - start


def clocks():
    return np.array([time.perf_counter(), os.times().children_user + os.times().children_system])


def write_project(folder):
    (folder / "images").mkdir(parents=True)
    for index, image in enumerate(np.random.default_rng(0).integers(256, size=(20, 256, 256))):
        Image.fromarray(image.astype(np.uint8)).save(folder / f"images/{index}.png")
    (folder / "mine.py").write_text(
        "def denoiser(y, sigma): return y\ndef source(): return {'a': [0.0, 1.0], 'b': [2.0, 1.0]}"
    )
    for name, sections in SUITES.items():
        suite = {"noise": {"sigma": [0.1]}, "metrics": ["mse"], **sections}
        (folder / f"{name}.yaml").write_text(json.dumps(suite))


@click.command(help=__doc__.partition("\n")[0])
@click.argument("revision")
@click.option("--rounds", type=click.IntRange(1), default=5)
@click.option("--only", default="", help="Time the jobs whose names match this.")
def main(revision, rounds, only):
    with tempfile.TemporaryDirectory() as scratch:
        archive, source = Path(scratch, "source.zip"), Path(scratch, "source")
        subprocess.run(["git", "archive", "-o", archive, revision], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, source)
        sides = Side(source, Path(scratch, "then")), Side(ROOT, Path(scratch, "now"))
        print(f"| Job | {revision} | Now | Ratio | Ratio of CPU time |\n" + "| --- " * 5 + "|")
        for name, job in JOBS.items():
            if re.search(only, name):
                times = [[side.seconds(job) for side in sides] for _ in range(rounds + 1)]
                print(row(name, np.array(times[1:])), flush=True)


def row(name, times):
    """`times` is by round, side and clock."""
    then, now = np.median(times[:, :, 0], axis=0)
    wall, cpu = map(median, (times[:, 1] / np.maximum(times[:, 0], 1e-9)).T)
    mark = ", slower" * int(wall > TOLERANCE)
    return f"| {name} | {then:.2f} s | {now:.2f} s | {wall:.2f}{mark} | {cpu:.2f} |"


if __name__ == "__main__":
    main()
