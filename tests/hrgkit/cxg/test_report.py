import attrs
import pytest

from benchmarks.cxg_learner.planted import Language
from grammar_io.cxg.reader import loads
from hrgkit import cxg
from tests.cxg.helpers import sentence

pytest.importorskip("gensim")

SCRIPT = '</script><script>alert("x")</script>'


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    text = [*Language(6, 0).sentences(200), *[sentence("<b>/VERB ./PUNCT")] * 30]
    text += [cxg.Sentence([SCRIPT, "<b>", "."], ["NOUN", "VERB", "PUNCT"])] * 30
    path = tmp_path_factory.mktemp("report") / "r.html"
    learned = cxg.learn(text, cxg.Settings(domains=5))
    learned.write_report(path)
    return path.as_uri(), learned.grammar


@pytest.fixture
def page(browser, report):
    page, errors = browser.new_page(viewport={"width": 800, "height": 700}), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(report[0])
    yield page
    page.close()
    assert not errors


def test_a_word_is_found_and_stays_text(page):
    page.select_option("[name=level]", "lexical")
    page.fill("[name=find]", '"<b>"')
    assert page.locator("#rows tr").count() == 1
    assert SCRIPT in page.inner_text("#detail mark")
    assert page.locator("b").count() == 0
    assert page.locator("script").count() == 2


def test_the_list_is_sorted_and_the_back_button_restores_it(page, report):
    uses = [int(cell.replace(",", "")) for cell in page.locator("#rows .n").all_inner_texts()]
    assert len(uses) == len(report[1].full)
    assert uses == sorted(uses, reverse=True)
    page.fill("[name=find]", "nowhere")
    assert page.inner_text("#count").startswith("0 of")
    page.fill("[name=find]", "")
    page.select_option("[name=sort]", "rank")
    page.locator("#rows a").nth(1).click()
    page.wait_for_selector("#c" + page.url.rpartition("=")[2] + ".chosen")
    assert page.inner_text("#detail h2") == str(report[1].full[1])
    page.go_back()
    page.wait_for_selector("#rows tr:first-child.chosen")
    assert (page.input_value("[name=sort]"), page.inner_text("#detail h2")) == ("rank", str(report[1].full[0]))


def test_every_word_of_a_domain_is_there_and_the_page_fits(page, report):
    words = " ".join(page.locator("#domain-list p:first-of-type").all_text_contents()).split()
    assert sorted(words) == sorted(report[1].domains)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_search_takes_any_case_and_form_and_no_link_is_dead(browser, tmp_path):
    tags, lemmas = ["PRON", "VERB", "NOUN"], ["we", "give", "thanks"]
    text = [cxg.Sentence(["we", verb, "thanks"], tags, lemmas=lemmas) for verb in ["give", "gives", "gave"] * 120]
    grammar = loads('[<give> - NOUN] ["gave" - (gift)] [PRON - VERB] (gift) = "thanks" (idle) = "we"')
    learned = cxg.learn(text, cxg.Settings(domains=0))
    attrs.evolve(learned, grammar=grammar).write_report(tmp_path / "r.html")
    page = browser.new_page()
    page.goto((tmp_path / "r.html").as_uri())
    for term, wanted in {"GIVE": 2, "gives": 2, "<GIVE>": 1, '"Gave"': 1, "noun": 1, "NOUN": 1, "Thanks": 1}.items():
        page.fill("[name=find]", term)
        assert page.inner_text("#count") == f"{wanted} of 3", term
    [link] = page.locator("#domain-list a").all()
    page.goto(page.url.partition("#")[0] + link.get_attribute("href"))
    page.wait_for_function("document.querySelector('[name=find]').value === '(gift)'")
    assert page.inner_text("#count") == "1 of 3"
    page.close()
