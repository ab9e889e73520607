"""Compilation with numba: the options, the on-disk cache, and the fused multiply-add.

No function is compiled with fast-math, so LLVM neither reorders nor contracts floating-point
operations, and every result has the same bits on every IEEE 754 machine.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core.base import BaseContext
from numba.core.caching import (
    CompileResultCacheImpl,
    FunctionCache,
    InTreeCacheLocator,
    UserProvidedCacheLocator,
    UserWideCacheLocator,
)
from numba.core.cgutils import get_or_insert_function
from numba.core.types import Type
from numba.core.typing.context import Context
from numba.core.typing.templates import Signature
from numba.extending import intrinsic, register_jitable

type Definition = tuple[Signature, Callable[..., ir.Value]]
"""An intrinsic's signature, and the function that generates its code."""

# Division by zero gives inf or NaN. No compiled function allocates, so none counts references.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


@cache
def _compute_digest(directory: Path) -> str:
    """A hash of what compiled code in `directory` may call: that directory and this package."""
    paths = sorted({*directory.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


class _SourceDigestMixin:
    """numba invalidates a function with its own file only, but ours inline other files' code."""

    _py_file: str

    def get_source_stamp(self) -> str:
        return _compute_digest(Path(self._py_file).parent)

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return f"k29-{_compute_digest(Path(py_file).parent)}"


class _ConfiguredLocator(_SourceDigestMixin, UserProvidedCacheLocator):
    """The directory NUMBA_CACHE_DIR, if that is set."""


class _UserLocator(_SourceDigestMixin, UserWideCacheLocator):
    """The user's cache directory."""


class _PackageLocator(_SourceDigestMixin, InTreeCacheLocator):
    """The package's __pycache__ directory."""


class _CacheImplementation(CompileResultCacheImpl):
    _locator_classes = [_ConfiguredLocator, _UserLocator, _PackageLocator]  # noqa: RUF012


class _Cache(FunctionCache):
    _impl_class: Any = _CacheImplementation

    def load_overload(self, signature: Signature, target_context: BaseContext) -> Any:
        """numba first loads its whole compiler, which cached code does not need: 0.3 s, 50 MB."""
        with suppress(OSError):
            return self._load_overload(signature, target_context)  # type: ignore[no-untyped-call]


def compile_entry_point[F: Callable[..., Any]](function: F) -> F:
    """Compile a function on its first call from Python, and cache the code."""
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # If no directory is writable, every process compiles.
        dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(F, dispatcher)


def compile_inline[F: Callable[..., Any]](function: F) -> F:
    """Let compiled code call a scalar function, inlined so that the caller's loop vectorises."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def compile_subroutine[F: Callable[..., Any]](function: F) -> F:
    """Let compiled code call a function."""
    return register_jitable(**_OPTIONS)(function)


def call_llvm_intrinsic(name: str, builder: ir.IRBuilder, *operands: ir.Value) -> ir.Value:
    """Generate a call to llvm.NAME, whose result has the type of its last operand."""
    result_type = operands[-1].type
    suffix = f"v{result_type.count}f64" if isinstance(result_type, ir.VectorType) else "f64"
    function_type = ir.FunctionType(result_type, [operand.type for operand in operands])
    function = get_or_insert_function(builder.module, function_type, f"llvm.{name}.{suffix}")
    return builder.call(function, operands)


def define_intrinsic(signature: Signature, generate_code: Callable[..., ir.Value]) -> Definition:
    """Define an intrinsic whose code is `generate_code(builder, *operands)`."""
    return signature, lambda context, builder, _, operands: generate_code(builder, *operands)


def _define_fma(typing_context: Context, a: Type, b: Type, c: Type) -> Definition:
    operand_type = numba.float64 if isinstance(a, numba.types.Number) else a
    signature = operand_type(operand_type, operand_type, operand_type)
    return define_intrinsic(signature, partial(call_llvm_intrinsic, "fma"))


fma = cast(Callable[[float, float, float], float], intrinsic(_define_fma))
"""a·b + c with one rounding: IEEE 754's fusedMultiplyAdd, in software if the CPU lacks it."""
