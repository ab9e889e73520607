"""The on-disk cache of machine code is used, and never outlives the source that it inlines."""

import importlib.util
import sys

import numba
import pytest

from k29.arithmetic.double_word import compilation

ENTRY_POINT = """
from k29.arithmetic.double_word.compilation import compile_entry_point
from cached_helper import get_divisor

@compile_entry_point
def divide(x):
    return x / get_divisor()
"""
HELPER = """
from k29.arithmetic.double_word.compilation import compile_inline

@compile_inline
def get_divisor():
    return {}
"""


@pytest.fixture
def load_entry_point(tmp_path, monkeypatch):
    """Import a module as a new process would, after writing the helper that it inlines."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def load_modules(divisor):
        compilation._compute_digest.cache_clear()
        sources = {"cached_helper": HELPER.format(divisor), "cached_entry": ENTRY_POINT}
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
            spec = importlib.util.spec_from_file_location(name, tmp_path / f"{name}.py")
            monkeypatch.setitem(sys.modules, name, importlib.util.module_from_spec(spec))
            exec(compile(source, spec.origin, "exec"), vars(sys.modules[name]))
        return sys.modules["cached_entry"].divide

    return load_modules


def test_compile_entry_point_cache_is_reused_until_inlined_file_changes(load_entry_point):
    for divisor, expected, hit_count in (2.0, 0.5, 0), (2.0, 0.5, 1), (0.0, float("inf"), 0):
        divide = load_entry_point(divisor)
        assert (divide(1.0), divide.stats.cache_hits.total()) == (expected, hit_count)
