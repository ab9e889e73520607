from fractions import Fraction as F

import pytest

from k29 import InputError, read_data

CLEAN = "day,rain,wet\n1,0.1,1\n2,2.5,0\n3,-3,1\n"


@pytest.fixture
def read_table(tmp_path):
    def read_table(content, objects=("rain",), label="wet", **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_data(path, label, objects, **options)

    return read_table


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Rain, "in 2012\nWet\n\n' + CLEAN,
        CLEAN.replace("rain,wet", " RAIN ,Wet"),
        CLEAN.replace("day", '"the\nday, local"'),
        'rain,wet,note\n"0.1", "TRUE","a,\nb"\n5/2,no,\n-3e0,1.0,x\n',
        "rain;wet\n10%;1,0\n0x1.4p1;False\n\N{MINUS SIGN}3;YES\n",
        "Rain,rain,wet\n9,0.1,1\n9,2.5,0\n9,-3,1\n",
    ],
)
def test_read_data_format_variant_gives_same_values(read_table, content):
    data = read_table(content)
    assert (data.labels, data.columns) == ([1, 0, 1], {"rain": [F(1, 10), F(5, 2), -3]})


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_read_data_other_encoding_requires_option(read_table, encoding):
    content = CLEAN.replace("day", "día").encode(encoding)
    with pytest.raises(InputError, match=r"line 1: the text is not utf-8 "):
        read_table(content)
    assert read_table(content, encoding=encoding).labels == [1, 0, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "data.csv is empty"),
        (
            "day,rian,wet\n",
            "no column 'rain': line 1 has 'day', 'rian', 'wet'; did you mean 'rian'",
        ),
        ("rain,wet\n".encode("utf-16-le"), "it may be UTF-16"),
        ("RAIN,Rain,wet\n", "line 1: 2 columns are named 'rain'"),
        (CLEAN + "4,,1\n", "data.csv, line 5, column 'rain': the value is missing"),
        (CLEAN + "\n4,NaN,1\n", "line 6, column 'rain': 'NaN' is not a number"),
        (CLEAN + "4,inf,1\n", "'inf' is not a number"),
        (CLEAN + "4,1e999999999,1\n", "exponent beyond the limit"),
        (CLEAN + "4,__import__('os'),1\n", "is not a number"),
        (CLEAN + "4,1,0.5\n", "line 5, column 'wet': '0.5' is not a label"),
        (CLEAN + "4,1\n", "line 5: the header has 3 cells and the row has 2"),
        (CLEAN + "4,0,1,1\n", "line 5: the header has 3 cells and the row has 4; .* needs quotes"),
        (CLEAN + '4,"1,1\n5,1,1\n', "line 5: .*check the quotes"),
        (CLEAN + CLEAN, "line 5, column 'wet': 'wet' is not a label"),
    ],
)
def test_read_data_invalid_content_error_names_location(read_table, content, message):
    with pytest.raises(InputError, match=message):
        read_table(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + '4,"1,234",1\n', "line 5, column 'rain': '1,234' has a comma"),
        (
            "rain;wet\n0,5;1\n1.234;1\n",
            "line 3, column 'rain': the file has both '0,5' and '1.234'",
        ),
        ("rain,wet\nx,1\ny,1\n", "line 2, column 'rain': 'x' is not a number; no row is valid"),
    ],
)
def test_skip_invalid_file_level_error_is_raised(read_table, content, message):
    with pytest.raises(InputError, match=message):
        read_table(content, skip_invalid=True)


def test_skip_invalid_counts_dropped_rows(read_table):
    data = read_table(
        CLEAN + "4,,1\n5,1\n6,99,1\n7,1,1\n", skip_invalid=True, ranges={"RAIN": (-3, 5)}
    )
    assert (data.skipped_rows, list(data.lines)) == (3, [2, 3, 4, 8])
    assert data.columns["rain"] == [F(31, 80), F(11, 16), 0, F(1, 2)]
    assert data.ranges == {"rain": (-3, 5)}


def test_header_detection_ignores_title_and_data_rows(read_table):
    assert read_table("Wet,,\n" + CLEAN, ()).labels == [1, 0, 1]
    assert read_table(",0,1\n0,1,0\n1,1,0\n", (), label="1").labels == [0, 0]


def test_column_name_underscore_matches_spaces(read_table):
    assert read_table("Was  Wet\n1\n", (), label="was_wet").labels == [1]


def test_read_data_header_only_gives_no_rows(read_table):
    assert (len(read_table("rain,wet\n")), read_table("wet\n", ()).objects) == (0, [])


def test_read_data_every_column_role_is_parsed(read_table):
    content = "p,g,city,windy,wet\n30%,1,Oslo,yes,1\n0,0.5,Rome,FALSE,0\n1,0, Oslo ,1,0\n"
    data = read_table(content, ["city", "windy"], forecast="p", decision="g", categories="city")
    assert (data.forecasts, data.decisions) == ([F(3, 10), 0, 1], [1, F(1, 2), 0])
    assert data.objects == [(0, 1), (1, 0), (0, 1)]
    with pytest.raises(InputError, match=r"line 3, column 'rain': '2.5' is outside \[0, 1\]"):
        read_table(CLEAN, (), forecast="rain")


def test_sort_and_reverse_reorder_rows_stably(read_table):
    content = "date,n,wet\n2012-02-01,10,1\n2012-01-05,9,0\n2012-01-05,1,1\n"
    assert list(read_table(content, (), sort="date").lines) == [3, 4, 2]
    assert list(read_table(content, (), sort="date", reverse=True).lines) == [4, 3, 2]
    assert read_table(content, (), sort="n").labels == [1, 0, 1]
    with pytest.raises(InputError, match=r"line 5, column 'date': '1/2/2012' is neither"):
        read_table(content + "1/2/2012,1,1\n", (), sort="date")
    with pytest.raises(InputError, match="mixes kinds"):
        read_table(content + "7,1,1\n", (), sort="date")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objects": ["wet"]}, "'wet' is the label"),
        ({"objects": ["WET"]}, "'WET' is the label"),
        ({"objects": ["rain", "Rain"]}, "named twice"),
        ({"label": " "}, "name is empty"),
        ({"categories": ["day"]}, "must also be one of the objects"),
        ({"ranges": {"day": (0, 1)}}, "the objects are: rain"),
        ({"ranges": {"rain": (1, 1)}}, "the lower one first"),
        ({"ranges": {"rain": (0, 1)}}, "line 3, column 'rain': '2.5' is outside the range 0:1"),
        ({"encoding": "rot13"}, "not a text encoding"),
    ],
)
def test_read_data_invalid_option_is_rejected(read_table, options, message):
    with pytest.raises(InputError, match=message):
        read_table(CLEAN, **options)


def test_read_data_unreadable_path_raises_input_error(tmp_path):
    for path in tmp_path, tmp_path / "absent.csv":
        with pytest.raises(InputError, match=f"cannot read {path}: "):
            read_data(path, "wet")
