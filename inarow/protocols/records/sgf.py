"""The Smart Game Format, in which GM[4] is Gomoku. It has no number for our other games."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TypeAlias

from sgfmill import sgf_grammar

from inarow.errors import InputError
from inarow.game.definition import Game
from inarow.game.text.notation import checked_line
from inarow.game.text.titles import identifier_of
from inarow.protocols.gomocup import is_five_in_a_row
from inarow.protocols.records.common import (
    Entry,
    Format,
    Record,
    as_cells,
    check_size,
    is_name_of,
    other_rules,
)

_Node: TypeAlias = dict[str, list[bytes]]

_GOMOKU = "4"
_FREESTYLE = re.compile(r"|0|gomoku|.*free[-_ ]?style.*", re.IGNORECASE)
_RENJU = re.compile(r"4|rif|.*(renju|sakata|soosyrv|taraguchi|tarannikov|yamaguchi).*", re.I)
_RESULTS = {"x": "B+", "o": "W+", "tie": "0", None: ""}


def _games(game: Game, content: bytes) -> Iterator[Entry]:
    text = _decoded(content)
    try:
        trees = sgf_grammar.parse_sgf_collection(text.encode())
    except ValueError as error:
        raise InputError(f"This is not SGF: {error}.") from None
    for number, tree in enumerate(trees, start=1):
        yield f", game {number}", partial(_moves, game, [*sgf_grammar.main_sequence_iter(tree)])


def _decoded(content: bytes) -> str:
    """In Big5, GBK and Shift JIS a character can end in the byte of `\\`, which would escape a `]`.

    UTF-8 goes before what CA says, as an editor that converts a file leaves CA as it was.
    """
    try:
        return content.decode()
    except UnicodeDecodeError:
        named = {*re.findall(rb"CA\s*\[\s*([\w-]+)\s*\]", content.upper())}
    encoding = named.pop().decode() if len(named) == 1 else "ascii"
    try:
        text = content.decode(encoding, "replace")
    except LookupError:
        raise InputError(f"CA[{encoding}] is not a known encoding.") from None
    if "\N{REPLACEMENT CHARACTER}\\]" in text:
        raise InputError("It is not UTF-8, and does not name its one encoding, as CA[Big5] would.")
    return text


def _moves(game: Game, nodes: list[_Node]) -> list[int]:
    _check_root(game, nodes[0])
    if any(node.keys() & {"AB", "AW", "AE"} for node in nodes):
        raise InputError("It sets stones up with AB, AW or AE, but only moves are read.")
    moves = [(side, node[side][0].strip()) for node in nodes for side in "BW" if side in node]
    passes = (b"", b"tt") if min(game.shape) <= 19 else (b"",)
    while moves and moves[-1][1] in passes:
        moves.pop()
    for ply, (side, point) in enumerate(moves):
        if side != "BW"[ply % 2] or len(point) != 2 or point in passes:
            raise InputError(f"Move {ply + 1} is a pass or out of turn; B and W must alternate.")
    return checked_line(game, [(point[1] - ord("a"), point[0] - ord("a")) for _, point in moves])


def _check_root(game: Game, root: _Node) -> None:
    kind, rules, size = (
        sgf_grammar.simpletext_value(root.get(name, [b""])[0]).decode().strip()
        for name in ("GM", "RU", "SZ")
    )
    if kind not in ("", _GOMOKU):
        raise other_rules(game, "Go (GM[1])" if kind == "1" else f"GM[{kind}]")
    if not (_FREESTYLE.fullmatch(rules) or is_name_of(game, rules)):
        if _RENJU.fullmatch(rules):
            raise other_rules(game, "renju")
        raise other_rules(game, f"RU[{rules}]", rules)
    if sides := re.fullmatch(r"([0-9]{1,4})(?:\s*:\s*([0-9]{1,4}))?", size):
        check_size(game, int(sides[2] or sides[1]), int(sides[1]), means_five_in_a_row=True)
    if (kind or rules) and not (is_five_in_a_row(game) or is_name_of(game, rules)):
        raise other_rules(
            game, "five in a row", f"{game.rows}x{game.columns}k5" if sides else "gomoku"
        )


def _as_sgf(game: Game, record: Record) -> str:
    line = record.line
    kind = f"GM[{_GOMOKU}]" if is_five_in_a_row(game) else f"RU[{identifier_of(game)}]"
    size = game.rows if game.rows == game.columns else f"{game.columns}:{game.rows}"
    points = ("".join(chr(ord("a") + n) for n in divmod(move, game.columns)[::-1]) for move in line)
    moves = "".join(f";{'BW'[ply % 2]}[{point}]" for ply, point in enumerate(points))
    about = (
        {"CA": "UTF-8", "PB": record.players[0], "PW": record.players[1]} if record.players else {}
    )
    about["ON"] = as_cells(game, line[: record.opening])
    about["RE"] = _RESULTS[record.outcome(game)] + "F" * record.forfeited
    properties = "".join(f"{name}[{_escaped(value)}]" for name, value in about.items() if value)
    return f"(;FF[4]{kind}SZ[{size}]{properties}{moves})"


def _escaped(text: str) -> str:
    return sgf_grammar.escape_text(text.encode(errors="replace")).decode()


SGF = Format(_games, _as_sgf)
