from k29.formatting import format_count, format_table, quote_unprintable, truncate_name

ROWS = [["name", "n", ""], ["a", "100", "x"]]


def test_format_table_default_aligns_left_without_trailing_spaces():
    assert format_table(ROWS, indent=2) == ["  name  n", "  a     100  x"]


def test_format_table_align_right_keeps_first_column_left():
    assert format_table(ROWS, align_right=True) == ["name    n", "a     100  x"]


def test_format_count_only_one_is_singular():
    assert [format_count(n, "row") for n in (0, 1, 1461)] == ["0 rows", "1 row", "1,461 rows"]


def test_quote_unprintable_empty_or_control_character_is_quoted():
    assert list(map(quote_unprintable, ["é b", "", "a\n"])) == ["é b", "''", r"'a\n'"]


def test_truncate_name_unprintable_or_long_fits_one_line():
    assert truncate_name("a\nb\x00\ud800") == r"a\nb\x00\ud800"
    assert truncate_name("x" * 100) == "x" * 27 + "…"
