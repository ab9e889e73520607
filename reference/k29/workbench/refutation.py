"""`refute`: search for a small game that violates a claim."""

from collections.abc import Sequence
from dataclasses import fields, replace
from fractions import Fraction
from typing import Any, Unpack

from k29.api.progress import track_progress
from k29.arithmetic.exact import HALF, Number, exact, quote_value, validate_integer
from k29.arithmetic.verdicts import UNDECIDED
from k29.claims import proposition1, proposition2, theorem
from k29.claims.findings import Finding
from k29.errors import InputError
from k29.files.streams import PathLike
from k29.games.moves import as_probability
from k29.spaces.constant_rule import ConstantGrid
from k29.verification.outcome import Outcome
from k29.workbench.chains import Chain
from k29.workbench.configs import BOUND_NAMES, Bound, RefuteConfig
from k29.workbench.counterexample_search import CounterexampleSearch
from k29.workbench.objectives import (
    ChainObjective,
    RegretObjective,
    SearchObjective,
    TheoremObjective,
)
from k29.workbench.results import NOT_FOUND_NOTE, Coverage, Search
from k29.workbench.variants import Variant, VariantSettings


def refute(
    claim: Chain | str,
    variant: Variant | None = None,
    *,
    constant: Number | None = None,
    measure: str | None = None,
    dimension: int = 1,
    grid: int | Sequence[Number] = 3,
    rounds: int = 64,
    budget: int = 12_000,
    seed: int = 0,
    trace: PathLike | None = None,
    progress: bool = False,
    **settings: Unpack[VariantSettings],
) -> Search:
    """Search for a game that violates a claim: all short games, then adaptive and random ones.

    Parameters
    ----------
    claim
        A chain or its text, or "theorem" or "proposition-1".
    variant
        The strategy. The default is K29, or for "proposition-1" the Predictor of absolute loss.
    constant
        The constant to refute in "theorem" or "proposition-1".
    measure
        For a chain, a term whose largest values are reported.
    dimension
        K, the number of coordinates of an object.
    grid
        The number of evenly spaced points on each coordinate, or a list of the points.
    rounds, budget
        The length of the longest game, and the number of games to examine.
    seed
        The seed of the adaptive and random games.
    trace
        The path at which a counterexample is saved.
    progress
        Whether to report progress on standard error.
    **settings
        Fields of `Variant`, which replace those of `variant`.

    Returns
    -------
    Search
        An `Outcome` with the coverage of the search. Its verdict is violated or
        undecided, and never holds.

    Examples
    --------
    >>> import k29
    >>> k29.refute("theorem", constant="0.6566", rule="original").counterexample.rounds
    2
    """
    if not isinstance(variant, Variant | None):
        raise InputError(
            f"{quote_value(variant)} is not a Variant; a constant is given as constant="
        )
    variant = replace(variant or Variant(), **settings)
    if claim == proposition1.NAME and variant.loss is None:
        variant = replace(variant, loss="absolute")
    parsed_claim = _parse_claim(claim, constant, measure)
    config = RefuteConfig(game=variant.create_game(dimension), claim=parsed_claim)
    config.create_checks(config.create_state())  # Rejects a claim that does not fit the game.
    config.get_header(for_trace=trace is not None)  # Rejects Python code if there is a trace.
    coverage = Coverage(_parse_grid(grid), dimension, validate_integer(seed, "the seed", 0, 2**64))
    budget = validate_integer(budget, "the budget", 1, 10**8)
    rounds = validate_integer(rounds, "rounds", 1, 10**4)

    objective = _create_objective(config, measure)
    search = CounterexampleSearch(objective, coverage)
    games = search.iterate_games(rounds, budget)
    tracked_games = track_progress(games, budget, progress=progress, quadratic=False, unit="games")
    node = next(filter(search.examine_game, tracked_games), None)
    counterexample = None
    if node is not None:
        counterexample = search.verify_game(search.shrink_game(node, budget), trace)
    if (outcome := counterexample) is None:
        finding = Finding(parsed_claim.name, UNDECIDED, note=NOT_FOUND_NOTE)
        outcome = Outcome(config.get_summary_settings(), (), {finding.claim: finding}, {})
    return Search(
        **{field.name: getattr(outcome, field.name) for field in fields(outcome)},
        name=parsed_claim.name,
        counterexample=counterexample,
        coverage=coverage,
        best=search.certify_best_measures(),
        measured=objective.measure_name,
        proved=objective.proved_bound,
        shrunk_from=None if node is None else len(node.rounds),
    )


def _parse_claim(claim: Chain | str, constant: Number | None, measure: str | None) -> Bound | Chain:
    if claim in BOUND_NAMES:
        if constant is None or measure is not None:
            raise InputError(
                f"{claim} is refuted for a constant, as in constant='0.5', and no measure"
            )
        rule = None if claim == theorem.NAME else ConstantGrid(HALF)
        return Bound(str(claim), exact(constant), rule)
    if constant is not None:
        raise InputError(
            f"a constant goes with {' or '.join(BOUND_NAMES)}, not {quote_value(claim)}"
        )
    chain = claim if isinstance(claim, Chain) else Chain(claim)
    if chain.name == proposition2.NAME:
        raise InputError(f"{chain.name} is checked in every game; give the claim another name")
    return chain


def _create_objective(config: RefuteConfig, measure: str | None) -> SearchObjective[Any]:
    game, claim = config.game, config.claim
    if isinstance(claim, Chain):
        return ChainObjective(game, claim, measure)
    if claim.name == theorem.NAME:
        return TheoremObjective(game, claim.constant)
    return RegretObjective(game, claim.constant)


def _parse_grid(grid: int | Sequence[Number]) -> list[Fraction]:
    if isinstance(grid, Sequence) and not isinstance(grid, str) and grid:
        return list(dict.fromkeys(map(as_probability, grid)))
    point_count = validate_integer(grid, "the grid's number of points", 2, 10**4)
    return [Fraction(k, point_count - 1) for k in range(point_count)]
