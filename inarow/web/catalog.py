"""The players and games that the page may name. No text from a request is ever used as a path."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.players.protocol import Player
from inarow.errors import InputError, notify
from inarow.game.definition import Game
from inarow.game.loading import dump_game
from inarow.game.notation import parse_game
from inarow.loading.players import load_player
from inarow.loading.source import checkpoint_of, pretrained_names
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.run import Run, find_runs
from inarow.web.descriptions import fingerprint, size_of

BUILT_IN = {
    "minimax:easy": "Easy",
    "minimax:medium": "Medium",
    "minimax:hard": "Hard",
    "perfect": "Perfect",
    "random": "Random",
}


class Catalog:
    """The built-in players, the pretrained networks and the checkpoints of the runs in `folder`."""

    def __init__(self, folder: Path, learner: str | None = None) -> None:
        self._folder, self._learner = folder, learner
        # Nothing is ever taken out, so a page that is already open keeps what it was offered.
        self._checkpoints: dict[str, tuple[Path, Game]] = {}
        self._games: dict[str, Game] = {}
        self.listing()

    def listing(self) -> dict[str, Any]:
        """Look for runs afresh, and say what is on offer."""
        pretrained = [self._list_pretrained(name) for name in pretrained_names()]
        found = {self._name_of_run(run): run for run in find_runs(self._folder)}
        runs = {name: self._list_run(name, run) for name, run in found.items() if run.best.exists()}
        return {
            "players": [{"id": text, "label": label} for text, label in BUILT_IN.items()],
            "runs": [*filter(None, runs.values()), *pretrained],
            "left_out": [name for name, listed in runs.items() if not listed],
        }

    def game(self, name: str) -> Game:
        """Game text, or the name that the listing gave to a run's own patterns."""
        return self._games.get(name) or parse_game(name)

    def name_of(self, game: Game) -> str:
        """The inverse of `game`."""
        dumped = dump_game(game)
        if isinstance(dumped, str):
            return dumped
        return f"own-{hashlib.sha256(json.dumps(dumped).encode()).hexdigest()[:8]}"

    def game_of(self, player: str) -> Game:
        """The game that a listed checkpoint was trained on."""
        if player not in self._checkpoints:
            raise InputError(
                f"{player!r} is not one of the trained players that this server lists."
            )
        return self._checkpoints[player][1]

    def player(self, player: str, game: Game) -> Player:
        if player in BUILT_IN:
            return load_player(player, game)
        return self.trained_player(player, game)

    def trained_player(self, player: str, game: Game) -> GreedyPlayer:
        trained_on = self.game_of(player)
        if trained_on.shape != game.shape:
            raise InputError(f"That player was trained on {trained_on}, so it cannot play {game}.")
        path, _ = self._checkpoints[player]
        if not path.is_file():
            raise InputError("That checkpoint is gone. Reload the page to see those that are left.")
        return _load(path, path.stat().st_mtime_ns, self._learner)

    def _list_pretrained(self, name: str) -> dict[str, Any]:
        checkpoint = checkpoint_of(name)
        title = name.replace("pretrained:", "Pretrained ")
        return self._list(title, checkpoint, {name: (checkpoint.path, "final")})

    def _name_of_run(self, run: Run) -> str:
        inside = run.path.relative_to(self._folder)
        return inside.as_posix() if inside.parts else run.path.resolve().name

    def _list_run(self, name: str, run: Run) -> dict[str, Any] | None:
        try:
            best = Checkpoint.read(run.best)
        except (InputError, OSError) as error:
            notify(f"Leaving out {run.path}: {error}")
            return None
        paths = filter(Path.exists, [run.best, run.last, *reversed(run.checkpoints())])
        labelled = {f"run:{name}/{path.stem}": (path, _label(path)) for path in paths}
        return self._list(name, best, labelled)

    def _list(
        self, name: str, best: Checkpoint, files: dict[str, tuple[Path, str]]
    ) -> dict[str, Any]:
        game = best.game
        if self.name_of(game) != game.name:
            self._games[self.name_of(game)] = game
        self._checkpoints |= {player: (path, game) for player, (path, _) in files.items()}
        return {
            "name": name,
            "game": self.name_of(game),
            "title": str(game),
            "size": size_of(game),
            "fingerprint": fingerprint(game),
            "knowledge": best.knowledge,
            "help": best.help,
            "checkpoints": [{"id": player, "label": label} for player, (_, label) in files.items()],
        }


def _label(path: Path) -> str:
    step = path.stem.removeprefix("step-")
    return f"step {int(step):,}" if step.isdecimal() else path.stem


@lru_cache(maxsize=8)
def _load(path: Path, modified: int, learner: str | None) -> GreedyPlayer:
    """`modified` is part of the cache's key, since a run in progress replaces best and last."""
    checkpoint = Checkpoint.read(path)
    return GreedyPlayer(checkpoint.restore(checkpoint.game, learner))
