"""Deciding a ≤ b where the enclosures overlap, as they do at every precision if a = b.

A term is rewritten as a polynomial, with exact coefficients, in *atoms*: the real numbers that are
known only by enclosures, such as this round's kernel values and last round's running sums. The
rewriting is an identity, so whatever cancels has really cancelled. Then b − a ≥ 0 follows if

    b − a − Σ λⱼ·Fⱼ

has an enclosure at or above 0, for some λⱼ > 0 and *facts* Fⱼ ≥ 0. The chief fact is last round's
b − a, if that was proved: this is the induction step of a proof, checked for one round.

The polynomials are dicts, since the atoms are found during the expansion, whereas a ring of sympy
fixes its generators in advance.
"""

from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction

from k29.arithmetic.enclosure import Real, is_at_most
from k29.arithmetic.exact import ONE, ZERO
from k29.errors import Indeterminate
from k29.expressions.evaluation_cache import EvaluationCache
from k29.expressions.tree import Node

type Polynomial = dict[tuple[int, ...], Fraction]
"""Each product of atoms, as sorted indices, with its coefficient, which is not 0."""

_MAX_PRODUCTS, _MAX_POWER, _MAX_ATTEMPTS = 2000, 8, 200


def add_scaled(a: Polynomial, factor: Fraction, b: Polynomial) -> Polynomial:
    """a + factor·b."""
    total = dict(a)
    for atoms, coefficient in b.items():
        if value := total.pop(atoms, ZERO) + factor * coefficient:
            total[atoms] = value
    return total


def multiply_polynomials(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(a) * len(b) > _MAX_PRODUCTS:
        raise Indeterminate("the claim is too long to expand")
    total: Polynomial = {}
    for atoms, coefficient in a.items():
        shifted = {tuple(sorted(atoms + others)): value for others, value in b.items()}
        total = add_scaled(total, coefficient, shifted)
    return total


class IdentityProver:
    """Expands the terms of one round into polynomials in atoms."""

    def __init__(self, cache: EvaluationCache) -> None:
        self._cache = cache
        self._atom_indices: dict[Hashable, int] = {}
        self._atom_values: list[Real] = []
        self._polynomials: dict[tuple[Node, int], Polynomial] = {}
        self._maximum_facts: list[Polynomial] = []
        self._attempt_count = 0

    def prove_at_most(self, a: Node, b: Node, *, was_proved: bool, facts: Iterable[Node]) -> bool:
        """Try to prove a ≤ b from `facts` ≥ 0, and from last round's a ≤ b if `was_proved`."""
        self._attempt_count = 0
        margin = self._expand_margin(a, b, 0)
        known = [self._expand_margin(a, b, 1)] if was_proved else []
        if self._prove_nonnegative(margin, known + self._maximum_facts):
            return True
        known += [*self._maximum_facts, *map(self._expand_term, facts)]
        return self._prove_nonnegative(margin, known)

    def _expand_margin(self, a: Node, b: Node, lag: int) -> Polynomial:
        return add_scaled(self._expand_term(b, lag), -ONE, self._expand_term(a, lag))

    def _expand_term(self, term: Node, lag: int = 0) -> Polynomial:
        if (polynomial := self._polynomials.get((term, lag))) is None:
            if isinstance(value := self._cache.get_value(term, lag), Fraction):
                polynomial = {(): value} if value else {}
            elif (polynomial := self._expand_operation(term, lag)) is None:
                polynomial = self._create_atom(self._get_atom_key(term, lag), value)
                if term.operation == "max":
                    self._maximum_facts += [
                        add_scaled(polynomial, -ONE, self._expand_term(a, lag))
                        for a in term.operands
                    ]
            self._polynomials[term, lag] = polynomial
        return polynomial

    def _expand_operation(self, term: Node, lag: int) -> Polynomial | None:
        """None for an atom. Only the latest round's states are expanded, so the work is bounded."""
        if term.operation == "prev":
            return self._expand_term(term.operands[0], lag + 1)
        if term.operation == "state":
            return None if lag else self._expand_term(term.value.update)
        if term.operation in ("given", "constant", "call"):
            return None
        a, b = (self._expand_term(arg, lag) for arg in term.operands)
        left, right = (self._cache.get_value(arg, lag) for arg in term.operands)
        match term.operation, right:
            case "+" | "-", _:
                return add_scaled(a, ONE if term.operation == "+" else -ONE, b)
            case "*", _:
                return multiply_polynomials(a, b)
            case "/", Fraction():
                return add_scaled({}, 1 / right, a)
            case "/", _:
                return multiply_polynomials(
                    a, self._create_atom(("inverse", frozenset(b.items())), 1 / right)
                )
            case "power", Fraction(denominator=1) if 0 <= right <= _MAX_POWER:
                power: Polynomial = {(): ONE}
                for _ in range(int(right)):
                    power = multiply_polynomials(power, a)
                return power
            case "max", _:
                return b if is_at_most(left, right) else a if is_at_most(right, left) else None
        return None

    def _get_atom_key(self, term: Node, lag: int) -> Hashable:
        """Atoms with equal keys are the same real number."""
        if term.operation == "constant":
            return term
        if term.operation in ("given", "state"):
            return term, lag
        operands = (frozenset(self._expand_term(a, lag).items()) for a in term.operands)
        return term.operation, term.value, *operands

    def _create_atom(self, key: Hashable, value: Real) -> Polynomial:
        index = self._atom_indices.setdefault(key, len(self._atom_values))
        if index == len(self._atom_values):
            self._atom_values.append(value)
        return {(index,): ONE}

    def _prove_nonnegative(self, margin: Polynomial, facts: Sequence[Polynomial]) -> bool:
        """Each λ that is tried is one that cancels a product of atoms."""
        self._attempt_count += 1
        if not margin or is_at_most(ZERO, self._evaluate_polynomial(margin)):
            return True
        for j, fact in enumerate(facts):
            ratios = (margin[atoms] / fact[atoms] for atoms in fact if atoms and atoms in margin)
            for factor in dict.fromkeys(ratio for ratio in ratios if ratio > 0):
                if self._attempt_count > _MAX_ATTEMPTS:
                    return False
                if self._prove_nonnegative(add_scaled(margin, -factor, fact), facts[j + 1 :]):
                    return True
        return False

    def _evaluate_polynomial(self, polynomial: Polynomial) -> Real:
        total: Real = ZERO
        for atoms, coefficient in polynomial.items():
            value: Real = coefficient
            for atom in dict.fromkeys(atoms):
                value = self._atom_values[atom] ** atoms.count(atom) * value
            total = value + total
        return total
