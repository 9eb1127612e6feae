"""Players as a config names them."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

#: The opponents that exist only in training.
SELF, SNAPSHOTS, EXPLOITER = "self", "snapshots", "exploiter"


def _absolute(player: str) -> str:
    """A checkpoint's path made absolute, so that the run can resume from any folder."""
    is_path = "/" in player or player.endswith(".safetensors")
    return str(Path(player).absolute()) if is_path and Path(player).exists() else player


PlayerText = Annotated[str, AfterValidator(_absolute)]
