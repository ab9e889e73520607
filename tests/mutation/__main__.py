"""The command line of mutation testing; see docs/contributing.md."""

import json
import os
import sys
from collections import Counter
from multiprocessing import get_context
from pathlib import Path

import click

from tests.mutation.mutants import generate_mutants
from tests.mutation.plugin import MutationPlugin

ROOT_DIRECTORY = Path(__file__).resolve().parents[2]
SOURCE_DIRECTORY = ROOT_DIRECTORY / "reference" / "k29"
TEST_PATHS = {
    "verification": (
        "tests/verification",
        "tests/api/test_aggregate.py",
        "tests/api/test_direct_judges.py",
        "tests/api/test_verify.py",
        "tests/oracle/test_auditing.py",
        "tests/oracle/test_verdicts.py",
    ),
    "spaces": ("tests/spaces",),
    "claims": ("tests/claims", "tests/api/test_laws.py", "tests/api/test_trees.py"),
    "kernels": ("tests/kernels",),
    "arithmetic": ("tests/arithmetic",),
    "expressions": ("tests/expressions",),
    "fast_sums": ("tests/fast_sums",),
}
STATUSES = ("killed", "timeout", "equivalent", "tuning", "missed", "unexamined")
REQUIRED_KILL_RATE = 0.95


def find_source_files(package):
    """Each path of `package`, by its name relative to `SOURCE_DIRECTORY`."""
    paths = sorted((SOURCE_DIRECTORY / package).rglob("*.py"))
    return {path.relative_to(SOURCE_DIRECTORY).as_posix(): path for path in paths}


def list_mutants(package):
    files = find_source_files(package).items()
    return [mutant for file, path in files for mutant in generate_mutants(file, path.read_bytes())]


def read_results(results_path):
    """The latest result of each mutant, by ID. A survivor's is None."""
    return dict(map(json.loads, results_path.read_text().splitlines()))


def read_labels():
    """The label of each examined survivor, by ID."""
    paths = Path(__file__).parent.glob("survivors/*.tsv")
    rows = [line.split("\t") for path in paths for line in path.read_text("utf-8").splitlines()]
    return {row[0]: row[1] for row in rows}


def run_mutants(package, mutants, test_paths, results_path, budget_seconds):
    """Each package has its own process, because coverage must include the package's import."""
    plugin = MutationPlugin(
        package, mutants, find_source_files(package), results_path, budget_seconds
    )
    process = get_context("fork").Process(target=plugin.run_pytest, args=[test_paths])
    process.start()
    process.join()
    if process.exitcode:
        raise click.ClickException(f"pytest exited with code {process.exitcode} for {package}")


def print_report(package, mutant_count, sample, results):
    """Print the unexamined survivors and the counts, and return the kill rate of `sample`."""
    labels, counts = read_labels(), Counter()
    for mutant in sorted(sample, key=lambda mutant: (mutant.file, mutant.line_number)):
        if result := results[mutant.id]:
            status = "timeout" if result == "timeout" else "killed"
        else:
            status = labels.get(mutant.id, "unexamined")
        counts[status] += 1
        if status == "unexamined":
            print(mutant.id, f"{mutant.file}:{mutant.line_number}", mutant.text, sep="\t")
    kill_rate = (counts["killed"] + counts["timeout"]) / len(sample)
    totals = ", ".join(f"{counts[status]} {status}" for status in STATUSES)
    print(f"{package}: {len(sample)} of {mutant_count} mutants; {totals}; rate {kill_rate:.1%}")
    return kill_rate


@click.command()
@click.argument("packages", nargs=-1, type=click.Choice(list(TEST_PATHS)))
@click.option("--state", required=True, type=Path, help="The results directory. A run resumes.")
@click.option("--share", default=1.0, help="The fraction of the mutants to sample.")
@click.option("--budget", default=1.0, help="CPU seconds of tests to run on one mutant.")
@click.option("--again", is_flag=True, help="Retry the survivors that are missed or unexamined.")
@click.option("--file", "files", multiple=True, help="Mutate only the paths that contain this.")
@click.option("--tests", multiple=True, help="Run this test path in place of the package's tests.")
def main(packages, state, share, budget, again, files, tests):
    """Exit with code 0 if each package's tests kill 95 % of all its sampled mutants."""
    state.mkdir(parents=True, exist_ok=True)
    results_path = state.resolve() / "results.jsonl"
    results_path.touch()
    results, labels, kill_rates = read_results(results_path), read_labels(), []
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # A fork may deadlock if another thread runs.
    os.chdir(ROOT_DIRECTORY)
    sys.path.insert(0, str(SOURCE_DIRECTORY.parent))

    def is_pending(mutant):
        if mutant.id not in results:
            return True
        return again and not results[mutant.id] and labels.get(mutant.id, "missed") == "missed"

    for package in packages or TEST_PATHS:
        mutants = list_mutants(package)
        sample = [mutant for mutant in mutants if int(mutant.id, 16) < share * 16**8]
        if files:
            sample = [mutant for mutant in sample if any(file in mutant.file for file in files)]
        if not sample:
            raise click.ClickException(f"--share and --file select no mutant of {package}")
        if pending := sorted(filter(is_pending, sample), key=lambda mutant: mutant.id):
            run_mutants(package, pending, tests or TEST_PATHS[package], results_path, budget)
            results = read_results(results_path)
        kill_rates.append(print_report(package, len(mutants), sample, results))
    sys.exit(min(kill_rates) < REQUIRED_KILL_RATE)


if __name__ == "__main__":
    main()
