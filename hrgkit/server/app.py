"""The web application, and running it."""

import ipaddress
import socket
from collections.abc import Callable, Sequence
from contextlib import closing
from http import HTTPStatus

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse

from hrg.errors import HrgError, LimitError, ModelError, UsageError
from hrgkit.options import ParserOptions
from hrgkit.runtime.parallel import Workers
from hrgkit.runtime.shared_gpu import shared_gpu
from hrgkit.server import playground, web_api
from hrgkit.server.origins import OriginGuard, as_origin
from hrgkit.server.workers import RequestWorkers

MOST_BYTES = 1 << 20
"""In a request's body, or in its address and headers."""
_LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"]


def _refusal(_request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    status = HTTPStatus.BAD_REQUEST
    if isinstance(error, LimitError):
        status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    elif isinstance(error, ModelError):
        status = HTTPStatus.INTERNAL_SERVER_ERROR
    return JSONResponse({"error": str(error)}, status)


def application(workers: RequestWorkers, hosts: list[str] | None = None, origins: Sequence[str] = ()) -> Starlette:
    """Return the routes as one application, which answers only to the names in `hosts`, if there are any.

    Besides its own pages, only those of `origins` may call it.
    An endpoint finds the workers as `request.app.state.workers`. An `HrgError` that it raises becomes a refusal.
    """
    app = Starlette(
        routes=[*web_api.ROUTES, *playground.ROUTES],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=hosts),
            Middleware(OriginGuard, allowed=origins),
            Middleware(
                CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"], allow_private_network=True
            ),
        ],
        exception_handlers={HTTPException: _refusal, HrgError: _refusal},
        max_body_size=MOST_BYTES,
    )
    app.state.workers = workers
    return app


def serve(
    options: ParserOptions,
    host: str,
    port: int,
    jobs: int,
    seconds: float,
    say: Callable[[str], None],
    origins: Sequence[str] = (),
) -> None:
    """Warm `jobs` workers up, tell `say` the address, and answer requests until interrupted.

    Raises `UsageError` if the address cannot be had, and what `Parser.load` would.
    """
    origins = [as_origin(each) for each in origins]
    with (
        _bound(host, port) as listener,
        shared_gpu(options, Workers(jobs), say) as options,
        closing(RequestWorkers(options, jobs, seconds)) as workers,
    ):
        address, port = listener.getsockname()[:2]
        name = f"[{host}]" if ":" in host else host
        # A web page can point a name of its own at a loopback address, and then read what is served there.
        hosts = [name, *_LOOPBACK_NAMES] if ipaddress.ip_address(address).is_loopback else None
        config = uvicorn.Config(
            application(workers, hosts, origins),
            http="h11",
            lifespan="off",
            log_level="warning",
            h11_max_incomplete_event_size=MOST_BYTES,
        )
        listener.listen()
        say(f"Listening on http://{name}:{port}/")
        uvicorn.Server(config).run([listener])


def _bound(host: str, port: int) -> socket.socket:
    """Take the address before warming up, so that a port in use shows at once; but do not listen yet."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise UsageError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    return listener
