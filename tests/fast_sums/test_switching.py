"""Players across the change from the sums in Python to the compiled ones."""

import pickle
import subprocess
import sys
from fractions import Fraction

import pytest

import k29
from k29.arithmetic import packed
from k29.fast_sums import switching
from k29.fast_sums.compiled.running_sum import CompiledSum
from k29.fast_sums.factory import create_python_sum, create_running_sum
from k29.games.kernel_game import create_kernel_game
from k29.games.rounds import Round
from k29.kernels import as_kernel
from k29.specification import PlainRound, enclose_stakes, parse_rules
from tests.support.sums import FOURIER, assert_terms_enclosed, create_history

SWITCH_INDEX = 5
KERNELS = [
    "sobolev",
    "3*sobolev[p,x1]*(constant + indicator[x2])",
    "gaussian:0.5",
    "gaussian:0.1[p] + 1/3*sobolev",
    f"{FOURIER}*(constant + indicator[x2])",
]


@pytest.fixture
def early_switch(monkeypatch):
    monkeypatch.setattr(switching, "LATEST_SWITCH", SWITCH_INDEX)


@pytest.fixture
def searched_moves(monkeypatch):
    """The results of the compiled search."""
    moves, search = [], CompiledSum._find_safe_move

    def record_move(*arguments):
        moves.append(search(*arguments))
        return moves[-1]

    monkeypatch.setattr(CompiledSum, "_find_safe_move", record_move)
    return moves


def play_rounds(player, objects):
    rounds = []
    for x in objects:
        p = player.forecast(x)
        y = int((p + sum(x)) * 7 % 1 < Fraction(1, 2))
        player.observe(y)
        rounds.append(((p, *x), p, y))
    return rounds


def assert_gains_small(spec, rounds, bits):
    rules = parse_rules({"kernel": spec}, 2)
    rounds = [PlainRound(z[1:], y, p) for z, p, y in rounds]
    for index, (_, _, p, *_) in enumerate(rounds):
        [[(lo, hi)]] = enclose_stakes(rules, rounds[:index].copy, rounds[index], 1024)
        assert max(hi * (1 - p), -lo * p) <= Fraction(1, 2**bits)


@pytest.mark.usefixtures("early_switch")
@pytest.mark.parametrize("bits", [32, 64, 100])
@pytest.mark.parametrize("spec", KERNELS)
def test_k29_across_switch_has_small_gains_by_specification(spec, bits):
    rounds = play_rounds(k29.K29(spec, bits=bits), create_history("ties", 2, 14)[0])
    assert_gains_small(spec, rounds, bits)


@pytest.mark.usefixtures("early_switch")
def test_k29_after_switch_plays_moves_of_compiled_search(searched_moves):
    rounds = play_rounds(k29.K29(), create_history("uniform", 2, 14)[0])
    assert searched_moves == [p for _, p, _ in rounds[SWITCH_INDEX:]]


@pytest.mark.usefixtures("early_switch")
@pytest.mark.parametrize("spec", ["1e30*sobolev", "features(p, x1, sqrt(abs(x2 - 1/3)))"])
def test_k29_beyond_double_words_has_small_gains_by_specification(spec):
    objects = [(Fraction(k % 3, 2), Fraction(k % 2 + 1, 3)) for k in range(9)]
    assert_gains_small(spec, play_rounds(k29.K29(spec), objects), 64)


@pytest.mark.usefixtures("early_switch")
@pytest.mark.parametrize("round_count", [3, 9])
@pytest.mark.parametrize("spec", KERNELS)
def test_k29_unpickled_resumes_with_same_moves(spec, round_count):
    objects, player = create_history("uniform", 2, 14)[0], k29.K29(spec)
    play_rounds(player, objects[:round_count])
    copy = pickle.loads(pickle.dumps(player))
    assert play_rounds(copy, objects[round_count:]) == play_rounds(player, objects[round_count:])


@pytest.mark.usefixtures("early_switch")
def test_stakes_unbounded_in_double_words_falls_back_to_python_sum():
    history, far = create_kernel_game("gaussian:1", 1).create_history(), Fraction(10**400)
    for _ in range(SWITCH_INDEX):
        history.add_round(Round((far,), Fraction(0), 1))
    assert SWITCH_INDEX in history.get_stake_function((far,)).compute_total(Fraction(0), 112)


def test_history_compressed_rounds_give_specification_terms(monkeypatch):
    monkeypatch.setattr(packed, "CHUNK_SIZE", 4)
    monkeypatch.setattr(packed, "MIN_PACKED_LENGTH", 8)
    history = create_kernel_game("sobolev", 1).create_history()
    points, _ = create_history("clusters", 2, 23)
    for index, (p, x) in enumerate(points[:-1]):
        history.add_round(Round((x,), p, index % 2))
    residuals = [index % 2 - p for index, (p, _) in enumerate(points)]
    _, (total,), diagonal = history.get_stake_function(points[-1][1:]).evaluate(points[-1][0], 112)
    assert_terms_enclosed("sobolev", points, residuals, 22, total, diagonal)


@pytest.mark.parametrize(
    "spec", ["constant", "polynomial:2", "fermi-sobolev[p,x1] + indicator[x2]"]
)
def test_create_running_sum_cheap_rational_kernel_stays_exact(early_switch, spec):
    kernel, (points, residuals) = as_kernel(spec, 2), create_history("ties", 3, 12)
    sums = create_running_sum(kernel, 3, 112), create_python_sum(kernel, 3, 112)
    for running_sum in sums:
        for z, r in zip(points, residuals, strict=True):
            running_sum.add(z, r)
    assert [type(term) for term in sums[0].at(points[0])] == [Fraction, Fraction]
    assert sums[0].at(points[0]) == sums[1].at(points[0])


def test_k29_short_games_do_not_load_numba():
    program = (
        "import sys, k29\n"
        "for kernel, count in ('sobolev', 1), ('sobolev', 10), ('gaussian:0.5', 3):\n"
        "    player = k29.K29(kernel)\n"
        "    for n in range(100):\n"
        "        player.forecast([n / 128] * count), player.observe(n % 2)\n"
        "print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


@pytest.mark.usefixtures("early_switch")
def test_safe_move_discounted_history_uses_scaled_terms():
    labels = [n % 3 // 2 for n in range(2 * SWITCH_INDEX)]
    assert k29.Variant(discount="0.999").play(labels) == "holds"


def test_k29_kernel_too_large_for_bits_names_the_cause():
    objects = create_history("uniform", 1, 4)[0]
    with pytest.raises(k29.InputError, match="too large for bits=64") as caught:
        play_rounds(k29.K29("1e250*sobolev"), objects)
    assert not isinstance(caught.value, k29.IllegalMove)
    assert len(play_rounds(k29.K29("1e250*sobolev", bits=128), objects)) == 4
