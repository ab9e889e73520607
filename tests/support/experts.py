"""Classes of strategies and adaptive Realities for the tests of expert advice."""

from fractions import Fraction
from itertools import cycle
from math import prod

from hypothesis import strategies as st

from k29 import KrichevskyTrofimov
from k29.games.decision import decision_protocol
from k29.players.realities import Adaptive, Recorded

HALF = Fraction(1, 2)
probabilities = st.fractions(0, 1, max_denominator=12)
single_strategies = st.one_of(
    probabilities,
    st.builds(KrichevskyTrofimov, st.integers(0, 2)),
    st.sampled_from([lambda x: x[0], lambda x: 1 - x[0] ** 2]),
)


@st.composite
def draw_weighted_classes(draw):
    """Strategies, with weights that add up to 1 or less."""
    strategies = draw(st.lists(single_strategies, min_size=1, max_size=4))
    sizes = [draw(st.sampled_from([1, 2, 7, 1000])) for _ in strategies]
    total = sum(sizes) + draw(st.sampled_from([0, 0, 1]))
    return strategies, [Fraction(size, total) for size in sizes]


@st.composite
def realities(draw):
    """The label is whether γ is under a threshold: 1/2 is the contrarian, 0 and 2 are oblivious."""
    objects = draw(st.lists(probabilities, min_size=1, max_size=4)) * 5
    thresholds = st.one_of(st.sampled_from([HALF, 0, 2]), probabilities)
    threshold_cycle = cycle(draw(st.lists(thresholds, min_size=1, max_size=5)))
    return Adaptive(objects, lambda seen: seen.gamma < next(threshold_cycle))


def play_labels(predictor, labels, loss="log"):
    return list(decision_protocol(Recorded(labels), predictor, loss))


def compute_probability(rounds):
    return prod(round.gamma if round.y else 1 - round.gamma for round in rounds)
