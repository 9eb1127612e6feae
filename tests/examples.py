"""The fixture `inarow`, for the tests that run an example as its docstring says to."""

import json
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = sorted(path for path in (ROOT / "examples").iterdir() if path.is_file())


@pytest.fixture
def inarow(cli, tmp_path, monkeypatch):
    """Runs a command line in a copy of examples/, and returns its JSON."""
    for example in EXAMPLES:
        shutil.copy(example, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(line):
        outcome = cli(*line.split(), "--json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    yield run
    for example in EXAMPLES:
        sys.modules.pop(example.stem, None)


def verdicts(audit):
    return audit["x"]["verdict"], audit["o"]["verdict"]
