"""Gives a checkpoint's network as plain torch, for probing it or for training it elsewhere."""

from collections.abc import Callable
from pathlib import Path

from torch import Tensor, nn

from inarow.agents.learners.neural.learner import NeuralLearner
from inarow.agents.learners.rule_finding import RuleFindingLearner
from inarow.agents.networks.layers import planes_of
from inarow.errors import InputError
from inarow.game.arrays import Masks, Observations
from inarow.loading.source import permitted, resolve


def load_network(
    player: str | Path, *, learner: str | None = None
) -> tuple[nn.Module, Callable[[Observations, Masks], Tensor]]:
    """A checkpoint's torch module, in evaluation mode, and the function that makes its input.

    The input is (n, rows, columns, 3): the mover's marks, the other side's, and the mask. The
    module returns a score for each cell, (n, cells), and one for the grid, (n,). For `dqn` and
    `planner` their sum is a move's value. For `ppo` they are logits and the position's value, and
    for `alphazero` logits and that value before tanh.

    Args:
        player: A checkpoint, a run folder or `pretrained:NAME`.
        learner: `py:module:name`, to permit importing the checkpoint's own network.

    >>> import numpy as np
    >>> module, planes = load_network("pretrained:3x3")
    >>> cells, grid = module(planes(np.zeros((1, 3, 3, 2), np.int8), np.ones((1, 9), np.int8)))
    >>> cells.shape, grid.shape
    (torch.Size([1, 9]), torch.Size([1]))
    """
    checkpoint = resolve(player).checkpoint
    trained = checkpoint and checkpoint.restore(checkpoint.game, permitted([player], learner))
    trained = trained.inner if isinstance(trained, RuleFindingLearner) else trained
    if not isinstance(trained, NeuralLearner):
        raise InputError(f"{player} has no network. Checkpoints of neural learners do.")
    return trained.average, planes_of
