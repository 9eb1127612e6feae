"""The files that a command reads, and so must never replace."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from inarow.inputs import plugins
from inarow.loading.source import Source
from inarow.protocols.engine_player import program_at, split_engine_text
from inarow.storage.run import Run, is_run


def input_files(sources: Iterable[Source], learner: str | None, *others: object) -> list[Path]:
    """Those behind these players and a permitted `learner`, and any paths among `others`."""
    files = [file for source in sources for file in _files_of(source)]
    files += [file for code in (learner or "").split(",") for file in plugins.files_of(code)]
    paths = (other for other in others if isinstance(other, str | os.PathLike))
    files += [Path(path).expanduser() for path in paths]
    return [*filter(os.path.isfile, files)]


def _files_of(source: Source) -> Iterator[Path]:
    if source.checkpoint:
        yield source.checkpoint.path
        if is_run(folder := source.checkpoint.path.parent.parent):
            yield from Run(folder).files()
    elif source.kind == "engine":
        yield program_at(split_engine_text(source.name)[0])
    elif source.kind in ("py", "text"):
        yield from plugins.files_of(source.name)
