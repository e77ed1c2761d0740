"""The bundled model, through the Python API."""

from importlib import import_module

import pytest
from delphin import mrs

import hrgkit
from grammar_io.formats import kind_for
from hrg.errors import FormatError, LimitError, UsageError
from hrgkit.options import BUNDLED_MODEL
from tests.grammar_io.formats import READ_AND_WRITTEN

ODD = [
    "[T]he gizmo<2 broke.",
    'Ad hoc SEO helps "New York".',
    "The rule is top and null.",
    "Otters 🦦 like https://example.org/a_(b)?c=1, don't they?",
    'Tobo "A\\B" Wenna left (at 3:15).',
    ") ( ] : ; { ~ # |",
]


@pytest.fixture(scope="module")
def parsers():
    return {kind: hrgkit.Parser.load(graph=kind, device="cpu") for kind in ("eds", "dmrs")}


def triples(parse):
    graph = parse.eds()
    return sorted(
        (node.predicate, role, graph[end].predicate) for node in graph.nodes for role, end in node.edges.items()
    )


def test_the_papers_example(parsers):
    parse = parsers["eds"].parse("Some boys want to go.")
    assert triples(parse) == [
        ("_go_v_1", "ARG1", "_boy_n_1"),
        ("_some_q", "BV", "_boy_n_1"),
        ("_want_v_1", "ARG1", "_boy_n_1"),
        ("_want_v_1", "ARG2", "_go_v_1"),
    ]
    top = parse.eds()[parse.eds().top]
    assert (top.predicate, top.cfrom, top.cto, top.properties["TENSE"], parse.fallback) == (
        "_want_v_1",
        10,
        14,
        "pres",
        [],
    )


def test_dmrs_gives_a_well_formed_mrs_with_the_index_below_the_negation(parsers):
    parse = parsers["dmrs"].parse("Nine otters can't sleep.")
    graph = parse.dmrs()
    assert (graph[graph.top].predicate, graph[graph.index].predicate) == ("neg", "_can_v_modal")
    assert [node.carg for node in graph.nodes if node.carg] == ["9"]
    assert mrs.is_well_formed(parse.mrs())


def test_an_edge_into_a_quantifier(parsers):
    assert [end for start, _, end in triples(parsers["eds"].parse("Nearly every cat slept.")) if "near" in start] == [
        "_every_q"
    ]


def test_unseen_words_get_predicates_of_their_own(parsers):
    written = parsers["eds"].parse("Zorbs are flibbish.").format().lower()
    assert "zorb" in written and "_flibbish" in written
    assert "_glorped/vb" in parsers["eds"].parse("The wugs glorped the snarfles.").format()


@pytest.mark.parametrize(
    "variant",
    [
        "The dog didn’t chase a “cat”.",
        'The\u00a0dog\tdidn\'t  chase a "cat".',
        'THE DOG DIDN\'T CHASE A "CAT".',
        ' The dog didn\'t chase a "cat"',
    ],
)
def test_typography_changes_only_the_offsets(parsers, variant):
    parse = parsers["eds"].parse(variant)
    assert triples(parse) == triples(parsers["eds"].parse('The dog didn\'t chase a "cat".'))
    assert [variant[node.cfrom : node.cto].lower() for node in parse.eds().nodes if "chase" in node.predicate] == [
        "chase"
    ]


@pytest.mark.parametrize("name", [name for name in READ_AND_WRITTEN if kind_for(name) in ("eds", "dmrs")])
def test_pydelphin_reads_odd_sentences_back(parsers, name):
    codec = import_module(f"delphin.codecs.{name.replace('-', '')}")
    for parse in parsers[kind_for(name)].parse_all(ODD):
        if name.endswith("penman") and len(parse.graph.hypergraph.components()) > 1:
            with pytest.raises(FormatError, match="connected"):
                parse.format(name)
        elif parse.graph.predicates():
            assert len(codec.decode(parse.format(name)).predications) == len(parse.graph.predicates())


def test_errors_keep_their_places(parsers):
    results = list(parsers["eds"].parse_all(["Otters doze.", "very " * 600, "", "x" * 100_001, "Herons wade."]))
    assert list(map(type, results)) == [hrgkit.Parse, LimitError, hrgkit.NoParseError, LimitError, hrgkit.Parse]


def test_the_other_kind_of_graph_is_explained():
    with pytest.raises(UsageError, match='graph="dmrs"'):
        hrgkit.Parser.load("boys.shrg").parse("Some boys want to go.").mrs()


@pytest.mark.parametrize("name", ["count", "embedding", "structured"])
def test_built_in_scorers_keep_the_contract(name):
    hrgkit.check_scorer(name, None, ["Otters doze.", "The heron that Tobo saw left in a hurry.", "Why?"])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("They were flirting dreadfully.", "_dreadful_a_to"), ("The picturebook fell.", "_picturebook_n_of")],
)
def test_a_word_of_the_lexicon_is_not_taken_for_an_unknown_one(parsers, text, wanted):
    assert wanted in [edge.label for edge, _ in parsers["eds"].parse(text).graph.predicates()]


def test_the_bundled_model_fits_its_budget():
    whole, generator = (sum(p.stat().st_size for p in (BUNDLED_MODEL / part).rglob("*")) for part in (".", "realizer"))
    assert whole - generator <= 60_000_000
    assert generator <= 20_000_000


@pytest.mark.parametrize(
    "call",
    [
        lambda treebank: hrgkit.Recipe(labels="Fine"),
        lambda treebank: hrgkit.Recipe(style="lexicalised"),
        lambda treebank: hrgkit.ParserOptions(device="gpu"),
        lambda treebank: hrgkit.TrainingOptions(graphs=["mrs"]),
        lambda treebank: hrgkit.extract([treebank], graph="EDS"),
        lambda treebank: hrgkit.extract([treebank], prune=True),
        lambda treebank: hrgkit.Evaluation("ours").breakdown("roles"),
    ],
)
def test_a_misspelled_choice_is_refused_with_the_right_ones(call, treebank):
    with pytest.raises(UsageError, match=r"must be \w+ or "):
        call(treebank)


def test_only_systems_scored_on_the_same_sentences_are_compared(treebank, held_out, extracted):
    one, other = (hrgkit.evaluate([each], [hrgkit.ParserOptions(extracted)])[0] for each in (treebank, held_out))
    with pytest.raises(UsageError, match="same sentences"):
        one.gain_over(other)


@pytest.mark.parametrize(
    ("text", "predicate", "constant"),
    [
        ("Seventy dogs barked.", "card", "70"),
        ("The tenth dog barked.", "ord", "10"),
        ("When a guest uses the interface, it looks like a cable.", "_interface_n_1", None),
    ],
)
def test_a_word_that_the_treebank_lacks_or_marks_up_has_its_predicate(parsers, text, predicate, constant):
    assert (predicate, constant) in [(node.predicate, node.carg) for node in parsers["eds"].parse(text).eds().nodes]


def test_the_rarest_pronoun_may_end_a_sentence(parsers):
    last = max(parsers["eds"].parse("Wash yourselves.").eds().nodes, key=lambda node: (node.cfrom, node.type == "x"))
    assert (last.predicate, last.properties["PERS"], last.properties["NUM"]) == ("pron", "2", "pl")
