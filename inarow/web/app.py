"""The page and its API. The server remembers no game: each request carries all of its moves."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import Base64Bytes, BaseModel, NonNegativeInt, StrictInt

from inarow.agents.players.interactive import choose, within
from inarow.errors import InputError
from inarow.game.arrays import SEATS, Seat
from inarow.game.board import Board
from inarow.game.text.titles import identifier_of
from inarow.web import analysis, saved_games
from inarow.web.cards import Card, card_of
from inarow.web.catalog import Catalog
from inarow.web.descriptions import describe_game
from inarow.web.guards import Guards, refusal
from inarow.web.searches import Job, Workers
from inarow.web.weakness import AUDIT_SECONDS, find_weakness


class Position(BaseModel):
    game: str
    moves: list[StrictInt] = []


class Turn(Position):
    player: str


class Reviewing(Position):
    first: NonNegativeInt = 0  #: how many of the moves to leave out


class Saving(Position):
    ending: str


class Opening(BaseModel):
    game: str  #: unless the text names another
    text: str = ""
    content: Base64Bytes = b""  #: in place of the text, as a file may be in any encoding
    file: str | None = None  #: its name; None for pasted text


class Trained(BaseModel):
    player: str


class Challenge(Trained):
    game: str | None = None  #: by default the player's own
    moves: list[StrictInt] = []
    seat: Seat | None = None  #: the player's; by default both


def make_app(catalog: Catalog, workers: Workers, host: str, seconds: float) -> FastAPI:
    app = FastAPI(openapi_url=None)  # its documentation pages would load scripts from the network
    app.add_middleware(Guards, host=host)
    app.exception_handler(InputError)(_refuse_input)
    app.exception_handler(RequestValidationError)(_refuse_form)

    def unfinished(position: Position) -> Board:
        board = Board(catalog.game(position.game)).play_all(position.moves)
        if board.finished:
            raise InputError("The game is over.")
        return board

    def stream(search: Job, work: Callable[[], Any]) -> Response:
        return StreamingResponse(workers.report(search, work), media_type="application/x-ndjson")

    @app.get("/api/players")
    def players() -> dict[str, Any]:
        return catalog.listing()

    @app.post("/api/game")
    def game(position: Position) -> dict[str, Any]:
        game = catalog.game(position.game)
        return {"name": identifier_of(game), **describe_game(game, position.moves)}

    @app.post("/api/card")
    def card(asked: Trained) -> Card:
        return card_of(catalog.entry(asked.player))

    @app.post("/api/save")
    def save(asked: Saving) -> dict[str, str]:
        game = Board(catalog.game(asked.game)).play_all(asked.moves).game
        return {"text": saved_games.saved(game, asked.moves, asked.ending)}

    @app.post("/api/open")
    def open_game(asked: Opening) -> dict[str, Any]:
        content = asked.content or asked.text.encode(errors="replace")
        game, lines = saved_games.opened(catalog, catalog.game(asked.game), content, asked.file)
        return {"game": identifier_of(game), "moves": lines[0], "games": len(lines)}

    @app.post("/api/move")
    def move(turn: Turn) -> Response:
        board = unfinished(turn)
        player = within(seconds, catalog.player(turn.player, board.game))
        return stream(Job(seconds, player), lambda: choose(player, board))

    @app.post("/api/hint")
    def hint(position: Position) -> Response:
        return move(Turn(game=position.game, moves=position.moves, player="perfect"))

    @app.post("/api/solution")
    def solution(position: Position) -> Response:
        board, search = unfinished(position), Job(seconds)
        return stream(search, lambda: analysis.solve_moves(board, search))

    @app.post("/api/review")
    def review(asked: Reviewing) -> Response:
        game, search = Board(catalog.game(asked.game)).play_all(asked.moves).game, Job(math.inf)
        return stream(search, lambda: analysis.review(game, asked.moves, asked.first, search))

    @app.post("/api/preferences")
    def preferences(turn: Turn) -> Response:
        board = unfinished(turn)
        player = catalog.network(turn.player, board.game)
        return stream(Job(seconds), lambda: analysis.preferences(player, board))

    @app.post("/api/audit")
    def audit(asked: Challenge) -> Response:
        name = asked.game or identifier_of(catalog.entry(asked.player).game)
        game = unfinished(Position(game=name, moves=asked.moves)).game
        player, search = catalog.trained_player(asked.player, game), Job(AUDIT_SECONDS)
        seats = [asked.seat] if asked.seat else SEATS
        return stream(search, lambda: find_weakness(player, game, search, asked.moves, seats))

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return app


def _refuse_input(_: Request, error: InputError) -> Response:
    return refusal(400, str(error))


def _refuse_form(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")
