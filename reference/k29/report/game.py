"""A verified game with its per-round values: the data behind the figures and the page."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from k29.api.calibration import calibration
from k29.api.calibration_table import Calibration
from k29.api.verify import verify
from k29.arithmetic.exact import quote_value, validate_integer
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict
from k29.claims import proposition1, theorem
from k29.claims.proposition1 import ConstantRule
from k29.errors import InputError
from k29.files.streams import PathLike
from k29.formatting import escape_unprintable
from k29.games.decision_state import DecisionState
from k29.games.kernel_game import PYTHON_CODE
from k29.games.kernel_state import KernelState
from k29.report.baseline import Baseline, compute_baseline
from k29.report.bias import GroupBiases, group_by_forecast, group_by_object, select_table_curves
from k29.report.columns import Column, convert_to_floats, create_label_column, create_object_columns
from k29.report.curves import StakeCurve, create_round_curve
from k29.report.downsampling import Floats
from k29.report.recorder import Recorder
from k29.report.replay import StakeReplay
from k29.report.series import Series
from k29.spaces.functions import Function
from k29.spaces.neighbourhoods import Cells
from k29.verification.kernel_config import KernelConfig
from k29.verification.outcome import Outcome
from k29.verification.verifier import verify_rounds

type GameSource = PathLike | Outcome | Callable[..., Outcome]
type FailedRounds = dict[Verdict, list[int]]
"""The violated rounds, and the undecided ones."""


@dataclass(frozen=True)
class RecordedGame:
    outcome: Outcome
    recorder: Recorder

    @cached_property
    def label_column(self) -> Column:
        return create_label_column(self.outcome)

    @cached_property
    def object_columns(self) -> list[Column]:
        if (state := self.recorder.kernel_state) is None:
            return create_object_columns(self.outcome, None, 0)
        offset = len(state.game.label_space.coordinate_names)
        return create_object_columns(self.outcome, state.game.kernel, offset)

    @property
    def class_names(self) -> list[str]:
        """Empty unless the target is classes."""
        return list(self.label_column.categories.values())

    @property
    def expert_names(self) -> list[str]:
        count = len(self.recorder.regrets)
        names = self.outcome.settings.get("experts") or [f"strategy {k}" for k in range(count)]
        return list(map(escape_unprintable, names))

    @property
    def has_decisions(self) -> bool:
        return bool(self.outcome.rounds) and self.outcome.moves[0].gamma is not None

    @property
    def has_stake_curves(self) -> bool:
        """Whether Sₙ is a function of one number."""
        return self.recorder.evaluated_state is not None and not self.class_names

    @cached_property
    def moves(self) -> Floats:
        """The scaled decisions, or else forecasts: one row a round, and one column a class."""
        moves = [move.p if move.gamma is None else move.gamma for move in self.outcome.moves]
        values = [p for move in moves for p in (move if isinstance(move, tuple) else [move])]
        return np.array(values, dtype=np.float64).reshape(len(moves), -1)

    @cached_property
    def labels(self) -> Floats:
        """The scaled labels in the shape of `moves`. Classes are one-hot rows."""
        labels = np.array([move.y for move in self.outcome.moves], dtype=np.float64)
        if self.class_names:
            return np.eye(len(self.class_names))[labels.astype(np.intp)]
        return labels[:, np.newaxis]

    @cached_property
    def residuals(self) -> Floats:
        """The target's residuals in the shape of `moves`. A randomized move counts as its draw."""
        get_residual = self.outcome.target.space.get_residual
        pairs = ((p if gamma is None else gamma, y) for _, p, y, gamma, _ in self.outcome.moves)
        values = [r for move, y in pairs for r in get_residual(move, y)]
        return convert_to_floats(values).reshape(self.outcome.rounds, -1)

    @cached_property
    def stake_replay(self) -> StakeReplay:
        return StakeReplay(self.get_kernel_state())

    @cached_property
    def baseline(self) -> Baseline:
        return compute_baseline(self.get_decision_state())

    @cached_property
    def calibration_table(self) -> Calibration:
        """A short game gets wide neighbourhoods, since the bounds of narrow ones exceed 1."""
        self.require_rounds()
        outcome, kernel = self.outcome, None
        if self.recorder.kernel_state is None:
            outcome = replace(outcome, moves=[move._replace(x=()) for move in outcome.moves])
        elif outcome.settings.get("kernel") == PYTHON_CODE:
            kernel = self.recorder.kernel_state.game.kernel
        return calibration(outcome, Cells(p=5 if outcome.rounds < 10_000 else 10), kernel=kernel)

    @property
    def uses_calibration_table(self) -> bool:
        """Whether the bias figures show the certified table, and not bins of floats."""
        has_bound = self.outcome.target.label_space.has_certain_bound
        return has_bound and self.recorder.kernel_state is not None

    @property
    def is_calibration_guaranteed(self) -> bool:
        """Whether the Theorem, and with it the table's bounds, is proved for this game."""
        return (
            self.uses_calibration_table
            and self.outcome.checks.get(theorem.NAME) is HOLDS
            and self.calibration_table.verdict is HOLDS
        )

    @property
    def refutation(self) -> tuple[int, ConstantRule | Function] | None:
        """The round and the rule D that violate Proposition 1, if there are any."""
        finding = self.outcome.findings.get(proposition1.NAME)
        if finding is not None and isinstance(finding.witness, ConstantRule | Function):
            return finding.round or self.outcome.rounds, finding.witness
        return None

    def compute_biases(self, column: Column | None = None) -> list[GroupBiases]:
        """The bias by forecast or by `column`, for each class for which the kernel bounds it."""
        self.require_rounds()
        if self.has_decisions:
            raise InputError("calibration is about forecasts, and this game is one of decisions")
        if self.uses_calibration_table:
            return select_table_curves(self.calibration_table, column)
        components = zip(
            self.moves.T, self.residuals.T, self.outcome.target.classes or [None], strict=True
        )
        if column is None:
            return [group_by_forecast(*component) for component in components]
        objects = [move.x[column.index] for move in self.outcome.moves]
        return [group_by_object(objects, column, r, name) for _, r, name in components]

    def compute_curves(self, rounds: Iterable[int], cell_count: int) -> dict[int, StakeCurve]:
        state, curves = self.get_scalar_state(), {}
        for n in sorted(set(map(self.validate_round, rounds))):
            x, move, _ = state.evaluated_rounds[n - 1]
            function = self.stake_replay.get_stake_function(n - 1, x)
            curves[n] = create_round_curve(function, move, state.game, cell_count)
        return curves

    def get_failed_rounds(self, claim: str | None = None) -> FailedRounds:
        """The rounds in which `claim`, or by default any claim, does not hold."""
        series = [series for series in self.recorder.series if claim in (None, series.claim)]
        findings = [f for name, f in self.outcome.findings.items() if claim in (None, name)]
        failed_rounds = {}
        for verdict in VIOLATED, UNDECIDED:
            rounds = {int(n) for each in series for n in each.get_rounds(verdict)}
            rounds |= {f.round for f in findings if f.verdict is verdict and f.round}
            failed_rounds[verdict] = sorted(rounds)
        return failed_rounds

    def get_series(self, claim: str) -> Series:
        self.require_rounds()
        for series in self.recorder.series:
            if series.claim == claim:
                return series
        names = ", ".join(dict.fromkeys(series.claim for series in self.recorder.series))
        raise InputError(f"claim must be one of {names}; got {quote_value(claim)}")

    def get_column(self, index: int) -> Column:
        self.require_rounds()
        if not self.object_columns:
            raise InputError(f"column {quote_value(index)} does not exist: the game has no objects")
        last_index = len(self.object_columns) - 1
        return self.object_columns[validate_integer(index, "column", 0, last_index)]

    def get_kernel_state(self) -> KernelState:
        self.require_rounds()
        if self.recorder.evaluated_state is None:
            raise InputError("this figure requires a round that was verified with a kernel")
        return self.recorder.evaluated_state

    def get_scalar_state(self) -> KernelState:
        if self.class_names:
            raise InputError("this figure requires scalar forecasts; got the target classes")
        return self.get_kernel_state()

    def get_decision_state(self) -> DecisionState:
        if not isinstance(state := self.recorder.kernel_state, DecisionState):
            raise InputError("this figure requires a round of decisions against a kernel")
        return state

    def validate_round(self, n: int) -> int:
        return validate_integer(n, "the round n", 1, len(self.get_kernel_state().evaluated_rounds))

    def require_rounds(self) -> None:
        if not self.outcome.rounds:
            raise InputError("the game has no rounds, so there is nothing to draw")


def record_game(source: GameSource, *, direct: bool, progress: bool) -> RecordedGame:
    """Run the verifier on `source`, with a `Recorder` as its observer."""
    recorder = Recorder()
    if callable(source):
        return RecordedGame(source(watch=recorder), recorder)
    if not isinstance(source, Outcome):
        outcome = verify(source, direct=direct, progress=progress, watch=recorder)
        return RecordedGame(outcome, recorder)
    if source.replay is not None:
        config, rounds = source.replay
        if direct and isinstance(config, KernelConfig):
            config = replace(config, game=replace(config.game, direct=True))
        verify_rounds(config, rounds, [recorder], round_count=len(rounds))
    elif source.rounds:
        raise InputError("source is an outcome that cannot be replayed; pass its trace instead")
    return RecordedGame(source, recorder)
