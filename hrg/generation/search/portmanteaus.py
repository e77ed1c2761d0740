"""Words that say several predicates at once, as *somewhere* and *twice* do."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hrg.generation.search.rule_index import RuleIndex
from hrg.generation.search.wording import Wording, lexeme_of
from hrg.hypergraph import Edge
from hrg.memo import memoized

_LEAST_USES = 2

Predicate = tuple[str, str | None]
"""A label, and its constant in lower case."""


def predicate_of(edge: Edge) -> Predicate:
    return edge.label, edge.constant and edge.constant.lower()


class Portmanteau(NamedTuple):
    """A word that the treebank gives to one predicate."""

    text: str
    others: frozenset[Predicate]
    """What one of its rules says besides."""


class Portmanteaus:
    """However rare such a word is among those of its predicate, a graph that has all that it says may need it."""

    def __init__(self, wording: Wording, index: RuleIndex) -> None:
        self._wording, self._index = wording, index
        self._of = memoized(self._find, 1 << 14)

    def fitting(self, edges: Sequence[Edge]) -> list[list[Portmanteau]]:
        """Return, for each of a graph's predicates, its words whose other predicates the graph has too."""
        present = set(map(predicate_of, edges))
        return [[each for each in self._of(edge.label, edge.constant) if each.others <= present] for edge in edges]

    def _find(self, label: str, constant: str | None) -> list[Portmanteau]:
        """Only numerals, names and words that do not inflect are looked up. The morphology knows the others."""
        edge, named = Edge(label, (), constant), self._wording.naming.split(label)
        if constant is None and (named is None or len(self._index.morphology.paradigm(named.part_of_speech)) > 1):
            return []
        seen, own = self._wording.forms.get(lexeme_of(edge), {}), predicate_of(edge)
        texts = [text for text, count in seen.items() if count >= _LEAST_USES and text[-1].isalnum()]
        bodies = ((text, frozenset(body.predicates)) for text in texts for body in self._index.words(text, label))
        return list(dict.fromkeys(Portmanteau(text, said - {own}) for text, said in bodies if {own} < said))


def saying_more(portmanteaus: Sequence[Portmanteau], usual: Iterable[str]) -> list[str]:
    """Return those that say what none of a predicate's `usual` words, which are in lower case, can."""
    known = set(usual) if portmanteaus else ()
    covered = {each.others for each in portmanteaus if each.text.lower() in known}
    return [each.text for each in portmanteaus if each.others not in covered]
