"""Copies the benchmarks' figures into the pages: `make tables`.

A page marks a place with `<!-- table: NAME -->` and `<!-- end -->`. The name `machines` stands for
what its tables were measured on.
"""

import json
import re
from pathlib import Path

from benchmarks.common import FIGURES, markdown

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_PLACE = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def filled(page: str) -> str:
    figures = json.loads(FIGURES.read_text(encoding="utf-8"))
    tables = {name: figures[name] for _, name, _ in _PLACE.findall(page) if name != "machines"}
    texts = {name: _table(table) for name, table in tables.items()}
    if tables:
        texts["machines"] = _machines(list(tables.values()))
    return _PLACE.sub(lambda place: f"{place[1]}{texts[place[2]]}\n{place[3]}", page)


def _table(table: dict) -> str:
    peers = f", with {' and '.join(table['peers'])}" * bool(table["peers"])
    return f"{markdown(table['header'], table['rows'])}\n\n<sub>`{table['command']}`{peers}</sub>"


def _machines(tables: list[dict]) -> str:
    commands: dict[str, dict[str, None]] = {}
    for table in tables:
        where = f"inarow {table['version']} on {table['machine']}"
        commands.setdefault(where, {})[f"`{table['command']}`"] = None
    usual, *others = sorted(commands, key=lambda where: -len(commands[where]))
    but = (f" {', '.join(commands[where])} ran with {where}." for where in others)
    return f"Measured with {usual}.{''.join(but)}"


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
