"""The solver for classes, whose gains are judged by the verifier."""

import random
from fractions import Fraction
from itertools import count

import pytest
from hypothesis import given, settings, strategies as st

import k29
from k29.arithmetic.enclosure import get_midpoint
from k29.players.solvers import classes
from k29.players.solvers.classes import project_onto_simplex
from k29.players.solvers.simplicial import iterate_simplicial_path

KERNELS = [
    None,
    "constant",
    "sobolev[x1]",
    "sobolev[p1,p2]",
    "fermi-sobolev[p2]*indicator[x1]",
    "gaussian:0.05",
    "polynomial:2",
    "features(p1, p2*x1)",
    "1e-30*sobolev[p1]",
    "1e30*sobolev[p1]",
]


@st.composite
def class_games(draw, max_class_count, max_round_count):
    """Few distinct objects, and classes that never occur, give ties and forecasts on faces."""
    class_count = draw(st.integers(2, max_class_count))
    examples = st.tuples(st.integers(0, class_count - 1), st.sampled_from(["0", "1/2", "1"]))
    rounds = draw(st.lists(examples, min_size=1, max_size=max_round_count))
    labels, objects = zip(*rounds, strict=True)
    return {
        "labels": labels,
        "objects": objects,
        "classes": class_count,
        "kernel": draw(st.sampled_from(KERNELS)),
        "rule": draw(st.sampled_from(["k29", "original"])),
    }


def assert_solved(game):
    outcome = k29.forecast(**game, target="classes")
    assert outcome == "holds"
    assert all(sum(p) == 1 and min(p) >= 0 for p in outcome.forecasts)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(class_games(10, 10))
def test_solver_with_up_to_ten_classes_ends_with_safe_moves(game):
    assert_solved(game)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(class_games(5, 4))
def test_solver_without_newton_ends_with_safe_moves(game):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(classes, "iterate_newton", lambda function, point: ())
        assert_solved(game | {"bits": 32})


@pytest.mark.parametrize(
    "kernel",
    [
        "features(cos(3*p3 + 1), sin(2*p1))",
        "features(p1 - p2, p3 - 1/5)",
        "features(cos(5*p1 + x1))",
        "features(x1*sin(9*p1), x1*cos(7*p2))",
        "1e30*features(cos(5*p1 + x1))",
    ],
)
def test_solver_with_nearly_zero_diagonal_takes_few_pivots(kernel, monkeypatch):
    pivot_counter = count()

    def iterate_limited_path(*arguments):
        for point in iterate_simplicial_path(*arguments):
            assert next(pivot_counter) < 3000
            yield point

    monkeypatch.setattr(classes, "iterate_simplicial_path", iterate_limited_path)
    objects = ["1/2", "1/3", "1e-12", "1", "1e-12"] * 4
    assert_solved({"labels": list("caacbacbcabcbbbacbac"), "objects": objects, "kernel": kernel})


def test_solver_with_constant_kernel_repeats_last_label():
    outcome = k29.forecast(list("abcca"), target="classes", kernel="constant")
    third = Fraction(1, 3)
    assert outcome.forecasts == [(third,) * 3, (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 1)]
    assert outcome == "holds"


def test_solver_with_scaled_kernel_gives_same_forecasts():
    plain, scaled = (
        k29.forecast(list("abcbba"), target="classes", kernel=f"{scale}*sobolev[p1,p2]").forecasts
        for scale in ("1", "1e-40")
    )
    for p, q in zip(plain, scaled, strict=True):
        assert max(abs(a - b) for a, b in zip(p, q, strict=True)) < 2**-55


@pytest.mark.parametrize("kernel", ["sobolev", "gaussian:0.1"])
def test_two_classes_with_kernel_on_p1_reproduce_binary_game(kernel):
    rng = random.Random(0)
    objects = [Fraction(rng.randrange(20), 19) for _ in range(40)]
    labels = [int(rng.random() < x) for x in objects]
    binary = k29.forecast(labels, objects, kernel=kernel)
    pair = k29.forecast(
        labels, objects, kernel=f"{kernel}[p1,x1]", target="classes", classes=[1, 0]
    )
    for p, (p1, _) in zip(binary.forecasts, pair.forecasts, strict=True):
        assert abs(p - p1) < 2**-50
    single, double = (get_midpoint(game.totals["norm_squared"]) for game in (binary, pair))
    assert abs(double - 2 * single) < 2**-45


@given(st.lists(st.integers(-3000, 3000), min_size=2, max_size=10))
def test_projection_of_any_point_meets_optimality_conditions(point):
    projection = project_onto_simplex(point, 1000)
    differences = [a - b for a, b in zip(point, projection, strict=True)]
    assert sum(projection) == 1000
    assert min(projection) >= 0
    for value, difference in zip(projection, differences, strict=True):
        assert not value or difference > max(differences) - len(point)


def test_simplicial_path_for_expanding_rotation_ends_at_its_zero():
    def function(point):
        a, b = point[0] - 700, point[1] + 300
        image = 700 + 2 * a - 3 * b, -300 + 3 * a + 2 * b
        return tuple(max(-2000, min(2000, g)) - w for g, w in zip(image, point, strict=True))

    *_, end = iterate_simplicial_path(function, (-1500, 1500), 10)
    assert max(map(abs, function(end))) <= 6
