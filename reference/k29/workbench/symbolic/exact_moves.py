"""All the safe moves of a round, as exact algebraic numbers, when the kernel is rational."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

lazy from sympy import Rational

from k29.arithmetic.enclosure import PRECISION
from k29.arithmetic.exact import HALF, ONE, ZERO, Number, Point, quote_value
from k29.arithmetic.vectors import compute_inner_product
from k29.errors import IllegalMove, InputError
from k29.expressions.sympy_backend import SympyExpression, format_sympy
from k29.games.moves import as_label, as_probability, validate_move
from k29.games.rounds import Move
from k29.games.targets import BINARY, Target
from k29.kernels.base import Kernel
from k29.kernels.combinations import OnCoordinates, Product, Scaled, Sum
from k29.kernels.points import as_point
from k29.kernels.specs import as_kernel
from k29.kernels.stakes import Rule, compute_k29_stake
from k29.kernels.user_defined import Expression, Features
from k29.workbench.symbolic.statements import convert_formula
from k29.workbench.symbolic.terms import Refusal, as_term
lazy from k29.workbench.symbolic.pieces import (
    FIELD,
    RationalFunction,
    evaluate_piece,
    find_pieces,
    find_roots_between,
)

type Operand = Any
"""A Fraction or a `SymbolicNumber`, which the kernels' code takes for one."""
type SymbolicPoint = tuple[Operand, ...]


@dataclass(frozen=True)
class SafeMoves:
    """Every p in [0, 1] whose gain is exactly 0. All numbers are sympy's.

    Examples
    --------
    >>> exact_safe_moves("constant").points
    (1/2,)
    """

    points: tuple[SympyExpression, ...]
    """The isolated safe moves, in order."""
    intervals: tuple[tuple[SympyExpression, SympyExpression], ...]
    """The closed intervals on which S ≡ 0, in order."""
    pieces: tuple[tuple[SympyExpression, SympyExpression, SympyExpression], ...]
    """S itself: (lo, hi, its formula in p from lo to hi)."""

    def __str__(self) -> str:
        intervals = (
            f"all of [{format_sympy(lo)}, {format_sympy(hi)}]" for lo, hi in self.intervals
        )
        return ", ".join([*map(format_sympy, self.points), *intervals])


def exact_safe_moves(
    kernel: Kernel | str,
    past: Iterable[Sequence[object]] = (),
    x: Number | Sequence[Number] = (),
    rule: Rule | str = Rule.K29,
    *,
    target: Target | str = BINARY,
) -> SafeMoves:
    """Find every safe move of a round: the roots of Sₙ, with 0 if Sₙ(0) < 0 and 1 if Sₙ(1) > 0.

    Parameters
    ----------
    kernel : Kernel or str
        A kernel that is a rational function of p between rational kinks.
    past : iterable
        The earlier rounds, each a `Move` or a triple (x, p, y).
    x : number or sequence of numbers
        The object of the round.
    rule : Rule or str
        "k29" or "original".
    target : Target or str
        Only "probability" is supported. Any other is an `InputError`.

    Returns
    -------
    SafeMoves
        The moves, as algebraic numbers.

    Examples
    --------
    >>> print(exact_safe_moves("constant", [((), "1/2", 1)]))
    1
    """
    (target if isinstance(target, Target) else Target(target)).require_binary("symbolic help")
    x, rule = as_point(x), Rule(rule)
    kernel = as_kernel(kernel, len(x))
    rounds = _validate_rounds(kernel, past, x)
    try:
        return _find_safe_moves(_compute_stake_pieces(kernel, rounds, x, rule))
    except Refusal:
        raise InputError(
            "exact safe moves need a kernel that is rational, such as fermi-sobolev or "
            "polynomial:DEGREE; for any other, k29.isolate_roots encloses the roots of S"
        ) from None


def _validate_rounds(
    kernel: Kernel, past: Iterable[Sequence[object]], x: Point
) -> list[tuple[Point, Fraction]]:
    rounds = []
    for n, move in enumerate(past, 1):
        if not (isinstance(move, Move) or (isinstance(move, Sequence) and len(move) == 3)):
            raise InputError(f"round {n} is {quote_value(move)}, not a Move or a triple (x, p, y)")
        p = validate_move(as_probability, move[1], "Forecaster", n)
        z = (p, *validate_move(as_point, move[0], "Reality", n))
        if len(z) - 1 != len(x):
            cause = f"the object has {len(z) - 1} coordinates, not {len(x)} as x has"
            raise IllegalMove("Reality", n, cause)
        validate_move(kernel.check, z, "Reality", n)
        rounds.append((z, validate_move(as_label, move[2], "Reality", n) - p))
    validate_move(kernel.check, (HALF, *x), "Reality", len(rounds) + 1)
    return rounds


def _compute_stake_pieces(
    kernel: Kernel, rounds: list[tuple[Point, Fraction]], x: Point, rule: Rule
) -> list[tuple[Fraction, Fraction, RationalFunction]]:
    """Return Sₙ between its kinks, by evaluating the kernel at the symbol p."""

    def compute_diagonal_term(p: Operand) -> Operand:
        return compute_k29_stake(ZERO, _evaluate_on_symbols(kernel, (p, *x), (p, *x)), p)

    def compute_past_term(z: Point, r: Fraction, p: Operand) -> Operand:
        return as_term(_evaluate_on_symbols(kernel, (p, *x), z)) * r

    terms = [partial(compute_past_term, z, r) for z, r in rounds if r]
    if rule is Rule.K29:
        terms.append(partial(compute_diagonal_term))
    changes = defaultdict(lambda: FIELD.zero, {ZERO: FIELD.zero, ONE: FIELD.zero})
    for term in terms:
        for lo, hi, piece in find_pieces(term):
            changes[lo] += piece
            changes[hi] -= piece
    kinks = sorted(p for p, change in changes.items() if change or p in (0, 1))
    total, cells = FIELD.zero, []
    for lo, hi in pairwise(kinks):
        total += changes[lo]
        cells.append((lo, hi, total))
    return cells


def _find_safe_moves(cells: list[tuple[Fraction, Fraction, RationalFunction]]) -> SafeMoves:
    first = cells[0][2]
    points = [Rational(0)] if first and evaluate_piece(first, ZERO) <= 0 else []
    for (lo, hi, piece), following in zip(cells, [*cells[1:], None], strict=True):
        if piece:
            points += find_roots_between(piece.numer, lo, hi)
            last = evaluate_piece(piece, hi)
            # The end of an interval on which S ≡ 0 belongs to that interval.
            if last >= 0 if following is None else last == 0 and following[2]:
                points.append(Rational(hi))
    formulas = [(Rational(lo), Rational(hi), piece.as_expr()) for lo, hi, piece in cells]
    intervals = [(lo, hi) for lo, hi, formula in formulas if formula == 0]
    return SafeMoves(tuple(points), tuple(intervals), tuple(formulas))


def _evaluate_on_symbols(kernel: Kernel, a: SymbolicPoint, b: SymbolicPoint) -> Operand:
    """Return `kernel.value`, without the numeric checks of users' kernels, which symbols fail."""
    if isinstance(kernel, Features | Expression):
        kernel.c_squared(len(a))  # This refuses a kernel that does not fit the dimension.
    match kernel:
        case Sum() | Product():
            left, right = (_evaluate_on_symbols(part, a, b) for part in (kernel.left, kernel.right))
            return left + right if isinstance(kernel, Sum) else left * right
        case Scaled():
            return _evaluate_on_symbols(kernel.kernel, a, b) * kernel.scale
        case OnCoordinates():
            return _evaluate_on_symbols(kernel.kernel, *map(kernel.project_point, (a, b)))
        case Expression() if kernel.builtin_type:
            return convert_formula(kernel.formulas[0], kernel.bind_variables(a, b))
        case Features() if kernel.builtin_type:
            return compute_inner_product(_compute_features(kernel, a), _compute_features(kernel, b))
    return kernel.value(a, b, PRECISION)


def _compute_features(kernel: Features, z: SymbolicPoint) -> list[Operand]:
    if kernel.formulas:
        return [convert_formula(formula, kernel.bind_variables(z)) for formula in kernel.formulas]
    symbols: SymbolicPoint = tuple(map(as_term, z))
    return list(map(as_term, kernel.call_function(symbols)))
