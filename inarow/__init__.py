"""Rules-blind reinforcement learning on tic-tac-toe and its larger relatives.

The names in `__all__` are the public interface. They load on first use, so that importing the
package is light; importing it also registers the Gymnasium environment `inarow/Board-v0`.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

__version__ = "0.1.0"

# A checkout without symbolic links has small text files where the links should be.
if not (Path(__file__).parent / "envs").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

gymnasium.register(
    "inarow/Board-v0",
    entry_point="inarow.registration:make_env",
    vector_entry_point="inarow.registration:make_vector_env",
    # The environment checks its own use, and wrappers would hide its `action_masks`.
    order_enforce=False,
    disable_env_checker=True,
)

if TYPE_CHECKING:
    from inarow.agents.learners.base import Learner as Learner
    from inarow.agents.learners.base import LearnerSettings as LearnerSettings
    from inarow.agents.learners.episodes import Episodes as Episodes
    from inarow.agents.minimax import Solver as Solver
    from inarow.agents.minimax import count_positions as count_positions
    from inarow.agents.minimax import solve as solve
    from inarow.cli.terminal import play as play
    from inarow.envs.game import Game as Game
    from inarow.envs.player import Player as Player
    from inarow.errors import InputError as InputError
    from inarow.errors import Notice as Notice
    from inarow.evaluation.assessment import audit as audit
    from inarow.evaluation.assessment import evaluate as evaluate
    from inarow.evaluation.comparison import compare as compare
    from inarow.loading import load_player as load_player
    from inarow.registration import pettingzoo_env as pettingzoo_env
    from inarow.storage.games import load_game as load_game
    from inarow.training.loop import resume as resume
    from inarow.training.loop import train as train
    from inarow.training.sweep import sweep as sweep
    from inarow.web.server import serve as serve

_HOMES = {
    "Episodes": "agents.learners.episodes",
    "Game": "envs.game",
    "InputError": "errors",
    "Learner": "agents.learners.base",
    "LearnerSettings": "agents.learners.base",
    "Notice": "errors",
    "Player": "envs.player",
    "Solver": "agents.minimax",
    "audit": "evaluation.assessment",
    "compare": "evaluation.comparison",
    "count_positions": "agents.minimax",
    "evaluate": "evaluation.assessment",
    "load_game": "storage.games",
    "load_player": "loading",
    "pettingzoo_env": "registration",
    "play": "cli.terminal",
    "resume": "training.loop",
    "serve": "web.server",
    "solve": "agents.minimax",
    "sweep": "training.sweep",
    "train": "training.loop",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'inarow' has no attribute {name!r}")
    return getattr(import_module(f"inarow.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
