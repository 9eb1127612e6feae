"""Checks a certificate of inarow's. It needs only Python 3.11:  python check.py FILE

A certificate is a strategy for a game in which x and o take turns to mark cells, until one holds
a whole pattern. This plays it out against every defence. Exit status 0 says that all of its claims
hold, 1 that one does not, and 2 that the file is no certificate.

The file is text, compressed by xz. Its first line is JSON: the rules, a position, and the
claims. Each other line is a step, for a position with the defender to move. Steps count from 1,
and step 0 is empty. A step is a list of branches, each one of these:

    b2:c3>7      against b2, play c3 and go on with step 7; with no number, step 0
    b2,a1:c3>7   the same, and against a1 play on as if it had been b2
    :c3>7        against all replies that the step does not list, play on as if after a pass

The last two need that a mark never hurts its owner, and that the reply is harmless: see `Checker`.
A reply needs no branch if the claim then holds at once, if a move then wins at once, or if the
position is symmetric and the step lists the reply's mirror image.
"""

import json
import lzma
import sys
from array import array
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from operator import or_
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

FORMAT = 1
#: Proofs of up to this many moves are forgotten whenever they take about this many bytes.
_SMALL_PROOF, _ROOM_FOR_SMALL_PROOFS = 200, 2e9

#: A set of patterns for each level from 1 up, joined into one number. Each holds the one before.
Levels: TypeAlias = int
#: The attacker's marks, and by level the patterns that it completes with so many more. Then the
#: same for the defender.
Position: TypeAlias = tuple[int, Levels, int, Levels]
Zone: TypeAlias = tuple[int, Levels]


class UnreadableError(Exception):
    """The file is no certificate."""


class UnprovenError(Exception):
    """A claim does not hold."""


def members(bits: int) -> Iterator[int]:
    """Sets are whole numbers, with a bit for each member."""
    while bits:
        highest = bits.bit_length() - 1
        yield highest
        bits ^= 1 << highest


def set_of(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in {*numbers})


class Rules:
    """Cells count from 0, row by row from the top left, which is called a1."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.rows, self.columns, self.in_a_row = given["rows"], given["columns"], given["in_a_row"]
        self.misere, self.gravity = bool(given["misere"]), bool(given["gravity"])
        if not (min(self.rows, self.columns) > 0 and self.rows * self.columns <= 26 * 26):
            raise ValueError("the board must have from 1 to 676 cells")
        self.cells, self.others = self.rows * self.columns, given["other_patterns"]
        self.board = (1 << self.cells) - 1
        if not all(cells and {*cells} <= {*range(self.cells)} for cells in self.others):
            raise ValueError("a pattern must be cells of the board")
        self.patterns = [*{*self._lines(), *map(set_of, self.others)}]
        if not self.patterns or self.in_a_row < 0:
            raise ValueError("there must be patterns")
        self.names = [self._name(*divmod(cell, self.columns)) for cell in range(self.cells)]
        self.symmetries = [*filter(self._keeps_the_rules, self._mirrorings())]

    def __str__(self) -> str:
        what = [f"{self.in_a_row} in a row"] * bool(self.in_a_row)
        what += [f"any of {len(self.others)} patterns in the file"] * bool(self.others)
        board = f"{self.rows}x{self.columns}{' with gravity' * self.gravity}"
        return f"On {board}, {' or '.join(what)} {'loses' if self.misere else 'wins'}."

    def legal(self, marked: int) -> int:
        if not self.gravity:
            return self.board & ~marked
        return (marked | ~self.board) >> self.columns & self.board & ~marked

    def _lines(self) -> Iterator[int]:
        for cell in range(self.cells if self.in_a_row else 0):
            row, column = divmod(cell, self.columns)
            for down, across in (0, 1), (1, 0), (1, 1), (1, -1):
                end = row + down * (self.in_a_row - 1), column + across * (self.in_a_row - 1)
                if end[0] < self.rows and 0 <= end[1] < self.columns:
                    stride = down * self.columns + across
                    yield set_of(cell + stride * place for place in range(self.in_a_row))

    @staticmethod
    def _name(row: int, column: int) -> str:
        first, last = divmod(column, 26)
        return f"{chr(ord('a') + first - 1) if first else ''}{chr(ord('a') + last)}{row + 1}"

    def _mirrorings(self) -> list[list[int]]:
        grid = [[*range(at, at + self.columns)] for at in range(0, self.cells, self.columns)]
        images = [grid, [row[::-1] for row in grid]]
        if not self.gravity:
            images += [image[::-1] for image in images]
        if not self.gravity and self.rows == self.columns:
            images += [[*map(list, zip(*image, strict=True))] for image in images]
        return [[cell for row in image for cell in row] for image in images]

    def _keeps_the_rules(self, moved: list[int]) -> bool:
        return {mirrored(cells, moved) for cells in self.patterns} == {*self.patterns}


def mirrored(cells: int, moved: list[int]) -> int:
    return set_of(moved[cell] for cell in members(cells))


class Steps:
    """As columns of numbers, since there may be tens of millions of branches."""

    def __init__(self, lines: Iterable[str], rules: Rules) -> None:
        cells = {name: cell for cell, name in enumerate(rules.names)}
        self._starts, self._moves, self._thens = array("L", [0, 0]), array("H"), array("I")
        self._replies: list[tuple[int, ...]] = []
        replies_named: dict[str, tuple[int, ...]] = {"": ()}
        for number, line in enumerate(lines, start=1):
            for branch in line.split():
                replies, answer = branch.split(":")
                move, _, then = answer.partition(">")
                if replies not in replies_named:
                    replies_named[replies] = tuple(cells[name] for name in replies.split(","))
                self._replies.append(replies_named[replies])
                self._moves.append(cells[move])
                self._thens.append(int(then or 0))
                if self._thens[-1] >= number:
                    raise ValueError(f"step {number} must go on with earlier ones")
            self._starts.append(len(self._moves))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, step: int) -> Iterator[tuple[tuple[int, ...], int, int]]:
        at = slice(self._starts[step], self._starts[step + 1])
        return zip(self._replies[at], self._moves[at], self._thens[at], strict=True)


class Checker:
    """Plays a strategy out, and works out the zone of each part of it (after Wu and Lin, 2010).

    A zone is the attacker's moves, and a level for each pattern. The proof survives extra marks of
    the defender if none is on those moves, and each pattern gets fewer than its level. At a winning
    move, the level is what the pattern lacks; before, it is the lowest of all that follow. So a
    reply is harmless to a proof unless it is one of its moves or in a pattern of level 1, and a
    proof that takes such a reply on loses a level.
    """

    def __init__(self, rules: Rules, steps: Steps, must_win: bool) -> None:
        self.rules, self.steps, self.must_win = rules, steps, must_win
        self.has_zones = must_win and not (rules.misere or rules.gravity)
        self.width, self.depth = len(rules.patterns), max(map(int.bit_count, rules.patterns))
        self.level_1, self.all_levels = (1 << self.width) - 1, (1 << self.width * self.depth) - 1
        self.through = [
            self.levels([1 if cells >> cell & 1 else None for cells in rules.patterns])
            for cell in range(rules.cells)
        ]
        self.cells_of = lru_cache(100_000)(self._cells_of)
        self.line: list[str] = []  #: the moves that lead to where it is
        self.moves = 0  #: how many of the attacker's it has played
        self.small: dict[int, Zone] = {}
        self.large: dict[int, Zone] = {}
        zone_bytes = 150 + self.width * self.depth / 7
        self.most_small = _ROOM_FOR_SMALL_PROOFS / (100 + zone_bytes * self.has_zones)

    def levels(self, by_pattern: list[int | None]) -> Levels:
        return set_of(
            higher * self.width + pattern
            for pattern, level in enumerate(by_pattern)
            if level is not None
            for higher in range(level - 1, self.depth)
        )

    def side(self, marks: int, others: int) -> tuple[int, Levels]:
        patterns = self.rules.patterns
        lacks = [None if cells & others else (cells & ~marks).bit_count() for cells in patterns]
        if 0 in lacks or marks | others == self.rules.board:
            raise UnprovenError("the game is over")
        return marks, self.levels(lacks)

    def attack(self, position: Position, move: int, then: int) -> Zone:
        """The zone of the attacker's `move` and the step that follows."""
        self.moves += 1
        self.line.append(self.rules.names[move])
        after = self._play(position, move, by_attacker=True)
        moves, levels = self.defend(after, then) if after else (0, position[3])
        self.line.pop()
        return moves | 1 << move, levels

    def defend(self, position: Position, step: int) -> Zone:
        """The zone of a step, once it has met every reply."""
        rules, (own, own_near, other, other_near) = self.rules, position
        if not (self.must_win or self._can_lose(position)):
            return 0, 0
        key = (step << rules.cells | own) << rules.cells | other
        if known := self.small.get(key) or self.large.get(key):
            return known
        moves_before, legal = self.moves, rules.legal(own | other)
        listed, zones, passes = 0, [], []
        for replies, move, then in self.steps[step]:
            self.line.append(rules.names[replies[0]] if replies else "pass")
            if len(replies) != 1 and not self.has_zones:
                raise UnprovenError("in this game or claim, each reply needs a branch of its own")
            if not replies:
                passes.append(self.attack(position, move, then))
            elif after := self._play(position, replies[0], by_attacker=False):
                zone = self.attack(after, move, then)
                if len(replies) > 1 and self._harmful(zone) & set_of(replies[1:]):
                    raise UnprovenError("another reply of this branch is not harmless")
                zones.append(self._lowered(zone) if len(replies) > 1 else zone)
            for reply in replies:
                listed |= 1 << reply
            self.line.pop()

        unanswered = legal & ~listed
        if self.has_zones and unanswered:
            threats = self.cells_of(own_near & self.level_1) & legal
            for zone in passes + [(1 << threat, other_near) for threat in members(threats)]:
                unanswered &= self._harmful(zone)
                zones.append(self._lowered(zone))
        for reply in members(unanswered):
            self._answer_unlisted(position, reply, listed)
            zones = [(rules.board, self.all_levels)]
        return self._remembered(key, zones, self.moves - moves_before)

    def _can_lose(self, position: Position) -> bool:
        """Whether any pattern that loses can be completed in the moves that are left."""
        free = self.rules.cells - (position[0] | position[2]).bit_count()
        near, moves = (
            (position[1], free // 2) if self.rules.misere else (position[3], (free + 1) // 2)
        )
        return near & (1 << self.width * moves) - 1 != 0

    def _answer_unlisted(self, position: Position, reply: int, listed: int) -> None:
        rules, (own, _, other, _) = self.rules, position
        self.line.append(rules.names[reply])
        if after := self._play(position, reply, by_attacker=False):
            wins = self.cells_of(after[1] & self.level_1) & rules.legal(own | after[2])
            if (rules.misere or not wins) and not any(
                listed >> moved[reply] & 1
                and (mirrored(own, moved), mirrored(other, moved)) == (own, other)
                for moved in rules.symmetries
            ):
                raise UnprovenError("the strategy has no answer")
        self.line.pop()

    def _play(self, position: Position, cell: int, by_attacker: bool) -> Position | None:
        """The position that follows, or None if the game ends as well as is claimed."""
        marks, near, others, others_near = position if by_attacker else position[2:] + position[:2]
        if not self.rules.legal(marks | others) >> cell & 1:
            raise UnprovenError("this move is not legal")
        through, marks = self.through[cell], marks | 1 << cell
        if near & self.level_1 & through:
            if by_attacker == self.rules.misere:
                raise UnprovenError("the game is lost")
            return None
        if marks | others == self.rules.board:
            if self.must_win:
                raise UnprovenError("the game is tied")
            return None
        near, others_near = near | near >> self.width & through, others_near ^ others_near & through
        if by_attacker:
            return marks, near, others, others_near
        return others, others_near, marks, near

    def _harmful(self, zone: Zone) -> int:
        return zone[0] | self.cells_of(zone[1] & self.level_1)

    def _lowered(self, zone: Zone) -> Zone:
        return zone[0], zone[1] | zone[1] >> self.width

    def _cells_of(self, patterns: int) -> int:
        return reduce(or_, (self.rules.patterns[pattern] for pattern in members(patterns)), 0)

    def _remembered(self, key: int, zones: list[Zone], size: int) -> Zone:
        """The zone that joins these."""
        moves = levels = 0
        for zone in zones if self.has_zones else ():
            moves, levels = moves | zone[0], levels | zone[1]
        joined = (moves, levels) if self.has_zones else (0, 0)
        if len(self.small) > self.most_small:
            self.small.clear()
        if size > 1:
            (self.large if size > _SMALL_PROOF else self.small)[key] = joined
        return joined


class Claim(NamedTuple):
    seat: str
    must_win: bool  #: or else at least tie
    move: int | None  #: the first, if that seat is to move
    step: int


def read(path: str | Path) -> tuple[Rules, str, list[Claim], Steps]:
    """The position is a character for each cell: x, o or a dot."""
    try:
        with lzma.open(path, "rt", encoding="utf-8") as file:
            head = json.loads(file.readline())
            if head["inarow_certificate"] != FORMAT:
                raise ValueError(f"its format is {head['inarow_certificate']!r}, and not {FORMAT}")
            rules, position = Rules(head["rules"]), head["position"].replace("/", "")
            steps, claims = Steps(file, rules), []
        lead = position.count("x") - position.count("o")
        if len(position) != rules.cells or {*position} - {*"xo."} or lead not in (0, 1):
            raise ValueError("its position is not one of this game")
        above_and_below = zip(position, position[rules.columns :], strict=False)
        if rules.gravity and any(above != "." == below for above, below in above_and_below):
            raise ValueError("a mark of its position has nothing under it")
        for claim in head["claims"]:
            is_to_move = ("x", "o").index(claim["seat"]) == lead
            move = rules.names.index(claim["move"]) if is_to_move else None
            must_win = bool(("tie", "win").index(claim["result"]))
            claims.append(Claim(claim["seat"], must_win, move, range(len(steps))[claim["step"]]))
        if not claims:
            raise ValueError("it claims nothing")
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise UnreadableError(f"{path} is no certificate: {error!r}") from None
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise UnreadableError(f"Cannot read {path}: {error}") from None
    return rules, position, claims, steps


class Checked(NamedTuple):
    holds: bool  #: whether every claim does
    sentences: list[str]  #: the rules, and then each claim and what became of it


def check(path: str | Path) -> Checked:
    """Play out the strategies of a certificate against every defence."""
    rules, position, claims, steps = read(path)
    rows = "/".join(
        position[at : at + rules.columns] for at in range(0, rules.cells, rules.columns)
    )
    where = f"from {rows}" if position.strip(".") else "from the empty board"
    holds, sentences = True, [str(rules)]
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + 2 * rules.cells))
    for seat, must_win, move, step in claims:
        own = set_of(cell for cell, mark in enumerate(position) if mark == seat)
        other = set_of(cell for cell, mark in enumerate(position) if mark not in (seat, "."))
        checker = Checker(rules, steps, must_win)
        claimed = f"{seat} {'wins' if must_win else 'at least ties'} {where}"
        try:
            start = checker.side(own, other) + checker.side(other, own)
            checker.defend(start, step) if move is None else checker.attack(start, move, step)
            sentences.append(f"Proven: {claimed}. That took {checker.moves:,} of its moves.")
        except UnprovenError as error:
            line = " ".join(checker.line) or "no move"
            holds, sentences = False, [*sentences, f"Not proven: {claimed}. After {line}, {error}."]
    return Checked(holds, sentences)


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    try:
        holds, sentences = check(sys.argv[1])
    except UnreadableError as error:
        print(error, file=sys.stderr)
        return 2
    print(*sentences, sep="\n")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
