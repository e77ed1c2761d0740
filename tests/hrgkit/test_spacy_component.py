import gc
import pickle
import tomllib
from pkgutil import resolve_name

import pytest

import hrgkit
from hrgkit.integrations import stored_parses
from tests.conftest import ROOT

spacy = pytest.importorskip("spacy")

TEXT = "Some boys want to go.  Some girls want to go. Otters doze."


@pytest.fixture(params=[["sentencizer"], []])
def nlp(request):
    """spaCy loads the entry point where the package is installed, and this does the same from a checkout."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    resolve_name(project["entry-points"]["spacy_factories"]["hrg"])
    nlp = spacy.blank("en")
    for name in request.param:
        nlp.add_pipe(name)
    nlp.add_pipe("hrg", config={"source": "boys.shrg"})
    return nlp


def test_each_sentence_gets_its_parse_and_nodes_their_tokens(nlp):
    doc = nlp(TEXT)
    first, second, third = doc.sents
    assert first._.hrg.eds()[first._.hrg.eds().top].predicate == "_want_v_1"
    assert (third._.hrg, third._.hrg_nodes, doc[:2]._.hrg) == (None, [], None)
    nodes = {node.id: node for node in second._.hrg_nodes}
    [want] = doc[9]._.hrg_nodes
    assert (want.predicate, want.tokens.start) == ("_want_v_1", 9)
    assert {role: nodes[node].tokens.text for role, node in want.arguments} == {"ARG1": "girls", "ARG2": "go"}


def test_documents_come_in_batches_empty_ones_too(nlp):
    docs = list(nlp.pipe(["", " ", TEXT, "some girls want to go"], batch_size=3))
    assert [[bool(each._.hrg) for each in doc.sents] for doc in docs] == [[], [False], [True, True, False], [True]]


def test_a_doc_and_a_pipeline_can_be_saved(nlp, tmp_path):
    doc = nlp(TEXT)
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    restored = spacy.tokens.Doc(loaded.vocab).from_bytes(doc.to_bytes())
    assert [each._.hrg for each in restored.sents] == [each._.hrg for each in doc.sents]
    assert next(restored.sents)._.hrg


def results(doc):
    return [(each._.hrg, each._.hrg_error, [node.tokens.text for node in each._.hrg_nodes]) for each in doc.sents]


def test_parses_travel_with_their_doc(nlp, monkeypatch):
    doc = nlp(TEXT)
    expected, apart = results(doc), list(nlp.pipe([TEXT] * 2, n_process=2))
    assert "Otters" in expected[2][1]
    monkeypatch.setattr(hrgkit.Parser, "parse_all", None)
    stored = spacy.tokens.DocBin(docs=[doc], store_user_data=True).to_bytes()
    [loaded] = spacy.tokens.DocBin().from_bytes(stored).get_docs(spacy.blank("en").vocab)
    assert [results(each) for each in (*apart, loaded, doc.copy(), pickle.loads(pickle.dumps(doc)))] == [expected] * 5
    assert results(spacy.tokens.Doc.from_docs([doc, apart[0]])) == expected * 2
    assert results(list(doc.sents)[1].as_doc(copy_user_data=True)) == expected[1:2]


def test_a_sentence_cut_from_its_doc_is_parsed_again_by_its_own_pipeline(nlp):
    doc = nlp(TEXT)
    spacy.blank("en").add_pipe("hrg", config={"source": "boys.shrg"})
    gc.collect()
    assert results(list(doc.sents)[1].as_doc()) == results(doc)[1:2]
    assert doc[:2]._.hrg_error == "it is not one whole sentence"
    assert "limit of 250" in nlp("go " * 300)[:]._.hrg_error


def test_a_stored_parse_is_whole(tmp_path):
    (tmp_path / "g.shrg").write_text('S(e) -> "a" S(f)[F=x] { p(e) r(e, f) }\nS(e) -> "b" { q(e) }\n')
    deep = hrgkit.Parser.load(tmp_path / "g.shrg").parse("a " * 240 + "b")
    assert stored_parses.loads(stored_parses.dumps(deep)) == deep
    parse = hrgkit.Parser.load().parse("The roof was repaired, and Kim ate.")
    copy = stored_parses.loads(stored_parses.dumps(parse))
    assert (copy, copy.mrs(), copy.valid, copy.derivation) == (parse, parse.mrs(), parse.valid, parse.derivation)
