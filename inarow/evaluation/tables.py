"""Results that print briefly, and show as a table in a notebook."""

from abc import ABC, abstractmethod
from html import escape
from typing import NamedTuple

from inarow.errors import printable


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    notes: list[str]


class Tabular(ABC):
    @abstractmethod
    def table(self) -> Table:
        """The gist of this result."""

    def __repr__(self) -> str:
        header, rows, notes = self.table()
        widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in [header, *rows]]
        return printable("\n".join(lines + notes))

    def _repr_html_(self) -> str:
        header, rows, notes = self.table()
        body = "".join(f"<tr>{_tagged('td', row)}</tr>" for row in rows)
        head = f"<thead><tr>{_tagged('th', header)}</tr></thead>"
        return f"<table>{head}<tbody>{body}</tbody></table>{_tagged('p', notes)}"


def _tagged(tag: str, texts: list[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
