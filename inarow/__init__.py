"""Rules-blind reinforcement learning on tic-tac-toe and its larger relatives.

The names in `__init__.pyi` are the public interface. They load on first use, so that importing the
package is light; importing it also registers the Gymnasium environment `inarow/Board-v1`.
"""

from pathlib import Path

import gymnasium
import lazy_loader

__version__ = "0.4.0"

# A checkout without symbolic links has small text files where the links should be.
if not (Path(__file__).parent / "envs").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

gymnasium.register(
    "inarow/Board-v1",
    entry_point="inarow.registration:make_env",
    vector_entry_point="inarow.registration:make_vector_env",
    # The environment checks its own use, and wrappers would hide its `action_masks`.
    order_enforce=False,
    disable_env_checker=True,
)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
