"""`pretrained:gomoku-longer` by the clock: against two engines, on two threads, and as an engine.

python -m benchmarks.gomoku_clock matches RAPFI PENTAZEN      (about 70 minutes on two idle cores)
python -m benchmarks.gomoku_clock costs                       (about 2 minutes; not on Windows)
"""

import json
import os
import re
import resource
import statistics
import subprocess
import sys
import time
from functools import partial

import numpy as np
from matplotlib.figure import Figure

import inarow
from benchmarks.common import FIGURES, record
from benchmarks.gomoku import GAME, LONGER, OPENINGS, played, scored
from benchmarks.runs import IMAGES, labels, style
from inarow.evaluation.openings import read_openings
from inarow.game.arrays import NO_MOVE
from inarow.game.board import Board

#: The engine, the board's side, the seconds a move, and how many of the openings are played.
MATCHES = [
    ("Rapfi", 15, 0.1, 112),
    ("Rapfi", 15, 1, 50),
    ("Rapfi", 20, 0.1, 30),
    ("PentaZen", 15, 0.1, 50),
    ("PentaZen", 15, 1, 50),
]
GOMOCUP_MEMORY = 350_000_000


def openings_on(side):
    """Each keeps its distance from its nearest corner, so that it stays about even."""
    lines = read_openings(GAME, OPENINGS)
    places = np.ma.masked_array(np.divmod(lines, GAME.columns), [lines == NO_MOVE] * 2)
    is_far = places.mean(axis=2, keepdims=True) > GAME.columns // 2
    rows, columns = places + is_far * (side - GAME.columns)
    return (rows * side + columns).filled(NO_MOVE).astype(lines.dtype)


def matches(rapfi, pentazen):
    def row(name, side, seconds, count):
        ours = f"search:seconds={seconds}:{LONGER}"
        path = rapfi if name == "Rapfi" else pentazen
        play = partial(played, ours, f"engine:{path},seconds={seconds}", game=f"{side}x{side}k5")
        score, *spent = scored(play, openings_on(side)[:count])
        spent = [f"{each:.1f}" for each in spent]
        return name, f"{side}x{side}", seconds, 2 * count, score, *spent, *labels(LONGER)

    header = "engine", "board", "s a move", "games", "score (95%)", "our s a game", "its s"
    rows = (row(*match) for match in MATCHES)
    command = "gomoku_clock matches RAPFI PENTAZEN"
    record("gomoku-timed", command, (*header, "knowledge", "help"), rows)
    draw(json.loads(FIGURES.read_text(encoding="utf-8"))["gomoku-timed"]["rows"])


def draw(rows):
    figure = Figure(figsize=(7.5, 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, 2, sharey=True), ("Rapfi", "PentaZen"), strict=True):
        own = [row for row in rows if row[:2] == [name, "15x15"]]
        seconds = [float(row[2]) for row in own]
        score, low, high = np.array([re.findall(r"[\d.]+", row[4]) for row in own], float).T
        axes.axhline(50, color="grey", linewidth=1)
        axes.errorbar(seconds, score, [score - low, high - score], fmt="o-", capsize=4)
        axes.set(xscale="log", ylim=(0, 100), title=f"against {name}")
        axes.set_xticks(seconds, [row[2] for row in own])
        axes.minorticks_off()
        axes.margins(x=0.15)
        style(axes, "seconds a move, for each side", "score, % (95% interval)")
        axes.label_outer()
    knowledge, help_ = rows[0][-2:]
    figure.suptitle(f"{LONGER} (knowledge: {knowledge}; help: {help_})", size=10)
    figure.savefig(IMAGES / "gomoku-clock.png", dpi=100)


def one_search(threads, board):
    player = inarow.load_player(f"search:seconds=1,threads={threads}:{LONGER}")
    started = time.perf_counter()
    player.act(*board.observe())
    return player.thought.simulations, time.perf_counter() - started


def as_an_engine(*commands):
    """The seconds from its start to its end, and the highest memory so far of any, in MB."""
    started, lines = time.perf_counter(), "\n".join(["START 20", *commands, "END\n"])
    subprocess.check_output([sys.executable, "-m", "inarow", "engine"], input=lines, text=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return time.perf_counter() - started, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def cost_rows():
    starts = [as_an_engine("INFO timeout_turn 0", "BEGIN")[0] for _ in range(7)]
    yield (
        "20x20: from its start to its end, with one instant move",
        f"{statistics.median(starts):.2f} s",
    )
    seconds, peak = as_an_engine(
        "INFO timeout_turn 100000", f"INFO max_memory {GOMOCUP_MEMORY}", "TURN 1,1"
    )
    yield (
        f"20x20: peak memory under a `max_memory` of 350 MB, in a think of {seconds:.0f} s",
        f"{peak:.0f} MB",
    )

    boards = [Board(GAME).play_all(line[line != NO_MOVE]) for line in openings_on(15)[:20]]
    one_search(2, boards[0])  # loads its kernels
    counts = np.sum([[one_search(n, board) for n in (1, 2)] for board in boards], axis=0)
    one, two = counts[:, 0] / counts[:, 1]
    yield "15x15: simulations a second after 20 of the openings, on one thread", f"{one:,.0f}"
    yield "the same on two threads", f"{two:,.0f} ({two / one:.2f}x)"


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    match sys.argv[1:]:
        case ["matches", rapfi, pentazen]:
            matches(rapfi, pentazen)
        case ["costs"]:
            record(
                "gomoku-engine", "gomoku_clock costs", ("of the engine", "measured"), cost_rows()
            )
        case _:
            sys.exit(__doc__)
