"""The root finder: a safeguarded secant search for a change of sign among the integers."""

from collections.abc import Callable, Iterator

from k29.arithmetic.fixed import nearest_divide

_CURVATURE_BITS = 4
"""A candidate is yielded early, assuming |f″/f′| < 2^4. The caller must verify it."""


def find_sign_changes(
    f: Callable[[int], int], lo: int, hi: int, f_lo: int, f_hi: int, start: int | None = None
) -> Iterator[int]:
    """Yield candidate sign changes of f. f(lo) and f(hi) must not have the same strict sign.

    The caller certifies each candidate, and requests the next if it fails. The search begins at
    `start`, or at the midpoint if that is not inside the bracket. The last candidates are a zero of
    f, or the two neighbours between which its sign changes. As in Brent's method, a secant step
    that leaves the bracket, or is not half as long as the step before last, is replaced by
    bisection.

    pre: lo < hi and f_lo == f(lo) and f_hi == f(hi) and f_lo * f_hi <= 0
    post: all(lo <= k <= hi for k in _)
    post: any(f(k) * f(min(k + 1, hi)) <= 0 for k in _)
    """
    close = hi - lo >> _CURVATURE_BITS
    k = start if start is not None and lo < start < hi else bisect_bracket(lo, hi)
    b = f_b = step = older_step = 0
    is_secant = False
    while hi - lo > 1:
        f_k = f(k)
        if not (f_k and f_lo and f_hi):
            yield k if not f_k else lo if not f_lo else hi
            return
        if (f_k > 0) == (f_lo > 0):
            lo, f_lo = k, f_k
        else:
            hi, f_hi = k, f_k
        if is_secant:
            a, f_a, step, older_step = b, f_b, abs(k - b), step
        else:
            a, f_a = (hi, f_hi) if k == lo else (lo, f_lo)
            step = older_step = 2 * (hi - lo) + 1
        b, f_b = k, f_k
        if is_secant := f_a != f_b:
            k = b - nearest_divide(f_b * (b - a), f_b - f_a)
            is_secant = lo <= k <= hi and 2 * abs(k - b) < older_step
        if is_secant and abs((k - a) * (k - b)) < close:
            yield k  # The secant's error is about f″/2f′ times the product of those two distances.
        k = clamp_to_bracket(k, lo, hi) if is_secant else bisect_bracket(lo, hi)
    yield from (lo, hi) if abs(f_lo) <= abs(f_hi) else (hi, lo)


def bisect_bracket(lo: int, hi: int) -> int:
    """An integer that halves a bracket, and is strictly inside it if any is.

    post: hi - lo < 2 or lo < _ < hi
    post: abs((_ - lo) - (hi - _)) <= 1
    """
    return (lo + hi) // 2


def clamp_to_bracket(k: int, lo: int, hi: int) -> int:
    """The integer nearest to k that is strictly inside a bracket, if any is.

    post: hi - lo < 2 or lo < _ < hi
    post: hi - lo < 2 or _ == min(max(k, lo + 1), hi - 1)
    """
    return lo + 1 if k <= lo else hi - 1 if k >= hi else k
