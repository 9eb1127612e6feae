"""`evaluate` and `audit`: the two ways to assess one player."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inarow.evaluation.auditor import Audit, Auditor, Status, silent
from inarow.evaluation.defaults import BUDGET, GAMES, MAX_NODES, TOLERANCE
from inarow.evaluation.entrants import PlayerLike, game_of, ladder, load, name_of
from inarow.evaluation.matches import Match, play_match
from inarow.storage.games import GameLike


def evaluate(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    against: PlayerLike | Sequence[PlayerLike] = (),
    games: int = GAMES,
    seed: int = 0,
    learner: str | None = None,
    status: Status = silent,
) -> list[Match]:
    """Play `player` against each opponent, as x and as o.

    Args:
        player: Player text, the path of a checkpoint or run, or a player itself.
        game: By default that of the first checkpoint among the players, and otherwise 3x3.
        against: The opponents; by default `random`, the three minimax levels and `perfect`.
        games: For each opponent and seat.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        status: Told what is being done, for a progress display.

    >>> as_x, as_o = evaluate("perfect", "3x3", against="random")
    >>> as_x.loss, as_o.loss
    (0.0, 0.0)
    """
    named = [against] if isinstance(against, str | Path) or hasattr(against, "act") else against
    opponents: list[PlayerLike] = list(named)  # type: ignore[arg-type]
    chosen = game_of([player, *opponents], game)
    loaded = load(player, chosen, seed, learner)
    opponents = opponents or [*ladder(solved=Auditor(chosen).values["x"] is not None)]
    rivals = [(name_of(one), load(one, chosen, seed, learner)) for one in opponents]
    matches = []
    for name, rival in rivals:
        status(f"playing {name}")
        rng = np.random.default_rng(seed)  # afresh, so that a match does not depend on the others
        matches += play_match(chosen, loaded, rival, name=name, games=games, rng=rng)
    return matches


def audit(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    count: bool = False,
    tolerance: float = TOLERANCE,
    budget: int = BUDGET,
    sample: int | None = None,
    max_nodes: int = MAX_NODES,
    seed: int = 0,
    learner: str | None = None,
    status: Status = silent,
) -> Audit:
    """Prove or refute, for each seat, that `player` gets the game's value against any opponent.

    Args:
        player: Player text, the path of a checkpoint or run, or a player itself.
        game: By default a checkpoint's own game, and otherwise 3x3.
        count: Go on past the first failure, to count the end positions of all of them.
        tolerance: A proof also follows every move scored within this of the player's best.
        budget: The most positions that the player scores for one seat's verdict.
        sample: The most positions to measure accuracy on. By default all, if the game has at most
            100,000, and otherwise 5,000.
        max_nodes: The solver's budget for one position.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        status: Told what is being done, for a progress display.

    >>> class FirstFreeCell:
    ...     deterministic = True
    ...     def act(self, observations, masks, rng=None):
    ...         return masks.argmax(axis=1)
    >>> as_o = audit(FirstFreeCell(), "3x3").o
    >>> as_o.verdict, len(as_o.line)
    ('refuted', 5)
    """
    chosen = game_of([player], game)
    loaded = load(player, chosen, seed, learner)
    auditor = Auditor(chosen, sample=sample, max_nodes=max_nodes, seed=seed)
    return auditor.audit(loaded, tolerance=tolerance, budget=budget, count=count, status=status)
