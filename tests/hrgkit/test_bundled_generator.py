"""The bundled model, from text to graph and back."""

import json

import pytest

import hrgkit
from hrg.generation.search import sentences


@pytest.fixture(scope="module")
def parser():
    return hrgkit.Parser.load()


@pytest.fixture(scope="module")
def generator():
    return hrgkit.Generator.load()


@pytest.mark.parametrize("view", ["eds", "dmrs", "mrs"])
@pytest.mark.parametrize("text", ["He saw her.", "The geese ate an apple.", "Ilka can't find 37 old kettles."])
def test_a_sentence_comes_back_with_a_derivation(parser, generator, text, view):
    best = generator.generate(getattr(parser.parse(text), view)())[0]
    assert (best.text.replace("cannot", "can't"), best.fallback) == (text, [])


def test_spans_and_the_order_of_nodes_play_no_part(parser, generator):
    graph = json.loads(parser.parse("The old heron watched two otters.").format("dmrs-json"))
    bare = {key: graph[key] for key in ("links", "top", "index")}
    bare["nodes"] = [{key: value for key, value in node.items() if key != "lnk"} for node in graph["nodes"][::-1]]
    one, other = ([each.text for each in generator.generate(json.dumps(each), 3)] for each in (graph, bare))
    assert one == other
    assert len(set(one)) == len(one) > 1


@pytest.mark.parametrize(("spoiled", "searches", "is_fallback"), [(0, 1, False), (1, 2, False), (2, 2, True)])
def test_the_search_is_widened_only_until_a_sentence_derives(
    parser, generator, monkeypatch, spoiled, searches, is_fallback
):
    search, tried = sentences.best_sentences, []

    def backwards_at_first(choices, checks, limits, budget):
        tried.append(limits)
        found = yield from search(choices, checks, limits, budget)
        return [each._replace(words=each.words[::-1]) for each in found] if len(tried) <= spoiled else found

    monkeypatch.setattr(sentences, "best_sentences", backwards_at_first)
    best = generator.generate(parser.parse("The otter ate an apple.").dmrs())[0]
    assert (len(set(tried)), bool(best.fallback)) == (searches, is_fallback)
    assert (best.text == "The otter ate an apple.") != is_fallback


def test_a_bad_record_stops_nothing_and_workers_change_nothing(hrg):
    first, last = hrg("parse", "--format", "eds-json", stdin="Otters swim.\nShe slept.\n").stdout.splitlines()
    alone, shared = (hrg("generate", "--jobs", jobs, stdin=f'{first}\n{{"nodes": 7}}\n{last}\n') for jobs in (1, 2))
    assert alone.stdout == shared.stdout == "Otters swim.\n\nShe slept.\n"
    assert "graph 2" in alone.stderr


@pytest.mark.parametrize(
    ("word", "wanted"),
    [("hers", {"PERS": "3", "GEND": "f"}), ("ours", {"PERS": "1", "NUM": "pl"}), ("yours", {"PERS": "2"})],
)
def test_a_rare_pronoun_keeps_its_person_both_ways(parser, generator, word, wanted):
    graph = parser.parse(f"That house is {word}.").dmrs()
    [pronoun] = [node for node in graph.nodes if node.predicate == "pron"]
    assert pronoun.properties.items() >= wanted.items()
    assert generator.generate(graph)[0].text == f"That house is {word}."
