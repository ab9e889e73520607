"""Benchmark the oracle. From the repository's root: python -m tests.benchmarks.oracle [PART...]

The parts are bugs, correct, targets, batch and audit. Times are CPU seconds, with the candidate.
"""

import json
import os
import subprocess
import sys
from tempfile import TemporaryDirectory
from time import monotonic, process_time

import numpy as np

import k29
from tests.oracle import players, target_players
from tests.oracle.bugs import BUGS, get_options
from tests.oracle.records import create_examples


def run_duel(player, *options):
    flags = [f"--{name}={value}" for name, value in get_options(player).items()]
    candidate = [sys.executable, "-m", "tests.oracle.bugs", player.__name__]
    with TemporaryDirectory() as directory:
        command = [sys.executable, "-m", "k29", "duel", "--json", f"--save={directory}/game.csv"]
        before, start = os.times(), monotonic()
        run = subprocess.run([*command, *flags, *options, "--", *candidate], capture_output=True)
    cpu, report = sum(os.times()[2:4]) - sum(before[2:4]), json.loads(run.stdout)
    row = f"{player.__name__:26}exit {run.returncode}{cpu:6.1f} s ({monotonic() - start:4.1f} wall)"
    if run.returncode:
        cause = (report.get("diagnosis") or {}).get("cause", "")
        row += f"  {report['failed_game']}, round {report['failed_round']} -> {report['rounds']}"
        row += f"  {cause}"
    print(row, flush=True)
    return run.returncode


def measure_bugs():
    caught = sum(run_duel(bug) == 1 for bug in BUGS.values())
    print(f"{caught} of {len(BUGS)} bugs caught")


def measure_correct():
    for name in [
        "Forecaster",
        "LeastRoot",
        "Scaled",
        "Predictor",
        "SquarePredictor",
        "LogPredictor",
    ]:
        run_duel(getattr(players, name))
    run_duel(players.Single, "--precision=float32")


def measure_targets():
    for player in *target_players.CORRECT, *target_players.FAULTY:
        start = process_time()
        verdict = k29.duel(player, **player.options).verdict
        print(f"{player.__name__:30}{verdict!s:10}{process_time() - start:5.1f} s", flush=True)


def measure_batch():
    candidate_seconds = 0.0

    def call_timed(objects, labels):
        nonlocal candidate_seconds
        start = process_time()
        forecasts = players.batch(objects, labels)
        candidate_seconds += process_time() - start
        return forecasts

    start = process_time()
    verdict = k29.duel(call_timed, shape="batch", lanes=256, rounds=1000).verdict
    verifier_seconds = process_time() - start - candidate_seconds
    seconds = f"k29 {verifier_seconds:.1f} s, candidate {candidate_seconds:.1f} s"
    print(f"256 games of 1,000 rounds: {verdict}; {seconds}")


def measure_audit():
    """k29's own forecasts, as floats; then the same with the last one wrong, and a round late."""
    labels, objects = create_examples(100_000)
    objects = objects + np.random.default_rng(1).random(objects.shape) * (0.5 - objects) / 64
    correct = np.array(k29.forecast(labels, objects).forecasts, float)
    records = {
        "correct": correct,
        "last move wrong": [*correct[:-1], 0.99],
        "late": [0.5, *correct[:-1]],
    }
    for name, forecasts in records.items():
        start = process_time()
        outcome = k29.audit(labels, objects, forecasts)
        cause = (outcome.details["diagnosis"] or {}).get("cause", "")
        print(f"100,000 rounds, {name}: {outcome.verdict} {cause}; {process_time() - start:.1f} s")


PARTS = {
    "bugs": measure_bugs,
    "correct": measure_correct,
    "targets": measure_targets,
    "batch": measure_batch,
    "audit": measure_audit,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
