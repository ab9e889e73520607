"""Runs tests against mutated code, in forks of a pytest session that has collected them."""

import gc
import mmap
import os
import pickle
import resource
import signal
import sys
from functools import _lru_cache_wrapper, cache
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType

from _pytest.runner import runtestprotocol

MEMORY_LIMIT_BYTES = 3 << 30
TEST_TIMEOUT_SECONDS = 0.3
"""CPU seconds that a test may take beyond 4 times its duration on the original code."""
IMPORT_TIMEOUT_SECONDS = 5
_test_index = memoryview(mmap.mmap(-1, 8)).cast("q")
"""Shared with the forks, so that it outlives a timeout or a crash."""


def get_last_test_index():
    """The index, in its `tests`, of the test that the latest trial started last."""
    return _test_index[0]


def run_in_fork(function, *arguments):
    """Return `function(*arguments)` from a child process, or "timeout" or "crash"."""
    read_descriptor, write_descriptor = os.pipe()
    if not (child_pid := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
            for descriptor in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            with open(write_descriptor, "wb") as pipe:
                pickle.dump(function(*arguments), pipe)
        finally:
            os._exit(0)
    os.close(write_descriptor)
    with open(read_descriptor, "rb") as pipe:
        payload = pipe.read()
    has_timed_out = os.waitpid(child_pid, 0)[1] == signal.SIGPROF
    if payload:
        return pickle.loads(payload)
    return "timeout" if has_timed_out else "crash"


def find_instances(object_type):
    return [instance for instance in gc.get_objects() if type(instance) is object_type]


def find_caches():
    functions = find_instances(_lru_cache_wrapper)
    return [function for function in functions if str(function.__module__).startswith("k29")]


def group_functions_by_file():
    functions = {}
    for function in find_instances(FunctionType):
        functions.setdefault(function.__code__.co_filename, []).append(function)
    return functions


def run_test(item):
    """Return whether the pytest item passes."""
    item.repr_failure = item._repr_failure_py = lambda *_, **__: ""  # Tracebacks are slow.
    return not any(report.failed for report in runtestprotocol(item, log=False))


def run_test_with_timeout(item, timeout_seconds):
    """`run_test` in this process. A test that exceeds `timeout_seconds` of CPU time fails."""
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    try:
        _set_cpu_timeout(timeout_seconds)
        return run_test(item)
    except KeyboardInterrupt:
        if signal.getitimer(signal.ITIMER_PROF)[0] or not timeout_seconds:
            raise  # The user pressed Ctrl-C.
        item.session._setupstate.teardown_exact(None)
        return False
    finally:
        _set_cpu_timeout(0)
        signal.signal(signal.SIGPROF, signal.SIG_DFL)


def cache_module_code():
    """Keep each module's code object, so that a fork imports k29 again without compiling it."""
    get_code = SourceFileLoader.get_code
    get_cached_code = cache(lambda name, path: get_code(SourceFileLoader(name, path), name))
    SourceFileLoader.get_code = lambda self, name: get_cached_code(name, self.path)


def override_imports(code_by_path):
    """Unload k29 and its tests. The next import of a path in `code_by_path` runs that code."""
    for name in [name for name in sys.modules if name.partition(".")[0] in ("k29", "tests")]:
        del sys.modules[name]
    get_code = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda self, name: (
        code_by_path.get(self.path) or get_code(self, name)
    )


def run_patched_trial(original, functions, items, mutated, tests):
    """Replace the code objects of `functions`, which needs no import. Return the failing test."""
    replacements = dict(zip(_iterate_code(original), _iterate_code(mutated), strict=True))
    for function in functions:
        function.__code__ = replacements.get(function.__code__, function.__code__)
    return _find_first_failure(tests, items.get, base_timeout=TEST_TIMEOUT_SECONDS)


def can_patch(original, mutated):
    def list_signatures(module):
        return [(code.co_qualname, code.co_freevars) for code in _iterate_code(module)]

    return list_signatures(original) == list_signatures(mutated)


def _iterate_code(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_code(constant)


def run_reimported_trial(session, mutated, tests):
    """Import k29 again, for a mutation of code that runs at import. Return the failing test."""
    override_imports({mutated.co_filename: mutated})
    items, collected_files = {}, set()

    def collect_item(test):
        if (file := test.partition("::")[0]) not in collected_files:
            collected_files.add(file)
            _set_cpu_timeout(IMPORT_TIMEOUT_SECONDS)
            items.update({item.nodeid: item for item in session.perform_collect([file])})
        return items.get(test)

    return _find_first_failure(tests, collect_item, base_timeout=IMPORT_TIMEOUT_SECONDS)


def _find_first_failure(tests, get_item, base_timeout):
    for index, (test, cpu_seconds) in enumerate(tests):
        _test_index[0] = index
        item = get_item(test)
        _set_cpu_timeout(base_timeout + 4 * cpu_seconds)
        if item is None or not run_test(item):
            return test
    return None


def _set_cpu_timeout(seconds):
    signal.setitimer(signal.ITIMER_PROF, seconds)
