from fractions import Fraction

import pytest

from k29.games.losses import LOSSES, SquareLoss
from k29.games.move_path import DENSE_OFFSETS, MovePath
from k29.games.safe_moves import find_safe_moves, scan_safe_moves

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)


def create_path(compute_stake, loss=None):
    return MovePath(lambda gamma, p, precision: compute_stake(gamma, p), loss, 100)


def test_find_safe_moves_close_roots_are_separated_where_sampling_fails():
    path = create_path(lambda _, p: (p - THIRD) * (p - THIRD - Fraction(1, 10**9)))
    near = (Fraction(3, 10),) * 2, Fraction(1, 10)
    moves, undecided = find_safe_moves(path, near=near)
    assert ([move.kind for move in moves], undecided) == (["root", "root"], [])
    assert moves[0].start[1] <= THIRD <= moves[0].end[1] < moves[1].start[1]
    assert not path.samples_safe_move(*near, DENSE_OFFSETS)
    assert [move.start[1] for move in scan_safe_moves(path, 64)] == [1]


@pytest.mark.parametrize(("distance", "expected"), [("1/10", ["end"]), ("99/1000", [])])
def test_find_safe_moves_end_is_listed_only_within_distance(distance, expected):
    near = (Fraction(9, 10),) * 2, Fraction(distance)
    moves, undecided = find_safe_moves(create_path(lambda _, p: 1 + p), near=near)
    assert ([move.kind for move in moves], undecided) == (expected, [])


def test_find_safe_moves_zero_stake_is_one_stretch():
    assert find_safe_moves(create_path(lambda _, p: Fraction(0))).moves == [
        ((0, 0), (1, 1), "stretch")
    ]


def test_find_safe_moves_pole_is_undecided_and_not_a_root():
    moves, undecided = find_safe_moves(create_path(lambda _, p: -1 / (p * p - THIRD)), budget=50)
    assert not moves
    assert any(lo**2 <= THIRD <= hi**2 for lo, hi in undecided)


@pytest.mark.parametrize(("distance", "expected"), [("1/4", [(Fraction(3, 4), HALF)]), ("1/5", [])])
def test_find_safe_moves_absolute_loss_measures_distance_in_both_coordinates(distance, expected):
    path = create_path(lambda gamma, p: Fraction(3, 4) - gamma, LOSSES["absolute"])
    moves, undecided = find_safe_moves(
        path, near=((Fraction(1), Fraction(3, 5)), Fraction(distance))
    )
    assert ([move.start for move in moves], undecided) == (expected, [])


def test_find_safe_moves_root_at_vertex_is_listed_once():
    path = create_path(lambda gamma, p: HALF - gamma - p, LOSSES["absolute"])
    assert [move.start for move in find_safe_moves(path).moves] == [(0, HALF)]


def test_find_safe_moves_log_loss_with_large_sums_leaves_margins_undecided():
    assert not find_safe_moves(create_path(lambda _, p: 100 + 0 * p, LOSSES["log"])).undecided
    assert find_safe_moves(create_path(lambda _, p: 10_000 + 0 * p, LOSSES["log"])).undecided


def test_find_safe_moves_user_loss_is_undecided_but_can_be_scanned():
    class UserLoss(SquareLoss):
        pass

    path = create_path(lambda _, p: HALF - p, UserLoss())
    assert find_safe_moves(path) == ([], [(0, 1)])
    assert [move.start for move in scan_safe_moves(path, 4)] == [(HALF, HALF)]
