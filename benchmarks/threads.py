"""The same work on one thread and on two, and what more cores should give. It needs two idle ones.

python -m benchmarks.threads [gomoku] [eval] [audit] [prove] [shares]    (about 30 minutes for all)

The projection is no measurement. It takes the times of the parts on one thread, and supposes that
N cores finish each spreading in an Nth of its time, but no sooner than its longest chain of parts.
"""

import pickle
import sys
import tempfile
import warnings
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import torch  # noqa: F401 (loaded first, so that its threads are set)

import inarow
from benchmarks.common import Stopwatch, record
from inarow import threads
from inarow.agents.networks.patterns import bridge
from inarow.agents.search import running
from inarow.evaluation import gauntlet
from inarow.kernels.clock import working_seconds
from inarow.storage.checkpoint import Checkpoint
from inarow.storage.config_loading import load_config
from inarow.training.rounds import play_here
from inarow.training.trainer import Trainer

CORES = 16, 64
GOMOKU_STEPS = 20_000
#: For the projection to a cluster: a gigabit, and the threads of the machine that learns.
BYTES_PER_SECOND, CORES_PER_MACHINE = 125e6, 16
WIDE = ["parallel_games=512", "learner.batch_size=2048"]


class Spreading(NamedTuple):
    name: str
    seconds: float
    chain: float  #: its time on endless threads
    in_python: float  #: which only one thread runs at a time, if the kernels were timed


class Profile:
    """Times all that is spread, on one thread."""

    def __init__(self):
        self.seconds, self.spreadings, self._spared, self._kernels = 0.0, [], [], Stopwatch()

    @contextmanager
    def watching(self, *kernels):
        with ExitStack() as patches:
            for module in threads, gauntlet:
                patches.enter_context(patch.object(module, "spread_lazily", self._spread))
            for module, name in kernels:
                kernel = self._kernels.around(getattr(module, name))
                patches.enter_context(patch.object(module, name, kernel))
            started = working_seconds()
            yield
            self.seconds += working_seconds() - started

    @property
    def serial(self):
        return self.seconds - sum(one.seconds for one in self.spreadings)

    def projected(self, seconds_of):
        return f"{self.seconds / (self.serial + sum(map(seconds_of, self.spreadings))):.1f}x"

    def _spread(self, work, parts, if_safe=True):
        if not if_safe:
            yield from map(work, parts)
            return
        seconds, chain, in_kernels = 0.0, 0.0, self._kernels.seconds
        try:
            for part in parts:
                self._spared.append(0.0)
                started, result = working_seconds(), work(part)
                taken = working_seconds() - started
                seconds, chain = seconds + taken, max(chain, taken - self._spared.pop())
                yield result
        finally:
            in_kernels = self._kernels.seconds - in_kernels
            if self._spared:
                self._spared[-1] += seconds - chain
            elif chain < seconds:
                in_python = seconds - in_kernels if in_kernels else 0
                self.spreadings.append(Spreading(work.__name__, seconds, chain, in_python))


def on_threads(count):
    return lambda one: max(one.seconds / count, one.chain, one.in_python)


def gomoku_trainer(*overrides):
    """One that has found the rules, and compiled its kernels."""
    trainer = Trainer(load_config("gomoku", overrides))
    with threads.using_threads(2):
        while not trainer.mean_metrics().get("loss"):
            trainer.advance()
    return trainer


def watching_gomoku(profile):
    return profile.watching((running, "_grow"), (bridge, "add_gradients"))


def same_weights(one, other):
    return all(array.tobytes() == other[name].tobytes() for name, array in one.items())


def gomoku():
    """The two take turns, round by round, so that the machine's moods meet both."""
    alone, shared, profile, seconds = gomoku_trainer(), gomoku_trainer(), Profile(), 0.0
    first = alone.step
    while alone.step < GOMOKU_STEPS:
        with threads.using_threads(1), watching_gomoku(profile):
            alone.advance()
        with threads.using_threads(2):
            started = working_seconds()
            shared.advance()
            seconds += working_seconds() - started
    same = same_weights(alone.learner.weights(), shared.learner.weights())
    return f"`train gomoku`, {alone.step - first:,} moves", profile, seconds, same


def timed(work):
    """Its profile on one thread, its seconds on two, and both results."""
    with (profile := Profile()).watching():
        alone = work(1)
    started, shared = working_seconds(), work(2)
    return profile, working_seconds() - started, alone, shared


def evaluation():
    def matches(count):
        options = {"against": "minimax:medium", "games": 50, "opening_moves": 4, "threads": count}
        return [*inarow.evaluate("search:1000:pretrained:gomoku", **options)]

    profile, seconds, alone, shared = timed(matches)
    return "`eval search:1000:pretrained:gomoku`, 100 games", profile, seconds, alone == shared


def audit():
    def audited(count):
        found = inarow.audit("pretrained:connect4-proven", budget=10**8, threads=count)
        assert found.x.verdict == "proven"
        return found

    profile, seconds, alone, shared = timed(audited)
    return "`audit pretrained:connect4-proven`", profile, seconds, alone == shared


def prove():
    def weights(count):
        with tempfile.TemporaryDirectory() as out:
            result = inarow.train("prove", {"game": "5x6+gravity", "threads": count}, out=out)
            assert result.last["audit/proven"]
            return Checkpoint.read(Path(result.checkpoint)).weights()

    profile, seconds, alone, shared = timed(weights)
    return "`train prove game=5x6+gravity`", profile, seconds, same_weights(alone, shared)


def speed_up_row(name, profile, seconds, same):
    return (
        name,
        f"{profile.seconds:.1f}",
        f"{seconds:.1f}",
        f"{profile.seconds / seconds:.2f}x",
        "yes" if same else "no",
        f"{profile.serial / profile.seconds:.1%}",
        *(profile.projected(on_threads(count)) for count in CORES),
    )


def share_row(name, rounds, *overrides):
    """With the games of a trained network, which are those of most of a run."""
    trainer, profile, sent = (
        Trainer(load_config("gomoku", ["init=pretrained:gomoku", *overrides])),
        Profile(),
        Counter(),
    )

    def weighing(plan, shards):
        played = play_here(plan, shards)
        travelling.append((plan, played))
        return played

    trainer.venue, travelling = weighing, []
    with threads.using_threads(1), watching_gomoku(profile):
        for _ in range(rounds):
            trainer.advance()
    for plan, played in travelling:
        sent.update(out=len(pickle.dumps(plan)), back=len(pickle.dumps(played)))

    def on_ray(one):
        if one.name != "play":
            return on_threads(CORES_PER_MACHINE)(one)
        travel = (sent["out"] * CORES[-1] / CORES_PER_MACHINE + sent["back"]) / rounds
        return max(one.seconds / CORES[-1], one.chain) + travel / BYTES_PER_SECOND

    def share(of):
        return f"{sum(map(of, profile.spreadings)) / profile.seconds:.1%}"

    return (
        name,
        f"{profile.seconds / rounds:.1f}",
        share(lambda one: one.seconds * (one.name == "play")),
        f"{profile.serial / profile.seconds:.1%}",
        share(lambda one: one.in_python),
        " and ".join(f"{sent[way] / rounds / 1e6:.1f}" for way in ("out", "back")),
        *(profile.projected(on_threads(count)) for count in CORES),
        profile.projected(on_ray),
    )


def main():
    tables = {
        "threads": {"gomoku": gomoku, "eval": evaluation},
        "threads-audit": {"audit": audit},
        "threads-prove": {"prove": prove},
    }
    known = [part for speed_ups in tables.values() for part in speed_ups] + ["shares"]
    if not set(parts := sys.argv[1:] or known) <= set(known):
        sys.exit(__doc__)
    warnings.simplefilter("ignore", inarow.Notice)
    projected = [f"projected: {count} threads" for count in CORES]
    header = "work", "one thread, s", "two", "speed-up", "same result", "serial", *projected
    for name, speed_ups in tables.items():
        if chosen := [part for part in speed_ups if part in parts]:
            rows = (speed_up_row(*speed_ups[part]()) for part in chosen)
            record(name, f"threads {' '.join(chosen)}", header, rows)
    if "shares" in parts:
        gomoku_trainer("init=pretrained:gomoku")
        header = "`gomoku`", "a round, s", "games", "serial", "Python in shards", "MB out and back"
        rows = [share_row("the preset", 6), share_row("512 games, batches of 2,048", 1, *WIDE)]
        record("thread-shares", "threads shares", [*header, *projected, "64 cores on Ray"], rows)


if __name__ == "__main__":
    main()
