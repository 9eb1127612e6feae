"""How `dqn` trains with a look-ahead: on replayed positions, with exact targets for many moves."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from inarow.agents.learners.base import Arrays, nested, unnested
from inarow.agents.learners.dqn_settings import DqnSettings
from inarow.agents.learners.episodes import Counterexamples, Episodes
from inarow.agents.learners.found_rules import FoundRules
from inarow.agents.learners.lookahead import Lookahead
from inarow.agents.learners.mending import Demands, find_mistakes, mend
from inarow.agents.learners.ordering import move_ranks, ordering_losses, runners_up
from inarow.agents.learners.replay import Examples, Losses, ReplayMemory
from inarow.agents.learners.returns import lambda_returns
from inarow.game.arrays import Masks, Observations, Scores
from inarow.game.encoding import bitboards_of, grids, masks_of, positions_of

#: From this share of a run on, moves that are not settled count as level too. Before, the favourite
#: among them is still a matter of chance, and must not be made to last.
_FAVOURITES_FORMED = 0.03
#: An ordering loss above this is a mistake, or close to one.
_MISTAKE = 0.02


class Planning:
    """All that it holds rests on `rules`, so it is replaced when they change."""

    def __init__(self, shape: tuple[int, int], rules: FoundRules, settings: DqnSettings) -> None:
        self._shape, self._settings = shape, settings
        self._cells = shape[0] * shape[1]
        self._lookahead = Lookahead(shape, rules, settings.lookahead, settings.discount)
        self._recent = ReplayMemory(self._cells, settings.position_memory)
        self._mistakes = ReplayMemory(self._cells, settings.mistake_memory)
        self._mended = Demands.none()  # since the last round of training

    def study(self, episodes: Episodes, values: Scores, progress: float) -> None:
        """Remember the positions of new games, whose moves the network gives these `values`."""
        self._mended, targets = Demands.none(), self._lookahead.move_values(episodes)
        settled, played = ~np.isnan(targets), (np.arange(len(episodes)), episodes.actions)
        targets[played] = lambda_returns(
            episodes, np.where(settled, targets, values), settled[played], self._settings
        )
        moves = bitboards_of(episodes.masks), bitboards_of(settled.view(np.int8))
        new = Examples(positions_of(episodes.observations), *moves, targets)

        errors, order = self._losses(new, torch.from_numpy(values), progress)
        losses = _priorities(errors, order)
        self._recent.add(new, losses)
        # Exact targets never go stale, so those that the network got wrong are kept for longer.
        exact = (new.settled == new.legal) | (settled & (targets > 0)).any(axis=1)
        wrong = np.flatnonzero(exact & (order.numpy() > _MISTAKE))
        self._mistakes.add(new.select(wrong), losses[wrong])

    def batch_losses(
        self,
        batches: int,
        network: Callable[[Observations, Masks], Tensor],
        progress: float,
        rng: np.random.Generator,
    ) -> Iterator[Tensor]:
        """The loss of `network`'s move values on each of some batches from memory."""
        settings, recent, mistakes = self._settings, self._recent, self._mistakes
        for new, old in zip(
            recent.draw(batches, settings.batch_size, rng),
            mistakes.draw(batches, settings.mistakes, rng),
            strict=True,
        ):
            batch = recent.examples.select(new).joined(mistakes.examples.select(old))
            masks = masks_of(batch.legal, self._cells)
            values = network(grids(batch.positions, *self._shape), masks)
            errors, order = self._losses(batch, values, progress)
            losses = _priorities(errors, order)
            recent.losses[new], mistakes.losses[old] = losses[: len(new)], losses[len(new) :]
            yield (errors + settings.order_weight * order).mean()

    def mend(self, network: nn.Module, found: Counterexamples, rng: np.random.Generator) -> bool:
        """As `Learner.mend`. Demands that were mended before have to stay so."""
        room = self._settings.mending - len(self._mended.legal)
        exact_values = partial(self._lookahead.separate_values, nodes=self._settings.mending_nodes)
        new = find_mistakes(found.games, found.goals, exact_values, room)
        if not 0 < len(new.legal) <= room:
            return False
        self._mended = self._mended.updated(new)
        return mend(network, self._mended, found.observations, found.masks, rng)

    def _losses(self, examples: Examples, values: Tensor, progress: float) -> tuple[Tensor, Tensor]:
        """For each position, the mean squared error of its values, and its ordering loss."""
        settings, targets = self._settings, examples.targets
        estimates, given = values.detach().cpu().numpy(), ~np.isnan(targets)
        legal, settled = (
            masks_of(moves, self._cells) != 0 for moves in (examples.legal, examples.settled)
        )
        ranks = move_ranks(estimates, targets, legal, settled)

        level = np.where(settled, targets == 0, legal & (progress >= _FAVOURITES_FORMED))
        targets = np.where(runners_up(estimates, level), targets - settings.action_gap, targets)

        def tensor(array: NDArray[Any]) -> Tensor:
            return torch.from_numpy(array).to(values.device)

        errors = (values - tensor(np.nan_to_num(targets))).square() * tensor(given)
        order = ordering_losses(values, tensor(ranks), tensor(legal))
        return errors.sum(1) / tensor(given.sum(1)), order

    def state(self) -> Arrays:
        return (
            nested("recent", self._recent.state())
            | nested("mistakes", self._mistakes.state())
            | nested("mended", self._mended._asdict())
            | {"table": self._lookahead.table}
        )

    def load_state(self, state: Arrays) -> None:
        self._recent.load_state(unnested("recent", state))
        self._mistakes.load_state(unnested("mistakes", state))
        self._mended = Demands(**unnested("mended", state))
        self._lookahead.table[:] = state["table"]


def _priorities(errors: Tensor, order: Tensor) -> Losses:
    return (order + errors / 2).detach().cpu().numpy()
