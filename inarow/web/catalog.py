"""The players and games that the page may name. No text from a request is ever used as a path."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from inarow.agents.learners.base import GreedyPlayer
from inarow.agents.players.protocol import Player
from inarow.agents.rule_finding.found_rules import holds_rules
from inarow.errors import InputError, notify
from inarow.game.definition import Game
from inarow.game.text.drawing import rules_in_words
from inarow.game.text.loading import dump_game
from inarow.game.text.notation import parse_game
from inarow.game.text.titles import identifier_of, title_of
from inarow.loading.players import load_player, searching
from inarow.loading.source import checkpoint_of, pretrained_names
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.files import array_names
from inarow.storage.run import Run, find_runs
from inarow.web.descriptions import fingerprint, size_of

BUILT_IN = {
    "minimax:easy": "Easy",
    "minimax:medium": "Medium",
    "minimax:hard": "Hard",
    "perfect": "Perfect",
    "random": "Random",
}
#: On a large board, a run's best network also plays with searches of so many simulations.
SIMULATIONS = 25, 100, 1000


@dataclass(frozen=True)
class Entry:
    """A trained player on offer."""

    id: str
    label: str
    path: Path
    game: Game  #: the one that it was trained on
    any_size: bool  #: whether it plays by the same rules on other boards
    run: Run | None = None
    simulations: int = 0

    def file(self) -> Path:
        if not self.path.is_file():
            raise InputError("That checkpoint is gone. Reload the page to see those that are left.")
        return self.path

    def fits(self, game: Game) -> bool:
        same_rules = self.any_size and rules_in_words(game) == rules_in_words(self.game)
        return game.shape == self.game.shape or same_rules


class Catalog:
    """The built-in players, the pretrained networks and the checkpoints of the runs in `folder`."""

    def __init__(self, folder: Path, learner: str | None = None) -> None:
        self._folder, self._learner = folder, learner
        # Nothing is ever taken out, so a page that is already open keeps what it was offered.
        self._entries: dict[str, Entry] = {}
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

    def entry(self, player: str) -> Entry:
        if player not in self._entries:
            raise InputError(
                f"{player!r} is not one of the trained players that this server lists."
            )
        return self._entries[player]

    def player(self, player: str, game: Game) -> Player:
        if player in BUILT_IN:
            return load_player(player, game)
        return self.trained_player(player, game)

    def trained_player(self, player: str, game: Game) -> Player:
        entry, network = self.entry(player), self.network(player, game)
        if not entry.simulations:
            return network
        checkpoint, effort = Checkpoint.read(entry.path), str(entry.simulations)
        return searching(checkpoint, network.learner, game, effort, player)

    def network(self, player: str, game: Game) -> GreedyPlayer:
        """A trained player without its search."""
        entry = self.entry(player)
        if not entry.fits(game):
            raise InputError(
                f"That player was trained on {title_of(entry.game)}, "
                f"so it cannot play {title_of(game)}."
            )
        path, board = entry.file(), entry.game if game.shape == entry.game.shape else game
        return _load(path, path.stat().st_mtime_ns, board, self._learner)

    def _list_pretrained(self, name: str) -> dict[str, Any]:
        checkpoint, kind = checkpoint_of(name), name.partition("-")[2] or "pretrained"
        files = {name: (checkpoint.path, "no search")}
        return self._list(f"{kind.capitalize()} {title_of(checkpoint.game)}", checkpoint, files)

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
        return self._list(name, best, labelled, run)

    def _list(
        self,
        name: str,
        best: Checkpoint,
        files: dict[str, tuple[Path, str]],
        run: Run | None = None,
    ) -> dict[str, Any]:
        game, own_patterns = best.game, not isinstance(dump_game(best.game), str)
        if own_patterns:
            self._games[identifier_of(game)] = game
        any_size = best.fits_any_board and not own_patterns
        first, *rest = (
            Entry(id, label, path, game, any_size, run) for id, (path, label) in files.items()
        )
        # Without rules of its own a search would take the real ones, and so need another label.
        searches = SIMULATIONS if game.is_large and holds_rules(array_names(best.path)) else ()
        entries = [first, *(_with_search(first, simulations) for simulations in searches), *rest]
        self._entries |= {entry.id: entry for entry in entries}
        return {
            "name": name,
            "game": identifier_of(game),
            "title": title_of(game),
            "size": size_of(game),
            "rules": rules_in_words(game),
            "any_size": any_size,
            "fingerprint": fingerprint(game),
            "knowledge": best.knowledge,
            "help": best.help,
            "checkpoints": [
                {"id": entry.id, "label": entry.label, "searches": entry.simulations > 0}
                for entry in entries
            ],
        }


def _label(path: Path) -> str:
    step = path.stem.removeprefix("step-")
    return f"step {int(step):,}" if step.isdecimal() else path.stem


def _with_search(entry: Entry, simulations: int) -> Entry:
    player, label = f"search:{simulations}:{entry.id}", f"search {simulations:,}"
    return replace(entry, id=player, label=label, simulations=simulations)


@lru_cache(maxsize=8)
def _load(path: Path, modified: int, game: Game, learner: str | None) -> GreedyPlayer:
    """`modified` is part of the cache's key, since a run in progress replaces best and last."""
    return GreedyPlayer(Checkpoint.read(path).restore(game, learner))
