import numpy as np
import pytest

import inarow
from inarow.agents.catalog import build_learner
from inarow.agents.players.random import RandomPlayer
from inarow.game import batch
from inarow.game.arrays import LOSS, NO_MOVE, ONGOING, SEATS, TIE, WIN
from inarow.game.board import Board
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves
from inarow.solver import Solver
from inarow.storage.config_loading import load_config
from inarow.training.exploiter.loop import ExploiterLoop
from inarow.training.exploiter.mistake_search import MistakeSearch
from inarow.training.exploiter.opponent import Exploiter
from inarow.training.opponents.mix import TrainingOpponents
from inarow.training.opponents.snapshots import Snapshots
from inarow.training.rounds import LEARNER, RoundPlan, play_round
from inarow.training.trainer import Trainer
from tests.training.tiny import tiny


class Extreme:
    """Always the lowest free cell, or always the highest."""

    deterministic = True

    def __init__(self, direction):
        self.direction = direction

    def act(self, observations, masks, rng=None):
        return best_moves(
            np.tile(self.direction * np.arange(masks.shape[1]), (len(masks), 1)), masks
        )


def random_round(game, symmetry=False):
    plan = RoundPlan(batch.empty_positions(200), [RandomPlayer().act], np.zeros((200, 2), int))
    return play_round(game, plan, np.random.default_rng(0), symmetry)


@pytest.mark.parametrize("symmetry", [False, True])
@pytest.mark.parametrize("text", ["3x3", "3x4+misere", "4x5+gravity", "8x8k5"])
def test_episodes_are_whole_legal_games_also_when_turned_or_mirrored(text, symmetry):
    game = inarow.load_game(text)
    episodes = random_round(game, symmetry)
    before = positions_of(episodes.observations)
    assert np.array_equal(batch.observe(game, before)[1], episodes.masks)
    after = before.copy()
    results = batch.play(game, after, episodes.actions)
    assert np.array_equal(np.flatnonzero(results != ONGOING), episodes.ends - 1)
    assert np.array_equal(results[episodes.ends - 1], episodes.results)
    after[episodes.ends - 1] = 0
    assert np.array_equal(after[:-1], before[1:])


@pytest.mark.parametrize(
    ("text", "first_moves"), [("3x3", {0, 2, 6, 8}), ("4x4+gravity", {12, 15})]
)
def test_symmetry_shows_every_image_that_keeps_the_rules(text, first_moves):
    plan = RoundPlan(batch.empty_positions(99), [Extreme(-1).act], np.zeros((99, 2), int))
    episodes = play_round(inarow.load_game(text), plan, np.random.default_rng(0), symmetry=True)
    assert set(episodes.actions[episodes.ends[:-1]]) == first_moves


def mix_of(*overrides):
    settings = load_config(tiny(parallel_games=4000), overrides)
    return TrainingOpponents(settings, build_learner(settings.game, settings.learner, 0))


def test_opponents_come_by_weight_in_both_seats_and_stay_for_the_whole_game():
    mix = mix_of("opponents={self: 1, 'py:tests.training.tiny:highest': 3}", "openings.share=0")
    plan = mix.plan(Extreme(-1).act, np.random.default_rng(0))
    learner_moves = (plan.sides == LEARNER).tolist()
    for seats, share in ([True, True], 1 / 4), ([True, False], 3 / 8), ([False, True], 3 / 8):
        assert learner_moves.count(seats) / 4000 == pytest.approx(share, abs=0.03)
    episodes = play_round(inarow.load_game("3x3"), plan, np.random.default_rng(0))
    lowest, highest = (Extreme(direction).act(None, episodes.masks) for direction in (-1, 1))
    assert np.array_equal(episodes.actions, np.where(episodes.own, lowest, highest))


def test_openings_have_the_configured_share_and_lengths():
    mix = mix_of("opponents={self: 1}", "openings={share: 0.6, plies: 3}")
    starts = mix.plan(Extreme(1).act, np.random.default_rng(0)).starts
    plies = np.bitwise_count(starts).sum(axis=1).astype(int)
    assert np.bincount(plies) / 4000 == pytest.approx([0.4, 0.2, 0.2, 0.2], abs=0.03)


@pytest.mark.parametrize("learner", ["qlearning", "dqn"])
def test_a_snapshot_is_a_frozen_copy(learner):
    trainer = Trainer(load_config(tiny(learner, opponents={"self": 1})))
    trainer.train_round()
    snapshots = Snapshots(trainer.config)
    snapshots.add(trainer.learner.weights())
    episodes = random_round(trainer.config.game)
    seen = episodes.observations, episodes.masks
    before = trainer.player.scores(*seen)
    trainer.train_round()
    assert np.array_equal(snapshots.draw(np.random.default_rng(0)).scores(*seen), before)
    assert not np.array_equal(trainer.player.scores(*seen), before)


def with_exploiter(game="3x3", **settings):
    return load_config(tiny(game=game, exploiter=settings))


def exploiter_round(**settings):
    config, rng, policy = with_exploiter(**settings), np.random.default_rng(0), Extreme(-1)
    exploiter, search = Exploiter(config), MistakeSearch(config, policy, 0, rng)
    assert exploiter.add((search.lines(seat, TIE) for seat in (0, 1)), rng) > 0
    starts, learner_first = exploiter.openings(500, rng)
    sides = np.stack([~learner_first, learner_first], axis=1).astype(int)
    fallback = inarow.load_player(config.exploiter.fallback)
    return play_round(
        config.game, RoundPlan(starts, [policy.act, exploiter.policy(fallback.act)], sides), rng
    )


@pytest.mark.parametrize(
    "settings", [{"fallback": "random"}, {"fallback": "perfect", "solver_nodes": 1000}]
)
def test_the_exploiter_wins_every_game_on_its_lines_and_variations_leave_them(settings):
    episodes = exploiter_round(variation=0, **settings)
    assert (episodes.returns()[~episodes.own] == 1).all()
    varied = exploiter_round(variation=1, **settings)
    assert 0.3 < (varied.returns()[~varied.own] == 1).mean() < 1


def test_with_sides_swapped_the_exploiter_holds_the_position_that_the_learner_threw_away():
    episodes = exploiter_round(variation=0, swap=1, rewind=1, fallback="perfect", solver_nodes=1000)
    first_moves = np.concatenate([[0], episodes.ends[:-1]])
    assert not episodes.own[first_moves].any()
    assert (episodes.returns()[first_moves] >= 0).all()


def searched(config, policy, seat, value, progress=0):
    lines = MistakeSearch(config, policy, progress, np.random.default_rng(0)).lines(seat, value)
    return [line[line != NO_MOVE].tolist() for line in lines]


def test_the_search_widens_over_the_run_until_it_misses_nothing():
    config = with_exploiter(width=2, final_width=5000)
    assert [config.exploiter.width_at(progress) for progress in (0, 0.5, 1)] == [2, 100, 5000]
    first, last = (len(searched(config, Extreme(-1), 1, TIE, progress)) for progress in (0, 1))
    assert first < last == inarow.audit(Extreme(-1), count=True, sample=10).o.failures


@pytest.mark.parametrize("seat", [0, 1])
def test_the_solver_ends_each_line_at_the_first_mistake(seat):
    config = with_exploiter(solver_nodes=1000)
    solver, empty = Solver(config.game), Board(config.game)

    def mistakes(board):
        if board.finished:
            return set()
        if board.seat != SEATS[seat]:
            return set().union(*(mistakes(board.play(move)) for move in board.legal_moves))
        move = min(board.legal_moves)
        wrong = solver.move_values(board.positions)[0, move] < TIE
        return {board.play(move)} if wrong else mistakes(board.play(move))

    ends = [empty.play_all(line) for line in searched(config, Extreme(-1), seat, TIE)]
    assert sorted(map(str, ends)) == sorted({*map(str, mistakes(empty))}) != []


def test_a_seat_that_is_lost_anyway_is_held_to_the_wins_that_it_is_handed():
    config = with_exploiter("3x4", solver_nodes=10_000)
    openings = Solver(config.game).move_values(batch.empty_positions(1))[0]
    assert openings.max() == WIN
    first_moves = {line[0] for line in searched(config, Extreme(-1), 1, LOSS)}
    assert first_moves == set(np.flatnonzero(openings == LOSS)) != set()
    assert not searched(with_exploiter("3x4"), Extreme(-1), 1, LOSS)


def test_the_exploiter_finds_nothing_against_perfect_play():
    config = with_exploiter()
    perfect, solver = build_learner(config.game, config.learner, 0), Solver(config.game)
    perfect.scores = lambda seen, _: solver.move_values(positions_of(seen)).astype(np.float32)
    exploiter = ExploiterLoop(config, perfect)
    assert exploiter.search(0) == {"exploiter_failures": 0}
    assert not exploiter.opponent.has_lines


def test_the_exploiter_counts_the_positions_that_it_moves_to():
    config = with_exploiter("1x3k2", every=10)
    exploiter = ExploiterLoop(config, build_learner(config.game, config.learner, 0))
    # x wins, so only that seat is searched. The learner takes a1, o has two replies, and each
    # leaves the learner one move.
    exploiter.search(0)
    assert exploiter.positions == 1 + 2 + 2
    exploiter.search(9)
    exploiter.search(10)
    assert exploiter.positions == 2 * 5
