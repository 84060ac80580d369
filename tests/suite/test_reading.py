import pytest

from denoisebench import InputError
from denoisebench.suite.reading import MAX_BYTES, read_suite


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-3", 0.001),
        ("010", 10),
        ("off", "off"),
        ("no", "no"),
        ("1:30", "1:30"),
        ("2026-01-02", "2026-01-02"),
        ("'010'", "010"),
        ("true", True),
        (".inf", float("inf")),
        ("", None),
    ],
)
def test_scalars_follow_yaml_1_2(project, text, value):
    found = read_suite(project.write("s.yaml", f"key: {text}")).data["key"]
    assert (found, type(found)) == (value, type(value))


def test_a_repeated_key_is_refused_by_line(project):
    with pytest.raises(InputError, match=r"s\.yaml:3: 'a' is given twice, first on line 1"):
        read_suite(project.write("s.yaml", "a: 1\nb: 2\na: 3"))


def test_anchors_and_merges_work(project):
    path = project.write("s.yaml", "a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}")
    assert read_suite(path).data["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_alike(tmp_path, encoding):
    (tmp_path / "s.yaml").write_bytes("a: é\r\nb: 2\r\n".encode(encoding))
    assert read_suite(tmp_path / "s.yaml").data == {"a": "é", "b": 2}


LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12)
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LAUGHS.encode(), "aliases expand past the limit"),
        (b"a: &a [*a]", "aliases expand past the limit"),
        (b"[" * 5000, "nested deeper than the limit"),
        (b"#" * (MAX_BYTES + 1), "larger than the limit"),
        (b"a: !!python/name:os.getcwd ''", "plain text or a number"),
        (b"a:\n\t- b", r":2: found character '\\t'"),
        (b"a: 1\nb: caf\xe9", ":2: .*UTF-8"),
    ],
    ids=["laughs", "cycle", "depth", "size", "tag", "tab", "latin-1"],
)
def test_bad_files_are_refused(tmp_path, content, cause):
    (tmp_path / "s.yaml").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_suite(tmp_path / "s.yaml")
