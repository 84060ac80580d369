import csv
import os
import shutil
import subprocess
import sysconfig
import tomllib
import venv
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from denoisebench.api.kinds import KINDS
from denoisebench.authoring.scaffold import package_files
from tests.gate.bench import cli

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "plugins/example"


def test_the_example_is_what_the_scaffold_writes():
    for path, text in package_files("example", "denoiser").items():
        assert (EXAMPLE / path).read_text(encoding="utf-8") == text


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_conforms_and_has_a_valid_suite(kind, tmp_path, monkeypatch):
    folder = tmp_path / f"My-{kind}"
    assert cli("new", folder, "--kind", kind).exit_code == 0
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    ((group, entries),) = project["entry-points"].items()
    (info := folder / "src/mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{folder.name} = {entries[folder.name]}\n")
    monkeypatch.syspath_prepend(folder / "src")
    checked = cli("check", folder.name)
    assert f"The {kind} {folder.name} conforms" in checked.output
    assert "note" not in checked.output
    assert cli("run", folder / "suite.yaml", "--dry-run").exit_code == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("2fast", "cannot name a plugin"),
        ('a"b', "cannot name a plugin"),
        ("plugins", "reserved"),
        ("TV", "already has a denoiser called 'tv'"),
        ("taken", "already holds files"),
    ],
)
def test_a_bad_name_writes_nothing(name, message, tmp_path):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/README.md").write_text("mine")
    result = cli("new", tmp_path / name)
    assert result.exit_code == 2
    assert message in result.output
    assert [path.name for path in tmp_path.rglob("*")] == ["taken", "README.md"]


def test_the_example_installs_into_a_new_environment_and_is_ranked(tmp_path):
    # The environment borrows this one's packages, so that no network is needed.
    venv.create(home := tmp_path / "venv", symlinks=True, with_pip=not find_spec("pip"))
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if not package.name.startswith("denoisebench_example"):
            with suppress(FileExistsError):
                (packages / package.name).symlink_to(package)
    copy = shutil.copytree(EXAMPLE, tmp_path / "example")

    def python(*arguments, env=None):
        command = [home / "bin/python", "-m", *arguments]
        done = subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    python("pip", "install", "--no-index", "--no-deps", "--no-build-isolation", ".")
    assert (packages / "denoisebench_example/__init__.py").is_file()
    python("pytest", env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    python("denoisebench", "run", "suite.yaml", "--jobs", "1")
    with (copy / "reports/example/results.csv").open(encoding="utf-8") as file:
        psnr = {row["denoiser"]: float(row["psnr"]) for row in csv.DictReader(file)}
    assert psnr["example"] > psnr["identity"] + 3


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize("folder", [ROOT, EXAMPLE])
def test_the_workflows_are_valid(folder):
    subprocess.run(["actionlint", folder / ".github/workflows/ci.yml"], check=True)
