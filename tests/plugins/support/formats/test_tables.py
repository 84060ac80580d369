import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from denoisebench import InputError
from denoisebench_plugins.support.formats import tables
from denoisebench_plugins.support.formats.document import Options
from denoisebench_plugins.support.formats.reading import read


@pytest.fixture
def table(tmp_path):
    def read_text(text, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(path, Options(**options))

    return read_text


def only(document):
    (values,) = document.parts.values()
    return values.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff1.5\n-2.25\n3",
        "value\r\n1.5\r\n\r\n-2.25\r\n3\r\n\r\n",
        "value\r1.5\r-2.25\r3\r",
        "Run 7, 2 probes\n\nmy value\n 1.5\n−2.25\n+3e0\n",
        "value\n1,5\n-2,25\n3\n",
        'value\n"1,5"\n"-2,25"\n"3"\n',
        "1.5,-2.25,3\n",
        "1.5 -2.25 3\n",
        "1.5,\n-2.25,\n3,\n",
        "# made in 2024\n1.5\n# a remark\n-2.25\n3\n",
        "date;value\n01.02.2024;1,5\n02.02.2024;-2,25\n03.02.2024;3\n",
        "date,value\n2024-01-01,1.5\n2024-01-02,-2.25\n2024-01-03,3\n",
        '"a\nb",1.5\n"c,d",-2.25\ne,3\n',
        "Température\n1.5\n-2.25\n3\n".encode("cp1252"),
    ],
)
def test_a_single_column_of_numbers_needs_no_option(table, text):
    assert only(table(text)) == [1.5, -2.25, 3]


@pytest.mark.parametrize(
    "text",
    [
        "t,value\n0,1.5\n1,-2.25\n2,3\n",
        "t, Value \n0, 1.5\n1, -2.25\n2, 3\n",
        "\ufeffMy title;\r\n;\r\nt;value\r\n0;1,5\r\n;\r\n1;-2,25\r\n2;3\r\n;\r\n",
        "sep=;\nt;value\n0;1.5\n1;-2.25\n2;3\n",
        "Rate;100\nt;value\n0;1,5\n1;-2,25\n2;3\n",
        "t\tvalue\n(s)\t(V)\n0\t1,5\n1\t-2,25\n2\t3\n",
        "t,value\ns,V\n0,1.5\n1,-2.25\n2,3\n",
        "# t value\n0   1.5\n1  -2.25\n2   3\n",
        "t value\n0 1,5\n1 -2,25\n2 3\n",
        '"value"\n"1" 1.5\n"2" -2.25\n"3" 3\n',
        't,value,note\n0,"1,5",x\n1,"-2,25"\n2,3,\n',
    ],
)
@pytest.mark.parametrize("column", ["value", 2, "2"])
def test_a_spreadsheet_reads_as_the_clean_table_does(table, text, column):
    assert only(table(text, columns=[column])) == [1.5, -2.25, 3]


@pytest.mark.parametrize(
    ("text", "option", "settings", "expected"),
    [
        ("1,5\n2,5\n", "decimal", {"decimal": "comma"}, [1.5, 2.5]),
        ("1,5\n2,5\n", "decimal", {"decimal": "point", "columns": [1]}, [1, 2]),
        ("a;1.234\nb;2.500\n", "decimal", {"decimal": "comma"}, [1234, 2500]),
        ('x\n"1,234"\n"2,500"\n', "decimal", {"decimal": "point"}, [1234, 2500]),
        ("t,x\n0,5\n1,6\n", "column", {"columns": ["x"]}, [5, 6]),
        ("t,x\n0,5 V\n1,6 V\n", "column", {"columns": ["t"]}, [0, 1]),
        ("t;450\n0;5\n1;6\n", "header", {"header": 1, "columns": ["450"]}, [5, 6]),
        ("2024\nx\n5\n6\n", "header to 2", {"header": 2}, [5, 6]),
        ("x\n1\nNA\n2\n", "missing", {"missing": "skip"}, [1, np.nan, 2]),
        ("x\n1\n2\n".encode("utf-16"), "encoding", {"encoding": "utf-16"}, [1, 2]),
    ],
)
def test_an_ambiguous_table_names_the_option_to_set(table, text, option, settings, expected):
    with pytest.raises(InputError, match=f"table.csv: .*option {option}"):
        table(text)
    np.testing.assert_array_equal(only(table(text, **settings)), expected)


def test_thousands_are_read_where_the_column_settles_the_mark(table):
    assert only(table("a;1.234\nb;1.234,5\n")) == [1234, 1234.5]
    assert only(table('a,"1,234"\nb,"1,234.5"\n')) == [1234, 1234.5]


@pytest.mark.parametrize("row", [1, 42, 100])
@pytest.mark.parametrize(
    "cell", ["NaN", "inf", "#N/A", "#DIV/0!", '""', "1.2.3", "1_0", "about 0.5"]
)
def test_a_bad_value_is_refused_by_file_and_row(table, row, cell):
    cells = ["0.5"] * 100
    cells[row - 1] = cell
    with pytest.raises(InputError, match=rf"table\.csv: line {row} "):
        table("\n".join(cells))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t,x\n0,1\n1,oops\n2,3\n", r"line 3 .*'oops' is not a number"),
        ("t,x\n0,1\n1,2\n2", "line 4 .*missing"),
        ("t,x\n0,1\n1,2,5\n2,3\n", "line 3 has 3 cells"),
        ("t,x\n0,1,5\n1,2,5\n2,3,5\n", "3 cells"),
        ("t x y\n0 1 2\n1 2\n2 3 4\n", "line 3 has 2 cells"),
        ("t,x\na,1\nb,2\nTotal,3\n", "line 4 is a summary"),
        ('t,x,note\n0,1,a\n1,2,"b\n2,3,c\n', "line 3 is never closed"),
        ("t,x\n", "no column of numbers"),
        ("", "empty"),
    ],
)
def test_a_damaged_table_is_refused(table, text, cause):
    with pytest.raises(InputError, match=cause):
        table(text, columns=[2])


def test_an_unknown_column_lists_the_choices(table):
    with pytest.raises(InputError, match=r"no column 0; choose from 1 \('t'\), 2 \('x'\)"):
        table("t,x\n0,1\n", columns=[0])


def test_the_numbered_header_of_pandas_is_not_a_sample(table):
    assert only(table(pd.Series([1.5, 2.5]).to_csv(), columns=[2])) == [1.5, 2.5]


def test_a_table_past_the_limit_is_refused(table, monkeypatch):
    monkeypatch.setattr(tables, "MAX_BYTES", 5)
    with pytest.raises(InputError, match="limit"):
        table("1\n2\n3\n")


@given(
    values=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8),
    dialect=st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), (" ", ".")]),
)
def test_what_pandas_writes_is_read_exactly(tmp_path_factory, values, dialect):
    path, values = tmp_path_factory.getbasetemp() / "pandas.csv", [0.25, *values]
    pd.DataFrame({"x": values}).rename_axis("t").to_csv(path, sep=dialect[0], decimal=dialect[1])
    assert only(read(path, Options(columns=["x"]))) == values


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            b"\xef\xbb\xbfTitle \xe9\r\n\r\nt;x\r\n01;1,5\r\n\r\n02;\r\n03;2,5\r\n# end",
            b"\xef\xbb\xbfTitle \xe9\r\n\r\nt;x\r\n01;3,0\r\n\r\n02;\r\n03;5,0\r\n# end",
        ),
        (b't,x\n"a,b",1.5\n', b't,x\n"a,b",3.0\n'),
    ],
)
def test_writing_changes_only_the_chosen_column(table, tmp_path, before, after):
    document = table(before, columns=["x"], missing="skip")
    document.write({"x": 2 * document.parts["x"]}, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == after


def test_a_row_vector_stays_one(table, tmp_path):
    document = table("1,2,3\n")
    document.write(document.parts, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "1.0,2.0,3.0\n"
