"""The DELPH-IN Web API: `/parse` and `/generate`."""

import json
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from hrg.errors import UsageError
from hrgkit.server.queries import Query, read_query

if TYPE_CHECKING:
    from hrgkit.server.tools import Tools


async def parameters(request: Request) -> dict[str, str]:
    """Return the parameters in a request's address, and those of its body, which is a form or a JSON object."""
    try:
        found = _form(request.scope["query_string"])
        if request.method != "POST":
            return found
        is_json = request.headers.get("content-type", "").lower().startswith("application/json")
        return found | (_object if is_json else _form)(await request.body())
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the parameters must be a form or a JSON object, in UTF-8: {error}") from error


def _form(data: bytes) -> dict[str, str]:
    return dict(parse_qsl(data.decode(), keep_blank_values=True, errors="strict"))


def _object(data: bytes) -> dict[str, str]:
    values = json.loads(data)
    if not isinstance(values, dict):
        raise ValueError("it is not an object")
    for name in ("input", "filter"):
        if not isinstance(values.get(name, ""), str):
            raise UsageError(f"{name} must be a string, not {json.dumps(values[name])[:20]}")
    found = {name: each if isinstance(each, str) else json.dumps(each) for name, each in values.items()}
    "".join([*found, *found.values()]).encode()  # JSON can name half of a character.
    return found


def _work(task: str, query: Query, tools: "Tools") -> dict[str, Any]:
    from hrgkit.server.replies import reply

    return reply(tools, task, query)


async def _endpoint(task: str, request: Request) -> JSONResponse:
    query = read_query(await parameters(request))
    return JSONResponse(await request.app.state.workers.run(request, partial(_work, task, query)))


ROUTES = [
    Route(f"/{task}", partial(_endpoint, task), methods=["GET", "POST"], name=task) for task in ("parse", "generate")
]
