"""Files of named arrays that describe themselves, as checkpoints do."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from inarow.agents.named_arrays import Arrays
from inarow.errors import InputError
from inarow.outputs import write_atomically

#: The version of checkpoints, resume files and run folders. It rises when earlier code could not
#: read them, and `migration.py` then says how to read the earlier ones.
FORMAT_VERSION = 4


def write_arrays(path: Path, kind: str, header: dict[str, Any], arrays: Arrays) -> None:
    """A safetensors file that says what it is: `kind`, the format version and `header`."""
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    described = {"format": FORMAT_VERSION, "kind": kind, "crc32": _checksum(contiguous), **header}
    write_atomically(path, safetensors.numpy.save(contiguous, {"inarow": json.dumps(described)}))


def read_header(path: Path, kind: str) -> dict[str, Any]:
    """The `header` that `write_arrays` was given, with its `format`."""
    header = description_in(path, kind)
    version = header.get("format")
    if header.pop("kind", None) != kind or not isinstance(version, int):
        raise InputError(f"{path} is a safetensors file, but not an inarow {kind}.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, from a newer inarow. Upgrade to open it.")
    return header


def description_in(path: Path, kind: str = "checkpoint") -> dict[str, Any]:
    """Empty for a safetensors file from elsewhere."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return dict(json.loads((file.metadata() or {}).get("inarow", "{}")))
    except (safetensors.SafetensorError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or is not an inarow {kind} ({error}).") from None


def array_names(path: Path) -> list[str]:
    with safetensors.safe_open(path, "numpy") as file:
        return file.keys()


def read_arrays(path: Path) -> Arrays:
    written, arrays = description_in(path).get("crc32"), safetensors.numpy.load_file(path)
    if written is not None and written != _checksum(arrays):  # earlier releases wrote none
        raise InputError(f"{path} is damaged: its contents do not match its checksum.")
    return arrays


def _checksum(arrays: Arrays) -> int:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].data, checksum)
    return checksum
