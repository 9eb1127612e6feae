import numpy as np
import pytest

import inarow
from inarow.agents.expert.expert import Expert, OutOfReachError
from inarow.game import batch
from inarow.game.arrays import LOSS, TIE, WIN
from inarow.game.board import Board
from inarow.game.encoding import bitboards_of, masks_of, positions_of
from inarow.solver.scores import WON
from inarow.solver.solver import Solver
from tests.expert.test_lookahead import looked_ahead
from tests.learners.games import random_games, scrambled, true_rules

GAMES = ["3x3", "3x4k3", "3x4k3+misere", "4x4k3+gravity", "4x5+gravity", "4x4k3+gravity+misere"]


def expert_of(game, nodes=10**9):
    expert = Expert(true_rules(game), table_mb=4)
    expert.most_nodes = nodes
    return expert


@pytest.mark.parametrize("text", [*GAMES, None])
def test_it_knows_the_value_and_advises_only_moves_that_keep_it(text):
    game = inarow.load_game(text or scrambled("4x4"))
    solver, expert = Solver(game, table_mb=4), expert_of(game)
    assert expert.game_value() == solver.values(batch.empty_positions(1))[0]
    positions = positions_of(random_games(game, 30).observations)
    positions = positions[solver.values(positions) > LOSS]
    advice, values = expert.advise(positions, TIE), solver.values(positions)
    keeping = bitboards_of((solver.move_values(positions) == values[:, None]).view(np.int8))
    assert advice.first.all()
    assert not (advice.first & ~advice.good | advice.good & ~keeping).any()
    unforced = advice.depths > 1
    assert np.array_equal(advice.won[unforced], values[unforced] == WIN)


@pytest.mark.parametrize("text", ["3x4k3", "3x4k3+misere", "4x4k3+gravity"])
def test_it_advises_all_the_quickest_wins_and_accepts_those_that_are_quick_enough(text):
    episodes, expert = random_games(text, 30), expert_of(text)
    values = np.nan_to_num(looked_ahead(text, episodes, 10**6, 0.5))
    won = values.max(axis=1) > 0
    positions, cells = positions_of(episodes.observations)[won], values.shape[1]
    plies = 1 - np.log2(values[won].clip(1e-30))
    quickest = plies.min(axis=1, keepdims=True)
    advice = expert.advise(positions, WIN)
    assert np.array_equal(masks_of(advice.good, cells), plies == quickest)
    assert np.array_equal(advice.depths[advice.won], quickest[advice.won, 0])
    sound = expert.sound(positions, advice.legal, WON - 2 - quickest[:, 0].astype(int))
    assert np.array_equal(masks_of(sound, cells), plies <= quickest + 2)
    assert (sound != advice.good).any()


def test_a_move_that_only_ties_is_not_sound_where_there_is_a_win_in_one():
    expert, board = expert_of("3x3"), Board(inarow.load_game("3x3")).play_all([0, 3, 1, 4])
    advice = expert.advise(board.positions, WIN)
    sound = expert.sound(board.positions, advice.legal, np.array([WON - 7]))
    assert sound.tolist() == advice.good.tolist() == [1 << 2]  # blocking at 5 only ties


def test_too_few_nodes_are_an_error_and_never_a_guess():
    start = batch.empty_positions(1)
    for ask in Expert.game_value, lambda expert: expert.advise(start, TIE):
        with pytest.raises(OutOfReachError, match="more than 100 nodes"):
            ask(expert_of("5x5+gravity", nodes=100))
