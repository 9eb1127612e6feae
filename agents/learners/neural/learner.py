"""What the neural learners share: the network, its optimiser, and an average of its weights."""

import copy
import textwrap
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from inarow import threads
from inarow.agents.learners.base import Learner
from inarow.agents.learners.neural.devices import CPU, choose_device
from inarow.agents.learners.neural.optimiser import Optimiser, arrays_of, tensors_of
from inarow.agents.learners.neural.settings import NeuralSettings
from inarow.agents.named_arrays import Arrays, nested, unnested
from inarow.agents.networks.conv import ConvNet
from inarow.agents.networks.layers import Network, planes_of
from inarow.agents.networks.mlp import Mlp
from inarow.agents.networks.own import OwnNetwork
from inarow.agents.networks.patterns.network import PatternNet
from inarow.agents.networks.sharding import sharded_outputs
from inarow.agents.networks.tying import tie_weights
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.agents.search.model import Guide
from inarow.errors import InputError
from inarow.game.arrays import Masks, Observations, Scores
from inarow.game.tree.equivalence import Equivalence

Values: TypeAlias = NDArray[np.float32]

#: With no search a move costs little, so a shard must have many games.
GAMES_WITH_NO_SEARCH = 1024

OwnSettings = TypeVar("OwnSettings", bound=NeuralSettings)


class NeuralLearner(Learner[OwnSettings]):
    """`network` trains and explores; `average` follows it, and is what a checkpoint plays.

    Both stay in evaluation mode, except within `training_outputs`.
    """

    #: How much a tree search trusts the network's move probabilities.
    puct_constant = 1.5
    #: The attributes that a copy goes without, as when it is sent to play on a cluster.
    _only_for_learning: tuple[str, ...] = ("_optimiser",)

    def __init__(self, shape: tuple[int, int], settings: OwnSettings, seed: int) -> None:
        super().__init__(shape, settings, seed)
        # The pattern network's quick form is for the CPU, so it takes a GPU only when told to.
        stays = settings.network == "patterns" and settings.device == "auto"
        self.device = CPU if stays else choose_device(settings.device)
        with _seeded(seed, CPU):
            network = _new_network(shape, settings).eval()
        self.network = (network.portable() if settings.device == "cuda" else network).to(
            self.device
        )
        averages = max(map(settings.average_over_at, (0, 1))) > 1
        self.average = copy.deepcopy(self.network) if averages else self.network
        self._shard_size = network.shard_size(shape)
        self.finds_rules |= settings.network == "patterns"

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in self._only_for_learning}

    @property
    def games_per_shard(self) -> int | None:  # type: ignore[override]
        return self._games_worth_a_shard() if self.device == CPU else None

    def _games_worth_a_shard(self) -> int:
        return GAMES_WITH_NO_SEARCH

    @property
    def is_thread_safe(self) -> bool:
        """A user's module may keep what it computes, and a GPU gains nothing by shards."""
        return not isinstance(self.network, OwnNetwork) and self.device == CPU

    @abstractmethod
    def priors_and_values(
        self, cell_scores: Scores, grid_scores: Values, masks: Masks
    ) -> tuple[Scores, Values]:
        """What the network's outputs mean to a tree search."""

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self.scores_from(*self.predict(self.average, observations, masks))

    def scores_from(self, cell_scores: Any, grid_scores: Any) -> Any:
        """What a player goes by, from the network's outputs as arrays or as tensors."""
        return cell_scores

    @property
    def equivalence(self) -> Equivalence | None:
        return self.average.equivalence

    def use_rules(self, rules: FoundRules) -> None:
        for network in self.network, self.average:
            network.use_rules(rules)

    def search_model(self) -> Guide:
        # A search magnifies the shift in outputs between batch sizes past any tolerance.
        return Guide(partial(self._evaluate, self.average.batch_invariant()), self.puct_constant)

    def position_values(self, observations: Observations, masks: Masks) -> Values:
        return self._evaluate(self.average, observations, masks)[1]

    def _evaluate(
        self, network: Network, observations: Observations, masks: Masks
    ) -> tuple[Scores, Values]:
        return self.priors_and_values(*self.predict(network, observations, masks), masks)

    def use_symmetries(self, symmetries: NDArray[np.int64]) -> None:
        widths_fit = not any(width % len(symmetries) for width in self.settings.hidden)
        if isinstance(self.network, Mlp) and widths_fit:
            tie_weights(self.network, symmetries)
            self.average.load_state_dict(self.network.state_dict())

    def predict(
        self, network: Network, observations: Observations, masks: Masks
    ) -> tuple[Scores, Values]:
        """A network's cell scores and grid scores, without gradients."""
        cell_scores = np.empty(np.shape(masks), np.float32)
        grid_scores = np.empty(len(masks), np.float32)
        size = network.inference_batch

        def predict_from(start: int) -> None:
            part = slice(start, start + size)
            planes = self.planes(observations[part], masks[part])
            with torch.inference_mode():  # which holds for one thread
                cells, grid = network(planes.to(network.precision))
            cell_scores[part], grid_scores[part] = cells.cpu().numpy(), grid.cpu().numpy()

        threads.spread(predict_from, range(0, len(masks), size), if_safe=self.is_thread_safe)
        return cell_scores, grid_scores

    def training_outputs(self, planes: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """`network`'s outputs for a gradient step. Dropout draws from `rng`, so runs repeat."""
        if self.is_thread_safe:
            return sharded_outputs(self.network, planes, self._shard_size)
        if not isinstance(self.network, OwnNetwork):  # no other has a training mode
            return self.network(planes)
        with _seeded(int(rng.integers(2**63)), self.device):
            outputs = _in_training(self.network, planes)
            if self.average is not self.network and list(self.average.buffers()):
                # Buffers, such as BatchNorm's or a spectral norm's, must fit its own weights.
                with torch.no_grad():
                    _in_training(self.average, planes)
        return outputs

    def planes(self, observations: Observations, masks: Masks) -> Tensor:
        """The networks' input."""
        return planes_of(observations, masks).to(self.device)

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def shuffled_batches(
        self, count: int, epochs: int, rng: np.random.Generator
    ) -> Iterator[Tensor]:
        """Indices into `count` examples, in batches that cover them `epochs` times."""
        for _ in range(epochs):
            order = self.tensor(rng.permutation(count))
            yield from order.tensor_split(max(1, round(count / self.settings.batch_size)))

    def descend(self, loss: Tensor, progress: float) -> float:
        """Take one gradient step, and return the loss before it."""
        self._optimiser.descend(loss, progress)
        if self.average is not self.network:
            self._update_average(1 / self.settings.average_over_at(progress))
        return loss.item()

    def weights(self) -> Arrays:
        return arrays_of(self.average.state_dict())

    def load_weights(self, weights: Arrays) -> None:
        self.average.load_weights(_network_weights(weights))

    def warm_start(self, weights: Arrays, shape: tuple[int, int]) -> None:
        if shape != self.shape and isinstance(self.network, Mlp):
            raise InputError(
                f"An mlp has weights for each cell, so those from a {shape[0]}x{shape[1]} board "
                "fit no other. learner.network=conv and patterns fit any board."
            )
        try:
            self.network.load_weights(_network_weights(weights))
        except RuntimeError as error:
            cause = textwrap.shorten(str(error), 200)
            raise InputError(
                "Those weights do not fit this network. Give learner.network and learner.hidden "
                f"as when they were made, and a board that the network takes. torch says: {cause}"
            ) from None
        self.average.load_state_dict(self.network.state_dict())

    def training_state(self) -> Arrays:
        return nested("network", arrays_of(self.network.state_dict())) | self._optimiser.state()

    def load_training_state(self, state: Arrays) -> None:
        self.network.load_weights(tensors_of(unnested("network", state)))
        self._optimiser.load_state(state)

    def _update_average(self, share: float) -> None:
        with torch.no_grad():
            torch._foreach_lerp_(*self._averaged_and_trained, share)

    @cached_property
    def _averaged_and_trained(self) -> tuple[list[Tensor], list[Tensor]]:
        pairs = zip(self.average.parameters(), self.network.parameters(), strict=True)
        trained = [pair for pair in pairs if pair[1].requires_grad]
        return [averaged for averaged, _ in trained], [now for _, now in trained]

    @cached_property
    def _optimiser(self) -> Optimiser:
        # Made on first use: torch's take a second to import, and a player never needs one.
        return Optimiser(self.network, self.settings)


def masked_log_softmax(logits: Tensor, masks: Tensor) -> Tensor:
    """Log probabilities over the legal moves. They stay finite, so that `p * log(p)` is 0."""
    return logits.masked_fill(masks == 0, torch.finfo(logits.dtype).min / 2).log_softmax(1)


def ranked_cross_entropy(logits: Tensor, ranks: Tensor) -> Tensor:
    """(n,): minus the log of the chance of picking a move of the best rank.

    A move that ranks only a little lower counts in part.
    """
    return logits.logsumexp(1) - (logits + ranks - ranks.amax(1, keepdim=True)).logsumexp(1)


def _network_weights(weights: Arrays) -> dict[str, Tensor]:
    """Without what any learner has kept about the rules."""
    return tensors_of({k: array for k, array in weights.items() if not k.startswith("rules/")})


def _new_network(shape: tuple[int, int], settings: NeuralSettings) -> Network:
    match settings.network:
        case "mlp":
            return Mlp(shape[0] * shape[1], settings.hidden)
        case "conv":
            return ConvNet(settings.hidden)
        case "patterns":
            width, layers = settings.hidden[0], len(settings.hidden)
            return PatternNet(
                shape, width, layers, settings.column_hidden, settings.nearby, settings.min_marks
            )
    return OwnNetwork(settings.network, shape)


def _in_training(network: Network, planes: Tensor) -> tuple[Tensor, Tensor]:
    try:
        return network.train()(planes)
    finally:
        network.eval()


@contextmanager
def _seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's generators for `device`, and afterwards leave them as they were."""
    with torch.random.fork_rng(devices=[] if device == CPU else [device]):
        torch.default_generator.manual_seed(seed)
        if device != CPU:
            torch.cuda.manual_seed(seed)
        yield
