"""The Theorem: K29 ensures |Σ rᵢ·f(pᵢ, xᵢ)| ≤ c_F·‖f‖·√n/2 for all n and all f.

The left side's supremum over ‖f‖ ≤ 1 is √Qₙ, so for all f at once this is Qₙ ≤ n·c_F²/4. The
original rule guarantees only Qₙ ≤ n·c_F². Other label spaces have their own factor for 1/4.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from k29.arithmetic.enclosure import Real
from k29.claims.checks import Comparison
from k29.claims.findings import RoundFigures
from k29.claims.norm_bound import NormBoundCheck, format_mean_bound
from k29.games.kernel_state import KernelState
from k29.games.stakes import iterate_terms
from k29.spaces.expansion import Expansion

NAME = "theorem"


@dataclass(frozen=True)
class VectorExpansion:
    """f = (f₁, …, f_m), with ‖f‖² = Σ ‖fⱼ‖²: the witness for residuals that are vectors."""

    components: Sequence[Expansion]

    def __str__(self) -> str:
        return f"f = (f₁, …) with {len(self.components)} components, each {self.components[0]}"

    def to_json(self) -> dict[str, object]:
        return {"components": [component.to_json() for component in self.components]}


class TheoremCheck(NormBoundCheck[KernelState], supports_blocks=True):
    """For all f. With a `constant` C, the bound is C·‖f‖·√n in place of the rule's own."""

    name = NAME

    def evaluate_near_bound(self, value: Real, precision: int) -> Comparison:
        witness = partial(self.create_witness, self.state.round_count)
        return super().evaluate_near_bound(value, precision)._replace(create_witness=witness)

    def create_witness(self, n: int) -> Expansion | VectorExpansion:
        """f = Σ_{i≤n} rᵢ·𝐊(zᵢ, ·), for which Σ rᵢ·f(zᵢ) = ‖f‖² = Qₙ: the maximizer in round n."""
        game = self.state.game
        rounds = self.state.rounds[:n]
        terms = [term for round in rounds for term in iterate_terms(game.label_space, round)]
        points, residuals = zip(*terms, strict=True)
        components = [
            Expansion(game.kernel, points, weights) for weights in zip(*residuals, strict=True)
        ]
        if len(components) == 1:
            return components[0]
        return VectorExpansion([component.bind_names(game.names) for component in components])

    def describe_claim(self) -> str:
        target = self.state.game.target
        term = f"({target.space.residual_formula})·f"
        total = f"Σ E[{term}]" if target.randomized else f"Σ {term}"
        return (
            f"For every function f and round n, |{total}| ≤ {self.format_bound('‖f‖')}. "
            "The worst f of norm 1 makes the left side √Q."
        )

    def describe_consequence(self, last: RoundFigures) -> str:
        mean = format_mean_bound(last)
        return f"So the {self.state.game.target.space.error_name} on any f is at most {mean}·‖f‖."
