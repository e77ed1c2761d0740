"""PyDelphin's own client, and plain HTTP, against `hrg serve` on a loopback port."""

import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from delphin.codecs import eds, edspenman

import hrgkit
from tests.conftest import ROOT

pytest.importorskip("starlette")
httpx = pytest.importorskip("httpx")
client = pytest.importorskip("delphin.web.client")

BOYS = "Some boys want to go."


@contextmanager
def serving(*arguments, started=lambda process: None):
    command = [sys.executable, "-m", "cli", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if "ompiling" not in line)
            assert line.startswith("Listening on http://127.0.0.1:")
            started(process)
            yield line.split()[-1]
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def server():
    with serving("--grammar", "boys.shrg", "--timeout", 60, "--allow-origin", "https://Viz.invalid/demo") as address:
        yield address


def test_pydelphins_client_parses(server):
    response = client.parse(BOYS, server, params={"eds": "json"})
    assert (response["input"], response["readings"]) == (BOYS, 1)
    assert response.result(0).eds() == hrgkit.Parser.load("boys.shrg").parse(BOYS).eds()
    assert "eds" not in client.parse(BOYS, server, params={"eds": "null"}).result(0)


def test_pydelphins_client_generates(server):
    graph = hrgkit.Parser.load("boys.shrg").parse(BOYS).format("eds")
    assert client.generate(graph, server).result(0)["surface"].lower().startswith("some boys want to go")


def test_a_sentence_without_a_parse_has_no_readings_and_a_cause(server):
    response = client.parse("Some otters want to go.", server)
    assert (response["readings"], response.results()) == (0, [])
    assert "otters" in response["error"]


def test_a_post_is_answered_as_a_get(server):
    fields = {"input": BOYS, "eds": True, "results": 2}
    expected = httpx.get(f"{server}parse", params=fields).json()
    assert expected["results"][0]["eds"]["nodes"]
    assert httpx.post(f"{server}parse", data=fields).json()["results"] == expected["results"]
    assert httpx.post(f"{server}parse", json=fields).json()["results"] == expected["results"]


@pytest.mark.parametrize(
    ("path", "fields", "status", "message"),
    [
        ("parse", {}, 400, "input is missing"),
        ("parse", {"input": " "}, 400, "input is missing or empty"),
        ("parse", {"input": BOYS, "results": "0"}, 400, "results must be"),
        ("parse", {"input": BOYS, "results": "many"}, 400, "results must be"),
        ("parse", {"input": BOYS, "eds": "latex"}, 400, "we lack 'latex'"),
        ("parse", {"input": BOYS, "roots": "root_strict"}, 400, "we lack root conditions"),
        ("parse", {"input": BOYS, "generics": "null"}, 400, "generics must be all"),
        ("parse", {"input": BOYS, "filter": "("}, 400, "regular expression"),
        ("parse", {"input": BOYS, "filter": "q", "mrs": "json"}, 400, "filter cannot be used with mrs"),
        ("parse", {"input": "go " * 300}, 413, "300 tokens are past the limit of 250"),
        ("parse", {"input": "o" * 50_001}, 413, "50,000 characters"),
        ("generate", {"input": "[ TOP: h0 RELS: <"}, 400, "cannot be read"),
        ("translate", {"input": BOYS}, 404, "Not Found"),
    ],
)
def test_a_bad_request_is_told_its_fault(server, path, fields, status, message):
    response = httpx.get(server + path, params=fields)
    assert response.status_code == status
    assert message in response.json()["error"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"input": null}', 400),
        (b'{"input": ["a"]}', 400),
        (b"{", 400),
        (b"[]", 400),
        (b"\xff", 400),
        (rb'{"input": "\ud800"}', 400),
        (2**20 + 1, 413),
    ],
)
def test_a_bad_body_is_refused(server, body, status):
    content = b" " * body if isinstance(body, int) else body
    assert (
        httpx.post(f"{server}parse", content=content, headers={"content-type": "application/json"}).status_code
        == status
    )


def test_a_loopback_server_answers_to_no_other_name(server):
    assert httpx.get(f"{server}parse", params={"input": BOYS}, headers={"host": "other.invalid"}).status_code == 400


def test_eight_clients_get_what_one_would(server):
    def ask(text):
        return httpx.get(f"{server}parse", params={"input": text, "eds": "json"}, timeout=60).json()["results"]

    texts = [" " * number + BOYS for number in range(15)] + ["boys go some"]
    with ThreadPoolExecutor(8) as clients:
        assert list(clients.map(ask, texts)) == list(map(ask, texts))


def test_a_long_request_is_stopped_and_the_next_is_answered(tmp_path):
    grammar = tmp_path / "slow.shrg"
    grammar.write_text(
        '%start S\n%skip "(b|bb)+c"\nS(x) -> "a" { a(x) }\n'  # The pattern takes its whole 2 s on a run of b.
    )
    with serving("--grammar", grammar, "--jobs", 1, "--timeout", 1.5) as server:
        stopped = httpx.get(f"{server}parse", params={"input": "b" * 80 + " c"}, timeout=60)
        assert (stopped.status_code, stopped.json()) == (413, {"error": "the request is past the limit of 1.5 seconds"})
        assert httpx.get(f"{server}parse", params={"input": "a"}, timeout=60).json()["readings"] == 1


def test_a_port_in_use_and_a_missing_grammar_are_named(hrg):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = hrg("serve", "--port", taken.getsockname()[1])
    assert refused.returncode == 2
    assert "cannot listen on 127.0.0.1" in refused.stderr
    refused = hrg("serve", "--port", 0, "--jobs", 1, "--grammar", "missing.shrg")
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "missing.shrg" in refused.stderr


def test_text_that_is_not_utf_8_is_refused(server):
    assert httpx.get(f"{server}parse?input=Caf%E9").status_code == 400
    assert httpx.post(f"{server}parse", content=b"input=Caf%E9").status_code == 400


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_foreign_page_is_served_only_if_it_is_allowed(server, method):
    def ask(**headers):
        return httpx.request(method, f"{server}parse", params={"input": BOYS}, headers=headers)

    assert [ask(origin=each).status_code for each in ("http://other.invalid", "null", server[:-1])] == [403, 403, 200]
    assert ask(**{"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"}).status_code == 403
    assert ask(origin="https://viz.invalid").headers["access-control-allow-origin"] == "https://viz.invalid"


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_a_request_is_answered_after_the_idle_workers_died():
    def kill_workers(process):
        for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes():
                os.kill(int(child), signal.SIGKILL)
                killed.append(child)

    killed = []
    with serving("--grammar", "boys.shrg", "--timeout", 60, started=kill_workers) as server:
        assert httpx.get(f"{server}parse", params={"input": BOYS}, timeout=120).json()["readings"] == 1
    assert len(killed) == 2


def test_every_notation_of_the_model_is_read_by_pydelphin():
    text = 'Kim said "a\\b" was eaten.'
    parse = hrgkit.Parser.load().parse(text)

    def ask(**params):
        return client.parse(text, server, params=params)

    with serving("--jobs", 1, "--timeout", 60) as server:
        plain = ask(mrs="simple", eds="native", derivation="udf", tokens="yy")
        as_json = ask(mrs="json", eds="json", dmrs="json", derivation="json", tokens="json")
        native = eds.decode(parse.format("eds"))  # PyDelphin leaves the escapes of native EDS in a constant.
        for response, wanted in (plain, native), (as_json, parse.eds()):
            assert (response.result(0).mrs(), response.result(0).eds()) == (parse.mrs(), wanted)
            assert [token.lnk.data for token in response.tokens().tokens] == [each[1:3] for each in parse.tokens]
        assert plain.result(0).derivation().to_udf(indent=None) == parse.format("udf")
        assert "".join(each.form for each in as_json.result(0).derivation().terminals()).replace(" ", "") == "".join(
            text.split()
        )
        assert edspenman.decode(ask(eds="amr").result(0)["eds"]).nodes
        assert "\tKim\t" in ask(dm="sdp").result(0)["dm"]
        bare = ask(mrs="json", eds="json", properties="null").result(0)
        assert not any([*bare.mrs().variables.values(), *(node.properties for node in bare.eds().nodes)])
        kept = [node.predicate for node in ask(eds="json", filter="^[^_].*_q$").result(0).eds().nodes]
        assert kept == [node.predicate for node in parse.eds().nodes if not re.match("[^_].*_q$", node.predicate)]
        assert len(kept) < len(parse.eds().nodes)
