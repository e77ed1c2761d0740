import math
from collections import Counter

import pytest

import hrgkit
from grammar_io.shrg import reader
from hrg.grammar import Label
from hrg.metrics import mdl
from hrg.metrics.bootstrap import paired_interval
from hrg.metrics.edm import Match
from hrg.metrics.mdl import CodedValue, Message
from tests import toy


def test_a_spelling_costs_what_a_sequential_code_would():
    seen, cost = Counter(), 0.0
    for word in ["ab", "c", "ab", "ab", "c", "d"]:
        cost += math.log((seen.total() + 1) / (seen[word] or 1)) + (not seen[word]) * (len(word) + 1) * math.log(257)
        seen[word] += 1
    assert Message(Counter({CodedValue("word", word): n for word, n in seen.items()})).cost == pytest.approx(cost)


def test_a_value_new_to_its_context_is_sent_again_without_it():
    first, second = Label("A", 1), Label("B", 1)
    message = Message(Counter({CodedValue("word", "x", first): 3, CodedValue("word", "x", second): 1}))
    in_first, in_second, shared = (1, 1 / 2, 2 / 3), (1,), (1, 1 / 2)
    chance = math.prod([*in_first, *in_second, *shared]) / 257**2
    assert message.cost == pytest.approx(-math.log(chance))


def test_a_fitting_grammar_compresses_and_a_foreign_one_does_not(treebank, extracted):
    own = hrgkit.description_length(hrgkit.load_grammar(extracted), [treebank])
    foreign = hrgkit.description_length(reader.loads('S(a) -> "x" { p(a) }'), [treebank])
    fuzzy = hrgkit.description_length(hrgkit.extract([treebank], recipe=hrgkit.Recipe(trees="fuzzy")), [treebank])
    assert own["mdl"] == pytest.approx(own["grammar_cost"] + own["treebank_cost"], abs=0.02)
    assert own["baseline"] == foreign["baseline"] == fuzzy["baseline"]
    assert foreign["compression"] < 0 < fuzzy["compression"] < own["compression"]


def test_what_a_grammar_cannot_derive_is_paid_for(tmp_path, extracted):
    def cost(name):
        built = toy.Builder()
        profile = toy.write_profile(tmp_path / name, [built.clause(built.name(name), "doze")])
        return hrgkit.description_length(hrgkit.load_grammar(extracted), [profile])["treebank_cost"]

    assert cost("Zork") > cost("Ilka") + 4 * math.log(257)


def test_pruning_drops_only_what_does_not_pay():
    rare = "\n".join(f"P(a) -> W(a) W(b) {{ ARG{n}(a, b) }}" for n in range(2, 40))
    grammar = reader.loads(
        f'%extracted\nS(a) -> P(a) @ 88\nP(a) -> W(a) W(b) {{ ARG1(a, b) }} @ 50\n{rare}\nW(a) -> "x" @ 176'
    )
    pruned = mdl.prune(grammar)
    assert [rule.weight for rule in pruned.rules] == [88, 50, 176]
    uses = {rule: int(rule.weight) for rule in grammar.rules}
    before, after = (sum(mdl.lengths(each, uses, Message(), 0, 88)) for each in (grammar, pruned))
    assert after < before


def test_the_bootstrap_tells_a_steady_gain_from_noise():
    base = [Match(10, 10, 7)] * 60
    assert paired_interval(base, [Match(10, 10, 8)] * 60) == pytest.approx((10, 10))
    low, high = paired_interval(base, [Match(10, 10, 9), Match(10, 10, 5)] * 30)
    assert low < -3 and high > 3
