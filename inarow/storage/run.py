"""A run folder.

config.yaml              the resolved config
versions.json            the format version, and the software that last ran
metrics.jsonl            a line for each evaluation
events.out.tfevents.*    the same for TensorBoard
checkpoints/             step-N, last and best, each a .safetensors file
resume.safetensors       all that resuming needs; written last, so it marks what is complete
"""

import json
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

import inarow
from inarow.errors import InputError
from inarow.inputs.text_files import read_text
from inarow.inputs.yaml_text import MAX_BYTES, parse_mapping, to_yaml
from inarow.outputs import write_atomically
from inarow.storage.files import FORMAT_VERSION
from inarow.storage.migration import current_config, unfolded

_LOCK = ".lock"


@dataclass(frozen=True)
class Run:
    """The folder of one training run."""

    path: Path

    @property
    def config(self) -> dict[str, Any]:
        """The resolved config as plain data, so that reading it imports no learner."""
        return self.read_config()

    def read_config(self, tell: bool = False) -> dict[str, Any]:
        """With `tell`, a method that inarow no longer has gets a notice."""
        file = self.path / "config.yaml"
        return current_config(parse_mapping(unfolded(read_text(file, MAX_BYTES)), file), tell)

    @property
    def best(self) -> Path:
        return self.path / "checkpoints" / "best.safetensors"

    @property
    def last(self) -> Path:
        return self.path / "checkpoints" / "last.safetensors"

    @property
    def resume_file(self) -> Path:
        return self.path / "resume.safetensors"

    def checkpoint_at(self, step: int) -> Path:
        return self.path / "checkpoints" / f"step-{step:012}.safetensors"

    def checkpoints(self) -> list[Path]:
        """The checkpoints kept from evaluations, earliest first."""
        return sorted((self.path / "checkpoints").glob("step-*.safetensors"))

    def files(self) -> list[Path]:
        """Those that training wrote, but for TensorBoard's."""
        texts = (self.path / name for name in ("config.yaml", "versions.json", "metrics.jsonl"))
        return [*texts, self.resume_file, self.best, self.last, *self.checkpoints()]

    def metrics(self) -> list[dict[str, Any]]:
        """A flat record for each evaluation. A last line that a kill cut short is left out."""
        file = self.path / "metrics.jsonl"
        *whole_lines, _ = (file.read_bytes() if file.exists() else b"").split(b"\n")
        try:
            rows = [json.loads(line) for line in whole_lines if line.strip()]
        except ValueError as error:
            raise InputError(f"{file} is damaged: {error}.") from None
        if not all(isinstance(row, dict) and isinstance(row.get("step"), int) for row in rows):
            raise InputError(f"{file} is damaged: a line has no step.")
        return rows

    def create(self, config: dict[str, Any]) -> None:
        """Start a run in this folder, which must hold nothing else. Needs the lock."""
        if any(entry.name != _LOCK for entry in self.path.iterdir()):
            advice = f", or continue it with --resume {self.path}" if is_run(self.path) else ""
            raise InputError(f"{self.path} is not empty. Choose another --out{advice}")
        self.write_config(config)
        (self.path / "checkpoints").mkdir()

    def write_versions(self) -> None:
        versions = {name: version(name) for name in ("gymnasium", "numba", "numpy", "torch")}
        versions |= {"inarow": inarow.__version__, "python": platform.python_version()}
        described = json.dumps({"format": FORMAT_VERSION, **versions}, indent=2) + "\n"
        write_atomically(self.path / "versions.json", described.encode())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only process that writes this run."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / _LOCK).acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another process is training in {self.path}. If you are sure that none is, delete "
                f"{self.path / _LOCK}: on a file system without flock, it outlives a killed job."
            ) from None
        with held:
            yield

    def write_config(self, config: dict[str, Any]) -> None:
        write_atomically(self.path / "config.yaml", to_yaml(config).encode())

    def append_metrics(self, row: dict[str, Any]) -> None:
        with (self.path / "metrics.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")

    def write_metrics(self, rows: list[dict[str, Any]]) -> None:
        lines = "".join(json.dumps(row) + "\n" for row in rows)
        write_atomically(self.path / "metrics.jsonl", lines.encode())

    def drop_checkpoints_after(self, step: int) -> None:
        for checkpoint in self.checkpoints():
            if checkpoint > self.checkpoint_at(step):
                checkpoint.unlink()


def default_name(game: str, learner: str, seed: int) -> str:
    """For the folder of a run that was given none."""
    return re.sub(r"[^\w+]+", "-", f"{game:.60}-{learner}-seed{seed}")


def is_run(path: Path) -> bool:
    return (path / "config.yaml").is_file() and (path / "checkpoints").is_dir()


def find_runs(folder: Path) -> list[Run]:
    """The runs in or anywhere under `folder`, in order of their paths."""
    runs = []
    for parent, children, _ in os.walk(folder):
        if is_run(Path(parent)):
            runs.append(Run(Path(parent)))
            children.clear()
    return sorted(runs, key=lambda run: run.path)
