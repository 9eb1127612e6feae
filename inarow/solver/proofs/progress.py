"""Keeps a search's progress in a file, to go on with it later."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np

from inarow import __version__
from inarow.errors import InputError
from inarow.outputs import write_atomically
from inarow.solver.proofs.search import ProofSearch
from inarow.solver.proofs.strategies import BRANCH_LAYOUT
from inarow.solver.proofs.table import NODE_LAYOUT, NONE

#: Most positions have fewer, and are not worth their room in the file.
_LEAST_VISITS = 8


def save(search: ProofSearch, path: Path) -> None:
    table, strategies, content = search.table, search.strategies, io.BytesIO()
    kept = np.flatnonzero(table.nodes["visits"][: table.head["count"][0]] >= _LEAST_VISITS)
    np.savez(
        content,
        purpose=_purpose_of(search),
        nodes=table.nodes[kept],
        zones=table.zones[kept],
        branches=strategies.branches[: strategies.head["count"][0]],
    )
    write_atomically(path, content.getvalue())


def load(search: ProofSearch, path: Path) -> None:
    """Into a new search."""
    try:
        with np.load(path) as file:
            purpose, nodes, zones, branches = (
                file[name] for name in ("purpose", "nodes", "zones", "branches")
            )
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile):
        raise InputError(f"{path} does not hold the progress of a proof.") from None
    layouts = nodes.dtype.names, branches.dtype
    if str(purpose) != _purpose_of(search) or layouts != (NODE_LAYOUT.names, BRANCH_LAYOUT):
        raise InputError(f"{path} holds a proof for another game, or of another version of inarow.")
    table, strategies = search.table, search.strategies
    if len(branches) > len(strategies.branches) or len(nodes) >= len(table.nodes):
        raise InputError(f"The proof in {path} needs a larger table. Raise --table-mb.")
    places = slice(NONE + 1, NONE + 1 + len(nodes))
    table.nodes[places], table.zones[places] = nodes, zones
    strategies.branches[: len(branches)] = branches
    table.head["count"], strategies.head["count"] = places.stop, len(branches)
    search.tidy()


def _purpose_of(search: ProofSearch) -> str:
    return json.dumps([__version__, search.rules.shape, search.rules.patterns])
