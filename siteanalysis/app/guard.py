"""Letting in only the app's own page. Any other site in the same browser can reach loopback too."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from siteanalysis.render.palette import AERIAL_TILES

_POLICY = (
    f"default-src 'self'; img-src 'self' data: https://{urlsplit(AERIAL_TILES).netloc}; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


class Guard:
    """Refuses a foreign Host or Origin, and every websocket, since the page uses none."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        suffixes = [":80", ""] if port == 80 else [f":{port}"]
        self._hosts = {name + end for name in ("127.0.0.1", "localhost") for end in suffixes}

    def _is_own(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        hosts = [host.lower() for host in headers.getlist("host")]
        if len(hosts) != 1 or hosts[0] not in self._hosts or "upgrade" in headers:
            return False
        # A link to a page may be followed from anywhere. Nothing else may be asked from there.
        is_link = scope["path"] in ("/", "/design") and headers.get("sec-fetch-mode") == "navigate"
        is_from_here = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        origins = set(headers.getlist("origin"))
        return (is_link or is_from_here) and origins <= {f"http://{hosts[0]}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer one request."""

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http":
            await WebSocketClose()(scope, receive, send)
        elif self._is_own(scope):
            await self._app(scope, receive, with_headers)
        else:
            await PlainTextResponse("Only this program's own page may ask.", 403)(
                scope, receive, send
            )
