"""The CPU time of each command in this checkout, as a multiple of its time at a git revision.

python -m tests.benchmarks.regression --help
"""

import os
import resource
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import click

from tests.benchmarks.speed import K29, SEATTLE, write_data

ROOT_DIRECTORY = Path(__file__).parents[2]
RAIN = f"{SEATTLE} --label wet --objects rain_yesterday,temp_yesterday"
ONE_OBJECT, TWO_OBJECTS = "--label y --objects x1", "--label y --objects x1,x2"
CANDIDATE = f"{sys.executable} {ROOT_DIRECTORY / 'docs' / 'candidates' / 'forecaster.py'}"
ROUND_COUNTS = 100, 2000, 20_000

COMMANDS = {
    "help": "--help",
    "README": f"forecast {RAIN} --trace rain.jsonl",
    "forecast 100": f"forecast 100.csv {ONE_OBJECT}",
    "forecast 20,000": f"forecast 20000.csv {ONE_OBJECT}",
    "forecast 20,000, K = 2": f"forecast 20000.csv {TWO_OBJECTS}",
    "forecast gaussian": f"forecast 2000.csv {ONE_OBJECT} --kernel gaussian:0.3",
    "forecast polynomial": f"forecast 2000.csv {TWO_OBJECTS} --kernel polynomial:3",
    "forecast --calibration": f"forecast {RAIN} --calibration",
    "decide": f"decide {RAIN}",
    "decide log": f"decide {RAIN} --loss log",
    "verify README": "verify old-rain.jsonl",
    "verify 20,000": "verify old-20000.jsonl",
    "audit 2,000": "audit 2000.csv --label y --forecast x2 --objects x1",
    "audit 20,000": "audit 20000.csv --label y --forecast x2 --objects x1",
    "gamble 20,000": "gamble 20000.csv --label y --forecast x1 --sceptic strong-law",
    "duel": f"duel --seed 1 -- {CANDIDATE}",
    "refute theorem": "refute theorem --constant 0.6",
    "refute proposition-1": "refute proposition-1 --constant 0.77",
    "report README": "report old-rain.jsonl -o page.html",
    "report 20,000": "report old-20000.jsonl -o page.html",
}
"""The traces that are read were written by the old revision."""


def measure_command(source_directory, arguments, directory):
    """Return the CPU seconds of one run. Bytecode is cached, as it is in an installed package."""
    environment = os.environ | {
        "PYTHONPATH": str(source_directory),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(directory / "bytecode"),
    }
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(
        [*K29, *arguments.split()], cwd=directory, env=environment, capture_output=True, text=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode > 1:
        raise click.ClickException(
            f"k29 {arguments} exited with {result.returncode}: {result.stderr}"
        )
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def extract_source(revision, directory):
    archive = directory / "source.tar"
    command = ["git", "archive", "--output", archive, revision, "reference"]
    subprocess.run(command, cwd=ROOT_DIRECTORY, check=True)
    with tarfile.open(archive) as file:
        file.extractall(directory)
    return directory / "reference"


@click.command()
@click.argument("revision")
@click.option("--only", default="", help="Run the commands whose names contain this text.")
@click.option("--repeat", default=3, help="Each time is the least of this many alternating runs.")
def main(revision, only, repeat):
    """Print the seconds at REVISION, the seconds here, and their ratio."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        sources = extract_source(revision, directory), ROOT_DIRECTORY / "reference"
        for round_count in ROUND_COUNTS:
            write_data(directory / f"{round_count}.csv", "smooth", 2, round_count)
        for data, trace in (RAIN, "rain"), (f"20000.csv {ONE_OBJECT}", "20000"):
            measure_command(sources[0], f"forecast {data} --trace old-{trace}.jsonl", directory)
        for label, arguments in COMMANDS.items():
            if only in label:
                runs = [
                    [measure_command(source, arguments, directory) for source in sources]
                    for _ in range(repeat)
                ]
                old, new = map(min, zip(*runs, strict=True))
                print(f"{label:24}{old:7.2f} s{new:7.2f} s{new / old:7.2f}×", flush=True)


if __name__ == "__main__":
    main()
