"""Gives a checkpoint's network as plain torch or as ONNX, to probe, train or play it elsewhere."""

import json
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from inarow.agents.learners.neural.learner import NeuralLearner
from inarow.agents.learners.rule_finding import RuleFindingLearner
from inarow.agents.networks.layers import PLANES, planes_of
from inarow.errors import InputError, require_extra
from inarow.game.arrays import Masks, Observations
from inarow.game.text.loading import GameLike
from inarow.loading.input_files import input_files
from inarow.loading.inspection import info
from inarow.loading.players import restore
from inarow.loading.source import Source, game_for, permitted, resolve
from inarow.outputs import make_way_for, write_atomically


def load_network(
    player: str | Path, game: GameLike | None = None, *, learner: str | None = None
) -> tuple[nn.Module, Callable[[Observations, Masks], Tensor]]:
    """A checkpoint's torch module, in evaluation mode, and the function that makes its input.

    The input is (n, rows, columns, 3): the mover's marks, the other side's, and the mask. The
    module returns a score for each cell, (n, cells), and one for the grid, (n,). For `dqn` and
    `planner` their sum is a move's value. For `ppo` they are logits and the position's value, and
    for `alphazero` and `gumbel` logits and that value before tanh. So they are for `prover`, but
    for a scale on the logits; with `samples: 0` its value is not trained. A built-in network is
    made of plain torch operations, so it has input gradients, and can be moved, traced or exported.

    Args:
        player: A checkpoint, a run folder or `pretrained:NAME`.
        game: By default its own. The networks `conv` and `patterns` fit any board.
        learner: `py:module:name`, to permit importing the checkpoint's own network.

    >>> import numpy as np
    >>> module, planes = load_network("pretrained:3x3")
    >>> cells, grid = module(planes(np.zeros((1, 3, 3, 2), np.int8), np.ones((1, 9), np.int8)))
    >>> cells.shape, grid.shape
    (torch.Size([1, 9]), torch.Size([1]))
    """
    return _neural_learner(resolve(player), game, learner).average.portable(), planes_of


def export(
    player: str | Path,
    out: str | Path,
    game: GameLike | None = None,
    *,
    force: bool = False,
    learner: str | None = None,
) -> Path:
    """Write a checkpoint's network to `out` as ONNX, for any batch size. It needs the extra `onnx`.

    The input, `planes`, is as for `load_network`. The first output, `scores`, is the player's:
    (n, cells), of which it plays the highest legal one. The second is the module's for the `grid`.
    `force` replaces a file that exists. The other arguments are `load_network`'s.
    """
    require_extra("onnx", "onnx", "onnxscript")
    source, path = resolve(player), Path(out).expanduser()
    if path.suffix.lower() != ".onnx":
        raise InputError(f"The network goes into a file whose name ends in .onnx, not into {path}.")
    make_way_for([path], force=force, inputs=input_files([source], learner, game))
    trained = _neural_learner(source, game, learner)
    try:
        program = torch.onnx.export(
            _Scores(trained).eval(),
            (torch.zeros(2, *trained.shape, PLANES),),
            input_names=["planes"],
            output_names=["scores", "grid"],
            dynamic_shapes=({0: torch.export.Dim("n", max=2**31)},),
            dynamo=True,
            verbose=False,
        )
    except torch.onnx.OnnxExporterError as error:
        cause = textwrap.shorten(str(error.__cause__ or error), 300)
        raise InputError(f"torch cannot export the network of {player}: {cause}") from error
    assert program
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this machine's paths
    known = info(source)
    told = {name: known[name] for name in ("game", "learner", "step", "knowledge", "help")}
    program.model.metadata_props["inarow"] = json.dumps(told)
    write_atomically(path, program.model_proto.SerializeToString())
    return path


class _Scores(nn.Module):
    def __init__(self, trained: NeuralLearner[Any]) -> None:
        super().__init__()
        self.network, self._combined = trained.average.portable(), trained.scores_from

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        cell_scores, grid_scores = self.network(planes)
        return self._combined(cell_scores, grid_scores), grid_scores


def _neural_learner(
    source: Source, game: GameLike | None, learner: str | None
) -> NeuralLearner[Any]:
    code = permitted([source.given], learner)
    trained = source.checkpoint and restore(source, game_for([source], game), code, with_torch=True)
    trained = trained.inner if isinstance(trained, RuleFindingLearner) else trained
    if not isinstance(trained, NeuralLearner):
        raise InputError(f"{source.name} has no network. Checkpoints of neural learners do.")
    return trained
