import csv
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from nltk.sem import Expression

from grammar_io import graphs
from grammar_io.formats import FORMATS
from grammar_io.graphs.meanings import EdsViews
from grammar_io.graphs.records import GraphRecord
from hrg.errors import FormatError
from hrg.frameworks.meanings.formulas import symbol
from hrg.frameworks.meanings.propositions import Proposition
from tests.hrg.meanings.graphs import any_graphs, stored
from tests.oracles.prover import entails

ROWS = {
    "The cat was chased by a dog.": ["chase(a dog, The cat)"],
    "Kim wants to go.": ["want(Kim, to go)", "go(Kim) under want"],
    "The dog that chased the cat barked.": ["chase(The dog, the cat)", "bark(The dog that chased the cat)"],
    "Kim sang and did not dance yesterday.": ["sing(Kim)", "not dance(Kim) [yesterday]"],
    "Kim neither sang nor danced.": ["not sing(Kim)", "not dance(Kim)"],
    "Kim sang or danced.": ["sing(Kim) under or", "or(sang, danced)", "dance(Kim) under or"],
    "Kim denied that it was raining.": ["deny(Kim, that it was raining)", "rain() under deny"],
    "No dog barks if it rains.": ["bark(No dog) under if", "if(No dog barks, it rains)", "rain() under if"],
    "Kim left because it rained.": ["leave(Kim) [because it rained]", "rain() under leave"],
    "Kim can't be in Paris.": ["not can in(Kim, Paris)"],
    "Kim is unhappy.": ["unhappy(Kim)"],
    "Kim wants a dog that swims.": ["want(Kim, a dog that swims)", "swim(a dog) under want"],
    "Kim sold the house in which we lived.": ["sell(Kim, the house in which we lived)", "live(we) [in the house]"],
    "Kim said that Sandy gave up.": ["say(Kim, that Sandy gave up)", "give(Sandy) under say"],
    "Every dog that swims barks.": ["swim(Every dog) under bark", "bark(Every dog that swims)"],
    "Kim lives in Paris or in Rome.": ["live(Kim) [in Paris or in Rome]"],
    "Open the door!": ["open(, the door)"],
}
FOLLOWS = [
    ("Every dog chased a cat.", "Rex is a dog.", "Rex chased something."),
    ("The cat was chased by a dog.", "A dog chased something."),
    ("The dog that chased the cat barked.", "The dog barked."),
    ("Kim neither sang nor danced.", "Kim did not dance."),
    ("Kim sang or danced.", "Kim did not dance.", "Kim sang."),
    ("Kim and Sandy sang.", "Kim sang."),
    ("No dog barked and Kim sang.", "Kim sang."),
    ("If the dog barked, Kim sang.", "The dog barked.", "Kim sang."),
    ("Every dog can swim.", "Rex is a dog.", "Rex can swim."),
    ("Kim left because it rained.", "Kim left."),
]
DOES_NOT_FOLLOW = [
    ("Kim sang or danced.", "Kim sang."),
    ("Kim sang or did not dance.", "Kim did not dance."),
    ("Kim sang, danced or left.", "Kim sang."),
    ("Kim is my friend and a teacher.", "Kim is my teacher."),
    ("Kim lives in Paris or in Rome.", "Kim lives in Paris."),
    ("Kim almost left.", "Kim left."),
    ("Kim left in a dream.", "Kim left."),
    ("Kim will leave.", "Kim left."),
    ("Kim believes that Rex is a dog.", "Rex is a dog."),
    ("Is Rex a dog?", "Rex is a dog."),
    ("Rex is a fake dog.", "Rex is a dog."),
    ("Most dogs can swim.", "Rex is a dog.", "Rex can swim."),
    ("Kim wants a dog that swims.", "There is a dog."),
    ("At most three dogs barked.", "There is a dog."),
    ("A dog barked.", "The dog barked."),
    ("Kim is unhappy.", "Kim is happy."),
]


def written(text, name):
    return graphs.dumps(stored()[text], name)


@pytest.mark.parametrize("text", ROWS)
def test_rows(text):
    rows = EdsViews(stored()[text]).propositions()
    lemmas = {row.id: row.lemma for row in rows}

    def brief(row):
        call = f"{row.lemma}({', '.join(row[3:6]).rstrip(', ')})"
        after = row.modifiers and f"[{row.modifiers}]", row.under and f"under {lemmas[row.under]}"
        return " ".join(filter(None, ["not" * row.negated, row.modality, call, *after]))

    assert list(map(brief, rows)) == ROWS[text]


def test_cells_stay_text_and_the_header_names_them():
    record = stored()["Kim is happy."]
    text = graphs.dumps(GraphRecord(record.graph, record.text.replace("Kim", "=1,"), id="-s"), "propositions")
    [row] = csv.DictReader((FORMATS["propositions"].header + text).splitlines())
    assert tuple(row) == Proposition._fields
    assert (row["id"][:4], row["ARG1"], row["negated"], row["confidence"]) == ("'-s:", "'=1", "false", "")


@pytest.mark.parametrize("texts", FOLLOWS + DOES_NOT_FOLLOW, ids=" ".join)
def test_what_follows(texts):
    *premises, conclusion = (written(text, "logic") for text in texts)
    assert entails(premises, conclusion) == (texts in FOLLOWS)


def test_names_stay_apart_as_constants():
    names = ["C", "C++", "C#", "x1", "all", "New York", "O'Neil", "3.5", "3,5", "Zoë", "A->B", "f(x)"]
    constants = [Expression.fromstring(f"p_({symbol(name)})").argument for name in names]
    assert len({each.variable for each in constants if each.constants()}) == len(names)


def test_dm():
    text = "Kim's old dog and a house cat didn't sleep."
    graph = json.loads(written(text, "dm-mrp"))
    words = {node["id"]: text[node["anchors"][0]["from"] : node["anchors"][0]["to"]] for node in graph["nodes"]}
    assert (graph["framework"], graph["flavor"], [words[top] for top in graph["tops"]]) == ("dm", 0, ["sleep"])
    assert {f"{words[each['source']]} {each['label']} {words[each['target']]}" for each in graph["edges"]} == {
        *("Kim poss dog", "old ARG1 dog", "dog _and_c cat", "a BV cat", "house compound cat"),
        *("n't neg sleep", "sleep ARG1 dog"),
    }
    [table] = graphs.loads(written(text, "sdp"), "sdp")
    assert table.text == "Kim 's old dog and a house cat did n't sleep ."
    assert len(table.graph.roles()) == len(graph["edges"])


@settings(max_examples=300)
@given(any_graphs())
def test_any_graph_gets_each_view_or_a_reason(graph):
    record = GraphRecord(graph, "abc " * graph.hypergraph.size, kind="dmrs")
    assert all(len(row) == 13 for row in csv.reader(graphs.dumps(record, "propositions").splitlines()))
    assert graphs.loads(graphs.dumps(record, "sdp"), "sdp")
    with suppress(FormatError):
        assert not Expression.fromstring(graphs.dumps(record, "logic")).free()
