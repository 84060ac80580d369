import json
import math

import pytest

from denoisebench import InputError
from denoisebench.gate.baseline import read_baseline, write_baseline
from denoisebench.gate.comparison import compare
from denoisebench.gate.snapshot import snapshot_of
from tests.gate.bench import cli, edited, gated


def text_of(run, path):
    write_baseline(snapshot_of(run), path)
    return path.read_text()


def test_it_is_strict_json_and_reads_back(run, tmp_path):
    perfect = edited(run, "item == 'wide'", psnr=math.inf)
    json.loads(text_of(perfect, tmp_path / "new/base.json"), parse_constant=pytest.fail)
    verdict = compare(read_baseline(tmp_path / "new/base.json"), snapshot_of(perfect))
    assert (verdict.compared, verdict.findings) == (12, [])


def test_order_time_and_rounding_stay_out_of_the_file(run, tmp_path):
    def reverse(manifest):
        manifest.methods.reverse()
        manifest.metrics.reverse()
        manifest.created = "later"

    other = edited(run, manifest=reverse, seconds=7.0, psnr=lambda old: old + 1e-12)
    other = type(run)(other.rows[::-1], other.manifest)
    assert text_of(run, tmp_path / "a") == text_of(other, tmp_path / "b")


def test_one_changed_case_is_one_changed_line(run, tmp_path):
    other = edited(run, "method == 'smooth' and item == 'wide' and level == 25", psnr=20.0)
    old, new = (set(text_of(each, tmp_path / "base").splitlines()) for each in (run, other))
    (line,) = new - old
    assert all(word in line for word in ['"smooth"', '"wide"', '"psnr": 20.0'])


def test_a_time_gate_needs_a_baseline_with_times(run, tmp_path):
    timed, path = gated(run, slowdown=2), tmp_path / "base"
    for written, code in [(run, 4), (timed, 0)]:
        text_of(written, path)
        assert compare(read_baseline(path), snapshot_of(timed)).exit_code == code


def twice(text):
    document = json.loads(text)
    return json.dumps(document | {"cases": document["cases"] * 2})


def emptied(part):
    def damage(text):
        document = json.loads(text)
        document[part].clear()
        return json.dumps(document)

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-200], "is damaged"),
        (lambda text: text.replace('baseline": 1', 'baseline": 9'), "another version"),
        (lambda text: "", "not a denoisebench baseline"),
        (twice, "holds a case twice"),
        *((emptied(part), "as a merge can") for part in ["methods", "sources", "items", "draws"]),
    ],
)
def test_a_damaged_file_is_refused_and_can_be_replaced(run, tmp_path, damage, message):
    path = tmp_path / "base"
    path.write_text(damage(good := text_of(run, path)))
    with pytest.raises(InputError, match=message):
        read_baseline(path)
    assert text_of(run, path) == good


def test_another_kind_of_file_is_never_overwritten(run, tmp_path):
    (path := tmp_path / "suite.yaml").write_text("seed: 1")
    with pytest.raises(InputError, match="not a denoisebench baseline"):
        text_of(run, path)
    assert path.read_text() == "seed: 1"


def test_it_survives_an_editor_on_windows_and_a_formatter(run, tmp_path):
    document = json.loads(text_of(run, path := tmp_path / "base"))
    text = json.dumps(document, indent=16, sort_keys=True)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    verdict = compare(read_baseline(path), snapshot_of(run))
    assert (verdict.compared, verdict.findings) == (12, [])


@pytest.mark.parametrize("option", ["--markdown", "--junit"])
def test_a_verdict_never_overwrites_it(run, tmp_path, option):
    text = text_of(run, path := tmp_path / "base")
    assert cli("compare", path, path, option, path).exit_code == 2
    assert path.read_text() == text
