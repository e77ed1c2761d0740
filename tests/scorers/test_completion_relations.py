import hrgkit
from hrgkit.options import find_source
from scorers.completion.context import Context, phrases
from scorers.completion.relations import features
from scorers.neural.model import Model


def test_bounds_on_the_completion_change_none_of_its_facts():
    relations = Model(find_source(None)).completion.relations
    texts = ["The cake was eaten by Kim.", "Bagels, Kim likes.", "If it rains, the game that we planned is called off."]
    found = []
    for parse in hrgkit.Parser.load(graph="dmrs").parse_all(texts):
        context = Context(parse.graph, parse.text, phrases(parse.derivation, parse.tokens))
        likely = [
            each[0]
            for each in relations.candidates(context, ())
            if sum(relations.weights[each[1].family].get(name, 0) for name in {"", *features(context, each)}) > 0
        ]
        assert relations.facts(context, ()) == likely
        found += likely
    assert found
