"""The search for a counterexample: its budget, its confirmation by the verifier, and shrinking."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from random import Random
from typing import Any

from k29.api.running import run_game
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict
from k29.claims import proposition2
from k29.files.streams import PathLike
from k29.search.shrinking import Examples, shrink_examples
from k29.verification.outcome import Outcome
from k29.workbench.configs import RefuteConfig
from k29.workbench.exploration import (
    BEAM_BRANCH_COUNT,
    explore_beam,
    explore_exhaustively,
    explore_randomly,
)
from k29.workbench.game_tree import GameNode
from k29.workbench.objectives import Evaluation, SearchObjective
from k29.workbench.results import Coverage

_MAX_VERIFIED_UNDECIDED = 16
"""This many undecided games go to the verifier, which raises the precision. Others are counted."""


class CounterexampleSearch:
    """Examines games for one objective, and counts them in `coverage`."""

    def __init__(self, objective: SearchObjective[Any], coverage: Coverage) -> None:
        self._objective, self._coverage = objective, coverage
        coverage.witnesses = objective.witness_description
        initial = Evaluation(HOLDS, (), None, objective.create_initial_state())
        self._root = GameNode(objective, initial)
        self._best_by_length: dict[int, tuple[float, GameNode]] = {}
        self._undecided_count = 0

    def iterate_games(self, max_rounds: int, budget: int) -> Iterator[GameNode]:
        """Up to half of `budget` is exhaustive. Two thirds of the rest is adaptive."""
        coverage, root = self._coverage, self._root
        yield from self._iterate_exhaustive_games(max_rounds, budget // 2)
        grid, random = coverage.grid, Random(coverage.seed)
        budget, score_count = budget - coverage.exhaustive_games, self._objective.score_count
        for score_index in range(score_count):
            beam_budget = 2 * budget // (3 * score_count)
            width = max(beam_budget // (BEAM_BRANCH_COUNT * max_rounds), 1)
            nodes = explore_beam(root, grid, random, score_index, width, max_rounds)
            for node in islice(nodes, beam_budget):
                coverage.adaptive_games += 1
                yield node
        while (remaining := budget - coverage.adaptive_games - coverage.random_games) > 0:
            for node in explore_randomly(root, grid, random, min(max_rounds, remaining)):
                coverage.random_games += 1
                yield node

    def examine_game(self, node: GameNode) -> bool:
        """Record a game, and return whether the verifier confirms it as a counterexample."""
        n, (verdict, _, measure, _) = len(node.rounds), node.evaluation
        self._coverage.longest = max(self._coverage.longest, n)
        best = self._best_by_length.get(n)
        if measure is not None and (best is None or measure > best[0]):
            self._best_by_length[n] = measure, node
        if verdict is UNDECIDED:
            self._undecided_count += 1
            if self._undecided_count <= _MAX_VERIFIED_UNDECIDED:
                verdict = self._confirm_verdict(node)
        elif verdict is VIOLATED:
            verdict = self._confirm_verdict(node)
        self._coverage.undecided += verdict is UNDECIDED
        return verdict is VIOLATED

    def shrink_game(self, counterexample: GameNode, budget: int) -> GameNode:
        """Edit Reality's moves, and recompute the strategy's, for at most `budget` rounds."""

        def find_failure(examples: Examples) -> Examples | None:
            nonlocal counterexample, budget
            node = self._root
            for x, y in examples[:budget]:
                node, budget = node.start_round(x).add_label(y), budget - 1
                if node.evaluation.verdict is VIOLATED and self._confirm_verdict(node) is VIOLATED:
                    counterexample = node
                    return examples[: len(node.rounds)]
            return None

        examples = [(x, y) for x, _, y in counterexample.rounds]
        shrink_examples(examples, find_failure, lambda: budget <= 0)
        return counterexample

    def verify_game(self, node: GameNode, trace: PathLike | None = None) -> Outcome:
        """Judge the rounds alone, as `verify` does."""
        claim = self._objective.get_claim(node.evaluation.state)
        config = RefuteConfig(game=self._objective.game, claim=claim)
        return run_game(config, node.rounds, trace=trace)

    def certify_best_measures(self) -> dict[int, Fraction]:
        """For each number of rounds, return a lower bound on the largest measure that was met."""
        return {
            n: self._objective.certify_measure(node.evaluation.state, node.rounds)
            for n, (_, node) in sorted(self._best_by_length.items())
        }

    def _iterate_exhaustive_games(self, max_rounds: int, budget: int) -> Iterator[GameNode]:
        coverage = self._coverage
        branch_count = 2 * len(coverage.grid) ** coverage.dimension
        depth, game_count = 0, branch_count
        while depth < max_rounds and game_count <= budget:
            depth += 1
            game_count += branch_count ** (depth + 1)
        for count, node in enumerate(explore_exhaustively(self._root, coverage.grid, depth), 1):
            yield node
            if count - coverage.exhaustive_games == branch_count ** len(node.rounds):
                coverage.exhaustive_rounds, coverage.exhaustive_games = len(node.rounds), count

    def _confirm_verdict(self, node: GameNode) -> Verdict:
        """The verifier's verdict on the claim. It counts only if every move is safe."""
        checks = self.verify_game(node).checks
        name = self._objective.get_claim(node.evaluation.state).name
        return checks[name] if checks[proposition2.NAME] is HOLDS else UNDECIDED
