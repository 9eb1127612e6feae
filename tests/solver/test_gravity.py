"""The pruning under gravity is sound on any patterns."""

import numpy as np
import pytest

from inarow.game import batch
from inarow.game.arrays import ONGOING
from inarow.game.board import Board
from inarow.game.definition import Game, lines
from inarow.game.text.notation import parse_game, parse_position
from inarow.solver.engine import FULL_TIMING, Engine
from inarow.solver.exact.state import ALL_TECHNIQUES, Technique
from inarow.solver.limits import TO_THE_END
from inarow.solver.solver import Solver
from tests.solver.plain import plain_move_scores, plain_score

RULES = [
    Technique.cells_below,
    Technique.forks,
    Technique.threat_ordering,
    Technique.children,
    Technique.claimeven,
]
SHAPES = [(4, 4), (5, 3), (3, 6), (6, 3), (4, 5), (5, 4), (2, 8), (6, 7), (7, 5), (8, 8)]


def random_game(seed):
    """Some of the lines and some patterns of scattered cells; one game in five is misere."""
    rng = np.random.default_rng(seed)
    rows, columns = SHAPES[seed % len(SHAPES)]
    patterns = [line for line in lines(rows, columns, 4) if rng.random() < 0.4]
    sizes = rng.integers(3, 6, rng.integers(1, 12))
    patterns += [rng.choice(rows * columns, size, replace=False) for size in sizes]
    return Game(rows, columns, patterns, gravity=True, misere=rng.random() < 0.2)


def endgames(game, free_cells, count):
    """Positions with that many free cells or one more, from random moves that do not end a game."""
    rng, positions = np.random.default_rng(0), batch.empty_positions(3 * count)
    moves_left = game.cells - free_cells - np.arange(3 * count) % 2
    for _ in range(2 * game.cells):
        after = positions.copy()
        made = batch.play(game, after, batch.random_moves(game, after, rng)) == ONGOING
        made &= moves_left > 0
        positions[made], moves_left = after[made], moves_left - made
    assert (moves_left == 0).any()
    return positions[moves_left == 0][:count]


@pytest.mark.parametrize("seed", range(20))
def test_scores_and_moves_are_plain_minimaxs(seed):
    game = random_game(seed)
    positions, engine = endgames(game, 6, 4), Engine(game, table_mb=1)
    seeds = np.arange(len(positions))
    for depth in 2, 3, 4, TO_THE_END:
        found = engine.search(positions, depth, timing=FULL_TIMING, seeds=seeds)
        for position, score, move in zip(positions.tolist(), *found, strict=True):
            board = Board.at(game, position)
            assert score == plain_score(board, depth) == plain_move_scores(board, depth)[move]


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.slow
def test_no_rule_changes_an_exact_score(seed):
    game = random_game(seed)
    positions = endgames(game, 14, 20)
    expected, _ = Engine(game, techniques=Technique.table, table_mb=1).search(positions, game.cells)
    alone = Technique.table | Technique.ordering | Technique.blocks | RULES[seed % len(RULES)]
    for techniques, table_mb in (ALL_TECHNIQUES, 1), (ALL_TECHNIQUES, 0), (alone, 1):
        engine = Engine(game, techniques=techniques, table_mb=table_mb)
        assert engine.search(positions, timing=FULL_TIMING)[0].tolist() == expected.tolist()


@pytest.mark.parametrize("name", ["6x7k4+gravity", "4x8k3+gravity", "4x8k2+gravity+misere"])
def test_the_short_search_changes_no_score(name):
    game, rng = parse_game(name), np.random.default_rng(0)
    positions, _ = batch.random_openings(game, np.full(3, game.cells - 28), rng)
    found = [
        Engine(game, techniques=techniques, table_mb=4).search(positions, timing=FULL_TIMING)[0]
        for techniques in (ALL_TECHNIQUES, ALL_TECHNIQUES ^ Technique.short_search)
    ]
    np.testing.assert_array_equal(*found)


def test_claimeven_wins_without_search():
    game = Game(6, 6, [[0, 1, 2]], gravity=True)  # the top row falls to o, who answers each move
    solver = Solver(game)
    assert solver.values(parse_position(game, "1").positions).tolist() == [1]
    assert solver.values(Board(game).positions).tolist() == [-1]
    engine = Engine(game, techniques=Technique.claimeven)
    engine.search(parse_position(game, "1").positions)
    assert engine.nodes == 1


def test_a_single_row_of_64_cells_has_nothing_above_it():
    game = Game(1, 64, [[61, 62, 63], [60, 61, 62]], gravity=True)
    board = Board(game).play_all([61, 0])
    assert Solver(game).values(board.positions).tolist() == [1]
