"""`calibration`: a game's observed bias beside its guaranteed bound, in soft neighbourhoods."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import cast

from k29.api.calibration_table import Bias, Calibration, format_centre, select_proved_end
from k29.arithmetic.decimals import format_upper_bound
from k29.arithmetic.derivatives import maximum
from k29.arithmetic.elementary import sqrt
from k29.arithmetic.enclosure import Real, get_sign
from k29.arithmetic.exact import ONE, ZERO, Point, quote_value, validate_integer
from k29.arithmetic.verdicts import (
    HOLDS,
    UNDECIDED,
    VIOLATED,
    get_precision_schedule,
)
from k29.claims.calibration import (
    NAME,
    Guarantee,
    NeighbourhoodBound,
    check_calibration,
    enclose_game_c_squared,
    is_narrow,
)
from k29.claims.findings import Finding
from k29.claims.tent_sums import Observations
from k29.claims.totals import compute_norm
from k29.errors import InputError
from k29.formatting import format_count
from k29.games.kernel_game import create_kernel_game
from k29.kernels.base import Kernel
from k29.kernels.stakes import Rule
from k29.spaces.neighbourhoods import Cells
from k29.spaces.space import Space
from k29.verification.outcome import Outcome

MAX_CELLS = 100
_NOT_A_TEST = (
    "true probabilities exceed this bound too, so this is no evidence against the forecasts: "
    "test them with `k29 gamble`"
)


def calibration(
    outcome: Outcome, cells: Iterable[int] = Cells(), *, kernel: Kernel | str | None = None
) -> Calibration:
    """Check the bias of a game's forecasts near each forecast, object and category.

    Forecasts that followed no rule are held to the talk's bound. True probabilities exceed that
    bound too: to test published forecasts, use `gamble`. For quantiles the bias is the level less
    the coverage. Each class has its own rows.

    Parameters
    ----------
    outcome : Outcome
        The result of `forecast`, `audit` or `verify`.
    cells : three ints
        The number of cells of [0, 1] for the neighbourhoods of p*, of x* and of both. Each category
        has its own neighbourhoods, whatever these are.
    kernel : Kernel or str, optional
        A kernel to use in place of the game's. It is required if the game's is Python code.

    Returns
    -------
    Calibration
        One row for each neighbourhood with a non-zero weight, and the verdict on all rounds.

    Examples
    --------
    >>> import k29
    >>> table = k29.calibration(k29.forecast([1, 0, 1, 1]), cells=(1, 1, 1))
    >>> print(table.verdict)
    holds
    >>> [table.label(row) for row in table.rows]
    ['all rounds', 'p ≈ 0', 'p ≈ 1']
    """
    if not isinstance(outcome, Outcome):
        raise InputError("calibration needs the outcome of `forecast`, `audit` or `verify`")
    _validate_game(outcome)
    target, cell_counts = outcome.target, validate_cells(cells)
    observations = _list_observations(outcome, 0)
    guarantee = _get_guarantee(outcome, observations.points, kernel)
    categorical = _find_categorical_names(outcome, guarantee.space)
    checks: list[tuple[NeighbourhoodBound, str | None]] = []
    for index, name in enumerate(target.space.coordinate_names):
        observations = _list_observations(outcome, index) if index else observations
        results = check_calibration(observations, guarantee, cell_counts, categorical, name)
        checks += [(check, target.classes[index] if target.classes else None) for check in results]
    q = outcome.totals.get("norm_squared") if kernel is None else None
    rows = [
        _build_row(check, None if isinstance(q, float) else q, categorical, target.level, name)
        for check, name in checks
        if get_sign(check.sums.weight) in (1, -1)
    ]
    finding = _build_finding(checks, guarantee, outcome, categorical)
    return Calibration(rows, finding, outcome.settings)


def _validate_game(outcome: Outcome) -> None:
    if (game := outcome.settings["game"]) == "aggregate":
        raise InputError(
            f"the calibration table does not support the game {game}, which bounds regret and "
            "not bias; audit its forecasts with the rule any"
        )
    if "loss" in outcome.settings or any(move.p is None for move in outcome.moves[:1]):
        raise InputError("calibration is about forecasts, and this game is one of decisions")
    if not outcome.target.label_space.has_certain_bound:
        raise InputError(
            "the calibration table does not support the history sampled, under which the bias is "
            "bounded only in expectation; use the history expected"
        )
    if outcome.target.randomized and outcome.replay is None:
        raise InputError(
            "the calibration table needs the distributions of a randomized game, which this "
            "outcome lacks; verify the trace without independent"
        )


def _list_observations(outcome: Outcome, index: int) -> Observations:
    """The game's terms, with component `index` of each forecast and residual."""
    space, is_binary = outcome.target.space, outcome.target.is_binary
    if outcome.target.randomized and outcome.replay is not None and outcome.rounds:
        terms = [
            (n, (p, *x), weight, p, p + space.get_residual(p, y)[index])
            for n, (x, move, y) in enumerate(outcome.replay[1], 1)
            for p, weight in move.distribution
        ]
        return Observations(*zip(*terms, strict=True))
    points, labels = [], []
    for x, p, y, _, _ in outcome.moves:
        points.append(point := space.get_coordinates(p) + x)
        labels.append(y if is_binary else point[index] + space.get_residual(p, y)[index])
    forecasts, count = [point[index] for point in points], len(points)
    fractions = cast(list[Fraction], labels)  # An int has all the methods that the sums call.
    return Observations(range(1, count + 1), points, [ONE] * count, forecasts, fractions)


def validate_cells(cells: Iterable[object]) -> Cells:
    """Return `cells` as three integers in [1, MAX_CELLS], or raise InputError."""
    counts = list(cells) if isinstance(cells, Iterable) else []
    if len(counts) != len(Cells._fields):
        raise InputError("give three numbers of cells: for p, for x and for both, as in 10,4,2")
    return Cells(*(validate_integer(count, "a number of cells", 1, MAX_CELLS) for count in counts))


def _get_guarantee(
    outcome: Outcome, points: Sequence[Point], override: Kernel | str | None
) -> Guarantee:
    settings = outcome.settings
    dimension = len(outcome.moves[0].x) if points else settings.get("dimension", 0)
    if override is None and str(settings.get("kernel")).startswith("(Python"):
        raise InputError("this game's kernel is Python code, so give it again as kernel=")
    game = create_kernel_game(
        override or settings.get("kernel", "sobolev"),
        dimension,
        target=outcome.target,
        rule=Rule.ORIGINAL if settings.get("rule") == str(Rule.ORIGINAL) else Rule.K29,
        bits=settings.get("bits", 64),
    )
    if override or "kernel" not in settings:
        for point in points:
            game.kernel.check(point)
    allowance = outcome.totals.get("allowance", ZERO)
    assert not isinstance(allowance, float)
    # A refutation's verdict is on a constant of its own.
    same_claim = override is None and settings["game"] in ("forecast", "audit", "duel")
    certified = same_claim and "constant" not in settings and outcome.checks.get("theorem") is HOLDS
    enclose = cache(partial(enclose_game_c_squared, game, points))
    # c_F² is narrowed first, so that the printed bounds are the ones that decide the verdicts.
    schedule = get_precision_schedule(game.precision)
    floor = next((bits for bits in schedule if is_narrow(enclose(bits))), schedule[-1])
    return Guarantee(
        game.space,
        lambda bits: enclose(max(bits, floor)),
        game.residual_factor,
        allowance,
        game.precision,
        certified,
    )


def _find_categorical_names(outcome: Outcome, space: Space) -> frozenset[str]:
    """The object coordinates that the data declares categorical, or that have an indicator."""
    declared, columns = outcome.settings.get("categories", {}), outcome.settings.get("objects", ())
    names = {f"x{j}" for j, column in enumerate(columns, 1) if column in declared}
    names |= {name for j, name in enumerate(space.names) if space.kernel.is_discontinuous_along(j)}
    return frozenset(names.intersection(space.object_names))


def _build_row(
    check: NeighbourhoodBound,
    q: Real | None,
    categorical: frozenset[str],
    level: Fraction | None,
    class_name: str | None,
) -> Bias:
    (weight, forecast, residual), precision = check.sums, check.guarantee.precision
    norm_squared = check.get_norm_squared(precision)
    bound_squared = check.compute_bound_squared(check.observations.round_count, precision)

    def compute_bias_bound(square: Real) -> Real:
        return compute_norm(square, precision) / maximum(weight, -weight)

    is_assumed = check.verdict is HOLDS and not check.guarantee.space.kernel.positive
    return Bias(
        centre=check.centre,
        f=check.f,
        norm_squared=norm_squared,
        weight=weight,
        forecast=forecast / weight,
        frequency=(forecast + residual) / weight if level is None else level - residual / weight,
        bias=residual / weight,
        bound=compute_bias_bound(bound_squared),
        bound_by_q=None if q is None else compute_bias_bound(norm_squared * q),
        verdict=UNDECIDED if is_assumed else check.verdict,
        categorical=categorical.intersection(check.centre),
        class_name=class_name,
    )


def _build_finding(
    checks: Sequence[tuple[NeighbourhoodBound, str | None]],
    guarantee: Guarantee,
    outcome: Outcome,
    categorical: frozenset[str],
) -> Finding:
    compared = [(check.worst, check, name) for check, name in checks if check.worst is not None]
    if not compared:
        return Finding(NAME, UNDECIDED, note="the game has no rounds, so nothing was checked")
    worst, check, class_name = max(compared, key=lambda item: item[0].get_rank())
    verdict, n, total, bound_squared = worst
    if verdict is HOLDS and not guarantee.space.kernel.positive:
        note = "it would hold if the kernel were positive semi-definite, which is not proved"
        return Finding(NAME, UNDECIDED, note=note)
    if verdict is HOLDS:
        note = _describe_proved_statement(len(checks), guarantee, outcome)
    else:
        label = format_centre(check.centre, categorical, outcome.settings, class_name)
        note = f"neighbourhood: {label}"
    has_rule = outcome.settings.get("rule") in set(map(str, Rule))
    if verdict is VIOLATED and not has_rule and outcome.target.is_binary:
        note += f"; {_NOT_A_TEST}"
    bound = select_proved_end(sqrt(bound_squared, guarantee.precision), verdict)
    witness = check.f if verdict is VIOLATED else None
    return Finding(NAME, verdict, n, "|Σ r·f|", maximum(total, -total), bound, witness, note)


def _describe_proved_statement(check_count: int, guarantee: Guarantee, outcome: Outcome) -> str:
    rate = select_proved_end(guarantee.compute_rate(guarantee.precision), HOLDS)
    rate_text, slack = format_upper_bound(rate, 6), format_upper_bound(guarantee.allowance, 6)
    allowance = "" if get_sign(guarantee.allowance) == 0 else f" + {slack}"
    count = format_count(check_count, "neighbourhood")
    note = f"|Σ r·f| ≤ ‖f‖·√({rate_text}·n{allowance}) in every round n, for {count} f"
    objects, used = guarantee.space.object_names, guarantee.space.find_used_names()
    columns = dict(zip(objects, outcome.settings.get("objects", ()), strict=False))
    if ignored := [quote_value(columns.get(name, name)) for name in objects if name not in used]:
        note += f"; nothing is claimed of {', '.join(ignored)}, which the kernel ignores"
    return note
