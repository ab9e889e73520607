"""A fault that the player and the verifier share is caught, in the run and in its trace."""

import random
from fractions import Fraction as F

import pytest

import k29
from k29.errors import InternalError
from k29.fast_sums.features import FeatureSum
from k29.fast_sums.gaussian import GaussianSum
from k29.fast_sums.sobolev import SobolevSum
from tests.support.commands import run_command
from tests.support.coq import coq_library  # noqa: F401

RANDOM = random.Random(0)
OBJECTS = [F(RANDOM.randrange(65), 64) for _ in range(24)]
LABELS = [int(RANDOM.random() < x) for x in OBJECTS]


def plant_ignored_points(monkeypatch):
    add = SobolevSum.add

    def add_first_twelve(self, z, r):
        if self.count < 12:
            add(self, z, r)

    monkeypatch.setattr(SobolevSum, "add", add_first_twelve)
    return "sobolev"


def plant_doubled_diagonal(monkeypatch):
    get_section = SobolevSum.section

    def double_diagonal(get_terms):
        return lambda t: ((terms := get_terms(t))[0], 2 * terms[1])

    def get_faulty_section(self, x):
        section = get_section(self, x)
        return section._replace(
            terms=double_diagonal(section.terms), estimate=double_diagonal(section.estimate)
        )

    monkeypatch.setattr(SobolevSum, "section", get_faulty_section)
    return "sobolev"


def plant_wrong_constant(monkeypatch):
    initialize = GaussianSum.__init__

    def initialize_wider(self, sigma, *arguments):
        initialize(self, sigma * F(1001, 1000), *arguments)

    monkeypatch.setattr(GaussianSum, "__init__", initialize_wider)
    return "gaussian:1/2"


def plant_wrong_sign(monkeypatch):
    add = SobolevSum.add
    monkeypatch.setattr(SobolevSum, "add", lambda self, z, r: add(self, z, -r))
    return "sobolev"


FAULTS = plant_ignored_points, plant_doubled_diagonal, plant_wrong_constant, plant_wrong_sign


@pytest.fixture(params=FAULTS)
def faulty_trace(request, monkeypatch, tmp_path):
    """The trace of a default run with a planted fault, which stays planted."""
    path, kernel = tmp_path / "game.jsonl", request.param(monkeypatch)
    with pytest.raises(InternalError, match="but the specification gives"):
        k29.forecast(LABELS, OBJECTS, kernel=kernel, trace=path)
    return path


def test_specification_rejects_trace_of_planted_fault(faulty_trace):
    assert k29.verify(faulty_trace, independent=True).checks["proposition-2"] == "violated"


@pytest.mark.usefixtures("coq_library")
def test_coq_rejects_trace_of_planted_fault(faulty_trace):
    assert k29.certify(faulty_trace) == "violated"


def test_verify_with_planted_fault_exits_70_without_verdict(faulty_trace):
    result = run_command(f"verify {faulty_trace}")
    assert (result.exit_code, result.stdout) == (70, "")


def test_decide_audit_and_duel_with_planted_fault_raise(monkeypatch):
    forecasts = k29.forecast(LABELS, OBJECTS).forecasts
    plant_ignored_points(monkeypatch)
    for run in (
        lambda: k29.decide(LABELS, OBJECTS),
        lambda: k29.audit(LABELS, OBJECTS, forecasts),
        lambda: k29.duel(k29.K29, rounds=24),
    ):
        with pytest.raises(InternalError):
            run()


def test_python_kernel_is_cross_checked_by_the_defining_sum(monkeypatch):
    add = FeatureSum.add
    monkeypatch.setattr(FeatureSum, "add", lambda self, z, r: add(self, z, r / 2))
    with pytest.raises(InternalError, match="but the defining sum gives"):
        k29.forecast(LABELS, kernel=k29.Features(lambda p: [1, p]))


def test_json_lists_early_rounds_and_the_last():
    rounds = k29.forecast(LABELS, OBJECTS).to_json()["cross_checked_rounds"]
    assert (rounds[0], rounds[-1], len(rounds) > 2) == (1, 24, True)


def test_costly_kernel_is_cross_checked_before_the_last_round():
    kernel = "features(1, p)"
    costly = "features(" + ", ".join(["(" + "+".join(["1"] * 100) + ")/3000"] * 30) + ")"
    forecasts = k29.forecast(LABELS * 5, kernel="constant").forecasts
    short, long = (
        k29.audit(LABELS * 5, forecasts=forecasts, kernel=spec, rule="any").details
        for spec in (kernel, costly)
    )
    assert short["cross_checked_rounds"][-1] == 120
    assert 50 < long["cross_checked_rounds"][-1] < 120
