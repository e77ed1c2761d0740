"""Refusing requests that another site's page has a browser make."""

from collections.abc import Sequence
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from hrg.errors import UsageError

ANY = "*"


def as_origin(given: str) -> str:
    """Return the origin of an address, as a browser writes it. Raises `UsageError` if it has none."""
    if given in (ANY, "null"):  # The latter is that of a page opened as a file.
        return given
    scheme, host, *_ = urlsplit(given.lower())
    if not (scheme and host):
        raise UsageError(f"--allow-origin takes an address such as https://example.org, or '*', not {given!r}")
    return f"{scheme}://{host.removesuffix({'http': ':80', 'https': ':443'}.get(scheme, ''))}"


class OriginGuard:
    """Middleware that answers 403 to a foreign page that is not `allowed`. CORS alone would run its request."""

    def __init__(self, app: ASGIApp, allowed: Sequence[str]) -> None:
        self._app, self._allowed = app, allowed

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = {"error": "a page of another origin is served only if hrg serve has --allow-origin for it"}
        app = self._app if self._admits(Headers(scope=scope)) else JSONResponse(refusal, HTTPStatus.FORBIDDEN)
        await app(scope, receive, send)

    def _admits(self, headers: Headers) -> bool:
        if ANY in self._allowed or headers.get("sec-fetch-site") == "same-origin":
            return True
        if (origin := headers.get("origin")) is not None:
            return origin in self._allowed or origin.partition("://")[2] == headers.get("host")
        # A picture or a frame is fetched without an origin. A link that the user follows is welcome.
        return headers.get("sec-fetch-dest", "document") == "document"
