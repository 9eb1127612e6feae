"""Reads the text of a searching player: `minimax:hard`, `minimax:depth=4`, `perfect:nodes=1e9`."""

from collections.abc import Iterator, Sequence
from typing import Any

from inarow.agents.players.minimax import MinimaxPlayer, PerfectPlayer, ProvingPlayer
from inarow.errors import InputError, check_range, suggestion
from inarow.game.arrays import Model
from inarow.game.definition import Game
from inarow.solver.engine import MAX_DEPTH
from inarow.solver.proofs.solver import ProofSolver, is_solved_by_threats

#: Each level's depth.
LEVELS = {"easy": 0, "medium": 2, "hard": 9}
_COUNTS = "depth", "nodes", "simulations", "threads"
_EXAMPLES = [*(f"minimax:{form}" for form in (*LEVELS, "depth=4", "seconds=0.5")), "perfect"]


def minimax_player(
    text: str, game: Game, seed: int | None = None, guide: Model | None = None
) -> MinimaxPlayer | PerfectPlayer:
    """The player for `perfect` or `minimax:LEVEL`, or for either with `:key=number,...`."""
    name, _, rest = "".join(text.lower().split()).partition(":")
    if name == "perfect":
        settings = _settings(text, rest, "nodes")
        return _perfect_player(game, seed, guide, warn="seconds" in settings, **settings)
    if name == "minimax" and rest in LEVELS:
        return MinimaxPlayer(game, LEVELS[rest], seed)
    if name != "minimax" or "=" not in rest:
        raise InputError(f"{text!r} is not a player. {suggestion(text, _EXAMPLES)}")
    settings = _settings(text, rest, "depth")
    if not settings.keys() & {"depth", "seconds"}:
        raise InputError(f"The player {text!r} needs a depth or seconds.")
    check_range("The depth", settings.get("depth", 1), 1, MAX_DEPTH)
    return MinimaxPlayer(game, seed=seed, **settings)


def _perfect_player(
    game: Game, seed: int | None, guide: Model | None, **settings: Any
) -> PerfectPlayer:
    """The `guide` steers its proofs on a large board."""
    if not is_solved_by_threats(game):
        return PerfectPlayer(game, seed, **settings)
    room = {key: settings[key] for key in ("table_mb", "threads") if key in settings}
    return ProvingPlayer(ProofSolver(game, guide, **room), seed, **settings)


def read_settings(text: str, listed: str, keys: Sequence[str]) -> Iterator[tuple[str, float]]:
    """Each `key=number` that is `listed`, with commas between, in the player `text`."""
    for setting in listed.split(",") if listed else ():
        key, _, value = setting.partition("=")
        if (key := key.strip().lower()) not in keys:
            raise InputError(f"The player {text!r} has no setting {key!r}. {suggestion(key, keys)}")
        try:
            yield key, float(value)
        except ValueError:
            raise InputError(f"In the player {text!r}, {key} must be a number.") from None


def numbers_in(text: str, listed: str, keys: Sequence[str]) -> dict[str, Any]:
    """Those settings, with each count as an int."""
    numbers: dict[str, Any] = {}
    for key, number in read_settings(text, listed, keys):
        if key in _COUNTS and not number.is_integer():
            raise InputError(f"In the player {text!r}, {key} must be a whole number.")
        numbers[key] = int(number) if number.is_integer() else number
    return numbers


def _settings(text: str, listed: str, own_key: str) -> dict[str, Any]:
    numbers = numbers_in(text, listed, (own_key, "seconds", "threads", "table_mb"))
    return {"max_nodes" if key == "nodes" else key: number for key, number in numbers.items()}
