"""The pytest plugin that runs the tests on each mutant, in place of the default test loop."""

import ast
import gc
import json
import re
import sys
import time
from collections import Counter, defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis.internal.conjecture import providers
from tqdm import tqdm

from tests.mutation import trials
from tests.mutation.coverage import LineRecorder
lazy from tests.support.interpreter import interpret_entry_points

COMPILED_PACKAGES = "arithmetic", "fast_sums"
"""Their compiled functions run as plain Python, since a mutant takes seconds to compile."""
INTERPRETED_TIMEOUT_SECONDS = 3
"""A test of such a package is skipped if it takes more CPU time than this."""


@cache
def compile_original(path):
    source = path.read_bytes()
    return source, compile(source, str(path), "exec")


def find_reading_locations(mutant, path_by_file):
    """Each (file, line number) that mentions a global which the mutated statement assigns."""
    source, _ = compile_original(path_by_file[mutant.file])
    names = {
        node.id
        for statement in ast.parse(source).body
        if isinstance(statement, ast.Assign | ast.AnnAssign)
        and statement.lineno == mutant.statement_line_number
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    locations = set()
    for file, path in path_by_file.items():
        for line_number, line in enumerate(compile_original(path)[0].decode().split("\n"), 1):
            if not names.isdisjoint(re.findall(r"\w+", line)):
                locations.add((file, line_number))
    return locations


class MutationPlugin:
    """Appends one JSON line `[mutant ID, result]` to `results_path` for each of `mutants`."""

    def __init__(self, package, mutants, path_by_file, results_path, budget_seconds):
        self.package, self.mutants, self.path_by_file = package, mutants, path_by_file
        self.results_path, self.budget_seconds = results_path, budget_seconds
        self.kill_counts = defaultdict(Counter)
        """By file and function, the number of mutants that each test has killed."""
        self.passed_controls = set()

    def run_pytest(self, test_paths):
        for path in self.path_by_file.values():  # The files may be edited during the run.
            compile_original(path)
        trials.cache_module_code()
        if self.package in COMPILED_PACKAGES:
            interpret_entry_points(f"k29.{self.package}.")
        options = ["-qq", "-s", "--assert=plain", "--disable-plugin-autoload"]
        sys.exit(pytest.main([*options, *test_paths], [self]))

    def pytest_sessionstart(self):
        settings.register_profile("unshrunk", settings(), phases=[Phase.explicit, Phase.generate])
        settings.load_profile("unshrunk")
        # Hypothesis samples the source's constants, so a mutant would change the examples.
        providers._get_local_constants = lambda: providers._local_constants
        tqdm.monitor_interval = 0  # Its thread never ends, and would be running at each fork.
        self.recorder = LineRecorder(self.path_by_file)

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if "coq_library" not in item.fixturenames]

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            pytest.exit("test collection failed", returncode=1)
        self.session, self.items = session, {item.nodeid: item for item in session.items}
        self.measure_coverage()
        self.functions = trials.group_functions_by_file()
        for function in trials.find_caches():
            function.cache_clear()
        gc.freeze()
        with self.results_path.open("a", buffering=1) as results_file:
            for mutant in self.mutants:
                result = self.run_mutant(mutant)
                self.kill_counts[mutant.file, mutant.function][result] += 1
                results_file.write(json.dumps([mutant.id, result]) + "\n")
        return True

    def measure_coverage(self):
        """Run each test in this process, so that forks inherit its imports and compiled code."""
        for file in self.path_by_file:  # k29 imports lazily, and patching needs every function.
            import_module(
                "k29." + file.removesuffix(".py").replace("/", ".").removesuffix(".__init__")
            )
        self.import_locations, caches = self.recorder.pop_locations(), trials.find_caches()
        self.locations, self.cpu_seconds = {}, {}
        timeout_seconds = INTERPRETED_TIMEOUT_SECONDS if self.package in COMPILED_PACKAGES else 0
        for test, item in self.items.items():
            for function in caches:
                function.cache_clear()
            start = time.process_time()
            has_passed = trials.run_test_with_timeout(item, timeout_seconds)
            self.cpu_seconds[test] = time.process_time() - start
            locations = self.recorder.pop_locations()
            if has_passed:
                self.locations[test] = locations
            else:
                print(f"skipped (fails or times out on the original code): {test}", file=sys.stderr)
        self.recorder.stop()

    def run_mutant(self, mutant):
        """Return the test that kills `mutant`, "timeout", "crash", or None if it survives."""
        path = self.path_by_file[mutant.file]
        source, original = compile_original(path)
        locations = {(mutant.file, mutant.line_number), (mutant.file, mutant.statement_line_number)}
        mutated = compile(mutant.apply(source), str(path), "exec")
        if mutant.function and trials.can_patch(original, mutated):
            tests = self.select_tests(mutant, locations)
            arguments = original, self.functions.get(str(path), []), self.items
            result = self.run_trial(trials.run_patched_trial, arguments, original, mutated, tests)
            if result or locations.isdisjoint(self.import_locations):
                return result
        tests, arguments = self.select_tests(mutant, {mutant.file}), (self.session,)
        if not mutant.function:  # Other files may read a constant without executing its file.
            readers = self.select_tests(mutant, find_reading_locations(mutant, self.path_by_file))
            tests += [test for test in readers if test not in tests]
        return self.run_trial(trials.run_reimported_trial, arguments, original, mutated, tests)

    def run_trial(self, trial, arguments, original, mutated, tests):
        """A kill counts only if the control, the same trial on the original code, passes."""
        result = trials.run_in_fork(trial, *arguments, mutated, tests) if tests else None
        if not result:
            return None
        failed_test = tests[trials.get_last_test_index()]
        if (trial, failed_test) not in self.passed_controls:
            if failure := trials.run_in_fork(trial, *arguments, original, [failed_test]):
                print(f"skipped (control: {failure}): {failed_test[0]}", file=sys.stderr)
                del self.locations[failed_test[0]]
                remaining_tests = [test for test in tests if test != failed_test]
                return self.run_trial(trial, arguments, original, mutated, remaining_tests)
            self.passed_controls.add((trial, failed_test))
        return result

    def select_tests(self, mutant, locations):
        """The (test, CPU seconds) that execute `locations`, by expected cost, within the budget."""
        kill_counts = self.kill_counts[mutant.file, mutant.function]
        unit_test_file = f"test_{Path(mutant.file).stem}.py"

        def estimate_cost(test):
            weight = 1 + 20 * kill_counts[test] + 10 * (unit_test_file in test)
            return (self.cpu_seconds[test] + 0.003) / weight

        candidates = [
            test for test, each in self.locations.items() if not locations.isdisjoint(each)
        ]
        # A test that executes the same lines as a cheaper one is less likely to add a kill.
        repeat_counts, costs = Counter(), {}
        for test in sorted(candidates, key=estimate_cost):
            repeat_counts[self.locations[test]] += 1
            costs[test] = estimate_cost(test) * repeat_counts[self.locations[test]]
        tests, total_seconds = [], 0
        for test in sorted(candidates, key=costs.get):
            if total_seconds < self.budget_seconds:
                tests.append((test, self.cpu_seconds[test]))
                total_seconds += self.cpu_seconds[test]
        return tests
