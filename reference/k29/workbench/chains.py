"""User-defined claims: an inequality, a potential that must not rise, or a chain a ≤ b ≤ c."""

from collections.abc import Mapping

from k29.arithmetic.exact import Number, exact, quote_value
from k29.errors import InputError
from k29.expressions.formula import Formula
from k29.expressions.sympy_backend import is_sympy
from k29.expressions.terms import wrap_function
from k29.games.kernel_game import KernelGame
from k29.games.kernel_state import KernelState
from k29.spaces.expansion import Expansion
from k29.spaces.functions import Function
from k29.workbench.chain_check import ChainCheck
from k29.workbench.links import ResolvedLink, normalize_text, parse_links, validate_syntax
from k29.workbench.quantities import Definition, Quantities, SpaceFunction


class Chain:
    """A claim about every round of a game.

    Parameters
    ----------
    text
        Terms in the game's quantities, joined by <=, <, =, >= or >. A semicolon starts another
        chain. The text is parsed, and never run.
    name
        The name of the finding.
    start
        The values of recurrences before round 1. The default is 0.
    **definitions
        Further quantities: text, a number, a sympy expression, a function of the game's space such
        as `k29.tent`, or a Python function whose parameters name quantities.

    Examples
    --------
    >>> import k29
    >>> claim = k29.Chain("Phi <= 2*sum(gain)", Phi="Q - V")
    >>> print(k29.forecast([1, 0, 1], claims=[claim]).checks["claim"])
    holds
    """

    def __init__(
        self,
        text: str,
        /,
        *,
        name: str = "claim",
        start: Mapping[str, Number] | None = None,
        **definitions: object,
    ) -> None:
        if not isinstance(text, str):
            raise InputError(f"a claim is text, such as 'Q <= n*C2'; got {quote_value(text)}")
        if not isinstance(start, Mapping | None):
            raise InputError("start must map recurrences to initial values, as in start={'W': 1}")
        self.text, self.name, self.links = normalize_text(text), str(name), parse_links(text)
        self.definitions = {key: _as_definition(value) for key, value in definitions.items()}
        self.start = {key: exact(value) for key, value in (start or {}).items()}
        if undefined := self.start.keys() - definitions.keys():
            raise InputError(f"{quote_value(min(undefined))} has a start but no definition")

    def __call__(self, state: KernelState) -> ChainCheck:
        return ChainCheck(state, self)

    def __repr__(self) -> str:
        return f"Chain({self.text!r})"

    def resolve_links(self, game: KernelGame) -> tuple[Quantities, list[ResolvedLink]]:
        """Resolve every name to a quantity of `game`."""
        quantities = Quantities(game, self.definitions, self.start)
        return quantities, [ResolvedLink(link, quantities) for link in self.links]


def _as_definition(value: object) -> Definition:
    if isinstance(value, SpaceFunction):
        return value
    if isinstance(value, Function | Expansion):
        return SpaceFunction(value)
    if isinstance(value, str):
        return validate_syntax(normalize_text(value))
    if isinstance(value, Formula):
        return value.text
    return wrap_function(value) if callable(value) and not is_sympy(value) else Formula(value).text
