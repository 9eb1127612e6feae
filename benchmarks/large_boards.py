"""Trains the 5x5 and 6x6 presets, and tests 6x6 as o after x is made to open on the edge.

python -m benchmarks.large_boards      (about 2 hours; resumable)
"""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import inarow
from benchmarks.common import print_hardware, print_table
from benchmarks.runs import FOLDER, finished_run, style
from inarow.game import batch
from inarow.game.arrays import ONGOING, WIN

BOARDS = ["5x5", "6x6"]
GAMES_PER_OPENING = 50


def wins_after_edge_openings(player):
    """On 6x6: the games that `player` wins as o against `perfect`, and the games played."""
    game, rng = inarow.load_game("6x6"), np.random.default_rng(0)
    edge = [cell for cell in range(game.cells) if {0, 5} & {*divmod(cell, 6)}]
    openings = np.repeat(edge, GAMES_PER_OPENING)
    positions = batch.empty_positions(len(openings))
    batch.play(game, positions, openings)
    movers, wins = [inarow.load_player(player), inarow.load_player("perfect", game)], 0
    for turn in range(game.cells):
        actions = movers[turn % 2].act(*batch.observe(game, positions), rng)
        results = batch.play(game, positions, actions)
        wins += np.sum(results == WIN) * (turn % 2 == 0)
        positions = positions[results == ONGOING]
    return wins, len(openings)


def row(board, run):
    last = run.metrics()[-1]
    evaluation = sum(each["time/evaluation_seconds"] for each in run.metrics())
    return (
        board,
        f"{last['step']:,}",
        f"{last['seconds'] / 60:.0f}",
        f"{evaluation / 60:.0f}",
        f"{last['proof/first/seconds'] / 60:.1f}" if "proof/first/step" in last else "never",
        "yes" if last["audit/proven"] else "no",
        " / ".join(
            f"{last[f'accuracy/{part}']:.1%}" for part in ("overall", "opening", "middle", "end")
        ),
    )


def draw(runs):
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    mistakes, accuracy = figure.subplots(1, 2)
    for board, run in runs.items():
        history = run.metrics()[1:]
        minutes = np.array([each["seconds"] / 60 for each in history])
        proven = np.array([each["audit/proven"] for each in history], bool)
        for axes, key in (mistakes, "train/exploiter_failures"), (accuracy, "accuracy/overall"):
            values = np.array([each[key] for each in history])
            (line,) = axes.plot(minutes, values, "o-", markerfacecolor="white", label=board)
            axes.plot(minutes[proven], values[proven], "o", color=line.get_color())
    mistakes.set_yscale("symlog", linthresh=1, linscale=0.5)
    mistakes.set_ylim(bottom=-0.2)
    mistakes.legend(title="filled: proven", frameon=False)
    accuracy.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    style(mistakes, "minutes of training", "mistakes in an exploiter's search")
    style(accuracy, "minutes of training", "accuracy")
    figure.savefig(FOLDER / "large-boards.png", dpi=100)


def main():
    print_hardware("torch")
    runs = {board: finished_run(board, board) for board in BOARDS}
    times = ["training, min", "evaluation, min", "first proof, min"]
    print_table(
        ["board", "steps", *times, "proven at the end", "accuracy, and by stage"],
        (row(board, run) for board, run in runs.items()),
    )
    wins, games = wins_after_edge_openings(runs["6x6"].last)
    print(f"As o on 6x6, after x opens on the edge, it wins {wins:,} of {games:,} games.")
    draw(runs)


if __name__ == "__main__":
    main()
