"""Tables as other programs write them: NumPy, R, dates, separators and binary formats."""

import bz2
import csv
import gzip
import io
import lzma
import pickle
import unicodedata
from fractions import Fraction as F

import numpy as np
import pytest

from k29 import InputError, read_data


@pytest.fixture
def read_table(tmp_path):
    def write_and_read(content, objects="x", **options):
        path = tmp_path / "data"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_data(path, "y", objects, **options)

    return write_and_read


@pytest.mark.parametrize("footer", ["", "end of data"])
@pytest.mark.parametrize("title", ["", "values of x and y\n"])
@pytest.mark.parametrize("delimiter", [",", " ", "\t", ";"])
def test_read_data_numpy_savetxt_is_read(read_table, delimiter, title, footer):
    file, header = io.StringIO(), f"{title}x{delimiter}y"
    np.savetxt(file, [[0.25, 1], [3, 0]], delimiter=delimiter, header=header, footer=footer)
    data = read_table(file.getvalue())
    assert (data.labels, data.columns["x"]) == ([1, 0], [F(1, 4), 3])


@pytest.mark.parametrize(
    "content",
    [
        '"x" "y"\n"1" 0.25 TRUE\n"2" 3 FALSE\n',
        '"x" "y"\n"New York" 0.25 1\n"Rome" 3 0\n',
        "x y\n1 0.25 1\n2 3 0\n",
        '"x"\t"y"\n"5"\t0,25\t1\n"9"\t3\t0\n',
        '"x","y"\n"1",0.25,1\n"2",3,0\n',
        '"","x","y"\n"1",0.25,1\n"2",3,0\n',
        "      x  y\n0  0.25  1\n1  3.00  0\n",
        "     x   y \n  0.25   1 \n     3   0 \n",
        "Plot of x and y\nx,y\n0.25,1\n3,0\n",
        "# of days,x,y\n#1,0.25,1\n# 2,3,0\n",
    ],
)
def test_read_data_row_names_or_spaces_are_read(read_table, content):
    data = read_table(content)
    assert (data.labels, data.columns["x"]) == ([1, 0], [F(1, 4), 3])


def test_read_data_unquoted_decimal_commas_are_not_row_names(read_table):
    with pytest.raises(InputError, match="the header has 2 cells and the row has 3"):
        read_table("x,y\n1,25,1\n2,5,0\n")


@pytest.mark.parametrize(
    "keys",
    [
        ("2019/12", "2020/03", "2020/10"),
        ("2020/1", "2020/2", "2020/11"),
        ("2019-12", "2020-03", "2020-10"),
        ("12/2019", "3/2020", "10/2020"),
        ("2020/1/9", "2020/1/10", "2020/10/1"),
        ("2020.01.09", "2020.01.10", "2020.10.01"),
        ("2020/01/09 9:30", "2020/01/09 10:00:05", "2020-01-10"),
        ("2019Q4", "2020-Q1", "2020 q2"),
        ("2020-W09-1", "2020-W10-1", "2020-12-01"),
        ("2020-01-01T12:00+05:00", "2020-01-01T08:00Z", "2020-01-01T09:00Z"),
        ("-3", "1e-3", "20200101"),
    ],
)
def test_sort_dates_give_chronological_order(read_table, keys):
    content = f"t,x,y\n{keys[2]},2,0\n{keys[0]},0,0\n{keys[1]},1,1\n"
    assert read_table(content, sort="t").columns["x"] == [0, 1, 2]


@pytest.mark.parametrize("key", ["3/15", "01/02/2020", "31.01.2020", "2020/13", "March"])
def test_sort_unreadable_date_is_refused_and_not_skipped(read_table, key):
    with pytest.raises(InputError, match=f"line 3, column 't': '{key}'"):
        read_table(f"t,x,y\n2020-01-01,0,1\n{key},0,1\n", sort="t", skip_invalid=True)


@pytest.mark.parametrize(
    "date", ["2020/03", "2020/11", "03/2020", "3/2020", "2019/20", "2020-01-31"]
)
def test_object_date_is_refused(read_table, date):
    with pytest.raises(InputError, match=f"'{date}' is a date"):
        read_table(f"x,y\n{date},1\n", skip_invalid=True)
    assert read_table(f"x,y\n{date},1\n", categories="x").categories == {"x": [date]}


def test_object_fraction_among_numbers_is_not_a_date(read_table):
    assert read_table("x,y\n3/2000,1\n1/4,0\n").columns["x"] == [F(3, 2000), F(1, 4)]


@pytest.mark.parametrize(
    ("content", "decimal_mark", "expected"),
    [
        ("x;y\n950;1\n1.200;0\n12.000;1\n", ",", [950, 1200, 12000]),
        ("x;y\n1.200;0\n12.000;1\n", ".", [F(6, 5), 12]),
        ("x;y\n950;1\n1,200;0\n", ".", [950, 1200]),
        ("x\ty\n950\t1\n1.200\t0\n", ",", [950, 1200]),
        ("x;y\n1.234.567,5;1\n", ",", [F(2469135, 2)]),
        ('x,y\n"1,250.75",1\n', ".", [F(5003, 4)]),
        ('x,y\n"0,5",1\n', ",", [F(1, 2)]),
    ],
)
def test_ambiguous_marks_need_decimal_mark(read_table, content, decimal_mark, expected):
    with pytest.raises(InputError, match="column 'x'"):
        read_table(content, skip_invalid=True)
    assert read_table(content, decimal_mark=decimal_mark).columns["x"] == expected


@pytest.mark.parametrize("content", ["x;y\n1.200;1\n0.5;0\n", "x;y\n1,200;1\n2,500;0\n"])
def test_unambiguous_marks_need_no_option(read_table, content):
    assert read_table(content).columns["x"][0] == F(6, 5)


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        ("1,250.75", {}),
        ("1,2,x", {}),
        ("1.0000000000000002", {"forecast": "x"}),
        ("120%", {"ranges": {"x": (0, 1)}}),
        ("0.5", {"decimal_mark": ","}),
    ],
)
def test_error_quotes_cell_as_written(read_table, cell, options):
    with pytest.raises(InputError, match=f"line 2, column 'x': '{cell}' "):
        read_table(f'x,y\n"{cell}",1\n', **options)


def test_categories_composed_and_decomposed_are_one(read_table):
    decomposed = unicodedata.normalize("NFD", "Köln")
    data = read_table(
        f"x,y\nKöln,1\nBonn,\nRome,0\n{decomposed},1\n", categories="x", skip_invalid=True
    )
    assert (data.categories, data.columns["x"]) == ({"x": ["Köln", "Rome"]}, [0, 1, 0])


def test_read_data_long_cell_is_read(read_table):
    limit = csv.field_size_limit()
    assert read_table(f"x,y,note\n0,1,{'a' * 140_000}\n").labels == [1]
    assert csv.field_size_limit() == limit


def save_array(save):
    file = io.BytesIO()
    save(file, np.eye(2))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    {
        "gzip": gzip.compress(b"x,y\n0,1\n"),
        "bzip2": bz2.compress(b"x,y\n0,1\n"),
        "xz": lzma.compress(b"x,y\n0,1\n"),
        "pickle": pickle.dumps([0, 1]),
        "npy": save_array(np.save),
        "ZIP": save_array(np.savez),
        "Parquet": b"PAR1\x15\x04\x15\x80\x01",
        "binary": np.eye(2).tobytes(),
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_data_binary_format_is_rejected_as_not_text(read_table, name, content):
    with pytest.raises(InputError, match="only text files are read"):
        read_table(content)
