"""Resolved terms, evaluated by an `EvaluationCache`, have the values of their definitions."""

from fractions import Fraction as F

import pytest

from k29.arithmetic.elementary import exp
from k29.arithmetic.exact import ONE, ZERO
from k29.errors import Indeterminate, InputError
from k29.expressions.evaluation_cache import EvaluationCache
from k29.expressions.parsing import parse_expression
from k29.expressions.terms import TermResolver, get_max_lag, wrap_function
from tests.support.assertions import get_ends, raises_with_message


def create_resolver(definitions=(), starts=(), **functions):
    return TermResolver(["y"], ["c"], dict(definitions), dict(starts), **functions)


def play_rounds(text, ys, **options):
    """The term, and the cache after each round. The constant c is 10, and y is 0 before round 1."""
    resolver = create_resolver(**options)
    term = resolver.resolve_term(text)
    caches = [EvaluationCache.create_initial([term], resolver.states, {"y": F(0), "c": F(10)}, 40)]
    for y in ys:
        caches.append(caches[-1].add_round({"y": F(y), "c": F(10)}))
    return term, caches[1:]


def compute_values(text, ys=(2, -3, 5), **options):
    term, caches = play_rounds(text, ys, **options)
    return [cache.get_value(term) for cache in caches]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c - y*y/2 + -y", [6, F(17, 2), F(-15, 2)]),
        ("abs(y) + min(y, 1) * max(y, 0)", [4, 3, 10]),
        ("y^2 + sqrt(y^2)", [6, 12, 30]),
        ("prev(y) + c*prev(prev(y))", [0, 2, 17]),
        ("sum(y) + sum(sum(y)) - prev(sum(y))", [4, -2, 10]),
        ("sum(prev(prev(prev(y)) + y))", [0, 2, -1]),
    ],
)
def test_resolve_term_operations_have_their_values(text, expected):
    assert compute_values(text) == expected


def test_resolve_term_constant_e_has_cache_precision():
    assert get_ends(compute_values("E")[0]) == get_ends(exp(1, 40))


def test_resolve_term_equal_subterms_share_one_node_and_state():
    resolver = create_resolver({"d": "y + 1"})
    assert resolver.resolve_term("sum(d)") is resolver.resolve_term("sum(y + 1)")
    assert resolver.resolve_term("d") is resolver.resolve_term(parse_expression("y + 1"))
    assert len(resolver.states) == 1


def test_resolve_term_recurrence_starts_at_zero_or_given_value():
    definitions = {"a": "2*prev(b) + y", "b": "a", "d": "y", "e": "prev(y)"}
    assert compute_values("a", definitions=definitions) == [2, 1, 7]
    assert compute_values("a", definitions=definitions, starts={"b": F(1)}) == [4, 5, 15]
    assert compute_values("prev(d)", definitions=definitions, starts={"d": F(7)}) == [7, 2, -3]


def test_resolve_term_function_is_called_on_its_named_quantities():
    definitions = {"f": wrap_function(lambda c, y, k=3: c * y + k)}
    assert compute_values("f", definitions=definitions) == [23, -27, 53]
    with raises_with_message(InputError, "a definition must give a number; …"):
        compute_values("f", definitions={"f": wrap_function(lambda y: y > 0)})
    with raises_with_message(InputError, "… does not name its quantities; use a lambda"):
        wrap_function(max)


def test_resolve_term_exposure_defaults_to_difference_of_losses():
    def compute_loss(arguments, precision):
        return (arguments[0] - arguments[1]) ** 2

    assert compute_values("loss(1, y) + exposure(y)", loss=compute_loss) == [-2, 23, 7]
    values = compute_values("exposure(y)", loss=compute_loss, exposure=lambda xs, _: 2 * xs[0])
    assert values == [4, -6, 10]
    assert compute_values("sum(prev(y))", loss=compute_loss) == [0, 2, -1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z", "z is not a quantity of this game; its quantities are y, c, a, b, f, exp"),
        ("a", "a is defined by itself; a recurrence uses prev(a)"),
        ("f", "f is defined by itself; a recurrence uses prev(f)"),
        ("exp(y) + b(y)", "b is a quantity of each round, so write it without arguments"),
        ("loss(y, y)", "'loss(y, y)' is not allowed in a claim; …"),
        ("y" + "+y" * 100, "a claim's operations may be nested at most 100 deep"),
    ],
)
def test_resolve_term_invalid_text_is_refused(text, message):
    definitions = {"a": "1 + b", "b": "2*a", "f": wrap_function(lambda f: f), "exp": "1"}
    with raises_with_message(InputError, message):
        create_resolver(definitions).resolve_term(text)


def test_resolve_term_height_limit_counts_definitions():
    assert compute_values("y" + "+y" * 99, [1]) == [100]
    with raises_with_message(InputError, "a claim's operations may be nested at most 100 deep"):
        create_resolver({"a": "y" + "+y" * 99}).resolve_term("a + y")


def create_definition_chain(length, template):
    definitions = {f"a{k}": template.format(f"a{k}", f"a{k + 1}") for k in range(1, length)}
    return definitions | {f"a{length}": "y"}


@pytest.mark.parametrize("template", ["{1}", "{1} + 1", "prev({0}) + {1}"])
@pytest.mark.parametrize("length", [101, 300])
def test_resolve_term_long_chain_of_definitions_is_named_as_cause(length, template):
    resolver = create_resolver(create_definition_chain(length, template))
    with raises_with_message(
        InputError,
        "definitions may be nested at most 100 deep, but the chain of definitions from a1 to a101 "
        "is longer",
    ):
        resolver.resolve_term("a1")


def test_resolve_term_longest_chain_of_definitions_is_accepted():
    definitions = create_definition_chain(100, "{1}") | {"b": "c"}
    assert compute_values("b + a1", [1], definitions=definitions) == [11]


def test_get_max_lag_counts_nested_prev():
    terms = map(create_resolver().resolve_term, ["y", "prev(y) + prev(c)", "y * prev(1 + prev(y))"])
    assert list(map(get_max_lag, terms)) == [0, 1, 2]


def test_evaluation_cache_keeps_previous_round_of_each_term():
    term, (*_, cache) = play_rounds("prev(y)", [2, -3, 5])
    assert [cache.get_value(term, lag) for lag in (0, 1)] == [-3, 2]
    assert cache.get_value("y") == 5
    cache = EvaluationCache.create_initial([], [], {"y": F(1)}, 40).add_round({"y": F(2)})
    assert cache.get_value("y", 1) == 1


def test_evaluation_cache_updates_states_that_are_not_read():
    term, caches = play_rounds("sum(y)", range(9))
    assert caches[-1].get_value(term) == 36


@pytest.mark.parametrize(
    ("text", "message"), [("sum(1/y)", "it divides by zero"), ("sum(log(y))", "the logarithm of …")]
)
def test_evaluation_cache_undefined_state_stays_indeterminate(text, message):
    term, caches = play_rounds(text, [1, 0, 1, 1, 1])
    caches[0].get_value(term)
    with raises_with_message(Indeterminate, message):
        caches[-1].get_value(term)


def test_evaluation_cache_long_product_is_enclosed():
    (value,) = compute_values("y * y", [F(1, 3**20000)])
    assert (F(1, 3**40000) in value, value.precision) == (True, 40)


@pytest.mark.parametrize(("text", "expected"), [("c * y", 3), ("y * c", 3), ("c + y", 4)])
def test_evaluation_cache_constant_one_is_neutral_only_in_products(text, expected):
    term = create_resolver().resolve_term(text)
    cache = EvaluationCache.create_initial([term], [], {"y": F(3), "c": ONE}, 40)
    assert cache.get_value(term) == expected
    cache = cache.add_round({"y": F(3), "c": ZERO})
    assert cache.get_value(term) == (3 if "+" in text else 0)


def test_evaluation_cache_long_sum_is_exact():
    tiny = F(1, 3**30000)
    assert compute_values("y + y", [tiny]) == [2 * tiny]


def test_evaluation_cache_forgets_rounds_that_no_term_reads():
    cache = EvaluationCache.create_initial([], [], {"y": F(1)}, 40)
    with pytest.raises(IndexError):
        cache.get_value("y", 2)
