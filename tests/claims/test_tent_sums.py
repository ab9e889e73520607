import random
from fractions import Fraction as F
from itertools import accumulate

import pytest

from k29.claims.tent_sums import TentSums
from k29.kernels.sobolev import Sobolev
from k29.spaces.basis import HatBasis
from k29.spaces.neighbourhoods import Cells, build_partitions
from k29.spaces.space import Space
from tests.support.arb import width
from tests.support.observations import create_observations

LABELS = [1, 0, 1, 1, 1, 1, 0, 0]
"""At p = 1/2, (Σ r)²/n is 0.25, 0, 0.08, 0.25, 0.45, 0.67, 0.32, 0.13."""
SPACE = Space(Sobolev(), ["p", "x1"])
PARTITIONS = build_partitions(SPACE, [], (), Cells(3, 2, 2))


def select_rounds(rounds, limit, scale=32, partition=PARTITIONS[0]):
    """The checked (n, Σ f·r) of the partition's first neighbourhood."""
    tent_sums, selected = TentSums(create_observations(rounds), SPACE.names, scale), []
    heights = next(tent_sums.tabulate_partition(partition))
    tent_sums.compute_sums(heights, limit, lambda *pair: selected.append(pair) or True)
    return selected


def create_rounds(residuals):
    return [[(("1/2", 0), 1, residual)] for residual in residuals]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("limit", "expected"),
    [(F(1), [6]), (F(3, 10), [5, 6, 7]), (F(1, 4), [1, 4, 5, 6, 7]), (F(0), list(range(1, 9)))],
)
def test_tent_sums_select_rounds_at_limit_or_else_peak(sign, limit, expected):
    residuals = [sign * (y - F(1, 2)) for y in LABELS]
    selected = select_rounds(create_rounds(residuals), limit)
    assert [n for n, _ in selected] == expected
    assert all(sum(residuals[:n]) in total for n, total in selected)


@pytest.mark.parametrize("seed", range(40))
def test_tent_sums_at_low_precision_select_every_round_over_limit(seed):
    rng = random.Random(seed)
    residuals = [F(rng.randint(-97, 97), 97) for _ in range(12)]
    ratios = [total**2 / n for n, total in enumerate(accumulate(residuals), 1)]
    for limit in ratios:
        selected = dict(select_rounds(create_rounds(residuals), limit, scale=8))
        assert selected.keys() >= {n for n, ratio in enumerate(ratios, 1) if ratio >= limit}
    [(peak_round, _)] = select_rounds(create_rounds(residuals), F(100))
    assert ratios[peak_round - 1] == max(ratios)


def test_tent_sums_after_false_result_check_no_more_rounds():
    tent_sums, rounds = TentSums(create_observations(create_rounds([1] * 4)), SPACE.names, 32), []
    [heights] = tent_sums.tabulate_partition(PARTITIONS[0])
    sums = tent_sums.compute_sums(heights, F(3, 2), lambda n, total: rounds.append(n))
    assert rounds == [2]
    assert 4 in sums.residual


def test_tent_sums_hats_on_p_are_tabulated_once_for_all_object_coordinates(monkeypatch):
    names, located, locate_point = ["p", "x1", "x2", "x3"], [], HatBasis.locate_point
    monkeypatch.setattr(
        HatBasis, "locate_point", lambda basis, t: located.append(t) or locate_point(basis, t)
    )
    tent_sums = TentSums(create_observations([[(("1/3", 0, 0, 0), 1, 0)]]), names, 32)
    for partition in build_partitions(Space(Sobolev(), names), [], (), Cells())[-3:]:
        assert len(list(tent_sums.tabulate_partition(partition))) == 9
    assert located.count(F(1, 3)) == 1


def test_tent_sums_zero_residuals_select_first_round():
    assert [n for n, _ in select_rounds(create_rounds([0, 0, 0]), F(1))] == [1]


@pytest.mark.parametrize("gap", [[], [((1, 0), "1/4", 1)]])
def test_tent_sums_randomized_round_is_compared_only_after_its_last_term(gap):
    """The hat at p = 0 is 0 at p = 1."""
    terms = [((0, 0), "1/4", 1), *gap, ((0, 0), "1/2", "-1/4"), *gap]
    selected = select_rounds([terms, terms], F(0), partition=PARTITIONS[1])
    assert [n for n, _ in selected] == [1, 2]
    assert all(F(n, 8) in total for n, total in selected)


@pytest.mark.parametrize("round_count", [1, 2, 9])
def test_tent_sums_at_low_precision_contain_exact_sums(round_count):
    rng, scale = random.Random(round_count), 8
    for _ in range(40):
        draws = [[F(rng.randint(0, 997), 997) for _ in range(3)] for _ in range(round_count)]
        weights = [F(1)] if rng.random() < 0.5 else [F(2, 7), F(5, 7)]
        rounds = [[((p * w, x), w, 2 * u - 1) for w in weights] for p, x, u in draws]
        tent_sums = TentSums(create_observations(rounds), SPACE.names, scale)
        for partition in PARTITIONS:
            table = tent_sums.tabulate_partition(partition)
            for (_, f), heights in zip(partition.neighbourhoods, table, strict=True):
                sums = tent_sums.compute_sums(heights, F(1, 100), lambda n, total: n % 2 == 1)
                terms = [
                    (w * f.at({"p": p, "x1": x}, 0), p, r)
                    for round_terms in rounds
                    for (p, x), w, r in round_terms
                ]
                if not any(height for height, _, _ in terms):
                    assert sums == (0, 0, 0)
                    continue
                assert sum(height for height, _, _ in terms) in sums.weight
                assert sum(height * p for height, p, _ in terms) in sums.forecast
                assert sum(height * r for height, _, r in terms) in sums.residual
                assert max(map(width, sums)) < F(16 * len(terms), 1 << scale)
