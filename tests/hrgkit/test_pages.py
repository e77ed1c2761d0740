"""The HTML pages, in real browsers."""

import html
import re

import pytest

from grammar_io.drawing import pages
from grammar_io.lines import Line
from hrgkit import ParserOptions
from hrgkit.streams.parse_worker import ParseWorker
from hrgkit.streams.records import LineOptions
from hrgkit.workbench.inspection import GrammarFile

pytest.importorskip("pygraphviz")

MARKUP = "<img/src=x/onerror=window.hacked=1></script>"
MARKED_UP = f'`{MARKUP}`(x)[F=`{MARKUP}`] -> "{MARKUP}" {{ `{MARKUP}`(x, "{MARKUP}") }}\n'
LONG = "Kim and Lee see cats" + " in old parks with telescopes" * 7


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page in a narrow window. It must raise no error and ask for no other file."""
    page, faults = browser.new_page(viewport={"width": 800, "height": 600}), []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))

    def opened(text, name="page.html"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        page.goto((tmp_path / name).as_uri())
        return page

    yield opened
    assert page.evaluate("window.hacked") is None
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.close()
    assert faults == []


def parses_page(grammar, *texts, **options):
    lines = [Line("in", 1, text) for text in texts]
    answers = ParseWorker(ParserOptions(grammar), LineOptions("plain", page=True, **options), None)(lines)
    return pages.parses_page([section for answer in answers for section in answer.sections], len(answers))


def test_the_page_of_rules_is_searchable_and_says_what_it_leaves_out(show, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "MOST_DRAWN", 3)
    monkeypatch.setattr(pages, "MOST_LISTED", 200)
    rules = "".join(f'N(x) -> "word{n}" {{ p(x) }} @ {300 - n}\n' for n in range(210))
    first = MARKED_UP.replace("}\n", "} @ 500\n") + MARKED_UP.replace("}\n", "} @ 200\n")
    (tmp_path / "g.shrg").write_text(first + rules)
    page = show(GrammarFile(tmp_path / "g.shrg").page(range(212)))
    assert page.locator(".rule svg").count() == 3
    assert " ".join(page.inner_text("#limits").split()).endswith("197 more, as text. The 12 lightest are left out.")
    assert page.inner_text("#count") == "the first 120 of 200 rules"
    page.click("#more")
    assert page.locator(".rule").count() == 200
    page.fill("#search", "onerror")
    assert [MARKUP in text for text in page.locator(".rule code").all_inner_texts()] == [True, True]
    page.fill("#search", "^n WORD15")
    assert page.inner_text("#count") == "1 rule, and 10 with it as a part"
    assert page.inner_text(".rule code") == 'N(x) -> "word15" { p(x) } @ 285'
    assert page.locator(".rule").first.locator("mark").all_inner_texts() == ["N", "word15"]
    page.reload()
    assert (page.input_value("#search"), page.locator(".rule").count()) == ("^n WORD15", 11)
    assert "unreachable" in show(GrammarFile(tmp_path / "g.shrg").page([2]), "other.html").inner_text(".problem")


def test_pointing_at_a_word_a_phrase_or_a_predicate_marks_the_others(show):
    page = show(parses_page("fragment.shrg", "Kim and Lee see cats in parks", "zorbs sleep"))

    def marked(where):
        return sorted(text.strip() for text in page.locator(f"{where}:is(.own, .under)").all_text_contents())

    page.hover("h2 >> text=cats")
    assert (marked(".tree g"), marked("div.graph g")) == (["Noun", "cats"], ["_cat_n_1<16:20>"])
    page.hover(".tree g.node:has-text('PP')")
    assert marked("h2 span") == ["in", "parks"]
    assert marked("div.graph g.node") == ["_in_p<21:23>", "_park_n_1<24:29>", "udef_q<24:29>"]
    page.hover("div.graph g.node:has-text('_see_v_1')")
    assert (marked("h2 span"), marked("div.graph g.edge")) == (["see"], ["ARG1", "ARG2"])
    assert page.inner_text("article:last-of-type .problem") == "unknown word 'zorbs'"


def test_the_rewriting_goes_step_by_step_in_one_place(show):
    page = show(parses_page("fragment.shrg", "Kim and Lee see cats in parks"))

    def nonterminals(state):
        return [text.strip() for text in page.locator(f".frame .node{state}[class*=' b']").all_text_contents()]

    page.click(".next")
    page.click(".next")
    assert "S(a) -> NP(b) VP(a, b)\t-0.11\tchosen" in page.inner_text(".step:visible")
    assert (nonterminals(".due"), nonterminals(".added")) == (["NP"], ["VP"])
    page.click(".tree g.node:has-text('VP')")
    assert page.locator(".step:visible .rival").all_inner_texts() == [
        "VP(a, b) -> VP(a, b) PP(a) [see cats] [in parks]\t-3.04\t-0.85"
    ]
    for part in (".step:visible code", ".frame .node.due"):
        box = page.locator(part).first.bounding_box()
        assert 0 <= box["y"] <= box["y"] + box["height"] <= 600
    page.locator("input").press("End")
    assert nonterminals(":not(.absent)") == []
    assert page.locator(".frame .edge:not(.absent):has-text('BV')").count() == 5


def test_a_long_sentence_is_readable_with_its_words_in_order(show):
    page = show(parses_page("fragment.shrg", LONG))
    words = page.eval_on_selector_all(
        ".tree .word", "all => all.map(e => [e.getBoundingClientRect().x, e.textContent])"
    )
    assert " ".join(word for _, word in sorted(words)) == LONG
    heights = page.eval_on_selector_all(".pane text", "all => all.map(e => e.getBoundingClientRect().height)")
    assert min(heights) >= 10
    page.click("[data-zoom=fit]")
    assert page.locator(".tree svg").bounding_box()["width"] < 800


def test_readings_have_an_index_that_says_what_differs(show):
    page = show(parses_page("fragment.shrg", "girls see boys in parks", kbest=5))
    assert page.locator(".index mark").all_inner_texts() == ["ARG1(_in_p, _boy_n_1)", "ARG1(_in_p, _see_v_1)"]
    page.click(".index button >> nth=1")
    assert page.locator("section:visible").get_attribute("data-rank") == "2"
    assert page.locator("section:visible .edge.differs").text_content().strip() == "ARG1"


def test_features_fallback_and_markup_are_shown_as_text(show, tmp_path):
    (tmp_path / "g.shrg").write_text(MARKED_UP)
    page = show(parses_page(tmp_path / "g.shrg", MARKUP, MARKUP + " unknown"))
    assert page.locator("h2").all_inner_texts() == [MARKUP, MARKUP + " unknown"]
    assert page.locator("img").count() == 0
    page = show(parses_page("agreement.shrg", "The dogs see her"), "features.html")
    assert page.locator(".tree .phrase title").all_text_contents()[:2] == ["CASE=nom NUM=pl", "NUM=pl"]
    (tmp_path / "g.shrg").write_text('%fallback on\nS(x) -> N(x) "swim"\nN(x) -> "otters" { otter(x) }')
    page = show(parses_page(tmp_path / "g.shrg", "zorbs swim"), "fallback.html")
    assert "zorbs" in page.inner_text("section > .problem")


CHAT = (
    "The old farmer who had sold his land to a company from the city told his three children and their friends, after"
    " dinner on Sunday, that he wanted to buy a small boat and sail it around the islands with his wife."
)


def test_a_click_on_an_edges_label_shows_its_own_step(show):
    page = show(parses_page(None, CHAT, nbest=2))
    labels = page.locator("section:visible div.graph g.edge text")
    assert labels.count() > 40
    page.add_style_tag(content=".dock { visibility: hidden }")
    page.evaluate("shown = []; addEventListener('click', () => shown.push(document.querySelector('input').value - 1))")
    for number in range(labels.count()):
        place = page.evaluate(
            """number => {
                const label = document.querySelector("div.graph").querySelectorAll("g.edge text")[number];
                label.scrollIntoView({ block: "center", inline: "center" });
                const { left, right, top, bottom } = label.getBoundingClientRect();
                return [(left + right) / 2, (top + bottom) / 2];
            }""",
            number,
        )
        page.mouse.click(*place)
    assert page.evaluate("shown") == labels.evaluate_all("all => all.map(each => numberIn(each.parentElement, 's'))")


@pytest.mark.parametrize("height", [600, 1500])
def test_next_stays_under_the_mouse_and_what_was_added_in_view(show, height):
    page = show(parses_page("fragment.shrg", "Kim and Lee see cats" + " in old parks" * 2))
    page.set_viewport_size({"width": 800, "height": height})
    place = page.locator(".next").bounding_box()
    for step in range(1, int(page.get_attribute("input", "max")) + 1):
        page.mouse.click(place["x"] + 9, place["y"] + 9)
        assert page.evaluate(
            """() => {
                const view = around(document.querySelectorAll(".frame"));
                const isInside = ({ left, right, top, bottom }) => left >= view.left && right <= view.right
                    && top >= Math.max(view.top, 0) && bottom <= Math.min(view.bottom, innerHeight);
                const added = [...document.querySelectorAll(".frame .added")].map(each => around([each]));
                return [+document.querySelector("input").value, added.every(isInside)];
            }"""
        ) == [step, True]


def test_the_heading_is_the_sentence_as_typed():
    def headings(text, **options):
        found = re.findall(r"<h2>(.*)</h2>", parses_page(None, text, **options))
        return [html.unescape(re.sub("<.*?>", "", each)) for each in found]

    marked = "<b>Dogs</b> chase <i>cats.</i>"
    assert headings(marked) == [marked]
    assert headings(f"{marked} {marked}", split_sentences=True) == [marked] * 2


def test_the_index_names_what_is_missing_and_the_same_graph(tmp_path):
    rules = ["{ a(x) b(x) } @ 4", "{ a(x) } @ 3", "{ a(x)[NUM=pl] b(x) } @ 1"]
    text = "".join(f'S(x) -> "w" {rule}\n' for rule in rules) + 'S(x) -> T(x) @ 2\nT(x) -> "w" { a(x) b(x) }'
    (tmp_path / "g.shrg").write_text(text)
    marks = re.findall(r"<mark>(.*)</mark></button>", parses_page(tmp_path / "g.shrg", "w", kbest=4))
    assert marks == ["b", "without b", "the same graph: [T w], [S w]", "a NUM=pl"]
