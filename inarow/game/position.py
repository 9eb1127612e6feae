"""The rules applied to one row of `Positions`, whether its bitboards are one word or several.

Numba knows a row's `ndim` when it compiles, so a small board pays nothing for the other branch.
"""

from typing import Any, TypeAlias

import numpy as np

from inarow.game.arrays import LOSS, ONGOING, TIE, WIN, Bitboards, Positions
from inarow.game.rules import Rules, holders_of, legal_moves, members_of, move_result
from inarow.kernels.bits import WORD, count_cells, has_cell, nth_cell, shift_down
from inarow.kernels.jit import kernel, no_alloc_kernel

#: (2,) or (2, words): the marks of the side to move, and the other side's.
Position: TypeAlias = Any
OWN, OTHER = 0, 1


@no_alloc_kernel
def word_count(position: Position) -> int:
    if position.ndim == 1:
        return 1
    return position.shape[1]


@no_alloc_kernel
def legal_word(rules: Rules, position: Position, word: int) -> int:
    """One word of the bitboard of legal moves, in a game that has not ended."""
    if position.ndim == 1:
        return legal_moves(rules, position[OWN] | position[OTHER])
    occupied = position[OWN, word] | position[OTHER, word]
    supported = rules.floor_words[word] | shift_down(occupied, rules.columns)
    if word + 1 < position.shape[1]:
        supported |= (position[OWN, word + 1] | position[OTHER, word + 1]) << WORD - rules.columns
    return supported & rules.board_words[word] & ~occupied


@no_alloc_kernel
def is_legal(rules: Rules, position: Position, cell: int) -> bool:
    inside = (cell >= 0) & (cell < rules.cells)
    return inside & has_cell(legal_word(rules, position, inside * cell >> 6), cell & 63)


@no_alloc_kernel
def random_move(rules: Rules, position: Position, draw: float) -> int:
    """The legal move that a uniform `draw` from [0, 1) picks."""
    count = 0
    for word in range(word_count(position)):
        count += count_cells(legal_word(rules, position, word))
    word, lower = 0, int(draw * count)
    while lower >= count_cells(legal_word(rules, position, word)):
        word, lower = word + 1, lower - count_cells(legal_word(rules, position, word))
    return word * WORD + nth_cell(legal_word(rules, position, word), lower)


@no_alloc_kernel
def result_of(rules: Rules, position: Position, cell: int) -> int:
    """The mover's result if the legal move `cell` ends the game, else ONGOING."""
    if position.ndim == 1:
        return move_result(rules, position[OWN], position[OTHER], cell)
    for pattern in holders_of(rules, cell):
        for member in members_of(rules, pattern):
            if member != cell and not has_cell(position[OWN, member >> 6], member & 63):
                break
        else:
            return LOSS if rules.misere else WIN
    marks = 0
    for word in range(position.shape[1]):
        marks += count_cells(position[OWN, word] | position[OTHER, word])
    return TIE if marks + 1 == rules.cells else ONGOING


@no_alloc_kernel
def make_move(position: Position, cell: int, after: Position) -> None:
    """Write the position that follows into `after`, which may be `position` itself."""
    if position.ndim == 1:
        after[OWN], after[OTHER] = position[OTHER], position[OWN] | 1 << cell
    else:
        for word in range(position.shape[1]):
            after[OWN, word], after[OTHER, word] = position[OTHER, word], position[OWN, word]
        after[OTHER, cell >> 6] |= 1 << (cell & 63)


@no_alloc_kernel
def marks_word(position: Position, side: int, word: int) -> int:
    """One word of the bitboard OWN or OTHER."""
    if position.ndim == 1:
        return position[side]
    return position[side, word]


@kernel
def legal_bitboards(rules: Rules, positions: Positions) -> Bitboards:
    """The legal moves of each unfinished game, as a bitboard."""
    legal = np.empty_like(positions[:, 0])
    if positions.ndim == 2:
        bitboards: Any = positions.flat  # a stride known to be 2 lets the compiler vectorise
        for index in range(len(positions)):
            legal[index] = legal_moves(rules, bitboards[2 * index] | bitboards[2 * index + 1])
    else:
        for index, word in np.ndindex(legal.shape):
            legal[index, word] = legal_word(rules, positions[index], word)
    return legal
