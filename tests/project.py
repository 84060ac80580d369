"""A throwaway user's project: a folder with plugin files and suites."""

import subprocess
import sys
import textwrap
import time

import numpy as np
import yaml

import denoisebench

WAVES = """
import numpy as np

def waves(*, count: int = 2, length: int = 64, offset: float = 0.0):
    time = np.arange(length)
    return {f"wave{i}": offset + np.sin(time / (5 + i)) for i in range(count)}
"""

COUNTED = """
import pathlib

def count(word):
    with open(pathlib.Path(__file__).with_name("calls.log"), "a") as log:
        print(word, file=log)
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.write("waves.py", WAVES)
        self.write("counted.py", COUNTED)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def waves(self, count):
        """A source with the items of waves.py. It is built in, and so starts no process."""
        folder = self.folder / "waves" / str(count)
        folder.mkdir(parents=True, exist_ok=True)
        for index in range(count):
            np.save(folder / f"wave{index}", np.sin(np.arange(64) / (5 + index)))
        return {"use": "files", "with": {"path": f"waves/{count}"}, "label": "waves"}

    def suite(self, *denoisers, **sections):
        """Write suite.yaml, filling in whatever is not given."""
        defaults = {
            "sources": [self.waves(2)],
            "noise": {"sigma": [0.1]},
            "denoisers": list(denoisers) or ["identity"],
            "metrics": ["mse"],
        }
        return self.write("suite.yaml", yaml.safe_dump(defaults | sections))

    def run(self, *denoisers, options=None, **sections):
        return denoisebench.run(self.suite(*denoisers, **sections), **{"jobs": 1} | (options or {}))

    def calls(self):
        """The words that plugins have passed to `counted.count` since the last look."""
        log = self.folder / "calls.log"
        words = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return words

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "denoisebench", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.folder, **pipes, **options)

    def cli(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            out, err = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def install(self, monkeypatch, name, entry_points, version="1.0"):
        """Make a distribution visible to this process and its children."""
        info = f"site/{name}-{version}.dist-info"
        self.write(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        self.write(f"{info}/entry_points.txt", entry_points)
        monkeypatch.syspath_prepend(self.folder / "site")
        monkeypatch.setenv("PYTHONPATH", str(self.folder / "site"))


def scores(run):
    """Everything in the results that must not depend on how a run was carried out."""
    return run.results.drop(columns="seconds")


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
