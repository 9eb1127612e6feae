"""A player as an engine, for a Gomocup manager."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from typing import TextIO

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
    brain = Brain(partial(build_player, source, seed=seed, learner=learner), about, seconds, seed)
    to_manager, messages = sys.stdout, _Messages(sys.stdout)
    with redirect_stdout(messages), redirect_stderr(messages):
        for reply in brain.replies(sys.stdin):
            print(file=messages)  # ends any line that was begun
            print(reply, file=to_manager, flush=True)


class _Messages(io.StringIO):
    """Notices, and whatever a user's player prints, as lines of MESSAGE.

    A manager would take any other line for a reply, and some read standard error too.
    """

    def __init__(self, to_manager: TextIO) -> None:
        super().__init__()
        self._to_manager, self._begun = to_manager, ""

    def write(self, text: str) -> int:
        *lines, self._begun = (self._begun + text).replace("\r", "\n").split("\n")
        for line in filter(str.strip, lines):
            print(f"MESSAGE {line}", file=self._to_manager, flush=True)
        return len(text)
