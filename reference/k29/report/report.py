"""`Report`: the figures of a verified game."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
lazy import pandas as pd

from k29.api.calibration_table import Calibration
from k29.arithmetic.exact import quote_value
from k29.arithmetic.verdicts import Verdict
from k29.claims.findings import Result
from k29.errors import InputError
from k29.report.figures.bias import draw_calibration, draw_resolution
from k29.report.figures.bounds import draw_bound
from k29.report.figures.capital import draw_gamble_capital, draw_kernel_capital
from k29.report.figures.moves import draw_coverage, draw_moves
from k29.report.figures.regret import draw_constant_regret, draw_expert_regret, draw_loss
from k29.report.figures.rules import draw_rule
from k29.report.figures.stakes import draw_stakes
from k29.report.figures.witness import draw_witness
from k29.report.game import GameSource, record_game
from k29.report.replay import evaluate_witness
from k29.report.series import VERDICTS
from k29.verification.outcome import Outcome


class Report(Result):
    """The figures of a game, which is verified first.

    Each method returns a matplotlib `Figure` that is not registered with pyplot, or draws on the
    axes `ax` and returns their figure. One that the game lacks raises `InputError`. Figures are
    drawn from floats; the verdicts that they mark are the verifier's.

    Parameters
    ----------
    source : path, Outcome or callable
        A trace; an outcome, which is verified again; or the call that plays the game, such as
        `partial(k29.forecast, labels)`, which verifies it only once.
    direct : bool
        Whether to use the defining sums, which take quadratic time.
    progress : bool
        Whether a long trace reports its progress on standard error.

    Examples
    --------
    >>> import k29
    >>> report = k29.Report(k29.forecast([1, 0, 1]))
    >>> report.bound("theorem").axes[0].get_title(loc="left")
    'Q stays within its bound'
    """

    def __init__(self, source: GameSource, *, direct: bool = False, progress: bool = False) -> None:
        self.game = record_game(source, direct=direct, progress=progress)
        self.outcome = self.game.outcome
        self.trace = None if isinstance(source, Outcome) or callable(source) else source

    @property
    def verdict(self) -> Verdict:
        """The outcome's verdict."""
        return self.outcome.verdict

    @property
    def calibration_table(self) -> Calibration:
        """The certified table behind `calibration` and `resolution`."""
        return self.game.calibration_table

    def forecasts(self, *, ax: Axes | None = None) -> Figure:
        """Draw the forecasts, or the decisions, with the labels.

        Parameters
        ----------
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        self.game.require_rounds()
        return draw_moves(self.game, ax)

    def capital(self, *, ax: Axes | None = None) -> Figure:
        """Draw Sceptic's capital after each round.

        Parameters
        ----------
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        if self.game.recorder.log_capitals:
            return draw_gamble_capital(self.game, ax)
        self.game.get_kernel_state()
        return draw_kernel_capital(self.game, ax)

    def bound(self, claim: str, *, ax: Axes | None = None) -> Figure:
        """Draw both sides of a claim's inequality in every round.

        Parameters
        ----------
        claim : str
            A key of `outcome.checks`.
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        return draw_bound(self.game, self.game.get_series(claim), ax)

    def coverage(self, *, ax: Axes | None = None) -> Figure:
        """Draw the running share of labels that were at most their quantile forecast.

        Parameters
        ----------
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        self.game.require_rounds()
        if (name := self.outcome.target.name) != "quantile":
            raise InputError(f"coverage requires the target quantile; got {name}")
        return draw_coverage(self.game, ax)

    def loss(self, *, ax: Axes | None = None) -> Figure:
        """Draw Predictor's mean loss, and that of the best constant decision in hindsight.

        Parameters
        ----------
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        return draw_loss(self.game, ax)

    def regret(self, *, ax: Axes | None = None) -> Figure:
        """Draw the regret against each expert, or else against the best constant decision.

        Parameters
        ----------
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        draw = draw_expert_regret if self.game.recorder.regrets else draw_constant_regret
        return draw(self.game, ax)

    def rule(self, column: int = 0, *, ax: Axes | None = None) -> Figure:
        """Draw the decision rule D that violates Proposition 1.

        Parameters
        ----------
        column : int
            The index of the object column along which D is drawn.
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        if self.game.refutation is None:
            raise InputError("no rule D violates Proposition 1 in this game")
        n, rule = self.game.refutation
        moves, object_column = self.outcome.moves[:n], self.game.get_column(column)
        return draw_rule(rule, moves, object_column, self.game.label_column, ax)

    def calibration(self, class_name: str | None = None, *, ax: Axes | None = None) -> Figure:
        """Draw the observed frequency, mean or coverage against the forecast.

        Parameters
        ----------
        class_name : str, optional
            For the target classes, the one class to draw. By default each has a curve.
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        if not (curves := self.game.compute_biases()):
            raise InputError("calibration requires a kernel that depends on p")
        if class_name is not None:
            curves = [curve for curve in curves if curve.class_name == class_name]
        if not curves:
            raise InputError(
                "class_name must be a class on whose probability the kernel depends; "
                f"got {quote_value(class_name)}"
            )
        return draw_calibration(self.game, curves, ax)

    def resolution(self, column: int = 0, *, ax: Axes | None = None) -> Figure:
        """Draw the forecasts' bias along one object column, or in each of its categories.

        Parameters
        ----------
        column : int
            The index of the object column.
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        object_column = self.game.get_column(column)
        if not (curves := self.game.compute_biases(object_column)):
            raise InputError(f"resolution requires a kernel that depends on x{column + 1}")
        return draw_resolution(self.game, curves, object_column, ax)

    def witness(self, n: int | None = None, column: int = 0, *, ax: Axes | None = None) -> Figure:
        """Draw f = Σ_{i≤n} rᵢ·𝐊(zᵢ, ·) over the forecast and one object column.

        Parameters
        ----------
        n : int, optional
            The round. The default is the one in which Q exceeds its bound most, or else the last.
        column : int
            The index of the object column, if the game has objects.
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        game, state = self.game, self.game.get_scalar_state()
        if n is None:
            worst_rounds = (s.worst_round for s in game.recorder.series if s.quantity == "Q")
            n = next(worst_rounds, None) or len(state.evaluated_rounds)
        n = game.validate_round(n)
        object_column = game.get_column(column) if column or state.game.dimension else None
        cell_count = 256 if object_column is None else 48
        if state.game.is_quadratic and n > 50:
            cell_count //= 4
        grid = evaluate_witness(game.stake_replay, n, object_column, cell_count)
        return draw_witness(game, grid, object_column, ax)

    def stakes(self, n: int, *, ax: Axes | None = None) -> Figure:
        """Draw Sceptic's function Sₙ, with its safe moves and the move that was played.

        Parameters
        ----------
        n : int
            The round, counted from 1.
        ax : Axes, optional

        Returns
        -------
        Figure
        """
        curve, title = self.game.compute_curves([n], 256)[n], f"Sceptic's function S in round {n:,}"
        return draw_stakes(curve, title, self.game.label_column, ax)

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the moves, and each claim's value, bound and verdict, as floats.

        Returns
        -------
        DataFrame
            One row a round, with the index of `Outcome.to_frame`.

        Examples
        --------
        >>> import k29
        >>> k29.Report(k29.forecast([1], kernel="constant")).to_frame()["theorem Q"].tolist()
        [0.25]
        """
        frame = self.outcome.to_frame()
        index, frame.index = frame.index, pd.RangeIndex(1, len(frame) + 1)
        for series in self.game.recorder.series:
            sides = (series.quantity, series.values), (series.bound_key, series.bounds)
            with np.errstate(over="ignore"):
                for name, values in sides:
                    column = pd.Series(
                        10**values if series.is_logarithmic else values, series.rounds
                    )
                    frame[f"{series.claim} {name}"] = column
            for verdict in VERDICTS:
                frame.loc[series.get_rounds(verdict), series.claim] = str(verdict)
        return frame.set_axis(index)

    def _repr_html_(self) -> str:
        return self.outcome._repr_html_()

    def __repr__(self) -> str:
        return str(self.outcome)
