"""The parser of formulas and relations. Text is parsed into a tree, and never executed."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import NamedTuple

from k29.arithmetic.exact import MAX_LENGTH, parse_number, quote_value
from k29.errors import InputError
from k29.expressions.tree import ELEMENTARY_FUNCTIONS, Node, create_number, create_variable

MAX_FORMULA_LENGTH = 200_000

type SourceLookup = Callable[[ast.expr], str]
"""Returns the text that a node of Python's syntax tree was parsed from."""

_BINARY_OPERATIONS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "power"}
_UNARY_FUNCTIONS = dict.fromkeys((*ELEMENTARY_FUNCTIONS, "abs"), 1)
_RELATION = re.compile("([<>=!]=|[<>=≤≥≠])")
_RELATION_SYNONYMS = {"≤": "<=", "≥": ">=", "≠": "!=", "==": "="}


class Grammar(NamedTuple):
    """The functions that a kind of text may call besides those of a formula."""

    name: str = "formula"
    arities: Mapping[str, int] = {}
    hint: str = (
        f"use numbers, variables, + - * / **, pi, abs, min, max, {', '.join(ELEMENTARY_FUNCTIONS)}"
    )


FORMULA_GRAMMAR = Grammar()


class Relation(NamedTuple):
    """Two formulas as text, and the symbol between them: <=, <, =, !=, > or >=."""

    left: str
    relation: str
    right: str

    def __str__(self) -> str:
        return " ".join(self)


def parse_expression(text: str, grammar: Grammar = FORMULA_GRAMMAR) -> Node:
    """Parse a formula.

    Parameters
    ----------
    text : str
        The formula, with Python's precedence. `^` is a synonym of `**`.
    grammar : Grammar
        Additional functions, which become operations of the same name in lower case.

    Returns
    -------
    Node
        The tree.

    Examples
    --------
    >>> parse_expression("2^x") == parse_expression("(2 ** x)")
    True
    """
    arities = _UNARY_FUNCTIONS | dict(grammar.arities)

    def convert_node(node: ast.expr) -> Node:
        match node:
            case ast.Constant():
                return create_number(parse_number(get_source(node)))
            case ast.Name("pi" | "E" as constant):
                return Node(constant)
            case ast.Name():
                return create_variable(get_source(node))
            case ast.UnaryOp(ast.UAdd(), operand):
                return convert_node(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return Node("negate", (convert_node(operand),))
            case ast.BinOp(left, symbol, right) if type(symbol) in _BINARY_OPERATIONS:
                return Node(
                    _BINARY_OPERATIONS[type(symbol)], (convert_node(left), convert_node(right))
                )
            case ast.Call(ast.Name(name), arguments, []):
                function = name.lower()
                if function in ("min", "max") and len(arguments) > 1:
                    return reduce(lambda a, b: Node(function, (a, b)), map(convert_node, arguments))
                if arities.get(function) == len(arguments):
                    return Node(function, tuple(map(convert_node, arguments)))
        raise InputError(
            f"{quote_value(get_source(node))} is not allowed in a {grammar.name}; {grammar.hint}"
        )

    with parse_syntax_tree(text) as (syntax_tree, get_source):
        return convert_node(syntax_tree)


def split_relations(text: str) -> list[Relation]:
    """Split a chain of comparisons into its links.

    Parameters
    ----------
    text : str
        Formulas that are joined by <=, <, =, ==, !=, >, >=, ≤, ≥ or ≠.

    Returns
    -------
    list of Relation
        One for each symbol, so none if the text compares nothing. The sides are not yet parsed.

    Examples
    --------
    >>> [str(relation) for relation in split_relations("0 ≤ p == 1 - q")]
    ['0 <= p', 'p = 1 - q']
    """
    tokens = [token.strip() for token in _RELATION.split(text)]
    return [
        Relation(left, _RELATION_SYNONYMS.get(symbol, symbol), right)
        for left, symbol, right in zip(tokens[:-1:2], tokens[1::2], tokens[2::2], strict=True)
    ]


@contextmanager
def parse_syntax_tree(
    text: str, max_length: int = MAX_FORMULA_LENGTH, identifier_pattern: str = "'"
) -> Iterator[tuple[ast.expr, SourceLookup]]:
    """Parse `text` with Python's parser, and turn a `RecursionError` in the block into bad input.

    Each match of the regular expression `identifier_pattern` is parsed as part of an identifier.
    It is masked by as many underscores, so that the nodes' offsets still refer to the source.
    """
    if len(text) > max_length:
        raise InputError(f"{quote_value(text)} is longer than {max_length} characters")
    if "#" in text:  # Python would drop the rest of the text as a comment.
        raise InputError(f"cannot read {quote_value(text)}: # is not allowed")
    if re.search(rf"(?<!\d)\d{{{MAX_LENGTH + 1}}}", text):
        raise InputError(f"{quote_value(text)} has a number of more than {MAX_LENGTH} digits")
    source = " ".join(text.replace("^", "**").split())
    masked = re.sub(identifier_pattern, lambda match: "_" * len(match[0]), source)
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            tree = ast.parse(masked.encode("ascii", "replace").decode(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        cause = error.msg if isinstance(error, SyntaxError) else "it is too complex"
        raise InputError(f"cannot read {quote_value(text)}: {cause}") from None
    try:
        yield tree, lambda node: source[node.col_offset : node.end_col_offset]
    except RecursionError:
        raise InputError(f"cannot read {quote_value(text)}: it is nested too deeply") from None
