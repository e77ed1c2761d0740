"""Graphs for the tests of the views: random DMRSs, and stored parses of a few sentences."""

from functools import cache
from pathlib import Path

from hypothesis import strategies as st

from grammar_io import pairs
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph

STORED = Path(__file__).with_name("parses.txt")
"""Sentences with the DMRS that a bundled model gave each, so that these tests do not depend on today's."""


@cache
def stored():
    return {record.text: record for record in pairs.load_graphs(STORED.read_text("utf-8"), "plain", "parses", "dmrs")}


def dmrs(predicates, links, starts=None):
    """`predicates` are pairs of a name and a sort, and the first is the top."""
    edges = [Edge(name, (n,), None, (("type", sort),) if sort else ()) for n, (name, sort) in enumerate(predicates)]
    spans = [(4 * start, 4 * start + 3) for start in starts or range(len(edges))]
    edges += [Edge(label, (source, target)) for source, label, target in links]
    return AlignedGraph(Hypergraph(len(predicates), tuple(edges), (0,)), (*spans, *[None] * len(links)))


@st.composite
def scoped_graphs(draw):
    """Up to seven scopes, each with any of the variables as its arguments. No quantifier is vacuous."""
    predicates, links, holders, nouns = [("_v0_v_1", "e")], [], [0], []

    def link(source, post, target):
        links.append((source, f"ARG{sum(each[0] == source for each in links) + 1}/{post}", target))

    for is_noun in draw(st.lists(st.booleans(), max_size=4).filter(lambda kinds: len(kinds) + sum(kinds) <= 6)):
        holder, node = draw(st.sampled_from(holders)), len(predicates)
        holders.append(node)
        if is_noun:
            predicates += [(f"_n{node}_n_1", "x"), (draw(st.sampled_from(["_every_q", "_a_q", "_no_q"])), None)]
            links.append((node + 1, "RSTR/H", node))
            nouns.append(node)
        else:
            predicates.append((f"_v{node}_v_1", "e"))
        link(holder, "NEQ" if is_noun else draw(st.sampled_from(["H", "H", "HEQ"])), node)
    for _ in range(draw(st.integers(0, 3)) if nouns else 0):
        if (holder := draw(st.sampled_from(holders))) != (noun := draw(st.sampled_from(nouns))):
            link(holder, "NEQ", noun)
    return dmrs(predicates, links, draw(st.permutations(range(len(predicates)))))


_NAMES = [
    "_dog_n_1",
    "_see_v_1",
    "_be_v_id",
    "_be_v_there",
    "_can_v_modal",
    "neg",
    "_and_c",
    "_or_c",
    "_nor_c",
    "implicit_conj",
    "_if_x_then",
    "_because_x",
    "_big_a_1",
    "_in_p",
    "compound",
    "appos",
    "named",
    "pron",
    "card",
    "nominalization",
    "unknown",
    "subord",
    "_almost_a_1",
    "_un-_a_neg",
]


@st.composite
def any_graphs(draw):
    """Trees of the predicates that the views treat apart, with a few more links. Few of them make sense."""
    size = draw(st.integers(1, 7))
    predicates = [(draw(st.sampled_from(_NAMES)), draw(st.sampled_from("eex"))) for _ in range(size)]
    ends = [(draw(st.integers(0, node - 1)), node)[:: draw(st.sampled_from([1, -1]))] for node in range(1, size)]
    ends += draw(st.lists(st.tuples(st.integers(0, size - 1), st.integers(0, size - 1)), max_size=2))
    roles = {}
    for source, target in ends:
        posts = ["NEQ", "EQ"] if predicates[target][1] == "x" else ["H", "EQ"] if source < target else ["EQ"]
        roles[source, draw(st.sampled_from(["ARG1", "ARG2"]))] = draw(st.sampled_from(posts)), target
    links = [(source, f"{role}/{post}", target) for (source, role), (post, target) in roles.items()]
    for node in [node for node, (_, sort) in enumerate(predicates) if sort == "x"]:
        links.append((len(predicates), "RSTR/H", node))
        predicates.append((draw(st.sampled_from(["udef_q", "_the_q", "_no_q", "_any_q", "_most_q"])), None))
    return dmrs(predicates, links)
