"""What follows a pass: how long and how boldly to train, and on which positions."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inarow.agents.learners.base import Review
from inarow.agents.learners.priorities import draw_by, priorities_of
from inarow.agents.learners.prover.samples import Samples
from inarow.agents.learners.prover.tree import Nodes, Tree
from inarow.agents.named_arrays import Arrays, nested, unnested

_BOLDNESS = 4
#: Added to the priority of each node, and of one that was ever a mistake.
_LEAST_PRIORITY, _MISSED_PRIORITY = 0.002, 0.05
_URGENT_SHARE = 0.05


@dataclass(frozen=True)
class Lesson:
    """Its rounds count from the last change of rules."""

    tree: Tree
    samples: Samples
    number: int
    value: int  #: of the game, by the found rules
    most_mistakes: int  #: in any pass since the last one that trusted nothing, that one included
    start: int
    end: int  #: the same as `start` if nothing is left to learn

    @property
    def boldness(self) -> float:
        """The share of the full step size with which it begins.

        Large steps reorder the good moves too, which undoes more than a few mistakes are worth.
        """
        share = self.tree.mistakes.sum() / max(1, self.tree.sizes.sum())
        return min(1, _BOLDNESS * math.sqrt(share)) if self.number else 1

    def draw_nodes(self, shape: tuple[int, int], rng: np.random.Generator) -> NDArray[np.int64]:
        """However few the mistakes are that still stand, they get their share of the draws."""
        nodes = self.tree.nodes
        usual, urgent = priorities(nodes), nodes.missed & (nodes.losses > math.log(2))
        urgency = _URGENT_SHARE * usual.sum() / max(1, urgent.sum())
        return draw_by(usual + urgent * urgency, shape, rng)

    def draw_samples(self, shape: tuple[int, int], rng: np.random.Generator) -> NDArray[np.int64]:
        return draw_by(priorities_of(self.samples.losses), shape, rng)

    def review(self) -> Review:
        """Of its pass. The first follows the expert alone, and so can find no mistake."""
        tree = self.tree
        metrics: dict[str, float] = {"tree/passes": self.number + 1}
        counts = {"positions": tree.sizes} | ({"mistakes": tree.mistakes} if self.number else {})
        for name, by_ply in counts.items():
            metrics[f"tree/{name}"] = int(by_ply.sum())
            for ply in tree.sizes.nonzero()[0]:
                metrics[f"tree/{name}/{ply:02}"] = int(by_ply[ply])
        return Review(metrics, flawless=self.number > 0 and not tree.mistakes.any())

    def state(self) -> Arrays:
        nodes, sizes, mistakes = self.tree
        counts = self.number, self.value, self.most_mistakes, self.start, self.end
        arrays = {"lesson": np.array(counts), "sizes": sizes, "mistakes": mistakes}
        return arrays | nested("nodes", nodes._asdict()) | nested("samples", self.samples._asdict())

    @classmethod
    def from_state(cls, state: Arrays) -> "Lesson":
        tree = Tree(Nodes(**unnested("nodes", state)), state["sizes"], state["mistakes"])
        return cls(tree, Samples(**unnested("samples", state)), *state["lesson"].tolist())


def priorities(nodes: Nodes) -> NDArray[np.floating]:
    """About 1 for a node that the network has yet to learn, and nearly 0 for one that it has."""
    return priorities_of(nodes.losses, _LEAST_PRIORITY) + _MISSED_PRIORITY * nodes.missed
