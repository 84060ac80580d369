import shutil
import subprocess

import pytest

from denoisebench.gate.events import events
from denoisebench.gate.history import entry_of, read_history
from denoisebench.gate.snapshot import snapshot_of
from denoisebench.results.folder import write_run
from tests.gate.bench import cli, edited, without

SMOOTH = "method == 'smooth' and level == 25"


def lowered(run, loss):
    return edited(run, SMOOTH, psnr=lambda old: old - loss)


def happenings(*runs):
    entries = [entry_of(snapshot_of(r), commit=f"c{n}", created="") for n, r in enumerate(runs)]
    return [(event.kind, event.index) for event in events(entries)]


def folder_of(run, folder):
    folder.mkdir()
    write_run(run, folder)
    (folder / "manifest.json").write_text(run.manifest.model_dump_json())
    return folder


def test_a_drop_is_blamed_on_its_commit_alone(run):
    assert happenings(run, run, lowered(run, 0.1), lowered(run, 0.1), run) == [("drop", 2)]


def test_a_slide_in_small_steps_is_caught(run):
    assert happenings(*(lowered(run, 0.004 * step) for step in range(4))) == [("drop", 3)]


def test_a_drop_is_seen_across_a_gap(run):
    found = happenings(run, without(run, SMOOTH), lowered(run, 1))
    assert found == [("gap", 1), ("gap", 1), ("drop", 2)]


def test_other_inputs_are_no_drop(run):
    redrawn = edited(lowered(run, 1), "level == 25", noise_checksum=0.5)
    crashed = edited(lowered(run, 1), f"{SMOOTH} and item == 'wide'", status="failed")
    for other in redrawn, crashed:
        assert set(happenings(run, other)) == {("reset", 1)}


def test_recording_and_plotting(run, tmp_path):
    file, plot = tmp_path / "history.jsonl", tmp_path / "history.svg"
    cli("history", file, "--add", folder_of(run, tmp_path / "a"), "--commit", "good")
    before = file.read_text()
    file.write_text(before.rstrip())
    bad = folder_of(lowered(run, 0.1), tmp_path / "b")
    result = cli("history", file, "--add", bad, "--commit", "$bad^$", "--plot", plot)
    assert result.exit_code == 0
    assert file.read_text().startswith(before)
    _, commit, drop = result.output.splitlines()
    assert commit.startswith("$bad^$")
    assert drop.startswith("  smooth: pictures, level 25: since good, psnr fell by 0.1 dB")
    assert plot.read_text().count("$bad^$") == 4 + 1  # a tick in each panel, and one mark


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_commit_comes_from_git(run, tmp_path, monkeypatch):
    monkeypatch.chdir(folder_of(run, tmp_path / "run"))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
    for name in "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE":
        monkeypatch.delenv(name, raising=False)
    assert "--commit" in cli("history", "h", "--add", ".").output
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for command in ["init"], ["commit", "--allow-empty", "-m", "x"], ["rev-parse", "HEAD"]:
        head = subprocess.run([*git, *command], capture_output=True, text=True, check=True).stdout
    cli("history", "h", "--add", ".")
    assert read_history(tmp_path / "run/h")[0].commit == head[:10]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text + "<<<<<<< HEAD\n", "line 2: not an entry"),
        (lambda text: text.replace('"toy"', '"other"'), "follows the suite 'other'"),
    ],
)
def test_a_file_that_does_not_fit_is_left_alone(run, tmp_path, change, message):
    file = tmp_path / "history.jsonl"
    command = "history", file, "--add", folder_of(run, tmp_path / "run"), "--commit", "a"
    cli(*command)
    file.write_text(text := change(file.read_text()))
    result = cli(*command)
    assert (result.exit_code, file.read_text()) == (2, text)
    assert message in result.output


def test_a_crash_hides_no_drop_after_it(run):
    crashed = edited(run, f"{SMOOTH} and item == 'wide'", status="failed")
    assert ("drop", 2) in happenings(run, crashed, lowered(run, 1))
    assert ("drop", 2) not in happenings(run, crashed, run)


def test_it_survives_an_editor_on_windows(run, tmp_path):
    file = tmp_path / "history.jsonl"
    command = "history", file, "--add", folder_of(run, tmp_path / "run"), "--commit", "a"
    cli(*command)
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    cli(*command)
    assert len(read_history(file)) == 2
