"""Gomoku against an outside engine, such as Rapfi, from the openings in `tests/data`.

python -m benchmarks.gomoku pretrained ENGINE      (about 2 minutes on two cores)
python -m benchmarks.gomoku auto ENGINE            (about two hours; it resumes)
python -m benchmarks.gomoku alphazero_gomoku DIR   (a clone of that project; about an hour)
"""

import os
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import inarow
from benchmarks.common import record
from benchmarks.runs import finished_run, labels
from inarow.evaluation.intervals import wilson_interval
from inarow.evaluation.matches import play_match
from inarow.evaluation.openings import distinct_openings, read_openings
from inarow.evaluation.wording import interval
from inarow.game.board import Board

GAME = inarow.load_game("gomoku")
OPENINGS = Path(__file__).parents[1] / "tests/data/gomoku-openings.jsonl"
PRETRAINED = "pretrained:gomoku"
#: Our simulations a move, and the engine's nodes.
EFFORTS = (0, 1000), (100, 10_000)
#: The same recipe with a plain convolution, for about as long.
CONV = ["learner.network=conv", "learner.nearby=false", "steps=200000"]


def rated(player, simulations, engine, nodes):
    """The score with its interval, and each side's processor seconds a game."""
    text = f"search:{simulations}:{player}" if simulations else str(player)
    play = partial(played, text, f"engine:{engine},nodes={nodes},seconds=60")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        halves = [*pool.map(play, np.array_split(read_openings(GAME, OPENINGS), 2))]
    points = np.concatenate([half for half, _ in halves])
    seconds = sum(spent for _, spent in halves) / len(points)
    return (
        f"{points.mean():.1%} ({interval(wilson_interval(points.mean(), len(points)))})",
        *seconds,
    )


def played(player, engine, openings):
    """One game after another, so that the engine can keep its table from move to move."""
    ours, theirs = inarow.load_player(player, GAME), inarow.load_player(engine, GAME)
    ours.act(*Board(GAME).observe())  # compiles
    before, rng, matches = os.times(), np.random.default_rng(0), []
    for opening in openings:
        matches += [match for match, _ in play_match(GAME, ours, theirs, "", opening[None], rng)]
    theirs.close()
    assert not any(match.opponent_forfeits for match in matches)
    own_and_engines = np.subtract(os.times(), before)[:4].reshape(2, 2).sum(axis=1)
    return [match.win + match.tie / 2 for match in matches], own_and_engines


def pretrained(engine):
    def row(simulations, nodes):
        score, ours, theirs = rated(PRETRAINED, simulations, engine, nodes)
        search = f"`search:{simulations}`" if simulations else "none"
        return search, f"{nodes:,}", score, f"{ours:.2f}", f"{theirs:.2f}", *labels(PRETRAINED)

    header = "search", "engine's nodes", "score (95%)", "our s a game", "its s", "knowledge", "help"
    record("gomoku-pretrained", "gomoku pretrained ENGINE", header, (row(*e) for e in EFFORTS))


def auto(engine):
    def rows():
        runs = [("patterns", seed, []) for seed in range(3)] + [("conv", 0, CONV)]
        for network, seed, changes in runs:
            run = finished_run(
                f"gomoku-{network}-{seed}", "auto", ["game=gomoku", f"seed={seed}", *changes]
            )
            saved = run.checkpoints()
            on_the_way = [saved[len(saved) // 4], saved[len(saved) // 2]] * (
                seed == 0 and not changes
            )
            for path in *on_the_way, run.last:
                told = inarow.info(path)
                scores = (rated(path, sims, engine, nodes)[0] for sims, nodes in EFFORTS)
                minutes = f"{told['seconds'] / 60:.1f}"
                yield f"`{network}`", seed, minutes, f"{told['games']:,}", *scores, *labels(path)

    efforts = "no search, against 1,000 nodes", "`search:100`, against 10,000"
    header = "network", "seed", "minutes", "games", *efforts, "knowledge", "help"
    record("gomoku-auto", "gomoku auto ENGINE", header, rows())


def alphazero_gomoku(folder, playouts=400, openings=100):
    """Its shipped 8x8 model, through its own search and its NumPy network."""
    sys.path.insert(0, folder)
    import game as their_game
    import mcts_alphaZero
    import policy_value_net_numpy as their_net

    their_net.get_im2col_indices = cache(their_net.get_im2col_indices)  # most of its time
    weights = pickle.loads(Path(folder, "best_policy_8_8_5.model").read_bytes(), encoding="bytes")
    model = their_net.PolicyValueNetNumpy(8, 8, weights).policy_value_fn
    theirs = mcts_alphaZero.MCTSPlayer(model, c_puct=5, n_playout=playouts)
    game, ours = inarow.load_game("8x8k5"), inarow.load_player(PRETRAINED, "8x8k5")
    np.random.seed(0)  # noqa: NPY002 (its search draws from this)

    def result(opening, seat):
        board, their_board = Board(game), their_game.Board(width=8, height=8, n_in_row=5)
        their_board.init_board()
        while not board.finished:
            if board.ply < len(opening):
                move = opening[board.ply]
            elif board.seat == seat:
                move = ours.act(*board.observe()).item()
            else:
                move = int(theirs.get_action(their_board))
            board = board.play(move)
            their_board.do_move(move)
        return board.result(seat)

    starts = distinct_openings(game, openings, 2, np.random.default_rng(0)).tolist()
    results = np.array([result(opening, seat) for opening in starts for seat in "xo"])
    rates = (np.mean(results == value) for value in (1, 0, -1))
    cells = (f"{rate:.1%} ({interval(wilson_interval(rate, len(results)))})" for rate in rates)
    header = "games", "win (95%)", "tie", "loss", "knowledge", "help"
    name = "gomoku-8x8" if (playouts, openings) == (400, 100) else None
    record(
        name, "gomoku alphazero_gomoku DIR", header, [[len(results), *cells, *labels(PRETRAINED)]]
    )


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    parts = {part.__name__: part for part in (pretrained, auto, alphazero_gomoku)}
    if len(sys.argv) != 3 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](sys.argv[2])
