"""The backend for z3's logic of real closed fields.

Besides numbers, variables, + - * /, `max` and `sqrt`, a tree may have `integer_power`, whose value
is the exponent; the conditions `<`, `<=`, `==`, `and`, `or` and `not`; and `cases`, whose operands
are mutually exclusive conditions followed by as many results.
"""

from fractions import Fraction
from functools import reduce
from operator import eq, le, lt, mul
from typing import Any, NamedTuple

from k29.arithmetic.decimals import format_integer
from k29.errors import InputError
from k29.expressions.tree import ARITHMETIC, Node, fold_tree

COMPARISONS = {"<": lt, "<=": le, "==": eq}

type Z3Expression = Any
"""z3 has no type annotations."""


class PartialNumber(NamedTuple):
    """A number, and the condition that it is defined: z3 assigns some value to 1/0 and to √−1."""

    number: Z3Expression
    defined: Z3Expression


class PartialTruth(NamedTuple):
    """When a condition is true, and when it is false. Where it is undefined it is neither."""

    true: Z3Expression
    false: Z3Expression


class Z3Translator:
    """Translates trees into a z3 context of its own, so that no other problem affects them."""

    def __init__(self) -> None:
        try:
            import z3
        except ImportError:
            raise InputError(
                "this needs z3, which is not installed; run: pip install 'k29[provers]'"
            ) from None
        self.z3, self.context = z3, z3.Context()
        self.variables: dict[str, Z3Expression] = {}
        self.definitions: list[Z3Expression] = []
        """The constraints that define the auxiliary variable of each square root."""

    def translate_condition(self, condition: Node) -> PartialTruth:
        """Translate a tree whose root is a condition."""
        truth: PartialTruth = fold_tree(condition, self._translate_node)
        return truth

    def create_conjunction(self, *formulas: Z3Expression) -> Z3Expression:
        """Return the conjunction of the formulas."""
        return self.z3.And(*formulas, self.context)

    def _create_disjunction(self, *formulas: Z3Expression) -> Z3Expression:
        return self.z3.Or(*formulas, self.context)

    def _translate_node(self, operation: str, *arguments: Any) -> Any:
        if operation in COMPARISONS:
            left, right = arguments
            result = COMPARISONS[operation](left.number, right.number)
            defined = left.defined, right.defined
            negation = self.z3.Not(result)
            return PartialTruth(
                self.create_conjunction(result, *defined),
                self.create_conjunction(negation, *defined),
            )
        if operation == "cases":
            case_count = len(arguments) // 2
            return self._translate_cases(arguments[:case_count], arguments[case_count:])
        if operation not in ("and", "or", "not"):
            return self._translate_number(operation, *arguments)
        true, false = [truth.true for truth in arguments], [truth.false for truth in arguments]
        if operation == "and":
            return PartialTruth(self.create_conjunction(*true), self._create_disjunction(*false))
        if operation == "or":
            return PartialTruth(self._create_disjunction(*true), self.create_conjunction(*false))
        return PartialTruth(*false, *true)

    def _translate_cases(
        self, guards: tuple[PartialTruth, ...], results: tuple[Any, ...]
    ) -> PartialNumber | PartialTruth:
        cases = [(guard.true, result) for guard, result in zip(guards, results, strict=True)]

        def merge_field(field: str) -> Z3Expression:
            return self._create_disjunction(
                *(self.create_conjunction(guard, getattr(x, field)) for guard, x in cases)
            )

        if isinstance(results[0], PartialTruth):
            return PartialTruth(merge_field("true"), merge_field("false"))
        number = results[0].number
        for guard, result in cases[1:]:
            number = self.z3.If(guard, result.number, number)
        return PartialNumber(number, merge_field("defined"))

    def _translate_number(self, operation: str, *arguments: Any) -> PartialNumber:
        z3, context = self.z3, self.context
        defined = self.create_conjunction(
            *(x.defined for x in arguments if isinstance(x, PartialNumber))
        )
        values: list[Any] = [x.number if isinstance(x, PartialNumber) else x for x in arguments]
        match operation, values:
            case "number", [Fraction() as number]:
                text = "/".join(map(format_integer, number.as_integer_ratio()))
                return PartialNumber(z3.RealVal(text, context), defined)
            case "variable", [name]:
                symbol = self.variables.setdefault(name, z3.Real(name, context))
                return PartialNumber(symbol, defined)
            case "integer_power", [base, exponent]:
                product = reduce(mul, [base] * exponent, z3.RealVal(1, context))
                return PartialNumber(product, defined)
            case "max", [a, b]:
                return PartialNumber(z3.If(a < b, b, a), defined)
            case "/", [a, b]:
                return PartialNumber(a / b, self.create_conjunction(defined, b != 0))
            case "sqrt", [square]:
                root = z3.FreshReal("root", context)
                is_root = self._create_disjunction(square < 0, root * root == square)
                self.definitions.append(self.create_conjunction(root >= 0, is_root))
                return PartialNumber(root, self.create_conjunction(defined, square >= 0))
        return PartialNumber(ARITHMETIC[operation](*values), defined)
