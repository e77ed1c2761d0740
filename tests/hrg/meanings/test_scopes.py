import math
from itertools import islice, permutations

import pytest
from hypothesis import given, settings

from grammar_io.delphin.mrs import to_mrs
from grammar_io.graphs.meanings import scope_readings
from grammar_io.graphs.records import GraphRecord
from hrg.errors import NoReadingError
from tests.hrg.meanings.graphs import dmrs, scoped_graphs, stored


def readings(graph):
    return scope_readings(GraphRecord(graph), lambda: to_mrs(graph))


def brute_force(structure):
    """Yield each way to put labels into holes that is a tree, obeys every qeq and binds every variable."""
    scopes = structure.scopes()[1]
    handles = {label: [v for each in own for v in each.args.values() if v[0] == "h"] for label, own in scopes.items()}
    taken = {handle for own in handles.values() for handle in own}
    holes = [structure.top, *sorted(taken - scopes.keys())]
    binders = {each.iv: each for each in structure.rels if each.is_quantifier()}
    bodies = {each.label: each.args["BODY"] for each in binders.values()}

    def is_qeq(plugging, hole, label):
        while plugging[hole] in bodies:
            hole = bodies[plugging[hole]]
        return plugging[hole] == label

    for labels in permutations(sorted(scopes.keys() - taken)):
        plugging = dict(zip(holes, labels, strict=True))
        reached = [(plugging[structure.top], set())]
        for label, outer in reached:
            bound = outer | {each.iv for each in scopes[label] if each.is_quantifier()}
            if any(v in binders and v not in bound for each in scopes[label] for v in each.args.values()):
                reached.clear()
                break
            reached += [(plugging.get(handle, handle), bound) for handle in handles[label]]
        if len(reached) == len(scopes) and all(is_qeq(plugging, each.hi, each.lo) for each in structure.hcons):
            yield plugging


@settings(max_examples=250)
@given(scoped_graphs())
def test_the_readings_are_those_that_brute_force_finds(graph):
    expected = sorted(sorted(each.items()) for each in brute_force(to_mrs(graph)))
    if not expected:
        with pytest.raises(NoReadingError, match="outscope"):
            readings(graph)
        return
    found = readings(graph)
    assert found.count == len(found) == len(expected)
    assert sorted(sorted(each.plugging.items()) for each in found) == expected


def nouns(holders):
    """Return a verb with a quantified noun on each of these nodes. Noun n is node 2n + 1."""
    predicates = [("_see_v_1", "e"), *[("_dog_n_1", "x"), ("_a_q", None)] * len(holders)]
    links = [(holder, f"ARG{n}/NEQ", 2 * n + 1) for n, holder in enumerate(holders)]
    return dmrs(predicates, links + [(2 * n + 2, "RSTR/H", 2 * n + 1) for n in range(len(holders))])


def test_forty_quantifiers_are_counted_and_listed_lazily():
    flat, chain = readings(nouns([0] * 40)), readings(nouns([0, *range(1, 78, 2)]))
    assert flat.count == math.factorial(40)
    assert chain.count == math.comb(80, 40) // 41
    assert len({repr(each) for each in islice(flat, 5)}) == 5


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("Every dog chased a cat.", ["_every_q", "_a_q"]),
        ("A dog did not chase every cat.", ["_a_q", "neg", "_every_q"]),
        ("No dog barks if it rains.", ["_if_x_then", "_no_q"]),
    ],
)
def test_the_surface_order_comes_first(text, order):
    first = repr(next(iter(readings(stored()[text].graph))))
    assert sorted(order, key=first.index) == order


def test_a_reading_is_a_resolved_mrs():
    wide, narrow = readings(stored()["Every dog chased a cat."].graph)
    resolved = narrow.mrs()
    assert not resolved.hcons
    assert [each.predicate for each in resolved.rels if each.label == resolved.top] == ["_a_q"]
    assert (wide.logic()[:3], narrow.logic()[:6]) == ("all", "exists")


@pytest.mark.parametrize(
    ("links", "reason"),
    [
        ([(2, "RSTR/H", 1), (0, "ARG2/H", 3)], "_a_q at 8 binds nothing"),
        ([(2, "RSTR/H", 1), (0, "ARG1/NEQ", 1)], "_rain_v_1 at 12 is in no argument's scope"),
        ([(2, "RSTR/H", 1), (0, "ARG1/NEQ", 1), (0, "ARG2/H", 3), (1, "ARG1/H", 3)], "_rain_v_1 at 12 .* two places"),
    ],
)
def test_an_mrs_without_a_reading_says_why(links, reason):
    with pytest.raises(NoReadingError, match=reason):
        readings(dmrs([("_see_v_1", "e"), ("_dog_n_1", "x"), ("_a_q", None), ("_rain_v_1", "e")], links))
