"""Writing laws and merging them. A law is a Sceptic who is continuous in p."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from fractions import Fraction

from k29.arithmetic.enclosure import PRECISION, Real, get_lower
from k29.arithmetic.exact import ZERO, Number, Point, exact, quote_value
from k29.arithmetic.functions import RealFunction
from k29.claims.strong_law import CEILING_BITS
from k29.errors import InputError
from k29.expressions.functions import as_real_function
from k29.games.roles import ContinuousSceptic
from k29.games.rounds import Move
from k29.players.accounts import RESERVE, get_fraction_bits, grow_account, reset_at_target
from k29.players.sceptics import FunctionSceptic

type Laws = ContinuousSceptic | Iterable[ContinuousSceptic] | Mapping[str, ContinuousSceptic]
type LawWeights = Iterable[Fraction | float | str] | Mapping[str, Fraction | float | str]


class _WeightedSum(RealFunction):
    def __init__(self, terms: Iterable[tuple[Fraction, RealFunction]]) -> None:
        self._terms = list(terms)

    def __call__(self, t: Real, precision: int = PRECISION) -> Real:
        return sum((function(t, precision) * weight for weight, function in self._terms), ZERO)


class Merged:
    """The law Σ wᵢ·Sⁱ. Its capital is Σ wᵢ·𝒦ⁱ, which is bounded only if every 𝒦ⁱ is.

    Parameters
    ----------
    laws : law, sequence of laws, or mapping from names to laws
        Distinct objects with the methods `stakes(x)` and `observe(p, y)`.
    weights : sequence of numbers, or mapping from the same names, optional
        Positive weights, which are normalised to sum to 1. They are equal by default.

    Examples
    --------
    >>> import k29
    >>> k29.Merged({"bias": k29.StrongLaw(), "tents": k29.CalibrationLaw()}, [3, 1]).weights
    {'bias': Fraction(3, 4), 'tents': Fraction(1, 4)}
    """

    def __init__(self, laws: Laws, weights: LawWeights | None = None) -> None:
        self.laws = _validate_laws(laws)
        self.weights = _normalize_weights(weights, list(self.laws))

    def stakes(self, x: Point) -> RealFunction:
        """Return the weighted sum of the laws' stake functions for the object `x`."""
        functions = [as_real_function(law.stakes(x)) for law in self.laws.values()]
        return _WeightedSum(zip(self.weights.values(), functions, strict=True))

    def observe(self, p: Fraction, y: int) -> None:
        """Pass the forecast `p` and the label `y` to every law."""
        for law in self.laws.values():
            law.observe(p, y)


class ProportionalLaw:
    """The law that stakes a fraction f of its capital, which is then multiplied by 1 + f·(y − p).

    If f is in [−1, 1], capital is never negative. To bound its bit length, the account is rounded
    up, and banked at 2^1000. For exact f, capital is therefore at least 1 − 2^−65 times the
    product of those factors or 2^999, whichever is less.

    Parameters
    ----------
    fraction : callable
        `fraction(p, x, past)` returns f, where `past` is the sequence of earlier rounds. The law
        can be pickled if this function can.

    Examples
    --------
    >>> import k29
    >>> law = k29.ProportionalLaw(lambda p, x, past: 1)
    >>> float(k29.gamble([1, 1], ["1/2", "1/2"], sceptic=law).capital)
    2.25
    """

    def __init__(self, fraction: Callable[[Real, Point, Sequence[Move]], Number | Real]) -> None:
        self._fractions, self._round = FunctionSceptic(fraction), 1
        self._account = 1 << get_fraction_bits(1)
        self._x: Point = ()

    def stakes(self, x: Point) -> RealFunction:
        """Return the stake for the object `x`, as a function of the forecast."""
        self._x = x
        capital = (1 - RESERVE) * Fraction(self._account, 1 << get_fraction_bits(self._round))
        return _WeightedSum([(capital, self._fractions.stakes(x))])

    def observe(self, p: Fraction, y: int) -> None:
        """Update the account for the forecast `p` and the label `y`."""
        scale = get_fraction_bits(self._round)
        # The enclosure's lower bound keeps the account from exceeding the true capital.
        growth = get_lower(self._fractions.stakes(self._x)(p, scale + PRECISION) * (y - p))
        account, start = grow_account(self._account, *growth.as_integer_ratio()), 1 << scale
        self._round += 1
        extra_bits = get_fraction_bits(self._round) - scale
        self._account = reset_at_target(account, start, start << CEILING_BITS) << extra_bits
        self._fractions.observe(p, y)


def _convert_keys_to_names[K, V](mapping: Mapping[K, V], parameter: str) -> dict[str, V]:
    named = {str(name): value for name, value in mapping.items()}
    if len(named) < len(mapping):
        raise InputError(f"two keys of {parameter} are equal as strings; rename one")
    return named


def _validate_laws(laws: object) -> dict[str, ContinuousSceptic]:
    if isinstance(laws, Mapping):
        named = _convert_keys_to_names(laws, "laws")
    else:
        items = laws if isinstance(laws, Iterable) and not isinstance(laws, str) else [laws]
        named = {f"law-{i}": law for i, law in enumerate(items, 1)}
    if not named:
        raise InputError("there are no laws to merge; give at least one")
    for name, law in named.items():
        if isinstance(law, type) or not (hasattr(law, "stakes") and hasattr(law, "observe")):
            raise InputError(
                f"{name} is {quote_value(law)}, but a law is an object with the methods stakes(x) "
                "and observe(p, y), such as k29.StrongLaw() or k29.ProportionalLaw(function)"
            )
    if len(set(map(id, named.values()))) < len(named):
        raise InputError("one law is given twice, and would see each round twice; make a new one")
    return named


def _normalize_weights(weights: object, names: Sequence[str]) -> dict[str, Fraction]:
    if isinstance(weights, Mapping):
        by_name = _convert_keys_to_names(weights, "weights")
        if by_name.keys() != set(names):
            raise InputError(f"the weights must be named as the laws are: {', '.join(names)}")
        weights = [by_name[name] for name in names]
    elif weights is None:
        weights = [1] * len(names)
    elif isinstance(weights, str | Set) or not isinstance(weights, Iterable):
        raise InputError(f"the weights must be a sequence of numbers, not {quote_value(weights)}")
    numbers = list(map(exact, weights))
    if len(numbers) != len(names):
        raise InputError(f"there are {len(names)} laws but {len(numbers)} weights")
    if min(numbers) <= 0:
        raise InputError(f"a weight must be positive, and {quote_value(min(numbers))} is not")
    total = sum(numbers)
    return {name: number / total for name, number in zip(names, numbers, strict=True)}
