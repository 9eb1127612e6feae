"""Writing files: which may be replaced, and how a kill or a full disk leaves the old ones whole."""

import os
import tempfile
import time
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from inarow.errors import InputError, notify

_SECONDS_TO_WAIT_FOR_A_READER = 600


def make_way_for(files: Iterable[Path], *, force: bool, inputs: Collection[Path] = ()) -> None:
    """Check that these files may be written, and make their folders. Call it before the work.

    A file that exists is replaced only with `force`, and never if it is one of the `inputs`.
    """
    folders = set()
    for file in files:
        if file.exists() and not file.is_file():
            kind = "a folder" if file.is_dir() else "not an ordinary file"
            raise InputError(f"Name a file to write to. {file} is {kind}.")
        if any(_is_same(file, given) for given in inputs):
            raise InputError(f"{file} is an input of this command. Name another file to write to.")
        if os.path.lexists(file) and not force:
            raise InputError(
                f"{file} exists. Write somewhere else, or replace it with --force "
                "(in Python, force=True)."
            )
        folders.add(file.parent)
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()  # raises if the folder is read-only


def write_atomically(path: Path, content: bytes) -> None:
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes], earlier: Iterable[Path] = ()) -> None:
    """Write all of these files or none, and then delete what is left of the `earlier` ones."""
    partials = {path: path.with_name(f".{path.name}.partial") for path in contents}
    try:
        for path, partial in partials.items():
            _write_to_disk(partial, contents[path])
        for path, partial in partials.items():
            _replace(path, partial)
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)
    for path in {*earlier} - contents.keys():
        path.unlink(missing_ok=True)


def _write_to_disk(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _replace(path: Path, replacement: Path) -> None:
    """Windows refuses while any program has the file open, as a reader of a checkpoint does."""
    started, pause = time.monotonic(), 0.01
    while True:
        try:
            replacement.replace(path)
        except PermissionError as error:
            is_from_windows = hasattr(error, "winerror")
            if not is_from_windows or time.monotonic() > started + _SECONDS_TO_WAIT_FOR_A_READER:
                raise
            if pause > 1:
                notify(f"Waiting to replace {path}. Does another program have it open?")
            time.sleep(pause)
            pause = min(2 * pause, 2)
        else:
            return


def _is_same(file: Path, other: Path) -> bool:
    if file.exists() and other.exists():
        return file.samefile(other)
    return file.resolve() == other.resolve()
