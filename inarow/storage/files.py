"""Writing files so that a kill or a full disk leaves the old version whole."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from inarow.agents.named_arrays import Arrays
from inarow.errors import InputError

#: The version of checkpoints, resume files and run folders. It rises when earlier code could not
#: read them, and `migration.py` then says how to read the earlier ones.
FORMAT_VERSION = 3


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_arrays(path: Path, kind: str, header: dict[str, Any], arrays: Arrays) -> None:
    """A safetensors file that says what it is: `kind`, the format version and `header`."""
    described = json.dumps({"format": FORMAT_VERSION, "kind": kind, **header})
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_atomically(path, safetensors.numpy.save(contiguous, {"inarow": described}))


def read_header(path: Path, kind: str) -> dict[str, Any]:
    """The `header` that `write_arrays` was given, with its `format`."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            described = (file.metadata() or {}).get("inarow", "{}")
        header = dict(json.loads(described))
    except (safetensors.SafetensorError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or is not an inarow {kind} ({error}).") from None
    version = header.get("format")
    if header.pop("kind", None) != kind or not isinstance(version, int):
        raise InputError(f"{path} is a safetensors file, but not an inarow {kind}.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, from a newer inarow. Upgrade to open it.")
    return header


def array_names(path: Path) -> list[str]:
    with safetensors.safe_open(path, "numpy") as file:
        return file.keys()


def read_arrays(path: Path) -> Arrays:
    return safetensors.numpy.load_file(path)
