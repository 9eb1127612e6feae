"""What the server refuses before it reads a request's body, and what it tells browsers."""

from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 200_000

_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def refusal(status: int, reason: str) -> JSONResponse:
    return JSONResponse({"error": reason}, status)


class Guards:
    """Middleware that keeps other web sites, which the user's browser also runs, off the server."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app = app
        self._host = host.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        objection = self._objection(Headers(scope=scope)) if scope["type"] == "http" else None
        await (objection or self._app)(scope, receive, send_with_headers)

    def _objection(self, headers: Headers) -> JSONResponse | None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return refusal(400, "This server does not answer to that host name.")
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "This server answers only its own page.")
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal():
            return refusal(411, "A request must state its length.")
        if float(length) > MAX_BODY_BYTES:
            return refusal(413, f"A request has at most {MAX_BODY_BYTES:,} bytes.")
        return None

    def _is_ours(self, host: str) -> bool:
        """Any site can point its own name at this machine, so only names known here will do."""
        before, colon, port = host.rpartition(":")
        name = (before if colon and port.isdecimal() else host).strip("[]")
        if name in ("localhost", self._host):
            return True
        try:
            return ip_address(name).is_loopback or ip_address(self._host).is_unspecified
        except ValueError:
            return False
