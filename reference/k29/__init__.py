"""The exact, certified reference implementation of defensive forecasting.

Each public name is imported when it is first used.
"""

lazy from k29.api.aggregating import aggregate
lazy from k29.api.bias import check_bias
lazy from k29.api.calibration import calibration
lazy from k29.api.calibration_table import Calibration
lazy from k29.api.direct import AggregatingJudge, BayesJudge, LevinJudge, WeakAggregatingJudge
lazy from k29.api.gambling import gamble, gamble_on_tree
lazy from k29.api.laws import obey
lazy from k29.api.playing import decide, forecast
lazy from k29.api.verify import verify
lazy from k29.arithmetic.derivatives import maximum, minimum
lazy from k29.arithmetic.elementary import cos, cosh, exp, log, pi, power, sin, sinh, sqrt, tanh
lazy from k29.arithmetic.enclosure import Enclosure, Real
lazy from k29.arithmetic.exact import exact
lazy from k29.arithmetic.verdicts import Verdict
lazy from k29.certification.certify import certify
lazy from k29.claims.consistency import consistency, consistency_bound
lazy from k29.claims.findings import Finding
lazy from k29.claims.machine import levin_semimeasure
lazy from k29.claims.particular import regret_against, theorem_for
lazy from k29.errors import ContractViolation, IllegalMove, Indeterminate, InputError, InternalError
lazy from k29.experts.advice import ForecastDependentExpert
lazy from k29.experts.pool import Countable
lazy from k29.expressions.formula import Formula
lazy from k29.expressions.roots import Root, Status, Stop, find_root, isolate_roots
lazy from k29.files.data import Data
lazy from k29.files.reading import read_data
lazy from k29.games.capital import gain
lazy from k29.games.decision import DecisionRound, decision_protocol
lazy from k29.games.gambling import GamblingRound, gambling_protocol
lazy from k29.games.losses import AbsoluteLoss, LogLoss, Loss, SquareLoss
lazy from k29.games.modified import modified_protocol
lazy from k29.games.roles import (
    ContinuousSceptic,
    Forecaster,
    Predictor,
    Reality,
    Responder,
    Sceptic,
    Seen,
)
lazy from k29.games.rounds import Decision, Move
lazy from k29.games.targets import Target, create_target
lazy from k29.kernels.base import Kernel
lazy from k29.kernels.bins import Bins
lazy from k29.kernels.fermi_sobolev import FermiSobolev
lazy from k29.kernels.fourier import Fourier
lazy from k29.kernels.gaussian import Gaussian
lazy from k29.kernels.indicator import Indicator
lazy from k29.kernels.polynomial import Constant, Polynomial
lazy from k29.kernels.sobolev import Sobolev
lazy from k29.kernels.specs import parse_kernel
lazy from k29.kernels.stakes import Rule
lazy from k29.kernels.user_defined import Expression, Features
lazy from k29.oracle.auditing import audit
lazy from k29.oracle.duelling import assert_correct, duel
lazy from k29.oracle.game import Game
lazy from k29.oracle.vectors import write_vectors
lazy from k29.players.aggregator import DefensiveAggregator
lazy from k29.players.direct.aggregating import AggregatingAlgorithm, WeakAggregatingAlgorithm
lazy from k29.players.direct.bayes import BayesMixture
lazy from k29.players.direct.contexts import ByCase, ContextTree, KrichevskyTrofimov
lazy from k29.players.direct.levin import LevinPredictor
lazy from k29.players.forecasters import K29, DefensiveForecaster
lazy from k29.players.gambler import Gambler
lazy from k29.players.lagged import LaggedForecaster
lazy from k29.players.laws import Merged, ProportionalLaw
lazy from k29.players.likelihood.sceptic import LikelihoodSceptic
lazy from k29.players.predictors import DefensivePredictor
lazy from k29.players.realities import Adaptive, Adversary, Contrarian, Recorded
lazy from k29.players.sceptics import FormulaSceptic, FunctionSceptic, KernelSceptic
lazy from k29.players.strong_law import CalibrationLaw, StrongLaw
lazy from k29.players.takemura import Takemura, safe_move
lazy from k29.report import Report, stakes_figure, write_report
lazy from k29.spaces.expansion import Expansion
lazy from k29.spaces.exposures import WithExposure
lazy from k29.spaces.grids import Grid, knots, tent
lazy from k29.spaces.parsing import norm_squared
lazy from k29.verification.judges import DecisionJudge, ForecastJudge, check_proposition_2
lazy from k29.verification.outcome import Outcome
lazy from k29.workbench import Chain, OwnLoss, Variant, proposition_1_proof, refute, theorem_proof

__version__ = "0.1.0"

__all__ = [
    "K29",
    "AbsoluteLoss",
    "Adaptive",
    "Adversary",
    "AggregatingAlgorithm",
    "AggregatingJudge",
    "BayesJudge",
    "BayesMixture",
    "Bins",
    "ByCase",
    "Calibration",
    "CalibrationLaw",
    "Chain",
    "Constant",
    "ContextTree",
    "ContinuousSceptic",
    "ContractViolation",
    "Contrarian",
    "Countable",
    "Data",
    "Decision",
    "DecisionJudge",
    "DecisionRound",
    "DefensiveAggregator",
    "DefensiveForecaster",
    "DefensivePredictor",
    "Enclosure",
    "Expansion",
    "Expression",
    "Features",
    "FermiSobolev",
    "Finding",
    "ForecastDependentExpert",
    "ForecastJudge",
    "Forecaster",
    "Formula",
    "FormulaSceptic",
    "Fourier",
    "FunctionSceptic",
    "Gambler",
    "GamblingRound",
    "Game",
    "Gaussian",
    "Grid",
    "IllegalMove",
    "Indeterminate",
    "Indicator",
    "InputError",
    "InternalError",
    "Kernel",
    "KernelSceptic",
    "KrichevskyTrofimov",
    "LaggedForecaster",
    "LevinJudge",
    "LevinPredictor",
    "LikelihoodSceptic",
    "LogLoss",
    "Loss",
    "Merged",
    "Move",
    "Outcome",
    "OwnLoss",
    "Polynomial",
    "Predictor",
    "ProportionalLaw",
    "Real",
    "Reality",
    "Recorded",
    "Report",
    "Responder",
    "Root",
    "Rule",
    "Sceptic",
    "Seen",
    "Sobolev",
    "SquareLoss",
    "Status",
    "Stop",
    "StrongLaw",
    "Takemura",
    "Target",
    "Variant",
    "Verdict",
    "WeakAggregatingAlgorithm",
    "WeakAggregatingJudge",
    "WithExposure",
    "aggregate",
    "assert_correct",
    "audit",
    "calibration",
    "certify",
    "check_bias",
    "check_proposition_2",
    "consistency",
    "consistency_bound",
    "cos",
    "cosh",
    "create_target",
    "decide",
    "decision_protocol",
    "duel",
    "exact",
    "exp",
    "find_root",
    "forecast",
    "gain",
    "gamble",
    "gamble_on_tree",
    "gambling_protocol",
    "isolate_roots",
    "knots",
    "levin_semimeasure",
    "log",
    "maximum",
    "minimum",
    "modified_protocol",
    "norm_squared",
    "obey",
    "parse_kernel",
    "pi",
    "power",
    "proposition_1_proof",
    "read_data",
    "refute",
    "regret_against",
    "safe_move",
    "sin",
    "sinh",
    "sqrt",
    "stakes_figure",
    "tanh",
    "tent",
    "theorem_for",
    "theorem_proof",
    "verify",
    "write_report",
    "write_vectors",
]
