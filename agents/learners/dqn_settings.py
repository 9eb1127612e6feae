"""The keys of `dqn`."""

from pydantic import Field

from inarow.agents.learners.neural_settings import NeuralSettings


class DqnSettings(NeuralSettings):
    #: Below 1, quick wins and slow losses are preferred.
    discount: float = Field(0.95, gt=0, le=1)
    #: The lambda of Q(lambda): 0 trusts the network's value of a reply, 1 trusts how it turned out.
    trace: float = Field(0.8, ge=0, le=1)
    #: A move valued within this of the best counts as the best, so its result passes back.
    margin: float = Field(0.0, ge=0, le=2)
    #: The share of random moves at the start of the run, and at its end.
    epsilon: float = Field(0.2, ge=0, le=1)
    final_epsilon: float = Field(0.1, ge=0, le=1)
    #: Other moves are drawn by softmax of their values at this temperature.
    temperature: float = Field(0.05, ge=0, le=100)
    #: After each new round, train again on this many of the last `replay_memory` rounds.
    replays: int = Field(0, ge=0, le=100)
    replay_memory: int = Field(32, ge=1, le=10_000)
    #: Nodes of planning on the rules that it finds, for a position's targets. 0 plans nothing.
    lookahead: int = Field(0, ge=0, le=1_000_000)
    #: The weight of the loss that puts the look-ahead's best moves first.
    order_weight: float = Field(0.1, ge=0)
    #: With a look-ahead, the favourite among level moves is trained to lead the others by this.
    action_gap: float = Field(0.05, ge=0, le=1)
    #: With a look-ahead, batches are drawn from this many of the latest positions.
    position_memory: int = Field(100_000, ge=1, le=1_000_000)
    #: With a look-ahead, each batch also has this many of the last `mistake_memory` mistakes.
    mistakes: int = Field(128, ge=0, le=65_536)
    mistake_memory: int = Field(50_000, ge=1, le=1_000_000)
    #: With a look-ahead, up to this many mistakes are mended between two rounds of training.
    mending: int = Field(0, ge=0, le=100_000)
    #: The nodes shared by the positions at one distance from the end of the games to be mended.
    mending_nodes: int = Field(2_000_000, ge=0, le=10**10)

    @property
    def finds_rules(self) -> bool:
        return super().finds_rules or self.lookahead > 0

    @property
    def puct_constant(self) -> float:
        return 0.7
