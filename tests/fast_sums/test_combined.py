from fractions import Fraction

import pytest
from hypothesis import given, settings

from k29.fast_sums.factory import create_python_sum
from k29.kernels import parse_kernel
from tests.support.arb import to_arb, width
from tests.support.definitions import fermi_sobolev, gaussian, indicator, polynomial, sobolev
from tests.support.running_sums import (
    PRECISIONS,
    assert_contains,
    assert_estimates,
    create_filled_sum,
    draw_histories,
    generate_history,
)

NAMES = "p", "x1", "x2"
X = Fraction(1, 3), Fraction(2, 3)


def project_kernel(definition, *coordinates):
    return lambda a, b: definition([a[j] for j in coordinates], [b[j] for j in coordinates])


def evaluate_wave_features(a, b):
    return 1 + to_arb(a[0] * b[0]) + to_arb(3 * a[1]).cos() * to_arb(3 * b[1]).cos()


CASES = {
    "sobolev+gaussian:1/4": lambda a, b: sobolev(a, b) + gaussian("1/4")(a, b),
    "7/3*fermi-sobolev": lambda a, b: fermi_sobolev(a, b) * 7 / 3,
    "sobolev*polynomial:2": lambda a, b: sobolev(a, b) * polynomial(2)(a, b),
    "sobolev[p,x2]": project_kernel(sobolev, 0, 2),
    "sobolev[x2,x1]": project_kernel(sobolev, 2, 1),
    "features(x2*p, x2)[x2,p]": lambda a, b: to_arb(a[2] * b[2] * (a[0] * b[0] + 1)),
    "sobolev[p]*indicator[x1]": lambda a, b: (
        project_kernel(sobolev, 0)(a, b) * project_kernel(indicator, 1)(a, b)
    ),
    "indicator[x2,p]*sobolev": lambda a, b: sobolev(a, b) * project_kernel(indicator, 0, 2)(a, b),
    "features(1, p, cos(3*x1))": evaluate_wave_features,
    "2*sobolev*(constant+3*indicator[x1])": lambda a, b: (
        2 * sobolev(a, b) * (1 + 3 * project_kernel(indicator, 1)(a, b))
    ),
    "expression(exp(-abs(p - p')))": lambda a, b: to_arb(-abs(a[0] - b[0])).exp(),
}


@pytest.mark.parametrize("spec", CASES)
@settings(max_examples=5)
@given(draw_histories(3, 3, 13), PRECISIONS)
def test_combined_sum_any_game_contains_specification(spec, past, precision):
    kernel = parse_kernel(spec, NAMES)
    assert_contains(create_python_sum(kernel, 3, precision), CASES[spec], past)
    assert_contains(kernel.create_plain_sum(3, precision), CASES[spec], past[:3])


@pytest.mark.parametrize("spec", CASES)
def test_combined_sum_tied_points_is_tight(spec):
    kernel, past = parse_kernel(spec, NAMES), generate_history(["tied", "ends", "ends"], 13)
    for running in create_python_sum(kernel, 3, 200), kernel.create_plain_sum(3, 200):
        assert_contains(running, CASES[spec], past)
        assert max(map(width, running.at(past[0][0]))) < 2**-180


@pytest.mark.parametrize("spec", [*CASES, "gaussian:1", "polynomial:2", "constant", "indicator"])
def test_running_sum_empty_history_is_exact_zero(spec):
    kernel, z = parse_kernel(spec, NAMES), (Fraction(1, 3), *X)
    for running in create_python_sum(kernel, 3, 64), kernel.create_plain_sum(3, 64):
        total = running.at(z)[0]
        assert (type(total), total) == (Fraction, 0)
        running.add(z, Fraction(0))
        assert width(running.at(z)[0]) == running.at(z)[0] == 0


@pytest.mark.parametrize(
    "spec",
    [
        "3*sobolev",
        "sobolev+gaussian:1/4",
        "1e-9*sobolev+2/7*polynomial:2",
        "5*(3*constant+1/2*sobolev)+(2*sobolev)[p,x1]",
        "3*sobolev[p]+2/7*sobolev[x1]",
        "5*features(1, p)+sobolev",
        "(3*sobolev[p])*indicator[x1]+constant",
    ],
)
def test_estimate_combined_kernel_follows_terms(spec):
    assert_estimates(
        create_filled_sum(
            parse_kernel(spec, NAMES), generate_history(["smooth", "tied", "tied"], 20)
        ),
        X,
    )


def test_estimate_no_part_has_one_is_none():
    running = create_python_sum(parse_kernel("features(p)+sobolev[x1]", NAMES), 3, 64)
    assert running.section(X).estimate is None


@pytest.mark.parametrize(
    ("spec", "quadratic"),
    [
        ("sobolev+2*gaussian:1[p]+features(p)", False),
        ("sobolev+gaussian:1", True),
        ("gaussian:1+sobolev", True),
        ("2*gaussian:1[p,x1]", True),
        ("sobolev*constant", False),
        ("sobolev[p]*(constant+indicator[x1])*(2*indicator[x2])", False),
        ("sobolev[p]*sobolev[x1]", True),
        ("indicator[x1]*sobolev*indicator[x2]", False),
        ("indicator[x1]*gaussian:1", True),
        ("expression(p*p')", True),
    ],
)
def test_quadratic_flag_combined_kernel_follows_parts(spec, quadratic):
    kernel = parse_kernel(spec, NAMES)
    assert create_python_sum(kernel, 3, 64).quadratic is quadratic
    assert kernel.create_plain_sum(3, 64).quadratic is True
