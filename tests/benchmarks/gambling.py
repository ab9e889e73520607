"""Benchmark `gamble`: python tests/benchmarks/gambling.py {false-alarms,power,speed}."""

import argparse
import math
from fractions import Fraction
from time import process_time

import mpmath
import numpy as np

import k29

LEVEL = 0.05
ROUND_COUNT = 1000
TEST_INTERVAL, FIRST_TEST_ROUND = 10, 100


def shift_log_odds(p, shift=0.0, slope=1.0):
    return 1 / (1 + np.exp(-shift) * ((1 - p) / p) ** slope)


def draw_uniform_forecasts(rng):
    return rng.uniform(0.1, 0.9, ROUND_COUNT)


def draw_rare_forecasts(rng):
    return 10 ** rng.uniform(-3, -1.5, ROUND_COUNT)


TIMES = np.linspace(0, 1, ROUND_COUNT)
# Each scenario has its forecasts, its true probabilities for an effect size, and two effect sizes.
SCENARIOS = {
    "biased": (draw_uniform_forecasts, shift_log_odds, (0.25, 0.35)),
    "overconfident": (draw_uniform_forecasts, lambda p, b: shift_log_odds(p, 0, b), (0.75, 0.65)),
    "oscillating": (
        draw_uniform_forecasts,
        lambda p, a: shift_log_odds(p, a * np.sin(25 * p)),
        (0.45, 0.6),
    ),
    "rare events": (draw_rare_forecasts, lambda p, factor: factor * p, (2, 3)),
    "drifting": (
        draw_uniform_forecasts,
        lambda p, a: shift_log_odds(p, a * (2 * TIMES - 1)),
        (0.5, 0.7),
    ),
}


def run_spiegelhalter(y, p):
    """Return the two-sided p-value of Spiegelhalter's z."""
    z = np.sum((y - p) * (1 - 2 * p)) / np.sqrt(np.sum((1 - 2 * p) ** 2 * p * (1 - p)))
    return math.erfc(abs(z) / math.sqrt(2))


def run_hosmer_lemeshow(y, p):
    """Return the p-value over deciles of p, with 10 degrees of freedom since nothing is fitted."""
    statistic = 0.0
    for group in np.array_split(np.argsort(p), 10):
        expected = p[group].sum()
        statistic += (y[group].sum() - expected) ** 2 / (expected * (1 - expected / len(group)))
    return float(mpmath.fp.gammainc(5, statistic / 2, regularized=True))


CLASSICAL_TESTS = run_spiegelhalter, run_hosmer_lemeshow


def run_likelihood(y, p):
    """Return whether capital reaches 1/LEVEL in any round."""
    sceptic = k29.LikelihoodSceptic()
    for label, forecast in zip(y.tolist(), p.tolist(), strict=True):
        sceptic.stake((), Fraction(forecast))
        sceptic.observe(label)
        if sceptic.capital >= round(1 / LEVEL):
            return True
    return False


def find_least_p_values(y, p):
    """Return each classical test's least p-value when it is repeated as the rounds arrive."""
    round_counts = range(FIRST_TEST_ROUND, ROUND_COUNT + 1, TEST_INTERVAL)
    return [min(test(y[:n], p[:n]) for n in round_counts) for test in CLASSICAL_TESTS]


def simulate_games(draw_forecasts, get_probabilities, game_count, seed):
    rng = np.random.default_rng(seed)
    for _ in range(game_count):
        p = draw_forecasts(rng)
        yield (rng.random(ROUND_COUNT) < get_probabilities(p)).astype(int), p


def print_row(title, rejections):
    rates = np.mean(rejections, axis=0)
    print(f"| {title} | " + " | ".join(f"{100 * rate:.1f}" for rate in rates) + " |", flush=True)


def measure_false_alarms():
    print("| Forecasts | likelihood | S, fixed n | HL, fixed n | S, stopping | HL, stopping |")
    for title, draw in ("uniform", draw_uniform_forecasts), ("rare events", draw_rare_forecasts):
        rejections = [
            [run_likelihood(y, p)]
            + [test(y, p) <= LEVEL for test in CLASSICAL_TESTS]
            + [p_value <= LEVEL for p_value in find_least_p_values(y, p)]
            for y, p in simulate_games(draw, lambda p: p, 200, seed=1)
        ]
        print_row(title, rejections)


def measure_power():
    """The last two columns use the thresholds that give 5 % false alarms under stopping."""
    print("| Scenario | likelihood | S, fixed n | HL, fixed n | S, stopping | HL, stopping |")
    thresholds = {}
    for draw in draw_uniform_forecasts, draw_rare_forecasts:
        games = simulate_games(draw, lambda p: p, 400, seed=2)
        thresholds[draw] = np.quantile(
            [find_least_p_values(*game) for game in games], LEVEL, axis=0
        )
    for title, (draw, get_probabilities, sizes) in SCENARIOS.items():
        for size in sizes:
            games = simulate_games(draw, lambda p, f=get_probabilities, a=size: f(p, a), 80, seed=3)
            rejections = [
                [run_likelihood(y, p)]
                + [test(y, p) <= LEVEL for test in CLASSICAL_TESTS]
                + list(find_least_p_values(y, p) <= thresholds[draw])
                for y, p in games
            ]
            print_row(f"{title}, {size}", rejections)


def measure_speed():
    rng = np.random.default_rng(0)
    p = rng.uniform(0.1, 0.9, 100_000)
    y = (rng.random(len(p)) < p + 0.05).astype(int)
    runs = [(name, None) for name in ("likelihood", "strong-law", "unbanked", "calibration")]
    for sceptic, objects in [*runs, ("likelihood", rng.normal(size=(len(p), 3)))]:
        start = process_time()
        outcome = k29.gamble(y, p, objects=objects, sceptic=sceptic)
        dimension = outcome.settings.get("dimension", 0)
        print(f"| {sceptic} | {dimension} | {process_time() - start:.0f} s |", flush=True)


if __name__ == "__main__":
    benchmarks = {
        "false-alarms": measure_false_alarms,
        "power": measure_power,
        "speed": measure_speed,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    benchmarks[parser.parse_args().benchmark]()
