"""Moves a second on one core, beside Pgx and PettingZoo. It takes about a minute.

Every loop makes observations and masks, draws a random legal move from the mask, plays it and
restarts finished games; the last table times `step` alone, on moves drawn before. A move is one
mark, whichever side makes it. Each figure is the best of several short timings, by processor time,
after compilation.
"""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any, TypeVar

import gymnasium as gym
import numpy as np

import inarow
from benchmarks.common import pin_to_one_core, record
from inarow.agents.players.random import RandomPlayer
from inarow.game import batch
from inarow.game.moves import random_legal_moves
from inarow.game.text.notation import parse_game

#: Plays for a moment and returns the number of moves made.
Burst = Callable[[], int]
Label = TypeVar("Label")

ID = "inarow/Board-v1"
PGX_NAMES = {"3x3": "tic_tac_toe", "6x7+gravity": "connect_four"}
BATCH_SIZES = (256, 1024, 4096, 16384, 65536)
STEPS = 10
STEP_ALONE_GAMES, REPLAYED_STEPS = 8192, 50
SECONDS = 0.03  # for one timing


def best_rates(bursts: dict[Label, Burst], rounds: int) -> dict[Label, float]:
    """Moves a second. The loops take turns, so that a busy moment costs them all alike."""
    rates = dict.fromkeys(bursts, 0.0)
    for _ in range(1 + rounds):  # the first round compiles
        for label, burst in bursts.items():
            moves, start = 0, time.process_time()
            while (elapsed := time.process_time() - start) < SECONDS:
                moves += burst()
            rates[label] = max(rates[label], moves / elapsed)
    return rates


def our_batch(name: str, size: int) -> Burst:
    game, positions, rng = parse_game(name), batch.empty_positions(size), np.random.default_rng(0)

    def burst() -> int:
        for _ in range(STEPS):
            _, masks = batch.observe(game, positions)
            results = batch.play(game, positions, random_legal_moves(masks, rng))
            batch.restart_finished(positions, results)
        return STEPS * size

    return burst


def our_vector(name: str, size: int) -> Burst:
    envs, rng = gym.make_vec(ID, size, game=name), np.random.default_rng(0)
    envs.reset(seed=0)

    def burst() -> int:
        moves, masks, ended = 0, envs.action_masks(), ~envs.action_masks().any(axis=1)
        for _ in range(2 * STEPS):
            moves += size - np.count_nonzero(ended)  # a step that restarts a game is no move
            observations, _, ended, _, infos = envs.step(random_legal_moves(masks, rng))
            moves += np.count_nonzero(infos["opponent_action"] >= 0)
            masks = observations["action_mask"]
        return moves

    return burst


def pgx_batch(name: str, size: int) -> Burst:
    """The whole step is one compiled function, with one uniform draw for each game, as ours has."""
    import jax
    import jax.numpy as jnp
    import pgx

    env = pgx.make(PGX_NAMES[name])
    fresh = env.init(jax.random.key(0))

    def move(state: Any, draw: Any) -> Any:
        counts = jnp.cumsum(state.legal_action_mask)
        state = env.step(state, jnp.argmax(counts > draw * counts[-1]))
        return jax.tree.map(partial(jnp.where, state.terminated), fresh, state)

    @partial(jax.jit, donate_argnums=0)
    def step(states: Any, key: Any) -> Any:
        key, used = jax.random.split(key)
        return jax.vmap(move)(states, jax.random.uniform(used, (size,))), key

    carried = jax.tree.map(lambda leaf: jnp.repeat(leaf[None], size, 0), fresh), jax.random.key(0)

    def burst() -> int:
        nonlocal carried
        for _ in range(STEPS):
            carried = step(*carried)
        jax.block_until_ready(carried)
        return STEPS * size

    return burst


def our_step(name: str) -> Burst:
    """Replays seeded games against `random`. A step that restarts a game is no move."""
    envs, rng = gym.make_vec(ID, STEP_ALONE_GAMES, game=name), np.random.default_rng(0)
    envs.reset(seed=0)
    replayed, moves = [], 0
    for _ in range(REPLAYED_STEPS):
        masks = envs.action_masks()
        replayed.append(random_legal_moves(masks, rng))
        replies = envs.step(replayed[-1])[-1]["opponent_action"]
        moves += np.count_nonzero(masks.any(axis=1)) + np.count_nonzero(replies >= 0)

    def burst() -> int:
        envs.reset(seed=0)
        for actions in replayed:
            _kept_until_the_next = envs.step(actions)
        return moves

    return burst


def pgx_step(name: str, restart: bool) -> Burst:
    """Replays games too. Without `restart`, a step in a finished game still counts as a move."""
    import jax
    import jax.numpy as jnp
    import pgx

    env, rng = pgx.make(PGX_NAMES[name]), np.random.default_rng(0)
    fresh = env.init(jax.random.key(0))

    def step_and_restart(state: Any, action: Any) -> Any:
        state = env.step(state, action)
        return jax.tree.map(partial(jnp.where, state.terminated), fresh, state)

    step = jax.jit(jax.vmap(step_and_restart if restart else env.step))
    states = first = jax.tree.map(lambda leaf: jnp.repeat(leaf[None], STEP_ALONE_GAMES, 0), fresh)
    replayed = []
    for _ in range(STEPS):
        actions = random_legal_moves(np.array(states.legal_action_mask), rng)
        replayed.append(jnp.asarray(actions, jnp.int32))
        states = step(states, replayed[-1])

    def burst() -> int:
        jax.block_until_ready(reduce(step, replayed, first))
        return STEPS * STEP_ALONE_GAMES

    return burst


def random_move(observation: dict[str, Any], draw: float) -> int:
    """For both sides in place of `Discrete.sample`, which would take most of our time."""
    legal = observation["action_mask"].nonzero()[0]
    return legal[int(draw * len(legal))]


def gymnasium_games(env: Any) -> Burst:
    draw = random.Random(0).random
    env.reset(seed=0)

    def burst() -> int:
        moves = 0
        for _ in range(STEPS):
            (observation, _), ended = env.reset(), False
            while not ended:
                observation, _, ended, _, info = env.step(random_move(observation, draw()))
                moves += 1 + (info["opponent_action"] >= 0)
        return moves

    return burst


def pettingzoo_games(env: Any) -> Burst:
    draw = random.Random(0).random

    def burst() -> int:
        moves = 0
        for _ in range(STEPS):
            env.reset()
            while not (turn := env.last())[2]:
                env.step(random_move(turn[0], draw()))
                moves += 1
        return moves

    return burst


def batch_rows() -> Iterator[list[str]]:
    loops = {"Pgx": pgx_batch, "batched board": our_batch, "vector environment": our_vector}
    for name in PGX_NAMES:
        bursts = {(label, n): loops[label](name, n) for label in loops for n in BATCH_SIZES}
        by_size, rates = best_rates(bursts, rounds=8), {}
        for label in loops:
            rates[label], size = max((by_size[label, n], n) for n in BATCH_SIZES)
            ratio = rates[label] / rates["Pgx"]
            yield [f"`{name}`", label, f"{size:,}", f"{rates[label] / 1e6:.1f}M", f"{ratio:.1f}x"]


def step_rows() -> Iterator[list[str]]:
    for name in PGX_NAMES:
        bursts = {
            "Pgx": pgx_step(name, restart=True),
            "Pgx, restarting no games": pgx_step(name, restart=False),
            "vector environment": our_step(name),
        }
        rates = best_rates(bursts, rounds=25)
        for label, rate in rates.items():
            yield [f"`{name}`", label, f"{rate / 1e6:.1f}M", f"{rate / rates['Pgx']:.1f}x"]


def single_rows() -> Iterator[list[str]]:
    from pettingzoo.classic.tictactoe import tictactoe

    bursts = {
        "PettingZoo `tictactoe_v3`": pettingzoo_games(tictactoe.env()),
        "the same without its wrappers": pettingzoo_games(tictactoe.raw_env()),
        '`inarow/Board-v1`, `opponent="random"`': gymnasium_games(gym.make(ID)),
        "the same with a `Player` object": gymnasium_games(gym.make(ID, opponent=RandomPlayer())),
        "`inarow.pettingzoo_env`": pettingzoo_games(inarow.pettingzoo_env()),
    }
    rates = list(best_rates(bursts, rounds=25).values())
    for label, rate in zip(bursts, rates, strict=True):
        yield [label, f"{rate / 1e3:.0f}k", f"{rate / rates[0]:.1f}x"]


def main() -> None:
    pin_to_one_core()
    record(
        "envs-single",
        "environments",
        ["one game of `3x3`", "moves a second", "against PettingZoo"],
        single_rows(),
        "pettingzoo",
    )
    record(
        "envs-batch",
        "environments",
        ["game", "loop", "best batch", "moves a second", "against Pgx"],
        batch_rows(),
        "pgx",
        "jax",
    )
    record(
        "envs-step",
        "environments",
        ["game", "`step` alone", "moves a second", "against Pgx"],
        step_rows(),
        "pgx",
        "jax",
    )


if __name__ == "__main__":
    main()
