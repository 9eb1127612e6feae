"""A table for a paper."""

from inarow.evaluation.tables import Table

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "≤": r"$\leq$", "–": "--", "\n": " ", "\r": " "}
    | {"[": "{[}", "*": "{*}"}  # at the start of a row, the `\\` before would take them
)


def as_latex(table: Table, words: int) -> bytes:
    """Its first columns hold `words`, and the others figures."""
    columns = "l" * words + "r" * (len(table.header) - words)
    lines = [
        r"% Needs \usepackage{booktabs}.",
        *(f"% {' '.join(note.splitlines())}" for note in table.notes),
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        _row(table.header),
        r"\midrule",
        *map(_row, table.rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def _row(cells: list[str]) -> str:
    return " & ".join(cell.translate(_ESCAPES) for cell in cells) + r" \\"
