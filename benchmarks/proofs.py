"""Proofs by threats and their certificates, on one core.

python -m benchmarks.proofs wins          (the deep wins; about a minute)
python -m benchmarks.proofs replies       (each reply to h8 by itself; about 20 minutes)
python -m benchmarks.proofs board GAME    (an empty board; Gomoku takes about 20 minutes)
python -m benchmarks.proofs players       (the certificates of two audits; about 45 minutes)

Certificates and progress are kept under runs/benchmarks. A board goes on where it was stopped.
"""

import json
import sys
import time
from pathlib import Path

import inarow
from benchmarks.common import pin_to_one_core, record
from inarow.game.text.notation import cell_name

DEEP_WINS = Path(__file__).parents[1] / "tests/data/gomoku-deep-wins.jsonl"
FOLDER = Path("runs/benchmarks/proofs")
HARD_REPLIES = "h8h7", "h8g7"
#: Hours of search on one core, about.
NODES_AN_HOUR = 5 * 10**9
HEADER = "proven", "nodes", "search, s", "certificates, MB", "checked", "check, s"


def timed(function, *arguments, **options):
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def certified(game, positions, **options):
    """The cells of `HEADER`. The search's time includes writing the certificates."""
    file, rows = FOLDER / f"{game}.xz", []
    options |= {"book": False, "certificate": file, "force": True}
    for position in positions:
        solution, seconds = timed(inarow.solve, game, position, **options)
        print(position, solution.value, solution.nodes, f"{seconds:.1f} s", file=sys.stderr)
        checked, check_seconds = timed(inarow.check, file)
        rows.append((solution.nodes, seconds, file.stat().st_size, checked.holds, check_seconds))
    nodes, seconds, size, held, check_seconds = map(sum, zip(*rows, strict=True))
    return (
        len(rows),
        f"{nodes:,}",
        f"{seconds:,.0f}",
        f"{size / 1e6:.1f}",
        held,
        f"{check_seconds:,.0f}",
    )


def wins():
    positions = [json.loads(line)["position"] for line in DEEP_WINS.read_text().splitlines()]
    row = "`gomoku-deep-wins.jsonl`", *certified("gomoku", positions)
    record("proofs-wins", "proofs wins", ("positions", *HEADER), [row])


def replies():
    game = inarow.load_game("gomoku")
    distinct = sorted({*game.symmetries.min(axis=0).tolist()} - {game.cells // 2})
    positions = [f"h8{cell_name(game, cell)}" for cell in distinct]
    groups = {"33 replies to `h8`": [one for one in positions if one not in HARD_REPLIES]}
    groups |= {f"`{one}`": [one] for one in HARD_REPLIES}
    limits = {"max_nodes": NODES_AN_HOUR, "table_mb": 1000}
    rows = ((name, *certified("gomoku", some, **limits)) for name, some in groups.items())
    record("proofs-replies", "proofs replies", ("positions", *HEADER), rows)


def board(game):
    limits = {
        "max_nodes": 6 * NODES_AN_HOUR,
        "table_mb": 4000,
        "resume": FOLDER / f"{game}.progress",
    }
    status = {"status": lambda doing: print(time.strftime("%X"), doing, file=sys.stderr)}
    row = f"`{game}`", *certified(game, [None], **limits, **status)
    record(f"proofs-{game}", f"proofs board {game}", ("empty board", *HEADER), [row])


def players():
    def row(name):
        file = FOLDER / f"{name}.xz"
        options = {"sample": 100, "certificate": file, "force": True}
        _, seconds = timed(inarow.audit, f"pretrained:{name}", **options)
        checked, check_seconds = timed(inarow.check, file)
        claims = "; ".join(said.split(" from ")[0] for said in checked.sentences[1:])
        size = f"{file.stat().st_size / 1e6:.2f}"
        return f"`pretrained:{name}`", f"{seconds:,.0f}", size, claims, f"{check_seconds:,.1f}"

    header = "player", "audit and writing, s", "MB", "the checker says", "check, s"
    record("proofs-players", "proofs players", header, map(row, ["4x4", "connect4-proven"]))


if __name__ == "__main__":
    pin_to_one_core()
    inarow.solve("gomoku", "h8h7i7j6i9j10", book=False)  # compiles
    {part.__name__: part for part in (wins, replies, board, players)}[sys.argv[1]](*sys.argv[2:])
