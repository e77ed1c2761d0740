"""The playground of `hrg serve` on a loopback port: its requests, and its page in real browsers."""

import io
import re
import zipfile
from pathlib import Path

import pytest
from delphin.codecs import simplemrs

from grammar_io.treebanks.tsdb import read_profile
from tests.hrgkit.server.test_web_api import serving

httpx = pytest.importorskip("httpx")
pytest.importorskip("pygraphviz")
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

OTTERS = (
    'S(e) -> N(x)[NUM=pl] "swim" { swim(e) agent(e, x) }\nN(x)[NUM={num}] -> "{word}" { {word}(x) } %from "n.csv"\n'
)
FILES = [["g.shrg", OTTERS], ["n.csv", "word,num\notter,sg\notters,pl\n"]]


@pytest.fixture(scope="module")
def server():
    with serving("--grammar", "agreement.shrg", "--timeout", 60, "--jobs", 1) as address:
        yield address


def post(server, task="run", **fields):
    return httpx.post(f"{server}playground/{task}", json=fields, timeout=120)


def test_a_draft_gets_verdicts_a_view_and_generated_text(server):
    reply = post(server, files=FILES, sentences="otters swim\n# no\notter swim\n*otters swim", line=1).json()
    assert [(line["line"], line["outcome"]) for line in reply["lines"]] == [(1, "holds"), (3, "lost"), (4, "gained")]
    assert 'NUM=sg from "otter"' in reply["lines"][1]["message"]
    assert (reply["generated"], reply["samples"]) == (["otters swim"], ["otters swim"])
    assert "did you mean swim?" in post(server, files=FILES, graph="(e) { swum(e) }").json()["ungenerated"]


@pytest.mark.parametrize("statement", ['%include "{}"', 'N -> "{{word}}" %from "{}"'])
def test_a_draft_reads_no_file_of_the_server(server, tmp_path, statement):
    (tmp_path / "words").write_text('word\nN -> "otters"')
    text = f"S -> N\n{statement.format((tmp_path / 'words').as_posix())}"
    [problem] = post(server, files=[["g.shrg", text]], sentences="otters").json()["problems"]
    assert (problem["line"], "among those given" in problem["message"]) == (2, True)


@pytest.mark.parametrize("files", [7, [["g.shrg"]], [["g.shrg", 7]]])
def test_an_ill_formed_request_is_refused(server, files):
    assert post(server, files=files).status_code == 400


def test_a_grammar_that_runs_away_is_stopped_and_the_next_is_answered(server):
    [problem] = post(server, files=[["g.shrg", "S -> " + '("a" | "b") ' * 40]]).json()["problems"]
    assert "limit of 5,000 alternatives" in problem["message"]
    reply = post(server, files=[["g.shrg", 'S -> S S S\nS -> S S\nS -> "a"']], sentences="a " * 70).json()
    assert reply["lines"][0]["outcome"] == "stopped"
    assert post(server, files=FILES, sentences="otters swim").json()["lines"][0]["readings"] == "1 reading"


def test_the_work_is_downloaded_whole(server):
    archive = zipfile.ZipFile(io.BytesIO(post(server, "download", files=FILES, sentences="é").content))
    assert {name: archive.read(name).decode() for name in archive.namelist()} == dict(FILES) | {"g.suite": "é"}


def test_a_verdict_is_that_of_hrg_test_and_long_lists_come_in_parts(server):
    reply = post(server, files=FILES, sentences="otters swim\t(e) { swim(e) }\notters swim\ta note").json()
    assert [line["outcome"] for line in reply["lines"]] == ["changed", "stopped"]
    fields = {"sentences": "The old otter that Kim saw near the river wants to swim with the heron today.\n" * 200}
    reply = post(server, "judge", **fields).json()
    assert [line["line"] for line in reply["lines"]] + reply["pending"] == list(range(1, 201))
    assert reply["lines"] != [] != reply["pending"]
    assert [line["line"] for line in post(server, "judge", lines=[7], **fields).json()["lines"]] == [7]


@pytest.fixture
def tabs(browser):
    """Opens tabs that share their storage. They must raise no error, and ask no other server."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(60_000)

    def opened(server):
        page = context.new_page()
        page.on("pageerror", lambda fault: faults.append(fault))
        page.on("request", lambda asked: asked.url.startswith((server, "data:", "blob:")) or faults.append(asked.url))
        page.goto(server)
        page.wait_for_selector("body[data-shown]")
        return page

    yield opened
    context.close()
    assert faults == []


def add(page, editor, text, where="End"):
    page.click(f"#{editor} .cm-content")
    page.keyboard.press(f"Control+{where}")
    page.keyboard.insert_text(text)


def answer_questions(page, answer):
    """Has `confirm` give an answer, and keep its questions in `asked`."""
    page.evaluate("answer => { asked = []; confirm = question => asked.push(question) && answer }", answer)


def downloaded(page, button):
    """Returns the files of the zip that a button gives."""
    page.evaluate("() => { blob = null; URL.createObjectURL = given => (blob = given, 'javascript:'); }")
    page.evaluate("HTMLAnchorElement.prototype.click = () => {}")
    page.click(button)
    page.wait_for_function("() => window.blob")
    content = bytes(page.evaluate("async () => [...new Uint8Array(await blob.arrayBuffer())]"))
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def test_the_page_follows_each_edit_and_survives_a_reload(server, tabs):
    page = tabs(server)
    expect(page.locator("#tally")).to_have_text("6 of 6 hold")
    assert page.locator(".tree .word").all_text_contents() == ["The", "dogs", "see", "her", "."]
    assert "the dogs see her" in page.locator("#generated li").all_inner_texts()

    page.click("#sentences .cm-content")
    page.keyboard.press("Control+End")
    page.keyboard.insert_text("The <b>cat</b> sleeps")
    expect(page.locator("#view h2")).to_have_text("The <b>cat</b> sleeps")
    page.keyboard.press("Shift+Home")
    page.keyboard.insert_text("The cat sleeps")
    expect(page.locator("#view .problem")).to_have_text("unknown word 'cat'")
    page.click("#editor .cm-content")
    page.keyboard.press("Control+End")
    page.keyboard.insert_text('N(x)[NUM=sg -> "cat"')
    expect(page.locator("#problems .error")).to_contain_text("agreement.shrg:27expected")
    expect(page.locator("#editor .cm-lint-marker-error")).to_have_count(1)
    page.keyboard.press("Shift+Home")
    page.keyboard.insert_text('N(x)[NUM=sg] -> "cat" { cat(x) }')
    expect(page.locator("#tally")).to_have_text("7 of 7 hold")

    page.reload()
    expect(page.locator("#tally")).to_have_text("7 of 7 hold")
    expect(page.locator("#view h2")).to_have_text("The cat sleeps")
    page.fill("#graph", "(s / see-01 :ARG0 (x / she) :ARG1 (c / cat))")
    expect(page.locator("#generated li").first).to_contain_text("she sees the cat")
    page.click("#sentences .cm-line >> text=The dogs see her")
    expect(page.locator("#view h2")).to_contain_text("The dogs see her")
    assert page.input_value("#graph").startswith("(s / see-01 :ARG0 (x / she)")

    add(page, "editor", "\nbroken (")
    expect(page.locator("#problems .error")).to_have_count(1)
    page.select_option("#examples", "fragment.shrg")
    page.click(".index button >> nth=1")
    expect(page.locator("#view section")).to_have_attribute("data-rank", "2")
    page.select_option("#examples", index=0)
    expect(page.locator("#problems .error")).to_have_count(1)
    expect(page.locator("#view h2")).to_contain_text("The dogs see her")


def test_no_edit_is_lost_to_another_tab_an_opened_file_or_full_storage(server, tabs, tmp_path):
    first, second = tabs(server), tabs(server)
    add(second, "sentences", "She sleeps")
    first.bring_to_front()
    expect(first.locator("#sentences")).to_contain_text("She sleeps")
    first.click("#sentences .cm-line >> nth=2")
    add(first, "editor", "# mine\n", "Home")
    expect(second.locator("#editor")).to_contain_text("# mine")
    second.close()

    suite = "\ufeffThe dogs see her\t(s / sleep-01)\r\n*The dogs sees her\r\n".encode()
    (tmp_path / "mine.txt").write_bytes(suite)
    for answer, tally in (False, "7 of 7 hold"), (True, "1 of 2 hold"):
        answer_questions(first, answer)
        first.set_input_files("#chosen", tmp_path / "mine.txt")
        first.wait_for_function("() => asked.length && !document.getElementById('chosen').value")
        expect(first.locator("#tally")).to_have_text(tally)
    files = downloaded(first, "#download")
    assert (files["mine.txt"], files["agreement.shrg"][:6]) == (suite, b"# mine")

    first.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') } }")
    add(first, "editor", "# not stored\n", "Home")
    first.select_option("#examples", "boys.shrg")
    expect(first.locator("#notices")).to_contain_text("cannot keep your work")
    first.select_option("#examples", index=0)
    expect(first.locator("#editor")).to_contain_text("# not stored")
    assert first.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def test_a_grammar_that_changed_on_disk_can_be_taken(tabs, tmp_path):
    (grammar := tmp_path / "g.shrg").write_text('S(e) -> "swim" { swim(e) }\n')
    with serving("--grammar", grammar, "--timeout", 60, "--jobs", 1) as server:
        page = tabs(server)
        add(page, "editor", "# mine")
        add(page, "sentences", "dive")
        grammar.write_text('S(e) -> "dive" { dive(e) }\n')
        page.reload()
        expect(page.locator("#notices")).to_contain_text("g.shrg has changed on disk")
        expect(page.locator("#tally")).to_have_text("0 of 1 hold")
        answer_questions(page, True)
        page.click("text=Take the new version")
        expect(page.locator("#notices")).to_be_empty()
        expect(page.locator("#tally")).to_have_text("1 of 1 hold")
        assert httpx.get(f"{server}parse?input=dive", timeout=60).json()["readings"] == 1
        grammar.write_text("S(e) -> {")
        assert (post(server, "reload").status_code, httpx.get(f"{server}playground/examples").status_code) == (400, 200)
        assert httpx.get(f"{server}parse?input=dive", timeout=60).json()["readings"] == 1


def test_a_models_reading_is_corrected_and_downloaded_as_a_treebank(server, tabs, tmp_path):
    page, text = tabs(server), "Kim saw the heron with a telescope."
    page.select_option("#examples", "bundled")
    page.click("#sentences .cm-line >> text=Kim saw")
    expect(page.locator("#view h2")).to_have_text(text)
    assert not any("the same graph" in mark for mark in page.locator(".index mark").all_inner_texts())
    page.select_option("#semantics", "MRS")
    expect(page.locator("#graph")).to_have_value(re.compile(r"RELS:"))
    page.click("#discriminants li:has([title='ARG1(<18:22>, <12:17>)']) >> text=Yes")
    expect(page.locator("#answered li")).to_have_count(1)
    page.click("#accept")
    expect(page.locator("#accept")).to_have_text("✓ Accepted")
    page.reload()
    expect(page.locator("#treebank")).to_have_text("Download treebank (1)")
    for name, content in downloaded(page, "#treebank").items():
        (tmp_path / Path(name).name).write_bytes(content)
    [analysis] = read_profile(tmp_path)
    relations = {each.cfrom: each for each in simplemrs.decode(analysis.mrs).rels}
    assert (analysis.text, relations[18].args["ARG1"]) == (text, relations[12].iv)
    page.click("#sentences .cm-line >> text=The old otter")
    expect(page.locator("#generated li").first).to_contain_text("otter wants to swim")
    expect(page.locator("#answered li")).to_have_count(0)
