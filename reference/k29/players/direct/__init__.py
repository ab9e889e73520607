"""The direct approach: take a large class of strategies, and merge them into one."""

lazy from k29.players.direct.aggregating import AggregatingAlgorithm, WeakAggregatingAlgorithm
lazy from k29.players.direct.bayes import BayesMixture
lazy from k29.players.direct.contexts import ByCase, ContextTree, KrichevskyTrofimov
lazy from k29.players.direct.levin import LevinPredictor

__all__ = [
    "AggregatingAlgorithm",
    "BayesMixture",
    "ByCase",
    "ContextTree",
    "KrichevskyTrofimov",
    "LevinPredictor",
    "WeakAggregatingAlgorithm",
]
