"""Keeps a proof's hard moves as a book: `python -m inarow.certificates.make_book CERTIFICATE`."""

import sys
from pathlib import Path

import numpy as np

from inarow.certificates.check import read
from inarow.game.arrays import NO_MOVE
from inarow.solver.proofs.book import BOOKS
from inarow.solver.proofs.strategies import END, PASS

#: A move is hard if so many follow it, counted as in a tree.
HARD = 200


def make_book(certificate: Path, folder: Path = BOOKS, hard: int = HARD) -> Path:
    """The certificate must be for x on an empty board. Check it first."""
    rules, _, [claim], steps = read(certificate)
    sizes = list[int]()
    for step in range(len(steps)):
        sizes.append(sum(1 + sizes[then] for _, _, then in steps[step]))
    numbers, starts, rows = {END: END}, [0, 0], list[tuple[int, int, int]]()

    def answer(move: int, then: int) -> tuple[int, int]:
        if sizes[then] < hard:
            return NO_MOVE, END
        if then not in numbers:
            answers = {
                reply: answer(*branch)
                for listed, *branch in steps[then]
                for reply in listed or [PASS]
            }
            usual = answers.get(PASS)
            rows.extend(
                (reply, *one)
                for reply, one in sorted(answers.items())
                if one != usual or reply == PASS
            )
            numbers[then] = len(starts) - 1
            starts.append(len(rows))
        return move, numbers[then]

    assert claim.move is not None
    rows.append((PASS, *answer(claim.move, claim.step)))
    replies, moves, thens = np.array(rows, np.int32).T
    path = folder / f"{rules.rows}x{rules.columns}k{rules.in_a_row}.npz"
    folder.mkdir(exist_ok=True)
    np.savez_compressed(
        path,
        starts=np.array([*starts, len(rows)], np.int32),
        replies=replies.astype(np.int16),
        moves=moves.astype(np.int16),
        thens=thens,
    )
    return path


if __name__ == "__main__":
    print(make_book(Path(sys.argv[1])))
