"""Reads the marks from a board as people draw it in text."""

import re

_FREE = str.maketrans("_- ", "...")
_RULED_LINE = re.compile(r"[-=_+|:\s]*[-=_][-=_+|:\s]*")


def read_rows(text: str, rows: int, columns: int) -> list[str]:
    """The rows of a diagram, in lower case and with `.` for a free cell. They may not fit.

    >>> read_rows("X|O|_\\n-+-+-\\n |X| ", 2, 3), read_rows("xo..x.", 2, 3)
    (['xo.', '.x.'], ['xo.', '.x.'])
    """
    lines = [line for line in re.split(r"[/\r\n]", text.lower()) if line]
    # A space is a free cell only where nothing else is, and where the lines fit with their spaces.
    sizes = [len(line) for line in lines]
    if not set(text) & set("._-|") and sizes in ([columns] * rows, [rows * columns]):
        lines = [line.translate(_FREE) for line in lines]
    lines = _without_ruled_lines([line.strip() for line in lines if line.strip()], rows, columns)
    if len(lines) == 1 and len(cells := _cells(lines[0], rows * columns)) == rows * columns:
        return [cells[start : start + columns] for start in range(0, len(cells), columns)]
    return [_cells(line, columns) for line in lines]


def _without_ruled_lines(lines: list[str], rows: int, columns: int) -> list[str]:
    """A line such as `---` may also be a free row, so its place or its length must tell."""
    for first_row, count in (0, 2 * rows - 1), (1, 2 * rows + 1):
        if len(lines) == count and all(map(_RULED_LINE.fullmatch, lines[1 - first_row :: 2])):
            return lines[first_row::2]
    return [
        line
        for line in lines
        if not _RULED_LINE.fullmatch(line)
        or len(lines) == 1
        or _cells(line, columns) == "." * columns
    ]


def _cells(line: str, columns: int) -> str:
    cells = line.split("|")
    bordered = len(cells) > 2 and cells[0] == cells[-1] == ""
    if bordered and (len(cells) != columns or len(cells[1].strip()) > 1):  # `|x|` may be 3 cells
        cells = cells[1:-1]
    if len(cells) == 1:
        return "".join(cells[0].split()).translate(_FREE)
    marks = [cell.strip().strip("_") or "." for cell in cells]
    return "".join(marks).translate(_FREE) if len(marks) == columns else ""
