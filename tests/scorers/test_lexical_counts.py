import pytest

from hrg.compiled.lexicon import Lexicon
from hrgkit.options import find_source
from scorers.lexical_counts import LexicalCounts
from scorers.neural.model import Model


@pytest.mark.parametrize(("word", "wrong"), [("scared", {"scar"}), ("scarred", set()), ("hoped", {"hop"})])
def test_a_stem_that_lacks_a_form_yields_to_one_that_has_it(word, wrong):
    tables = Model(find_source("english")).tables
    counts, lexicon = LexicalCounts(tables), Lexicon.of(tables)
    entries = lexicon.entries(word, True)
    rules = [rule for label in range(len(tables.labels)) for rule in lexicon.rules(entries, label)]
    places, lexemes, rows = counts.evidence(word, rules)
    lemmas = {lexemes[places.index(place)].split("_")[1] for place in counts.misspelled(word, places, lexemes, rows)}
    assert lemmas == wrong
