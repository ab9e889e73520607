"""A derivation in sympy: steps that a person can read, each one checked as it is added."""

lazy import sympy

from k29.expressions.sympy_backend import SympyExpression


class FailedStep(ArithmeticError):
    """sympy could not show that a step is true."""


def is_identically_zero(expression: SympyExpression) -> bool:
    """Whether the expression is identically 0, by exact algebra. False means "not shown"."""
    plain = sympy.sympify(expression, strict=True).doit()
    plain = plain.rewrite([sympy.cosh, sympy.sinh, sympy.tanh, sympy.coth], sympy.exp)
    return bool(sympy.expand(sympy.together(sympy.expand(plain)).as_numer_denom()[0]) == 0)


class Derivation:
    """Sentences, each with the formulas that follow it. It prints as Markdown with LaTeX."""

    def __init__(self) -> None:
        self.steps: list[tuple[str, tuple[SympyExpression, ...]]] = []

    def add_step(self, text: str, *formulas: SympyExpression) -> None:
        """A definition, or a result that was just computed. A pair is an equation."""
        self.steps.append((text, formulas))

    def add_equation(self, text: str, *sides: SympyExpression) -> None:
        """A step that asserts that all the sides are the same."""
        self.add_checked_step(
            text, all(is_identically_zero(side - sides[0]) for side in sides[1:]), sides
        )

    def add_checked_step(self, text: str, shown: bool | None, *formulas: SympyExpression) -> None:
        if shown is not True:
            raise FailedStep(f"not shown: {text}")
        self.add_step(text, *formulas)

    def __str__(self) -> str:
        paragraphs = []
        for number, (text, formulas) in enumerate(self.steps, 1):
            paragraphs += [f"**{number}.** {text}", *(f"$${format_latex(f)}$$" for f in formulas)]
        return "\n\n".join(paragraphs)

    def _repr_markdown_(self) -> str:
        return str(self)


def format_latex(formula: SympyExpression) -> str:
    """Derivatives are written f′, or with subscripts, so that a product of them is unambiguous."""
    if isinstance(formula, tuple):
        return " = ".join(map(format_latex, formula))
    if isinstance(formula, str | int):
        return str(formula)
    names = {}
    for derivative in formula.atoms(sympy.Derivative):
        function, by = derivative.expr, sorted(map(sympy.latex, derivative.variables))
        mark = "'" * len(by) if len(function.args) == 1 else f"_{{{' '.join(by)}}}"
        arguments = ", ".join(map(sympy.latex, function.args))
        names[derivative] = sympy.Symbol(f"{function.func}{mark}({arguments})")
    verbatim = {symbol: symbol.name for symbol in names.values()}
    return str(sympy.latex(formula.xreplace(names), symbol_names=verbatim))
