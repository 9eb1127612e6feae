"""The keys of `gumbel`, and the searches that they make."""

from pydantic import Field

from inarow.agents.learners.neural.settings import PolicyValueSettings
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.agents.search.model import Guide
from inarow.game.arrays import Model


class GumbelSettings(PolicyValueSettings):
    #: The moves at the root among which the simulations are shared.
    considered: int = Field(8, ge=2, le=256)
    #: A move that the search values higher by 1 gains this much in its logit.
    value_scale: float = Field(20.0, gt=0, le=100)
    #: Of the network's move probabilities in a search. Above 1, it keeps the policy from narrowing.
    temperature: float = Field(1.25, ge=0.1, le=100)
    #: Nodes for the search of forcing moves in each new position.
    forcing_nodes: int = Field(60, ge=1, le=1_000_000)
    #: The lambda of its returns: 0 trusts a position's own search, 1 trusts how the game went on.
    trace: float = Field(0.7, ge=0, le=1)
    #: Batches are drawn from this many of the latest positions.
    position_memory: int = Field(4000, ge=1, le=1_000_000)

    def guide_for_training(self, model: Model) -> Guide:
        return Guide(
            model,
            exploration=self.exploration,
            forcing_nodes=self.forcing_nodes,
            temperature=self.temperature,
        )

    def guide_for_play(self, model: Model, rules: FoundRules) -> Guide:
        """A player searches far longer than training does, and so gains by trying more moves."""
        guide = self.guide_for_training(model)._replace(
            exploration=1.5 * self.exploration, pessimism=0.1, caution=0.6
        )
        if rules.fits_one_word:
            return guide
        # In Gomoku at 0.1 s a move, these two gain 40 Elo (9 to 70).
        return guide._replace(temperature=min(1.2 * self.temperature, 100), three_nodes=16)
