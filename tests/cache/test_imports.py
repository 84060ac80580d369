"""Following imports through source files."""

import pytest

from denoisebench.cache.imports import reach_of


@pytest.mark.parametrize(
    "source",
    [
        "import helper\n\nx = 1\n",
        "x = 1\n\ndef f():\n\n    if x: import helper\n\n    return 1\n",
        'import helper\ntext = """import\n\nnothing"""\n',
        "from helper import (\n\n    x,\n)\n",
        "try:\n    import helper\n\nexcept OSError:\n    pass\n",
        "x = 1\r\n\r\nimport helper",
    ],
)
def test_an_import_is_found_wherever_it_stands(tmp_path, monkeypatch, source):
    (tmp_path / "importer.py").write_bytes(source.encode())
    (tmp_path / "helper.py").write_text("x = 1")
    monkeypatch.syspath_prepend(tmp_path)
    assert list(reach_of("importer")[0]) == ["helper", "importer"]
