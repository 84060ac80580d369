import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from denoisebench import InputError
from denoisebench_plugins.support.formats import tables
from denoisebench_plugins.support.formats.data_file import ReadOptions
from denoisebench_plugins.support.formats.reading import read


@pytest.fixture
def table(tmp_path):
    def read_text(text, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(path, ReadOptions(**options))

    return read_text


def only(data_file):
    (values,) = data_file.parts.values()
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
        ("0\n5.1\n6.1\n7.1\n", "header to 1", {"header": 1}, [5.1, 6.1, 7.1]),
        ("0\n5.1\n6.1\n7.1\n", "header .* to 0", {"header": 0}, [0, 5.1, 6.1, 7.1]),
        ("t,x\noops,4\n0,5\n1,6\n", "header to 2", {"header": 2, "columns": [2]}, [5, 6]),
        ("2024\nx\n5\n6\n", "header to 2", {"header": 2}, [5, 6]),
        ("x\n1\nNA\n2\n", "missing", {"missing": "skip"}, [1, np.nan, 2]),
        ("x\n1\n2\n".encode("utf-16-le"), "encoding", {"encoding": "utf-16-le"}, [1, 2]),
    ],
)
def test_an_ambiguous_table_names_the_option_to_set(table, text, option, settings, expected):
    with pytest.raises(InputError, match=f"table.csv: .*option {option}"):
        table(text)
    np.testing.assert_array_equal(only(table(text, **settings)), expected)


def test_thousands_are_read_where_the_column_settles_the_mark(table):
    assert only(table("a;1.234\nb;1.234,5\n")) == [1234, 1234.5]
    assert only(table('a,"1,234"\nb,"1,234.5"\n')) == [1234, 1234.5]
    assert only(table("300.00;1.234\n301.00;2.500\n", columns=[2])) == [1.234, 2.5]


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
        ("t,x\n0,1\n1,2\noops,3\n2,4\nt,x\n3,5\n", "line 6 .*'x' is not a number"),
        ("t,x\na,1\nb,2\nc,oops\n", "line 4 .*'oops' is not a number"),
        ("t,x\n12:00,1\n12:01,2\n12:02,oops\n", "line 4 .*'oops' is not a number"),
        ("t,x\n12:00,NA\n12:01,2\n12:02,3\n", "line 2 .*missing"),
        ("t,x\n0,1\n1,2\n2,oops\n", "line 4 .*'oops' is not a number"),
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
    assert only(read(path, ReadOptions(columns=["x"]))) == values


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
    data_file = table(before, columns=["x"], missing="skip")
    data_file.write({"x": 2 * data_file.parts["x"]}, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == after


def test_a_row_vector_stays_one(table, tmp_path):
    data_file = table("1,2,3\n")
    data_file.write({"column 1": np.array([1, 2.5, 3])}, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "1,2.5,3\n"


ROWS = "0,1.5\n1,-2.25\n2,3\n"


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (f"x-axis,2\nsecond,Volt\n{ROWS}", "2"),
        (f"t,450\n{ROWS}", "450"),
        (f"'Elapsed time','MLII'\n'seconds','mV'\n{ROWS}", "MLII"),
        (f"time,volts\n-,-\n{ROWS}", "volts"),
        (f"time,volts\n,-\n{ROWS}", "volts"),
        (f"time,volts\n----,-----\n{ROWS}", "volts"),
        (f"X,CH1,Start,Increment,\nSequence,Volt,-1.0e-03,2.0e-05\n{ROWS}", "CH1"),
        (f"Probe 7\0\0\nnm,counts\n{ROWS}", "counts"),
        (f"Sample 3\nMode:exposure=12.5ms:scans=10\n{ROWS}", 2),
        (f"Spectrum\n>>>>>Begin<<<<<\n{ROWS}>>>>>End<<<<<\n", 2),
        (f"Points,3\nRate,100\nt,x\n{ROWS}\n[Settings]\nGain,2\nOffset,0.5\n", "x"),
        (f"t,x\n{ROWS}Total,2.25\n", "x"),
        ("Rate;100\nday;x\n01.02.2024;1,5\n02.02.2024;-2,25\n03.02.2024;3\n", "x"),
        ("Exposure time 100 ms\nnm counts\n0 1.5\n1 -2.25\n2 3\nEnd of data\n", "counts"),
        *[(f"\ufefft,µV\n{ROWS}".encode(f"utf-{n}"), "µV") for n in ("16-le", "16-be", "32-le")],
    ],
)
def test_the_block_of_numbers_is_found_and_all_around_it_is_kept(table, tmp_path, text, column):
    data_file = table(text, columns=[column])
    assert only(data_file) == [1.5, -2.25, 3]
    data_file.write(
        dict.fromkeys(data_file.parts, np.array([1.5, -2.25, 4])), out := tmp_path / "o"
    )
    before, after = (tmp_path / "table.csv").read_bytes(), out.read_bytes()
    assert only(table(after, columns=[column])) == [1.5, -2.25, 4]
    assert after.startswith(before[: before.rindex(b"3") - 4])
    assert after.endswith(before[before.rindex(b"3") + 1 :])


@pytest.mark.parametrize("label", [None, "", "Summe"])
@pytest.mark.parametrize("mean", [0, 50])
def test_a_total_with_no_known_label_is_passed_over_and_kept(table, tmp_path, label, mean):
    values = np.random.default_rng(0).normal(mean, 1, 30).round(5).tolist()
    rows = [*enumerate(values), (label, round(sum(values), 5))]
    lines = [f"{x}\n" if label is None else f"{t},{x}\n" for t, x in [("t", "x"), *rows]]
    data_file = table("".join(lines), columns=["x"])
    assert only(data_file) == values
    assert data_file.notes == ["Passed over the total on line 32."]
    data_file.write({"x": np.zeros(30)}, out := tmp_path / "out.csv")
    assert out.read_text().endswith(f"0.0\n{lines[-1]}")


@pytest.mark.parametrize("digits", [0, 1, 2])
def test_a_last_sample_that_equals_the_sum_by_chance_is_a_sample(table, digits):
    values = (np.array([3, -1, 1, -2, 1, -1, 2, -1, 2]) / 10**digits).tolist()
    assert only(table("x\n" + "".join(f"{x}\n" for x in values))) == values


def test_a_number_that_is_both_a_name_and_a_place_is_never_misread(table):
    scope = "x-axis,1,2\nsecond,Volt,Volt\n0,1,7\n1,2,8\n"
    assert only(table(scope, columns=["2"])) == [7, 8]
    with pytest.raises(InputError, match="named '2' or column number 2"):
        table(scope, columns=[2])
    lone = "x-axis,1\nsecond,Volt\n0,7\n1,8\n"
    with pytest.raises(InputError, match="option header"):
        table(lone, columns=["1"])
    assert only(table(lone, columns=["1"], header=1)) == [7, 8]


def test_a_name_in_another_encoding_asks_for_it(table):
    text = "Zeit;Spannung µV\n0;1,5\n1;2,5\n".encode("cp1252")
    with pytest.raises(InputError, match="option encoding"):
        table(text, columns=["Spannung µV"])
    assert only(table(text, columns=["Spannung µV"], encoding="cp1252")) == [1.5, 2.5]


def test_an_unknown_extension_is_tried_as_a_table(tmp_path):
    (path := tmp_path / "a.dpt").write_text("1.5\n2.5\n")
    assert only(read(path)) == [1.5, 2.5]
    path.write_bytes(bytes(range(256)) + bytes(20))
    with pytest.raises(InputError, match="unknown type of file"):
        read(path)


@given(
    cells=st.lists(st.sampled_from(["a", '"007"', '"x,; ""y"""', " b", "007"]), max_size=3),
    delimiter=st.sampled_from([",", ";", "\t", "|", " ", "  \t "]),
    form=st.sampled_from(["{}", '"{}"', "  {}"]),
)
def test_writing_keeps_quotes_and_spaces(tmp_path_factory, cells, delimiter, form):
    def text(*values):
        return "".join(delimiter.join([*cells, form.format(x), "z\r\n"]) for x in values).encode()

    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    path.write_bytes(text(1.5, 2.5))
    data_file = read(path, ReadOptions([len(cells) + 1], delimiter=delimiter[0], header=0))
    data_file.write(dict.fromkeys(data_file.parts, np.array([1.25, -3.5])), path)
    assert path.read_bytes() == text(1.25, -3.5)


def test_a_unit_is_not_taken_for_the_name_of_another_column(table):
    assert only(table(f"b,a\nA,V\n{ROWS}", columns=["a"])) == [1.5, -2.25, 3]
    with pytest.raises(InputError, match="option header"):
        table(f"t,s\ns,m\n{ROWS}", columns=["s"])
    assert only(table(f"t,s\ns,m\n{ROWS}", columns=["s"], header=1)) == [1.5, -2.25, 3]


@pytest.mark.parametrize("order", [1, -1])
def test_a_second_table_is_not_taken_for_a_title_or_a_footer(table, order):
    blocks = ["Run 1\n" + "0,1.5\n" * 50, "Run 2\n" + "0,1.5,7\n" * 50]
    with pytest.raises(InputError, match="another table"):
        table("".join(blocks[::order]), columns=[2])
