"""A run's TensorBoard events."""

import textwrap
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter
from torch.utils.tensorboard.summary import hparams

from inarow.evaluation.metrics import Row
from inarow.inputs.settings import flattened
from inarow.inputs.yaml_text import to_yaml
from inarow.storage.config import Config

_EVENTS = "events.out.tfevents."


class Dashboard:
    def __init__(self, folder: Path, first_step: int) -> None:
        """Events from `first_step` on, left by an earlier process, are hidden from now on."""
        earlier = list(folder.glob(f"{_EVENTS}*"))
        self._writer = SummaryWriter(str(folder), purge_step=first_step)
        # TensorBoard reads files by name, which begins with the second. Within one second, or
        # after a clock that was ahead, the new file may not be the last.
        if max(folder.glob(f"{_EVENTS}*")) in earlier:
            for file in earlier:
                file.rename(folder / file.name.replace(_EVENTS, f"{_EVENTS}0"))

    def show_settings(self, config: Config) -> None:
        """As text, and in the table that compares runs."""
        self._writer.add_text("config", textwrap.indent(to_yaml(config.plain()), "    "), 0)
        # The first summary would fix the columns for all runs. Without it, TensorBoard offers
        # every setting and every metric of any of them.
        _, *session = hparams(_sortable(config), {})
        for summary in session:
            self._writer._get_file_writer().add_summary(summary)

    def show_metrics(self, row: Row) -> None:
        for name, value in row.items():
            if name != "step":
                self._writer.add_scalar(name, value, row["step"])
        self._writer.flush()

    def show_picture(self, name: str, figure: Figure, step: int) -> None:
        self._writer.add_figure(name, figure, step, close=False)

    def close(self) -> None:
        self._writer.close()


def _sortable(config: Config) -> dict[str, Any]:
    """TensorBoard sorts a column only if all its values are numbers, or all are text."""
    plain = config.plain() | {"game": str(config.game), "opponents": config.weights_at(0)}
    final = config.weights_at(1)
    plain["final_opponents"] = final if final != plain["opponents"] else {}
    return {
        key: value if isinstance(value, int | float) else str(value)
        for key, value in flattened(plain)
        if value is not None
    }
