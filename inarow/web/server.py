"""Starts and stops the server."""

import mimetypes
import socket
from contextlib import suppress
from pathlib import Path

from inarow.agents.players.interactive import check_seconds, choose
from inarow.agents.players.minimax import PerfectPlayer
from inarow.errors import InputError, require_extra
from inarow.game.board import Board
from inarow.game.text.notation import parse_game
from inarow.inputs.defaults import SECONDS


def serve(
    runs: str | Path | None = None,
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    seconds: float = SECONDS,
    learner: str | None = None,
) -> None:
    """Print the page's address and serve it until Ctrl-C. Needs the `web` extra.

    Args:
        runs: The folder whose runs the page offers; by default `runs`, if there is one.
        port: 0 picks a free one.
        host: The address to listen on. There is no password, so share it only on a trusted network.
        seconds: The longest that a move, a hint or the analysis of a position may take.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
    """
    require_extra("web", "fastapi", "uvicorn")
    import uvicorn

    from inarow.web.app import make_app
    from inarow.web.catalog import Catalog
    from inarow.web.searches import Workers

    check_seconds(seconds)
    folder = Path(runs or "runs").expanduser()
    if runs and not folder.is_dir():
        raise InputError(f"There is no folder {runs} to look for runs in.")
    workers = Workers()

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            workers.close()  # or this would wait for each search to end
            await super().shutdown(sockets)

    # Browsers refuse a module of another type, which Windows's registry sometimes gives.
    mimetypes.add_type("text/javascript", ".js")
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        app = make_app(Catalog(folder, learner), workers, host, seconds)
        _compile_search()
        print(f"Open {_address(listener)} to play. Ctrl-C stops the server.", flush=True)
        Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none")).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"A port is a number from 0 to 65535, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None


def _address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    name = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, host)
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _compile_search() -> None:
    """Now, rather than while the page waits for its first move."""
    game = parse_game("3x3")
    choose(PerfectPlayer(game), Board(game).play(0))
