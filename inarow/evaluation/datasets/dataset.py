"""`inarow dataset`: checks what is asked for, and writes the file."""

import io
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from inarow.agents.players.protocol import ActionKind
from inarow.errors import InputError
from inarow.evaluation.datasets.self_play import SelfPlay, self_play
from inarow.evaluation.datasets.solved import Dataset, check_solvable, solved_positions
from inarow.evaluation.labels import labels_in, training_of
from inarow.evaluation.openings import check_games, random_openings, varied_openings, would_repeat
from inarow.evaluation.players import load, threads_for
from inarow.evaluation.wording import Status, silent
from inarow.game.text.loading import GameLike, load_game
from inarow.inputs.defaults import GAMES, MAX_NODES
from inarow.loading.input_files import input_files
from inarow.loading.players import check_seed
from inarow.loading.source import PlayerLike, resolve
from inarow.outputs import make_way_for, write_atomically

#: Of self-play: its games times the square of the board's cells, as each may fill the board.
MAX_CELLS = 10**9


def dataset(
    game: GameLike,
    out: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
    sample: int | None = None,
    seed: int = 0,
    max_nodes: int = MAX_NODES,
    player: PlayerLike | None = None,
    games: int | None = None,
    opening_moves: int | None = None,
    learner: str | None = None,
    actions: ActionKind | None = None,
    status: Status = silent,
) -> Dataset | SelfPlay:
    """A game's unfinished positions with their exact values, or those of a `player`'s self-play.

    Args:
        out: An `.npz` file for the arrays, which are also attributes of the result.
        force: Replace it if it exists.
        sample: Take this many, spread evenly over the plies. By default all, up to 10 million.
        seed: For the sample, or for the games.
        max_nodes: The solver's budget for one move. Positions past the budget are left out.
        player: It plays both seats, on any board, and nothing is solved.
        games: How many it plays; by default 200.
        opening_moves: Random moves that begin each game. By default none, unless the player would
            repeat itself; then enough to make the games differ.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if a player of your own answers by column and does not say so itself.
        status: Told what is being done, for a progress display.

    >>> dataset("3x3")
    All 4,520 unfinished positions of 3x3: 2,836 won, 1,052 tied and 632 lost for the side to move.
    >>> dataset("3x3", player="perfect", games=10).policies.shape
    (90, 9)
    """
    chosen, source = load_game(game), None if player is None else resolve(player)
    check_seed(seed)
    if source is None:
        if games is not None or opening_moves is not None:
            raise InputError("--games and --opening-moves are for self-play, so give a --player.")
        check_solvable(chosen, sample)
    else:
        if sample is not None:
            raise InputError("--sample is for solved positions. With a --player, give --games.")
        check_games(games := GAMES if games is None else int(games))
        if games > (most := MAX_CELLS // chosen.cells**2):
            raise InputError(f"A file holds at most {most:,} games of {chosen}, not {games:,}.")
    if path := None if out is None else Path(out).expanduser():
        if path.suffix != ".npz" or path.is_dir():
            raise InputError(f"The data goes into a file whose name ends in .npz, not into {path}.")
        make_way_for([path], force=force, inputs=input_files([*filter(None, [source])], learner))

    data: Dataset | SelfPlay
    if source and games:
        loaded = load(source, chosen, seed, learner, actions, "raise")
        rng = np.random.default_rng(seed)
        if opening_moves is None and would_repeat(loaded):
            openings = varied_openings(chosen, games, rng)
        else:
            openings = random_openings(chosen, games, opening_moves or 0, rng)
        with threads_for([loaded], None):
            played = self_play(chosen, loaded, source.name, openings, rng, status)
        data = replace(played, **labels_in(training_of(source)))
    else:
        data = solved_positions(chosen, sample, seed, max_nodes, status)
    if path:
        status(f"writing {path}")
        write_atomically(path, _npz(data))
    return data


def _npz(data: Dataset | SelfPlay) -> bytes:
    """As `np.savez_compressed` makes it, but at the quick level: its own is many times slower."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in data.ARRAYS:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, getattr(data, name))
    return content.getvalue()
