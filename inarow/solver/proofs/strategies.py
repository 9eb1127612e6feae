"""The attacker's strategies. They name no position, so equal ones are stored once.

A *step* is a strategy with the defender to move: a linked list of branches, known by the number of
its first. Each has a reply, the attacker's move after it, and the step that follows. Replies after
which the attacker wins at once are left out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.game.index import position_hash
from inarow.kernels.intrinsics import lock, unlock
from inarow.kernels.jit import no_alloc_kernel, wide

#: The step with no branch.
END = 0
#: As a reply: the branch is for all replies that the step does not list.
PASS = -2
#: As a move: play on as if the reply had been that of the list's next proper branch.
LIKEWISE = -3

BRANCH_LAYOUT = np.dtype(
    [
        ("reply", np.int16),
        ("move", np.int16),
        ("then", np.int32),
        ("rest", np.int32),  # of the list; like `then`, it has a lower number
        ("size", np.float32),  # the moves of the step that begins here, counted as in a tree
    ]
)
HEAD_LAYOUT = np.dtype([("lock", np.int64), ("count", np.int64), ("limit", np.int64)])
BYTES_PER_BRANCH = BRANCH_LAYOUT.itemsize + 2 * 4


class Strategies(NamedTuple):
    """Threads may share them."""

    head: NDArray[np.void]
    branches: NDArray[np.void]
    by_content: NDArray[np.int32]  #: a hash table


class Branch(NamedTuple):
    replies: list[int]  #: none for a pass; the others are answered as the first
    move: int
    then: int


def make_strategies(room: int, spare: int = 0) -> Strategies:
    """They are full with `room` branches, but can then still take `spare` ones."""
    head, size = np.array([(0, END + 1, room)], HEAD_LAYOUT), END + 1 + room + spare
    return Strategies(head, np.zeros(size, BRANCH_LAYOUT), np.zeros(2 * size, np.int32))


def branches_of(branches: NDArray[np.void], step: int) -> Iterator[Branch]:
    others: list[int] = []
    while step != END:
        reply, move, then, step, _ = branches[step].item()
        if move == LIKEWISE:
            others.append(reply)
        else:
            yield Branch([] if reply == PASS else [reply, *sorted(others)], move, then)
            others = []


@no_alloc_kernel
def with_branch(strategies: Strategies, reply: int, move: int, then: int, rest: int) -> int:
    """The step `rest` with one more branch in front."""
    head, branches, by_content = strategies
    lock(head)
    slot = _slot_of(strategies, reply, move, then, rest)
    if by_content[slot] == END:
        by_content[slot], head[0].count = head[0].count, head[0].count + 1
        new = branches[by_content[slot]]
        new.reply, new.move, new.then, new.rest = reply, move, then, rest
        new.size = (move != LIKEWISE) + branches[then].size + branches[rest].size
    unlock(head)
    return wide(by_content[slot])


@no_alloc_kernel
def has_room(head: NDArray[np.void]) -> bool:
    return head[0].count < head[0].limit


@no_alloc_kernel
def keep_only(strategies: Strategies, steps: NDArray[np.int32]) -> None:
    """Drop what these `steps` do not need, and give them their new numbers."""
    head, branches, by_content = strategies
    count, numbers = head[0].count, by_content  # which is rebuilt anyway
    numbers[:count] = END
    for step in steps:
        numbers[step] = True
    for old in range(count - 1, END, -1):
        if numbers[old]:
            numbers[branches[old].then] = numbers[branches[old].rest] = True
    numbers[END], head[0].count = END, END + 1
    for old in range(END + 1, count):
        if numbers[old]:
            branch = branches[old]
            branch.then, branch.rest = numbers[branch.then], numbers[branch.rest]
            numbers[old], branches[head[0].count] = head[0].count, branch
            head[0].count += 1
    for index, step in enumerate(steps):
        steps[index] = numbers[step]
    by_content[:] = END
    for number in range(END + 1, head[0].count):
        kept = branches[number]
        reply, move = wide(kept.reply), wide(kept.move)
        slot = _slot_of(strategies, reply, move, wide(kept.then), wide(kept.rest))
        by_content[slot] = number


@no_alloc_kernel
def _slot_of(strategies: Strategies, reply: int, move: int, then: int, rest: int) -> int:
    _, branches, by_content = strategies
    slot = position_hash(reply << 32 ^ then, move << 32 ^ rest) % len(by_content)
    while by_content[slot] != END:
        known = branches[by_content[slot]]
        if (known.reply, known.move, known.then, known.rest) == (reply, move, then, rest):
            break
        slot = (slot + 1) % len(by_content)
    return slot
