"""The playground at `/`: its page, its examples, and the requests that the page makes. `work` answers those."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from hrgkit.server.playground import downloads
from hrgkit.server.playground.drafts import Draft, read_draft
from hrgkit.server.web_api import parameters

if TYPE_CHECKING:
    from hrgkit.server.tools import Tools

_MOST_TREEBANK_BYTES = 32 << 20
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
_OWN, _VIEWS = files(__package__), files("grammar_io.drawing")
_SCRIPTS = ("page", "corrections", "drafts", "editor", "elements", "files", "results")
_ASSETS = {
    "/": (_OWN / "page.html", "text/html"),
    "/playground/page.css": (_OWN / "page.css", "text/css"),
    **{f"/playground/{name}.js": (_OWN / f"{name}.js", "text/javascript") for name in _SCRIPTS},
    "/playground/codemirror.js": (_OWN / "codemirror" / "codemirror.js.gz", "text/javascript"),
    "/playground/readings.css": (_VIEWS / "readings.css", "text/css"),
    "/playground/readings.js": (_VIEWS / "readings.js", "text/javascript"),
}


def _work(task: str, draft: Draft, tools: "Tools") -> Any:
    from hrgkit.server.playground import work

    return getattr(work, task)(tools, draft)


def _menu(tools: "Tools") -> list[dict[str, Any]]:
    from hrgkit.server.playground.examples import examples

    return examples(tools.options, outdated=tools.is_outdated())


async def _answer(task: str, request: Request) -> Response:
    job = partial(_work, task, read_draft(await parameters(request)))
    return JSONResponse(await request.app.state.workers.run(request, job))


async def _examples(request: Request) -> Response:
    return JSONResponse(await request.app.state.workers.run(request, _menu), headers={"Cache-Control": "no-store"})


async def _reload(request: Request) -> Response:
    await request.app.state.workers.reload()
    return JSONResponse({})


async def _download(pack: Callable[[Mapping[str, str]], bytes], request: Request) -> Response:
    return Response(await run_in_threadpool(pack, await parameters(request)), media_type="application/zip")


def _asset(request: Request) -> Response:
    file, kind = _ASSETS[request.url.path]
    headers = {"Content-Security-Policy": _POLICY} | ({"Content-Encoding": "gzip"} if file.name.endswith(".gz") else {})
    return Response(file.read_bytes(), headers=headers, media_type=kind)


ROUTES = [
    *(Route(path, _asset) for path in _ASSETS),
    Route("/playground/examples", _examples),
    *(Route(f"/playground/{task}", partial(_answer, task), methods=["POST"]) for task in ("run", "judge", "generate")),
    Route("/playground/reload", _reload, methods=["POST"]),
    Route("/playground/download", partial(_download, downloads.work), methods=["POST"]),
    Route(
        "/playground/treebank",
        partial(_download, downloads.treebank),
        methods=["POST"],
        max_body_size=_MOST_TREEBANK_BYTES,
    ),
]
