"""CPU seconds for expert advice: `python tests/benchmarks/experts.py aggregate|direct ROUNDS`."""

import random
import sys
from fractions import Fraction
from time import process_time

import k29


def measure_aggregate(round_count):
    rng = random.Random(1)
    probabilities = [rng.random() for _ in range(round_count)]
    labels = [int(rng.random() < q) for q in probabilities]
    experts = {
        f"noise {size}": [(1 - size) * q + size * rng.random() for q in probabilities]
        for size in (0.1, 0.11, 0.12)
    }
    for loss in "square", "log":
        start = process_time()
        verdict = k29.aggregate(labels, experts, loss=loss).verdict
        print(f"{loss:18}{process_time() - start:6.1f}  {verdict}")


def measure_direct(round_count):
    rng = random.Random(1)
    noisy = [rng.random() < 0.3 for _ in range(round_count)]
    periodic = ([0, 1, 1] * round_count)[:round_count]
    strategies = [Fraction(k, 10) for k in range(1, 7)] + [
        k29.KrichevskyTrofimov(k) for k in range(4)
    ]
    markov = k29.Countable(k29.KrichevskyTrofimov)
    for name, player_type, verifier_type, arguments, loss, labels in [
        ("Bayes, exact", k29.BayesMixture, k29.BayesJudge, [strategies], "log", noisy),
        ("Bayes, 64 bits", k29.BayesMixture, k29.BayesJudge, [strategies, None, 64], "log", noisy),
        ("Bayes, countable", k29.BayesMixture, k29.BayesJudge, [markov], "log", noisy),
        (
            "Aggregating",
            k29.AggregatingAlgorithm,
            k29.AggregatingJudge,
            [strategies],
            "square",
            noisy,
        ),
        (
            "Weak",
            k29.WeakAggregatingAlgorithm,
            k29.WeakAggregatingJudge,
            [strategies],
            "absolute",
            noisy,
        ),
        ("Levin", k29.LevinPredictor, k29.LevinJudge, [], "log", periodic),
    ]:
        start = process_time()
        rounds = list(k29.decision_protocol(k29.Recorded(labels), player_type(*arguments), loss))
        play_end = process_time()
        verdict = verifier_type(*arguments).check(rounds).verdict
        print(f"{name:18}{play_end - start:6.1f}{process_time() - play_end:6.1f}  {verdict}")


if __name__ == "__main__":
    {"aggregate": measure_aggregate, "direct": measure_direct}[sys.argv[1]](int(sys.argv[2]))
