"""Copies the benchmarks' figures into the pages: `make tables`.

A page marks a place with `<!-- table: NAME -->` and `<!-- end -->`. The name `machines` stands for
what its tables were measured on. The browser's cards of pretrained players get theirs here too.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

from benchmarks.common import FIGURES, markdown
from inarow.web.cards import ACCURACY, MEASURED, REFUTED

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_PLACE = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_VERDICTS = {
    "proven tie": "It never loses.",
    "proven win": "It beats every opponent.",
    "lost anyway": "Perfect play beats anyone in this seat.",
}


def filled(page: str) -> str:
    figures = json.loads(FIGURES.read_text(encoding="utf-8"))
    tables = {name: figures[name] for _, name, _ in _PLACE.findall(page) if name != "machines"}
    texts = {name: _table(table) for name, table in tables.items()}
    if tables:
        texts["machines"] = _machines(list(tables.values()))
    return _PLACE.sub(lambda place: f"{place[1]}{texts[place[2]]}\n{place[3]}", page)


def cards() -> str:
    """Each player's figures, as `Figure`s. `{x}` and `{o}` stand for the seats' names."""
    figures, by_player = json.loads(FIGURES.read_text(encoding="utf-8")), defaultdict(list)
    for player, as_x, as_o, accuracy, *_ in figures["pretrained-audits"]["rows"]:
        by_player[player.strip("`")] += [
            ("As {x}", as_x, _VERDICTS[as_x]),
            ("As {o}", as_o, _VERDICTS[as_o]),
            ("Accuracy", accuracy, ACCURACY.format("random positions")),
        ]
    ((games, _, win, *_),) = figures["connect4-network-perfect"]["rows"]
    (_, accuracy, *_), *_ = figures["connect4-network-accuracy"]["rows"]
    by_player["pretrained:connect4"] = [
        ("Audit", "refuted", REFUTED),  # as it fails to win some of those games
        ("Accuracy", accuracy, ACCURACY.format("a set of test positions")),
        ("As {x} against Perfect", f"wins {win}", f"A sample of {games} games."),
    ]
    for network, search, nodes, score, *_ in figures["gomoku-pretrained"]["rows"]:
        player = f"{search}:{network}".replace("`", "").removeprefix("none:")
        share, interval = score.split(maxsplit=1)
        meaning = f"Its score, with a tie as half {interval.replace('(', '(95% interval: ')}."
        against = f"Against Rapfi with classical weights, {nodes} nodes"
        by_player[player].append((against, share, meaning))
    return json.dumps(by_player, indent=1, ensure_ascii=False) + "\n"


def _table(table: dict) -> str:
    versions = ", ".join([f"inarow {table['version']}", *table["peers"]])
    caption = f"<sub>`{table['command']}`, with {versions}</sub>"
    return f"{markdown(table['header'], table['rows'])}\n\n{caption}"


def _machines(tables: list[dict]) -> str:
    commands: dict[str, dict[str, None]] = {}
    for table in tables:
        commands.setdefault(table["machine"], {})[f"`{table['command']}`"] = None
    usual, *others = sorted(commands, key=lambda where: -len(commands[where]))
    but = (f" {', '.join(commands[where])} ran on {where}." for where in others)
    return f"Measured on {usual}.{''.join(but)}"


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
    MEASURED.write_text(cards(), encoding="utf-8")
