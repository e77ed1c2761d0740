"""DM: an EDS as dependencies between words (Ivanova et al. 2012), as the SemEval tasks distributed them.

Each predicate that stands for a word goes to its token. A construction's predicate becomes an edge between its two
arguments, or vanishes. A coordination is headed by its first conjunct.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

from hrg.errors import FormatError
from hrg.frameworks.delphin import MODIFIED, is_conjunction
from hrg.frameworks.meanings import vocabulary
from hrg.frameworks.meanings.nodes import EP, Nodes
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.text.tokens import Token

_PENN_TOKEN = re.compile(
    r"""
      (?:https?://|www\.)\S*[\w/] | \w+(?=n['’]t\b) | n['’]t\b | \bcan(?=not\b) | (?<=\S)['’](?:s|d|m|re|ve|ll)\b
    | \.\.\. | --+ | `` | ''
    | \w+ (?: (?:[-/&.@] | (?<=\d)[,:](?=\d) | ['’](?!(?:s|d|m|re|ve|ll)\b)) \w+ )*
      (?: \.(?!\.|\W*$) | (?<=\.\w)\. )?
    | \S
    """,
    re.IGNORECASE | re.VERBOSE,
)
_RELATIONS = {
    "appos": "appos",
    "compound": "compound",
    "compound_name": "compound",
    "loc_nonsp": "loc",
    "loc_sp": "loc",
    "measure": "measure",
    "of_p": "of",
    "parenthetical": "paren",
    "poss": "poss",
    "subord": "subord",
    "temp_loc_x": "temp",
    "unspec_manner": "manner",
}
"""The label of the edge from `ARG2` to `ARG1`."""
_ROLE_NAMES = {
    "neg": {"ARG1": "neg"},
    "part_of": {"ARG1": "part"},
    **{label: {"ARG1": "comp", "ARG2": "than"} for label in ("comp", "more_comp", "_more_x_comp")},
    **{label: {"ARG1": "comp_less", "ARG2": "than"} for label in ("comp_less", "_less_x_comp")},
    **{
        label: {"ARG1": f"comp_{word}"}
        for word in ("so", "too", "enough")
        for label in (f"comp_{word}", f"_{word}_x_comp")
    },
}
"""The words whose edges are not named for their roles, by their predicates in ERG 1214 and in later versions."""
_CONJUNCTS = (("L-HNDL", "L-INDEX", "ARG1"), ("R-HNDL", "R-INDEX", "ARG2"))


def dm_graph(nodes: Nodes, start: int = 0) -> tuple[AlignedGraph, tuple[Token, ...]]:
    """Return a graph with a node for each word that has a predicate, and the Penn tokens of the text from `start`.

    Raises `FormatError` without a text.
    """
    if not nodes.text:
        raise FormatError("DM is a graph over words, and this one has no sentence")
    found = _PENN_TOKEN.finditer(nodes.text, start)
    tokens = tuple([Token(each[0], *each.span()) for each in found])
    words = _Words(nodes, tokens)
    links: dict[tuple[int, int], str] = {}
    for source, label, target in words.edges():
        if source is not None and target is not None and source != target:
            links.setdefault((source, target), label)
    is_negated = nodes.top and nodes.top.label == vocabulary.NEGATION
    top = words.token(nodes.top.roles.get(MODIFIED) if nodes.top and is_negated else nodes.top)
    used = sorted({place for pair in links for place in pair}.union([] if top is None else [top]))
    number = {place: at for at, place in enumerate(used)}
    edges = [words.predicate(place, number[place]) for place in used]
    edges += [Edge(label, (number[source], number[target])) for (source, target), label in links.items()]
    spans = (*[(tokens[place].start, tokens[place].end) for place in used], *[None] * len(links))
    return AlignedGraph(Hypergraph(len(used), tuple(edges), () if top is None else (number[top],)), spans), tokens


def _conjuncts(node: EP) -> list[EP | None]:
    return [next((node.roles[role] for role in roles if role in node.roles), None) for roles in _CONJUNCTS]


class _Words:
    """The token of each node."""

    def __init__(self, nodes: Nodes, tokens: tuple[Token, ...]) -> None:
        self._nodes, self._tokens = nodes, tokens
        starts, ends = [token.start for token in tokens], [token.end for token in tokens]
        self._places: dict[EP, list[int]] = {}
        self.heads: dict[int, EP] = {}
        """The predicate that names each token."""
        for node in nodes:
            if node.label not in _RELATIONS and node.span and (node.is_word or node.label in _ROLE_NAMES):
                covered = range(bisect_right(ends, node.span[0]), bisect_right(starts, node.span[1] - 1))
                places = [place for place in covered if any(map(str.isalnum, tokens[place].text))] or list(covered[:1])
                if len(places) == 2 and tokens[places[1]].text.lower() in ("n't", "n’t", "not"):
                    places = places[1:] if node.label == vocabulary.NEGATION else places[:1]
                if places:
                    self._places[node] = places
                    self.heads |= {place: node for place in places if node.is_word or place not in self.heads}

    def predicate(self, place: int, number: int) -> Edge:
        node = self.heads[place]
        frame = "_".join(filter(None, (node.part_of_speech, node.sense.replace("unknown", "").strip("1234567890"))))
        word = self._tokens[place].text
        lemma = word if node.constant else node.lemma.replace(" ", "+") if node.part_of_speech else word.lower()
        return Edge(lemma, (number,), None, (("frame", frame or node.label),))

    def token(self, node: EP | None) -> int | None:
        """Return the token that an edge to this node ends at."""
        seen = set()
        while node and node not in seen:
            seen.add(node)
            if is_conjunction(node.label) and (left := _conjuncts(node)[0]):
                node = left
            elif node.label in _RELATIONS:
                node = node.roles.get("ARG2")
            elif node not in self._places:
                node = node.roles.get(MODIFIED) or node.roles.get("ARG")
        return self._places[node][-1] if node in self._places else None

    def edges(self) -> Iterator[tuple[int | None, str, int | None]]:
        """Yield each dependency, with `None` for an end that has no token."""
        for node in self._nodes:
            roles, places = node.roles, self._places.get(node)
            left, right = _conjuncts(node) if is_conjunction(node.label) else (None, None)
            if left:
                yield self.token(left), node.label.removeprefix("implicit_"), self.token(right)
            elif node.label in _RELATIONS:
                yield self.token(roles.get("ARG2")), _RELATIONS[node.label], self.token(roles.get(MODIFIED))
            elif node.label in ("times", "plus"):
                yield self.token(roles.get("ARG2")), node.label, self.token(roles.get("ARG3"))
            elif places:
                names = _ROLE_NAMES.get(node.label, {})
                for role, target in {"ARG2": right}.items() if right else roles.items():
                    yield places[-1], names.get(role, role), self.token(target)
                yield from [(places[-1], "mwe", place) for place in places[:-1]]
