"""A formula: a tree together with the text that it was parsed from."""

import re
from collections.abc import Mapping, Sequence

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.enclosure import PRECISION, Real, as_real
from k29.arithmetic.exact import Number, exact, quote_value
from k29.arithmetic.strict_rational import StrictRational, make_strict
from k29.errors import Indeterminate, InputError
from k29.expressions.interval_backend import get_interval_operations
from k29.expressions.parsing import parse_expression
from k29.expressions.sympy_backend import SympyExpression, convert_to_sympy, format_sympy, is_sympy
from k29.expressions.tree import Operations, evaluate_tree

_VARIABLE = re.compile(r"(?<![\w.])[A-Za-z_][\w']*+(?!\s*\()")


class Formula:
    """A continuous function of named variables.

    Parameters
    ----------
    source : str, sympy expression or number
        Numbers, pi, E, + - * / ** (or ^), abs, min, max, exp, log, sqrt, cosh, sinh, tanh, cos and
        sin. The name of a variable may end in a prime, as p' does. Text is never executed.

    Attributes
    ----------
    text : str
        The source as text.
    tree : Node
        The parsed expression.
    variables : frozenset of str
        The names of the variables.

    Examples
    --------
    >>> Formula("max(p, 0.1)^2 / 3")({"p": "1/2"})
    Fraction(1, 12)
    """

    def __init__(self, source: Number | SympyExpression) -> None:
        if isinstance(source, str):
            self.text = source.strip()
        else:
            self.text = format_sympy(source) if is_sympy(source) else format_exact(exact(source))
        self.tree = parse_expression(self.text)
        self.variables = self.tree.variables
        if is_sympy(source):
            self._validate_symbols(source)

    def _validate_symbols(self, source: SympyExpression) -> None:
        """sympy prints constants such as I and oo as names, and a symbol may be called E."""
        if invalid := self.variables ^ set(map(str, source.free_symbols)):
            raise InputError(
                f"{quote_value(self.text)} uses {min(invalid)}, which cannot be a variable"
            )

    def __call__(self, values: Mapping[str, object], precision: int = PRECISION) -> Real:
        """Evaluate the formula.

        Parameters
        ----------
        values : mapping
            An exact number or an enclosure for each variable.
        precision : int
            The working precision in bits.

        Returns
        -------
        Fraction or Enclosure
            A result that contains the true value.

        Examples
        --------
        >>> Formula("sqrt(x)")({"x": "9/4"})
        Fraction(3, 2)
        """
        try:
            point = {name: as_real(values[name]) for name in self.variables}
        except KeyError as error:
            raise InputError(
                f"{quote_value(self.text)} needs a value for {error.args[0]}"
            ) from None
        try:
            result = self.evaluate(point, get_interval_operations(precision))
        except ZeroDivisionError:
            raise Indeterminate(f"{quote_value(self.text)} divides by zero") from None
        return make_strict(result) if StrictRational in map(type, values.values()) else result

    def evaluate[T](self, values: Mapping[str, T], operations: Operations[T]) -> T:
        """Evaluate the formula with another backend, as `evaluate_tree` does."""
        return evaluate_tree(self.tree, values, operations)

    def to_sympy(self, symbols: Mapping[str, object]) -> SympyExpression:
        """Convert the formula to sympy.

        Parameters
        ----------
        symbols : mapping
            A sympy expression or a number for each variable.

        Returns
        -------
        sympy.Expr
            The same function, with exact numbers.

        Examples
        --------
        >>> import sympy
        >>> Formula("0.5 * x^2").to_sympy({"x": sympy.Symbol("t")})
        t**2/2
        """
        return convert_to_sympy(self.tree, symbols)

    def renamed(self, names: Mapping[str, str]) -> str:
        """Return the formula's text with each variable `old` replaced by `names[old]`."""

        def rename_match(match: re.Match[str]) -> str:
            return names.get(match[0], match[0]) if match[0] in self.variables else match[0]

        return _VARIABLE.sub(rename_match, self.text)

    def require_variables(self, allowed: Sequence[str]) -> None:
        """Raise `InputError` if a variable is not in `allowed`, or a constant shadows one."""
        if unknown := self.variables.difference(allowed):
            raise InputError(
                f"{quote_value(self.text)} uses {min(unknown)}, "
                f"but its variables here are: {', '.join(allowed) or 'none'}"
            )
        for constant in "E", "pi":
            if constant in allowed and (constant, (), None) in self.tree.instructions:
                raise InputError(
                    f"{constant} is a constant in {quote_value(self.text)}; rename the variable"
                )

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"
