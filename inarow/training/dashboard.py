"""A run's TensorBoard events."""

import textwrap
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter
from torch.utils.tensorboard.summary import hparams

from inarow.settings import flattened
from inarow.training.monitor import Row
from inarow.yaml_text import to_yaml

_HEADLINES = ("audit/proven", "accuracy/overall", "seconds")


class Dashboard:
    def __init__(self, folder: Path, first_step: int) -> None:
        """Events from `first_step` on, left by an earlier process, are hidden from now on."""
        self._writer = SummaryWriter(str(folder), purge_step=first_step)

    def show_settings(self, config: dict[str, Any]) -> None:
        """As text, and in the table that compares runs."""
        self._writer.add_text("config", textwrap.indent(to_yaml(config), "    "), 0)
        table = {k: v if isinstance(v, int | float) else str(v) for k, v in flattened(config)}
        for summary in hparams(table, dict.fromkeys(_HEADLINES)):
            self._writer._get_file_writer().add_summary(summary)

    def show_metrics(self, row: Row) -> None:
        for name, value in row.items():
            if name != "step":
                self._writer.add_scalar(name, value, row["step"])
        self._writer.flush()

    def show_openings(self, figure: Figure, step: int) -> None:
        self._writer.add_figure("openings", figure, step, close=False)

    def close(self) -> None:
        self._writer.close()
