"""A player as an engine, for a Gomocup manager."""

import sys
from contextlib import redirect_stdout
from functools import partial

import inarow
from inarow.agents.players.interactive import check_seconds
from inarow.errors import InputError
from inarow.inputs.defaults import ENGINE, SECONDS
from inarow.loading.players import build_player
from inarow.loading.source import PlayerLike, resolve
from inarow.protocols.brain import Brain


def engine(
    player: PlayerLike = ENGINE,
    *,
    seconds: float = SECONDS,
    seed: int | None = None,
    learner: str | None = None,
) -> None:
    """Play five in a row by the Gomocup protocol, on standard input and output, until END.

    Args:
        player: Player text, the path of a checkpoint or run, a player, or a plain function.
        seconds: The time for a move, until the manager gives one.
        seed: Makes the player's choices repeat.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
    """
    check_seconds(seconds)
    if (source := resolve(player)).kind == "human":
        raise InputError("A human cannot be an engine. To play yourself, run: inarow play")
    about = f'name="inarow", version="{inarow.__version__}"'
    brain = Brain(partial(build_player, source, seed=seed, learner=learner), about, seconds)
    to_manager = sys.stdout
    with redirect_stdout(sys.stderr):  # whatever a user's player prints
        for reply in brain.replies(sys.stdin):
            print(reply, file=to_manager, flush=True)
