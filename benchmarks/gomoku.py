"""Gomoku against an outside engine, such as Rapfi, from the openings in `tests/data`.

python -m benchmarks.gomoku pretrained ENGINE      (about 8 minutes on two cores)
python -m benchmarks.gomoku auto ENGINE            (about 35 minutes; it resumes)
python -m benchmarks.gomoku preset ENGINE          (about 110 minutes; it resumes)
python -m benchmarks.gomoku alphazero_gomoku DIR   (a clone of that project; 20 minutes)

The results page says which configuration of Rapfi each table was measured against.
"""

import os
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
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

GAME, EIGHT = inarow.load_game("gomoku"), inarow.load_game("8x8k5")
OPENINGS = Path(__file__).parents[1] / "tests/data/gomoku-openings.jsonl"
PRETRAINED, LONGER = "pretrained:gomoku", "pretrained:gomoku-longer"
#: Our simulations a move, and the engine's nodes.
EFFORTS = (0, 1000), (100, 10_000)
MORE_EFFORTS = (0, 10_000), (25, 10_000)
#: For each preset: its threads, and for each seed the parts of the run after which it is rated.
RUNS = {
    "auto": (2, {0: (0.5, 1), 1: (1,), 2: (1,)}),
    "gomoku": (1, {0: (0.25, 0.5, 0.75, 1)}),
}


def rated(player, simulations, engine, nodes):
    """The score with its interval, and each side's processor seconds a game."""
    text = f"search:{simulations}:{player}" if simulations else str(player)
    play = partial(played, text, f"engine:{engine},nodes={nodes},seconds=60")
    return scored(play, read_openings(GAME, OPENINGS))


def scored(play, openings):
    halves = in_two_processes(play, openings)
    points = np.concatenate([half for half, _ in halves])
    seconds = sum(spent for _, spent in halves) / len(points)
    return share(points.mean(), len(points)), *seconds


def share(rate, games):
    return f"{rate:.1%} ({interval(wilson_interval(rate, games))})"


def in_two_processes(play, openings):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        return [*pool.map(play, np.array_split(openings, 2))]


def played(player, engine, openings, game=GAME):
    game = inarow.load_game(game)
    ours, theirs = inarow.load_player(player, game), inarow.load_player(engine, game)
    ours.act(*Board(game).observe())  # compiles
    before, rng, matches = os.times(), np.random.default_rng(0), []
    for opening in openings:
        matches += play_match(game, ours, theirs, "", opening[None], rng)
    theirs.close()
    assert not any(match.opponent_forfeits for match in matches)
    own_and_engines = np.subtract(os.times(), before)[:4].reshape(2, 2).sum(axis=1)
    return [match.win + match.tie / 2 for match in matches], own_and_engines


def pretrained(engine):
    def row(player, simulations, nodes):
        score, *seconds = rated(player, simulations, engine, nodes)
        search = f"`search:{simulations}`" if simulations else "none"
        seconds = (f"{each:.2f}" for each in seconds)
        return f"`{player}`", search, f"{nodes:,}", score, *seconds, *labels(player)

    header = "network", "search", "engine's nodes", "score (95%)", "our s a game", "its s"
    efforts = sorted(EFFORTS + MORE_EFFORTS)
    rows = (row(player, *effort) for player in (PRETRAINED, LONGER) for effort in efforts)
    record("gomoku-pretrained", "gomoku pretrained ENGINE", (*header, "knowledge", "help"), rows)


def training(table, preset, engine):
    def rows():
        threads, seeds = RUNS[preset]
        for seed, parts in seeds.items():
            changes = ["game=gomoku", f"seed={seed}", f"threads={threads}"]
            run = finished_run(f"gomoku-{preset}-{seed}", preset, changes)
            saved = run.checkpoints()
            for path in (saved[round(part * (len(saved) - 1))] for part in parts):
                told = inarow.info(path)
                scores = (rated(path, sims, engine, nodes)[0] for sims, nodes in EFFORTS)
                spent = f"{told['seconds'] / 60:.1f}", f"{told['games']:,}"
                yield seed, *spent, *scores, *labels(path)

    efforts = "no search, against 1,000 nodes", "`search:100`, against 10,000"
    header = "seed", "minutes", "games", *efforts, "knowledge", "help"
    record(f"gomoku-{table}", f"gomoku {table} ENGINE", header, rows())


def alphazero_gomoku(folder):
    starts = distinct_openings(EIGHT, 100, 2, np.random.default_rng(0))
    results = np.concatenate(in_two_processes(partial(against_its_model, folder), starts))
    rates = (np.mean(results == value) for value in (1, 0, -1))
    cells = (share(rate, len(results)) for rate in rates)
    header = "games", "win (95%)", "tie", "loss", "knowledge", "help"
    row = len(results), *cells, *labels(PRETRAINED)
    record("gomoku-8x8", "gomoku alphazero_gomoku DIR", header, [row])


def against_its_model(folder, openings):
    """Its shipped 8x8 model, through its own search and its NumPy network."""
    sys.path.insert(0, folder)
    import game as their_game
    import mcts_alphaZero
    import policy_value_net_numpy as their_net

    weights = pickle.loads(Path(folder, "best_policy_8_8_5.model").read_bytes(), encoding="bytes")
    their_net.conv_forward = quicker(their_net.conv_forward, *weights[:2])
    model = their_net.PolicyValueNetNumpy(8, 8, weights).policy_value_fn
    theirs = mcts_alphaZero.MCTSPlayer(model, c_puct=5, n_playout=400)
    ours = inarow.load_player(PRETRAINED, EIGHT)
    np.random.seed(0)  # noqa: NPY002 (its search draws from this)

    def result(opening, seat):
        board, their_board = Board(EIGHT), their_game.Board(width=8, height=8, n_in_row=5)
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

    return [result(opening, seat) for opening in openings.tolist() for seat in "xo"]


def quicker(their_convolution, *first_layer):
    """The same function through torch, as theirs takes most of its time."""
    import torch

    tensors = {}

    def convolution(planes, weight, bias, padding=1):
        if id(weight) not in tensors:
            tensors[id(weight)] = torch.tensor(weight).flip(2, 3), torch.tensor(bias)
        given = torch.from_numpy(np.ascontiguousarray(planes, np.float32))
        return torch.conv2d(given, *tensors[id(weight)], padding=padding).numpy()

    inputs = np.random.default_rng(0).random((1, 4, 8, 8)), *first_layer
    np.testing.assert_allclose(convolution(*inputs), their_convolution(*inputs), atol=1e-5)
    return convolution


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    parts = {
        "pretrained": pretrained,
        "auto": partial(training, "auto", "auto"),
        "preset": partial(training, "preset", "gomoku"),
        "alphazero_gomoku": alphazero_gomoku,
    }
    if len(sys.argv) != 3 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](sys.argv[2])
