"""Code over Fraction, and the players: searched for counterexamples, and not proved.

The solver cannot decide the root finder's arithmetic. So in the players' drivers CrossHair chooses
a game, and the game is then played on ordinary numbers.
"""

from fractions import Fraction

from crosshair import NoTracing, deep_realize

from k29.arithmetic import fixed
from k29.arithmetic.exact import exact, is_in_unit_interval
from k29.claims import strong_law
from k29.games import capital
from k29.games.kernel_game import create_kernel_game
from k29.games.losses import LOSSES
from k29.games.rounds import Decision, Round
from k29.players import predictors, takemura
from k29.players.forecasters import K29
from k29.players.solvers import scalar
from proofs.contracts.checking import create_contract_row, satisfies_contract
from proofs.faults import Fault

KERNELS = "sobolev", "fermi-sobolev", "gaussian:1/4", "polynomial:2", "constant"
ROUNDS = 6


def _derive_choices(number: int) -> list[int]:
    """Hash `number` to ten integers below 1009, because CrossHair tries consecutive values."""
    return [pow(11 + j, 7 * number + 1, 1009) for j in range(10)]


def _generate_game(number: int) -> tuple[list[int], list[tuple[tuple[Fraction], int]]]:
    """Return four settings and the rounds. Objects are in eighths, to cover ties and endpoints."""
    choices = _derive_choices(number)
    return choices[ROUNDS:], [((Fraction(k % 9, 8),), k // 9 % 2) for k in choices[:ROUNDS]]


def _drive_gain(stake: Fraction, p: Fraction) -> bool:
    """
    pre: 0 <= p <= 1
    post: _
    """
    return satisfies_contract(capital.gain, stake, p)


def _drive_compute_tents(number: int) -> bool:
    """
    pre: number >= 0
    post: _
    """
    number = deep_realize(number)
    with NoTracing():
        above, below, cells, *_ = (k % 25 for k in _derive_choices(number))
        return satisfies_contract(
            strong_law.compute_tents, Fraction(above, max(1, above + below)), cells
        )


def _drive_safe_move(number: int) -> bool:
    """
    pre: number >= 0
    post: _
    """
    number = deep_realize(number)
    with NoTracing():
        a, b, c, d, e, *_ = (k % 19 - 9 for k in _derive_choices(number))
        stakes = f"({a}) + ({b})*p + ({c})*p^3 + ({d})*abs(3*p - 1) + sin(({e})*p)"
        return satisfies_contract(takemura.safe_move, stakes)


def _drive_forecasting_game(number: int) -> bool:
    """
    pre: number >= 0
    post: _
    """
    number = deep_realize(number)
    with NoTracing():
        (kernel, rule, *_), rounds = _generate_game(number)
        player = K29(KERNELS[kernel % len(KERNELS)], ("k29", "original")[rule % 2], enforce=True)
        return all(
            is_in_unit_interval(exact(player.forecast(x)))
            and satisfies_contract(K29.add_label, player, y)
            for x, y in rounds
        )


def _drive_decision_game(number: int) -> bool:
    """
    pre: number >= 0
    post: _
    """
    number = deep_realize(number)
    with NoTracing():
        (kernel, loss, *_), rounds = _generate_game(number)
        predictor_type = predictors.DefensivePredictor
        player = predictor_type(
            [*LOSSES][loss % len(LOSSES)], KERNELS[kernel % len(KERNELS)], enforce=True
        )
        return all(
            player.predict(x) and satisfies_contract(predictor_type.add_label, player, y)
            for x, y in rounds
        )


def _drive_solve_decision(number: int) -> bool:
    """
    pre: number >= 0
    post: _
    """
    number = deep_realize(number)
    with NoTracing():
        (choice, *settings), rounds = _generate_game(number)
        loss = [*LOSSES.values()][choice % len(LOSSES)]
        game = create_kernel_game("sobolev", len(rounds[0][0]), loss=loss)
        history = game.create_history()
        for k, (x, y) in zip(settings, rounds, strict=False):
            p = Fraction(k or 1, 1009)
            history.add_round(Round(x, Decision(p, p), y))
        stakes = history.get_stake_function(rounds[-1][0])
        return satisfies_contract(scalar.solve_decision, stakes, 64, None, loss, game.target.space)


ROWS = [
    create_contract_row(
        "arithmetic",
        "a fraction is rounded down to fixed point, by less than a unit",
        Fault(fixed.to_fixed, "_ + (value < 0)"),
        paths=12,
    ),
    create_contract_row(
        "Proposition 2",
        "the gain is never negative, and covers both labels",
        Fault(capital.gain, "compute_payoff(stake, p, 1)"),
        driver=_drive_gain,
        paths=12,
    ),
    create_contract_row(
        "Proposition 2",
        "Takemura's move has a gain of at most 2^−bits",
        Fault(takemura.safe_move, "_.limit_denominator(1 << 20)"),
        driver=_drive_safe_move,
        paths=200,
    ),
    create_contract_row(
        "Proposition 1",
        "the decision is optimal for its forecast, and has a gain of at most 2^−bits",
        Fault(scalar.solve_decision, "_._replace(gamma=_.p)"),
        driver=_drive_solve_decision,
        paths=200,
    ),
    create_contract_row(
        "strong law",
        "the tents at p have their stated heights, which add up to 1",
        Fault(strong_law.compute_tents, "_[:1]"),
        driver=_drive_compute_tents,
        paths=200,
    ),
    create_contract_row(
        "Theorem",
        "after each of K29's rounds, Proposition 2 and the Theorem hold",
        Fault(scalar.solve_scalar, "Fraction(1, 2)"),
        target_function=K29.add_label,
        driver=_drive_forecasting_game,
        paths=200,
    ),
    create_contract_row(
        "Proposition 1",
        "after each of Predictor's rounds, Propositions 1 and 2 hold",
        Fault(scalar.solve_decision, "_._replace(gamma=_.p)"),
        target_function=predictors.DefensivePredictor.add_label,
        driver=_drive_decision_game,
        paths=200,
    ),
]
