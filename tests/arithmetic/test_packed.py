"""A `PackedList` reads back as the list that it was given."""

import pickle
import random
import tracemalloc
from fractions import Fraction

import pytest

import k29
from k29.arithmetic import packed
from k29.arithmetic.packed import PackedList, pack_column
from k29.games.rounds import Decision, Round


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(packed, "CHUNK_SIZE", 4)
    monkeypatch.setattr(packed, "MIN_PACKED_LENGTH", 8)


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize(
    "create_item",
    [
        lambda n: Fraction(-(3**n), 2**n),
        lambda n: Round((), Fraction(n, 7), n % 2),
        lambda n: Round((Fraction(1, n + 1),) * 2, Decision(Fraction(n), Fraction(0)), Fraction(1)),
        lambda n: (Fraction(n),) * (n % 3),
        lambda n: Fraction(n) if n % 5 else n,
    ],
)
def test_packed_list_any_items_read_back_with_their_types(create_item):
    expected = list(map(create_item, range(50)))
    actual = PackedList(expected[:21])
    for item in expected[21:]:
        actual.append(item)
    assert repr(pickle.loads(pickle.dumps(actual))) == repr(expected)
    assert [actual[index] for index in range(-50, 50)] == expected * 2
    assert (actual[3:47:2], actual[::-1], actual[60:]) == (expected[3:47:2], expected[::-1], [])
    assert actual == expected
    assert actual != [*expected[:-1], None]
    with pytest.raises(IndexError):
        actual[50]
    del actual[48:]
    assert actual == expected[:48]


def test_packed_list_long_run_of_rounds_takes_under_half_the_memory(monkeypatch):
    monkeypatch.setattr(packed, "CHUNK_SIZE", 256)
    monkeypatch.setattr(packed, "MIN_PACKED_LENGTH", 512)
    sizes = []
    for create_list in list, PackedList:
        tracemalloc.start()
        rounds = create_list(Round((Fraction(n, 997),), Fraction(n, 2**70), 1) for n in range(4000))
        sizes.append(tracemalloc.get_traced_memory()[0] / len(rounds))
        tracemalloc.stop()
    assert sizes[1] < sizes[0] / 2


@pytest.mark.parametrize("options", [{}, {"reverse": True}, {"sort": "t"}])
def test_read_data_packed_columns_with_skipped_rows_equal_plain_ones(tmp_path, request, options):
    path = tmp_path / "data.csv"
    rows = [f"{n % 2},{n}.5,{'NA' if n == 23 else n / 64},{n * 7 % 60}\n" for n in range(60)]
    path.write_text("".join(["y,x,p,t\n", *rows]))
    options = {"forecast": "p", "skip_invalid": True, "ranges": {"x": (-1, 61)}, **options}
    expected = k29.read_data(path, "y", "x", **options)
    request.getfixturevalue("small_chunks")
    assert k29.read_data(path, "y", "x", **options) == expected
    assert Fraction(3, 124) in expected.columns["x"]


def test_forecast_packed_data_and_rounds_write_the_same_trace(tmp_path, request):
    generator, path = random.Random(0), tmp_path / "data.csv"
    rows = [f"{generator.randrange(2)},{generator.uniform(-5, 5):.6f}\n" for _ in range(60)]
    path.write_text("".join(["y,x\n", *rows]))
    expected = k29.forecast(k29.read_data(path, "y", "x"), trace=tmp_path / "plain.jsonl")
    request.getfixturevalue("small_chunks")
    data = k29.read_data(path, "y", "x")
    assert isinstance(data.columns["x"], PackedList)
    assert k29.forecast(data, trace=tmp_path / "packed.jsonl") == expected
    assert (tmp_path / "packed.jsonl").read_bytes() == (tmp_path / "plain.jsonl").read_bytes()


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("method", ["append", "extend"])
def test_packed_list_keeps_only_latest_items_unpacked(method):
    items, values = [Fraction(n, 7) for n in range(40)], PackedList()
    for count, item in enumerate(items, 1):
        getattr(values, method)(item if method == "append" else [item])
        unpacked_count = sum(a is b for a, b in zip(values, items[:count], strict=True))
        assert min(count, packed.CHUNK_SIZE) <= unpacked_count < 2 * packed.CHUNK_SIZE


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("index", [0, 4, 9])
def test_packed_list_repeated_indexing_unpacks_chunk_once(index):
    values = PackedList(map(Fraction, range(40)))
    assert values[index] == index
    assert values[index] is values[index]


def test_packed_list_similar_fractions_are_compressed(monkeypatch):
    monkeypatch.setattr(packed, "MIN_PACKED_LENGTH", 512)
    values = [Fraction(2 * n + 1, 2**200) for n in range(4000)]
    assert len(pickle.dumps(PackedList(values))) < 10 * len(values)


@pytest.mark.usefixtures("small_chunks")
def test_pack_column_packs_only_long_columns():
    assert [type(pack_column(range(length))) for length in (7, 8)] == [list, PackedList]
    values = PackedList(range(9))
    assert pack_column(values) is values


@pytest.mark.usefixtures("small_chunks")
def test_packed_list_append_copies_recent_items_once_for_each_chunk():
    values, copy_count = PackedList(), 0
    for item in map(Fraction, range(100)):
        recent_items = values._recent
        values.append(item)
        copy_count += values._recent is not recent_items
    assert 0 < copy_count <= len(values) // packed.CHUNK_SIZE
