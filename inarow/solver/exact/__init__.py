"""Alpha-beta on a board of up to 64 cells, its pruning, and its opening books.

A pattern is *live* for a side while it holds none of the other side's marks, and a *threat* is a
free cell that completes one. A pattern's *weight* is 2^-(free cells), and a side's *potential* is
the sum of its live weights. `state.py` turns each technique off where it is not sound.

    root.py         null-window questions: is it won, is it held, does it end within n plies?
    search.py       negamax, which calls on the rest
    table.py        the transposition table, which threads share without locks
    keys.py         one key for mirror images, and for positions that differ only in dead cells
    ordering.py     the heaviest cells first; a dead or dominated cell never
    tactics.py      forced blocks and double threats; under gravity, never play below a threat
    defences.py     Erdős and Selfridge's potential, and pairings: a side cannot win
    children.py     under gravity, look up each move's position before searching any
    claimeven.py    under gravity, Allis's rules for answering in the same column
    book.py         the values of early positions; `frontier.py` has those of one whole ply
"""
