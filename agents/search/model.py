"""What guides a tree search."""

from typing import NamedTuple

from inarow.game.arrays import Model


class Guide(NamedTuple):
    """A model, and how a tree search is to use it.

    The model is any function from observations and masks to a pair: the probabilities of the
    moves, (n, cells), and what each position is worth to the side to move, (n,), from -1 to 1.
    """

    model: Model
    #: PUCT's constant: how much the search trusts the model's probabilities.
    exploration: float = 1.5
    #: Nodes for a search of forcing moves in each new position. With any, it also backs up what
    #: that proves, and lines that meet share their position. With 0 it is the textbook's search.
    forcing_nodes: int = 0
    #: Above 1, it flattens the model's probabilities.
    temperature: float = 1
    #: With forcing moves: how much worse than its position an untried move is expected to be.
    pessimism: float = 0.3
    #: If set, PUCT plays the move with the best value less this over the root of its visits.
    caution: float = 0
    #: With forcing moves: nodes for a search of threes, for each visit that a position gathers.
    three_nodes: int = 0
