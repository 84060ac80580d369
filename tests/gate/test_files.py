import os
from contextlib import contextmanager

import pytest

from denoisebench import InputError
from denoisebench.gate.baseline import write_baseline
from denoisebench.gate.files import write_whole
from denoisebench.gate.snapshot import snapshot_of
from denoisebench.runner import save
from tests.gate.bench import cli

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")


@contextmanager
def full_disk(size):
    """Writes stop part of the way, once a file has this many bytes."""
    import resource

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def folder(run, tmp_path, monkeypatch):
    """The working folder, with a run, its history, and earlier output."""
    monkeypatch.chdir(tmp_path)
    save(run, tmp_path / "run", [])
    cli("history", "old.jsonl", "--add", "run", "--commit", "first")
    write_baseline(snapshot_of(run), tmp_path / "old.json")
    for name in ("old.md", "old.xml", "old.svg"):
        (tmp_path / name).write_text("earlier")
    return tmp_path


@posix_only
@pytest.mark.parametrize("stem", ["old", "new"])
@pytest.mark.parametrize(
    "command",
    [
        "history {}.jsonl --add run --commit second",
        "history old.jsonl --plot {}.svg",
        "compare run run --markdown {}.md",
        "compare run run --junit {}.xml",
    ],
)
def test_a_full_disk_leaves_every_file_as_it_was(folder, command, stem):
    before = contents(folder)
    kept = len(before.get(f"{stem}.jsonl", b"")) if "--add" in command else 0
    with full_disk(kept + 10):
        result = cli(*command.format(stem).split())
    assert result.exit_code == 2
    assert f"cannot write {stem}." in result.output
    assert contents(folder) == before


@posix_only
def test_a_full_disk_leaves_the_baseline_as_it_was(folder, run):
    before = contents(folder)
    with full_disk(10), pytest.raises(InputError, match="cannot write"):
        write_baseline(snapshot_of(run), folder / "old.json")
    assert contents(folder) == before


@posix_only
def test_links_and_permissions_survive(tmp_path):
    (file := tmp_path / "file").touch(0o640)
    (link := tmp_path / "link").symlink_to(file)
    write_whole(link, b"new")
    assert link.is_symlink()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o640)


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"verdict")
        assert reader.read() == b"verdict"
