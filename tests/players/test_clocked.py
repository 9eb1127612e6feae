import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import inarow
from inarow.agents.networks.patterns.compiled import CompiledModel
from inarow.agents.players.clocked import ClockedPlayer
from inarow.agents.search.tree import NONE, make_trees
from inarow.game import batch
from inarow.game.text.notation import parse_position
from inarow.loading.source import checkpoint_of
from tests.search.test_policies import ignorant

pytestmark = pytest.mark.slow

GOMOKU = inarow.load_game("gomoku")
EVEN = parse_position(GOMOKU, "b2e4f4f3")


def player_with(settings, game=GOMOKU):
    return inarow.load_player(f"search:{settings}:pretrained:gomoku", game)


def thought_of(player, board):
    player.act(*board.observe())
    return player.thought


def test_its_first_search_is_that_of_the_player_with_no_memory():
    thought = thought_of(player_with("simulations=300"), EVEN)
    plain = player_with(300).assess(*EVEN.observe(), None)
    assert np.array_equal(thought.found.policies, plain.policies)
    assert (thought.simulations, thought.line[0]) == (300, plain.moves[0])
    assert EVEN.play_all(thought.line).ply > EVEN.ply + 4


def test_the_tree_lasts_through_a_game_but_not_into_the_next():
    player = player_with("simulations=300")
    first = thought_of(player, EVEN)
    assert thought_of(player, EVEN.play_all(first.line[:2])).found.visits.sum() > 330
    for _ in range(2):
        assert np.array_equal(thought_of(player, EVEN).found.visits, first.found.visits)


def test_a_full_tree_ends_the_search_and_is_emptied_for_the_next():
    player = player_with("simulations=100000,memory_mb=4")
    first = thought_of(player, EVEN)
    assert 2e6 < sum(part.nbytes for part in player.tree._trees) < 4.1e6
    assert 1000 < first.simulations < 10_000
    assert thought_of(player, EVEN.play_all(first.line[:2])).simulations > 1000


def test_threads_do_not_overfill_the_tree():
    guide = checkpoint_of("pretrained:gomoku").restore(GOMOKU).search_model()
    for nodes in range(100, 130):
        player = ClockedPlayer(GOMOKU, guide, simulations=1000, threads=8)
        trees = make_trees(1, nodes + 50, 10**5, True, 1000, walkers=8)
        player.tree._trees = trees._replace(nodes=trees.nodes[:, :nodes])  # so no overrun does harm
        thought_of(player, EVEN)
        assert trees.head["nodes"] == nodes


def test_threads_share_one_tree_and_leave_it_in_order():
    player = player_with("simulations=2000,threads=4")
    thought = thought_of(player, EVEN)
    assert 2000 <= thought.simulations < 2004
    (head,), nodes, edges, *_ = (part[0] for part in player.tree._trees)
    nodes = nodes[NONE + 1 : head["nodes"]]
    used = np.concatenate([edges[node["first_edge"] :][: node["tried"]] for node in nodes])
    assert (head["lock"], nodes["is_new"].sum(), used["pending"].max()) == (0, 0, 0)
    assert len(set(nodes["key"])) == len(nodes)
    root = nodes[head["root"] - 1]
    assert edges[root["first_edge"] :][: root["tried"]]["visits"].sum() == thought.simulations


def test_it_proves_a_win_by_threes_and_then_wins_against_any_reply():
    player, rng = player_with("simulations=2000"), np.random.default_rng(0)
    board = parse_position(GOMOKU, "h8a1 i8o1 h10a15")
    assert thought_of(player, board).found.values == 1
    opponent = inarow.load_player("minimax:medium", GOMOKU)
    while not board.finished:
        mover = player if board.seat == "x" else opponent
        board = board.play(mover.act(*board.observe(), rng).item())
    assert board.winner == "x"


def test_a_search_that_was_cut_off_leaves_nothing_behind():
    calls = []

    def failing_once(observations, masks):
        calls.append(1)
        if len(calls) == 30:
            raise KeyboardInterrupt
        return ignorant(observations, masks)

    player = ClockedPlayer(GOMOKU, inarow.Guide(failing_once, forcing_nodes=20), simulations=20)
    thought_of(player, EVEN)
    with pytest.raises(KeyboardInterrupt):
        thought_of(player, EVEN)
    assert thought_of(player, EVEN).found.visits.sum() == 20


@pytest.mark.parametrize("name", ["3x3", "connect4"])
def test_any_network_takes_a_clock_in_a_match(name):
    text = f"search:seconds=0.01:pretrained:{name}"
    matches = inarow.evaluate(text, against="random", games=2, seed=0)
    assert [match.loss for match in matches] == [0, 0]


def test_no_audit_proves_it():
    player = "search:simulations=1,memory_mb=4:pretrained:3x3"
    assert inarow.audit(player, sample=5).x.verdict != "proven"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("threads=2:pretrained:gomoku", "needs seconds or simulations"),
        ("second=1:pretrained:gomoku", "no setting 'second'.*seconds"),
        ("seconds=0:pretrained:gomoku", "from 0.01 to 3600"),
        ("seconds=nan:pretrained:gomoku", "from 0.01 to 3600"),
        ("simulations=1.5:pretrained:gomoku", "whole number"),
        ("seconds=1,threads=0:pretrained:gomoku", "number of threads"),
        ("seconds=1,memory_mb=1:pretrained:gomoku", "memory_mb"),
        ("seconds=1,threads=2:pretrained:3x3", "only with a compiled network"),
        ("seconds=1", "should read"),
    ],
)
def test_what_it_cannot_take_is_explained(text, message):
    with pytest.raises(inarow.InputError, match=message):
        inarow.load_player(f"search:{text}")


@pytest.mark.parametrize("text", ["gomoku", "9x20k5"])
def test_without_torch_the_network_gives_the_same_numbers(text):
    game, checkpoint = inarow.load_game(text), checkpoint_of("pretrained:gomoku")
    seen = batch.observe(
        game, batch.random_openings(game, np.arange(20), np.random.default_rng(0))[0]
    )
    frozen, whole = (checkpoint.restore(game, with_torch=flag) for flag in (False, True))
    assert type(frozen.inner) is not type(whole.inner)
    assert (frozen.found_rules, frozen.knowledge) == (whole.found_rules, whole.knowledge)
    assert np.array_equal(frozen.scores(*seen), whole.scores(*seen))
    assert np.array_equal(frozen.position_values(*seen), whole.position_values(*seen))
    assert isinstance(frozen.search_model().model, CompiledModel)
    assert frozen.search_model()[1:] == whole.search_model()[1:]


@pytest.mark.parametrize("changed", ["states", "body.8.norm.weight"])
def test_without_torch_weights_that_do_not_fit_are_refused(changed, tmp_path):
    original = checkpoint_of("pretrained:gomoku")
    weights, edited = original.weights(), replace(original, path=tmp_path / "edited.safetensors")
    edited.write(weights | {changed: weights["states"][:5]})
    with pytest.raises(inarow.InputError, match="do not fit its learner"):
        inarow.load_player(edited.path)


def test_the_engine_opens_in_the_middle_of_20x20_and_loads_no_torch():
    code = "import sys, inarow; inarow.engine(); print('torch' in sys.modules)"
    lines = "START 20\nINFO max_node 100\nBEGIN\nEND\n"
    said = subprocess.check_output([sys.executable, "-c", code], input=lines, text=True)
    *_, move, has_torch = said.split()
    assert has_torch == "False"
    assert {*move.split(",")} <= {"8", "9", "10", "11"}
