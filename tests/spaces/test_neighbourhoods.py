from fractions import Fraction as F

import pytest

import k29
from k29.arithmetic.enclosure import get_magnitude
from k29.spaces.basis import evaluate_products
from k29.spaces.neighbourhoods import Cells, build_partitions, build_section_means
from k29.spaces.space import Space

NAMES = "p", "x1", "x2"
POINTS = [(F(k, 11), F(k % 3, 2), F(k * 5 % 12, 11)) for k in range(12)]
"""x1 is categorical, with the codes 0, 1/2 and 1."""


def create_space(spec, names=NAMES):
    return Space(k29.parse_kernel(spec, names), names)


def evaluate_function(f, point):
    return f.at(dict(zip(NAMES, point, strict=True)), 64)


def list_centres(neighbourhoods):
    return [" ".join(f"{name}={t}" for name, t in each.centre.items()) for each in neighbourhoods]


@pytest.mark.parametrize(
    ("spec", "categorical", "expected"),
    [
        ("sobolev", [], {"": 1, "p": 5, "x1": 4, "x2": 4, "px1": 4, "px2": 4}),
        ("sobolev", ["x1"], {"": 1, "p": 5, "x1": 3, "x2": 4, "px1": 6, "px2": 4}),
        ("sobolev[p]*indicator[x1]", [], {"": 1, "p": 5, "x1": 3, "px1": 6}),
        ("sobolev[p]+indicator[x1]", [], {"": 1, "p": 5, "x1": 3}),
        ("indicator[x1,x2]", [], {"": 1, "x1": 3, "x2": 12}),
        ("constant", ["x1"], {"": 1}),
    ],
)
def test_partitions_match_their_bases_and_have_norms(spec, categorical, expected):
    space = create_space(spec)
    partitions = build_partitions(space, POINTS, categorical, Cells(4, 3, 1))
    assert {"".join(each.bases): len(each.neighbourhoods) for each in partitions} == expected
    for bases, neighbourhoods in partitions:
        for point in POINTS[::2]:
            coordinates = [point[NAMES.index(name)] for name in bases]
            heights, denominator = evaluate_products(list(bases.values()), coordinates)
            values = [evaluate_function(f, point) * denominator for _, f in neighbourhoods]
            assert {index: value for index, value in enumerate(values) if value} == dict(heights)
        for centre, f in neighbourhoods:
            assert f.at(dict(zip(NAMES, POINTS[0], strict=True)) | centre, 64) == 1
            assert f.compute_norm_squared_in(space, 64) > 0


def test_partitions_default_cells_are_as_documented():
    partitions = build_partitions(create_space("sobolev", NAMES[:2]), POINTS, [], Cells())
    assert [len(each.neighbourhoods) for each in partitions] == [1, 11, 5, 9]


def test_partitions_numeric_neighbourhoods_equal_tents():
    partition = build_partitions(create_space("sobolev"), POINTS, [], Cells(4, 1, 1))[1]
    expected = [k29.tent(F(k, 4), "1/4").to_json() for k in range(5)]
    assert [f.to_json() for _, f in partition.neighbourhoods] == expected


def test_partitions_with_constant_term_use_constant_for_all_rounds():
    space = create_space("indicator[x1]+constant")
    [(_, f)] = build_partitions(space, POINTS, [], Cells())[0].neighbourhoods
    assert f.compute_norm_squared_in(space, 64) == 1


def test_section_means_numeric_objects_are_spread_over_ranks():
    points = [(F(0), F(k, 600)) for k in range(601)]
    means = build_section_means(create_space("polynomial:1", NAMES[:2]), points, [], Cells(2, 2, 1))
    objects = ["x1=0", "x1=1/2", "x1=1"]
    both = [f"p={p} {x}" for p in (0, 1) for x in objects]
    assert list_centres(means) == ["p=0", "p=1/2", "p=1", *objects, *both]
    # The kernel is 1 + ⟨z, z′⟩, so a mean of sections is the section at the mean point.
    for centre, f in means:
        p, x = centre.get("p", F(1, 2)), centre.get("x1", F(1, 2))
        assert f(("1/3", "1/5")) == 1 + p / 3 + x / 5


def test_section_means_mixed_columns_have_objects_and_every_category():
    means = build_section_means(create_space("polynomial:1"), POINTS, ["x1"], Cells(1, 1, 1))
    expected = ["p=0", "p=1", "x1=0 x2=0", "x1=1 x2=10/11", "x1=0", "x1=1/2", "x1=1"]
    assert list_centres(means)[:7] == expected
    assert {z[1:] for z in means[5].f.points} == {(F(1, 2), F(2, 11)), (F(1, 2), F(1))}


@pytest.mark.parametrize(
    ("spec", "point_count"),
    [
        ("polynomial:1[p]*(constant+indicator[x1])", 8),
        ("polynomial:1[p]+indicator[x1]", 8),
        ("polynomial:1[p]*indicator[x1]", 4),
        ("polynomial:1[p,x1]*indicator[x1]", 4),
    ],
)
def test_section_means_with_indicator_are_zero_in_other_categories(spec, point_count):
    means = build_section_means(create_space(spec), POINTS, ["x1"], Cells(1, 1, 1))
    assert list_centres(means)[:5] == ["p=0", "p=1", "x1=0", "x1=1/2", "x1=1"]
    for centre, f in means[2:5]:
        assert [evaluate_function(f, z) > 0 for z in POINTS] == [
            z[1] == centre["x1"] for z in POINTS
        ]
        assert all(evaluate_function(f, z) >= 0 for z in POINTS)
        assert len(set(f.points)) == point_count


@pytest.mark.parametrize("codes", [(-2, -1, 0), (F(-4, 3), F(-1, 3), F(2, 3)), (1, 2, 3)])
def test_section_means_with_any_codes_are_zero_in_other_categories(codes):
    points = [(F(1, 2), F(code), F(0)) for code in codes]
    space = create_space("polynomial:1[p]*(constant+indicator[x1])")
    for centre, f in build_section_means(space, points, ["x1"], Cells(1, 1, 1))[2:]:
        assert [f(z) != 0 for z in points] == [z[1] == centre["x1"] for z in points]


def test_section_means_common_part_zero_at_one_forecast_is_still_subtracted():
    space = create_space("features(p)+gaussian:1[p]*indicator[x1]")
    means = build_section_means(space, POINTS, ["x1"], Cells(1, 1, 1))
    [f] = [f for centre, f in means if centre == {"x1": 0}]
    assert get_magnitude(f(("1/2", 1, 0))) < F(1, 10**20)


def test_section_means_code_that_is_also_numeric_subtracts_nothing():
    points = [(F(1, 2), F(1), F(0))]
    space = create_space("gaussian:1[p]*sobolev[x1]+indicator[x1]")
    means = build_section_means(space, points, ["x1"], Cells(1, 1, 1))
    assert all(sum(f.weights) == 1 for _, f in means)


def test_section_means_positive_codes_are_moved_below_zero():
    """0 may be a declared category that has not occurred yet."""
    space = create_space("polynomial:1[p]*(constant+indicator[x1])")
    _, f = build_section_means(space, [(F(0), F(1), F(0))], ["x1"], Cells(1, 1, 1))[2]
    assert all(z[1] == 1 or z[1] < 0 for z in f.points)
    assert f((0, 0, 0)) == 0 < f((0, 1, 0))


def test_section_means_long_game_is_subsampled():
    points = [(F(0), F(k, 300)) for k in range(300)]
    space = create_space("polynomial:1", NAMES[:2])
    centres = {c.get("x1") for c, _ in build_section_means(space, points, [], Cells(1, 299, 1))}
    assert 100 < len(centres) < 300


def test_section_means_short_game_samples_every_object():
    points = [(F(0), F(k % 2 * k, 200)) for k in range(200)]
    means = build_section_means(
        create_space("polynomial:1", NAMES[:2]), points, [], Cells(1, 100, 1)
    )
    assert {centre.get("x1") for centre, _ in means} == {None, *(x for _, x in points)}


@pytest.mark.parametrize(
    ("spec", "categorical"), [("gaussian:1[p,x1]", ["x1"]), ("gaussian:1+indicator[x1,x2]", [])]
)
def test_section_means_without_isolated_category_subtract_nothing(spec, categorical):
    means = build_section_means(create_space(spec), POINTS, categorical, Cells(1, 1, 1))
    assert all(sum(f.weights) == 1 for _, f in means)
