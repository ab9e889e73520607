"""The bound on Q and the checks built on it, on planted values of rounds and of blocks."""

from fractions import Fraction as F
from types import SimpleNamespace

import numpy as np
import pytest

import k29
from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.enclosure import get_lower, get_upper
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.findings import RoundFigures
from k29.claims.norm_bound import NormBoundCheck, WithoutAllowanceCheck, format_mean_bound
from k29.claims.proposition1 import UniformRegretCheck
from k29.claims.proposition2 import SafeMoveCheck
from k29.games.blocks import Block
from k29.games.kernel_game import create_kernel_game
from k29.verification.kernel_config import DecideConfig, ForecastConfig
from k29.verification.verifier import Verifier

between = k29.Enclosure.between


class PlantedState:
    """A state in round 3, whose rate C² is its c_F²."""

    precision, round_count, is_evaluated = 64, 3, True
    allowance = slack = norm_squared = excess = F(0)
    is_covered = False
    rounds = ()
    loss = SimpleNamespace(least_constant=0)

    def __init__(self, c_squared=F(2), **values):
        self.c_squared = c_squared
        self.game = SimpleNamespace(
            enclose_c_squared=lambda precision: c_squared,
            compute_rate=lambda c_squared: c_squared,
            has_known_c_squared=True,
            bits=4,
        )
        for name, value in values.items():
            setattr(self, name, value)

    def enclose_c_squared(self, precision):
        return self.c_squared

    def get_values(self, precision):
        return self

    def get_total_excess(self, precision):
        return self.excess


def create_block(norm_squared, *, may_be_legal=True, first_n=3, **columns):
    """A block with the given arrays. The others are 0."""
    size = len(norm_squared)
    names = "residual", "total", "diagonal", "stake", "gain", "slack"
    columns = dict.fromkeys(names, [0] * size) | columns | {"norm_squared": norm_squared}
    arrays = {name: IntervalArray.from_floats(np.array(each)) for name, each in columns.items()}
    masks = {"has_gain": np.ones(size, bool), "may_be_legal": np.full(size, may_be_legal)}
    return Block(first_n, [None] * size, **{"excess": None} | arrays, **masks)


def get_codes(comparison):
    """One character a round: h if it holds, f if it fails, and ? if it is left open."""
    pairs = zip(comparison.holds, comparison.fails, strict=True)
    return "".join("h" * bool(holds) + "f" * bool(fails) or "?" for holds, fails in pairs)


@pytest.mark.parametrize(
    ("norm_squared", "verdict", "bound", "tight_round"),
    [(5, HOLDS, 6, None), (6, HOLDS, 6, 3), (7, HOLDS, 7, 3), (8, VIOLATED, 7, 3)],
)
def test_evaluate_uses_allowance_only_above_plain_bound(norm_squared, verdict, bound, tight_round):
    check = NormBoundCheck(PlantedState(norm_squared=F(norm_squared), allowance=F(1)))
    assert check.evaluate(64)[:3] == (verdict, norm_squared, bound)
    assert (check.tight_round, check.allowance) == (tight_round, 0 if tight_round is None else 1)


def test_evaluate_refines_constant_only_in_rounds_that_need_it():
    state = PlantedState(norm_squared=F(5))
    check = NormBoundCheck(state)
    state.c_squared = F(4)
    assert check.evaluate(64).bound == 6
    state.norm_squared = F(11)
    assert (check.evaluate(64)[:3], check.tight_round) == ((HOLDS, 11, 12), None)


@pytest.mark.parametrize(
    ("constant", "slack", "is_covered", "expected"),
    [
        (None, 0, False, HOLDS),
        (None, 1, True, HOLDS),
        (None, 1, False, UNDECIDED),
        (F(1), 0, True, UNDECIDED),
    ],
)
def test_evaluate_tie_holds_only_by_termwise_proof(constant, slack, is_covered, expected):
    state = PlantedState(F(1), norm_squared=between(2, 4), slack=F(slack), is_covered=is_covered)
    assert NormBoundCheck(state, constant).evaluate(64).verdict is expected


def test_evaluate_block_holds_strictly_under_bound_and_fails_above_allowance():
    state = PlantedState(allowance=between(0, 1))
    comparison = NormBoundCheck(state).evaluate_block(create_block([5.9, 8, 10.9, 13.1]))
    assert get_codes(comparison) == "h??f"
    assert (comparison.value.approximate()[3], comparison.bound.approximate()[3]) == (13.1, 12)


@pytest.mark.parametrize(("may_be_legal", "expected"), [(True, "??f"), (False, "fff")])
def test_evaluate_block_allows_twice_the_gains_that_may_be_legal(may_be_legal, expected):
    block = create_block([6.1, 11.9, 16.1], gain=[1, 1, 1], may_be_legal=may_be_legal)
    assert get_codes(NormBoundCheck(PlantedState()).evaluate_block(block)) == expected


def test_evaluate_block_illegal_gain_does_not_lower_bound():
    block = create_block([6], gain=[1], may_be_legal=False)
    assert get_codes(NormBoundCheck(PlantedState()).evaluate_block(block)) == "?"


def test_evaluate_block_wide_constant_uses_conservative_ends():
    check = NormBoundCheck(PlantedState(between(1, 2)))
    assert get_codes(check.evaluate_block(create_block([2.9, 7.9, 10.1]))) == "h?f"


@pytest.mark.parametrize(("earlier", "diagonal"), [(2, 3), (3, 1)])
@pytest.mark.parametrize(("is_known", "expected"), [(True, "ff"), (False, "?f")])
def test_evaluate_block_unknown_constant_is_largest_diagonal(earlier, diagonal, is_known, expected):
    state = PlantedState()
    check = NormBoundCheck(state)
    state.c_squared, state.game.has_known_c_squared = F(earlier), is_known
    block = create_block([8.9, 12.1], diagonal=[1, diagonal])
    assert get_codes(check.evaluate_block(block)) == expected


@pytest.mark.parametrize(("values", "expected"), [([0, 0, 0], None), ([99, 99, 99, 0], 5)])
def test_conclude_block_records_last_failed_round(values, expected):
    check, block = NormBoundCheck(PlantedState()), create_block(values)
    check.conclude_block(block, check.evaluate_block(block))
    assert check.tight_round == expected


def test_without_allowance_check_repeats_masks_of_block():
    bound, block = NormBoundCheck(PlantedState()), create_block([0, 8, 99])
    bound.evaluate_block(block)
    assert get_codes(WithoutAllowanceCheck(bound).evaluate_block(block)) == "h?f"


@pytest.mark.parametrize(("norm_squared", "expected"), [(5, None), (7, VIOLATED)])
def test_without_allowance_check_compares_only_tight_rounds(norm_squared, expected):
    bound = NormBoundCheck(PlantedState(norm_squared=F(norm_squared), allowance=F(9)))
    bound.evaluate(64)
    comparison = WithoutAllowanceCheck(bound).evaluate(64)
    assert (comparison and comparison.verdict) is expected


@pytest.mark.parametrize(
    ("earlier_excess", "columns", "expected"),
    [
        (0, {}, [4, 4]),
        (1, {}, [9, 9]),
        (0, {"excess": [1, 2]}, [9, 25]),
        (3, {"excess": [1, 2]}, [36, 64]),
    ],
)
def test_regret_certificate_block_adds_total_excess_to_root(earlier_excess, columns, expected):
    check = UniformRegretCheck(PlantedState(excess=F(earlier_excess)))
    comparison = check.evaluate_block(create_block([4, 4], **columns))
    assert comparison.value.approximate() == pytest.approx(expected)
    assert comparison.failure is UNDECIDED


def test_regret_certificate_block_without_excess_is_q_itself():
    block = create_block([2])
    assert UniformRegretCheck(PlantedState()).get_block_value(block) is block.norm_squared


def test_safe_move_check_block_marks_moves_that_may_be_legal():
    calls = []
    check = SafeMoveCheck(PlantedState(record_block_legality=lambda _, mask: calls.append(mask)))
    block = create_block([0, 0], gain=[0.062, 0.063], may_be_legal=False)
    check.conclude_block(block, comparison := check.evaluate_block(block))
    assert get_codes(comparison) == "hf"
    assert block.may_be_legal.tolist() == calls[0].tolist() == [True, False]


@pytest.mark.parametrize(
    ("config_type", "loss"), [(ForecastConfig, None), (DecideConfig, "square")]
)
def test_verifier_long_game_with_default_checks_uses_blocks(config_type, loss):
    verifier = Verifier(
        config_type(game=create_kernel_game("sobolev", 1, loss=loss)), (), (), 10**7
    )
    assert verifier.uses_blocks
    assert all(finding.statement for finding in verifier.findings.values())


def test_evaluate_block_exact_tie_is_left_open():
    check = NormBoundCheck(PlantedState(F(0)))
    assert get_codes(check.evaluate_block(create_block([0], may_be_legal=False))) == "?"


@pytest.mark.parametrize(
    ("c_squared", "norm_squared", "verdict", "expected"),
    [
        (2, 0, HOLDS, "1.415·N·√n"),
        (2, 0, UNDECIDED, "1.415·N·√n"),
        (2, 0, VIOLATED, "1.414·N·√n"),
        (1, 0, HOLDS, "N·√n"),
        (2, 7, HOLDS, "N·√(1.415²·n + allowance)"),
    ],
)
def test_format_bound_rounds_constant_so_verdict_stays_true(
    c_squared, norm_squared, verdict, expected
):
    state = PlantedState(F(c_squared), norm_squared=F(norm_squared), allowance=F(1))
    check = NormBoundCheck(state)
    check.evaluate(64)
    check.running_verdict = verdict
    assert check.format_bound("N") == expected


@pytest.mark.parametrize(
    ("figure", "bound", "expected"),
    [
        (F(0), between(2, 9), "0.71"),
        (between(1, 3), between(2, 9), "0.87"),
        (F(0), F(1, 4), "0.25"),
        (F(-1), F(-1), "0"),
    ],
)
def test_format_mean_bound_is_above_both_proved_ends(figure, bound, expected):
    assert format_mean_bound(RoundFigures(2, "Q", figure, bound)) == expected
    assert (2 * F(expected)) ** 2 >= max(get_upper(figure), get_lower(bound))
