"""Learning which node of a syntax tree adds each predicate, for treebanks whose predicates have no spans.

This is a hidden Markov model, as for word alignment (Vogel et al. 1996), trained by EM. The observations are an
analysis's predicates in their order, and the states are the *visits* of a walk around its tree: one to each leaf, and
one on entering and on leaving each phrase. A grammar appends predicates as it builds the tree, so the model mostly
moves forward. It learns what each lexical entry and construction adds, and which of them add nothing.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hrg.extraction.trees import Tree
from hrg.frameworks.naming import Naming
from hrg.hypergraph import Span

_ROUNDS, _UNORDERED_ROUNDS = 10, 2
_UNLIKE, _ALIKE = 1e-4, 0.5
"""The chance of a lemma or constant at a node whose name and text are not at all like it, and just like it."""
_TINY = 1e-4
_LEAF, _KINDS = 0, 5
"""The kinds of visit: to a leaf, and entering and leaving a phrase of one daughter or of more."""
_FIRST, _LATER, _FOLLOWED = range(3)
"""The layers of a posterior: that a predicate is the first of a visit, that it is not, and that it is not the last."""

_Doubles = NDArray[np.float64]
_Numbers = NDArray[np.intp]


class Binding(NamedTuple):
    """The predicates that share a quantified variable, by their places."""

    quantifier: int
    owner: int
    users: Sequence[int]


class Unaligned(NamedTuple):
    """A sentence with its tree, and its predicates with their constants in the order that the grammar gave."""

    text: str
    tree: Tree
    predicates: Sequence[tuple[str, str | None]]
    bindings: Sequence[Binding] = ()


class _Sentence(NamedTuple):
    """A sentence of `P` predicates and `V` visits, as numbers."""

    nodes: list[Tree]
    sources: _Numbers
    """`[V]`: the lexical entry or construction, together with the kind of the visit."""
    kinds: _Numbers
    classes: _Numbers
    """`[P]`: each predicate's part of speech, or the predicate itself if it has no lemma."""
    pairs: _Numbers
    """`[P, V]`: a number for each pair of a predicate and a source."""
    likeness: _Doubles
    """`[P, V]`: the chance of the lemma or the constant, by its spelling alone."""


def _visits(tree: Tree) -> list[tuple[Tree, int]]:
    visits, pending = [], [(tree, False)]
    while pending:
        node, leaving = pending.pop()
        visits.append((node, 1 + leaving + 2 * (len(node.children) > 1) if node.children else _LEAF))
        if node.children and not leaving:
            pending += [(node, True), *((child, False) for child in reversed(node.children))]
    return visits


@lru_cache(maxsize=1 << 15)
def _letter_pairs(text: str) -> frozenset[str]:
    letters = " " + "".join(filter(str.isalnum, text.lower()))
    return frozenset(letters[at : at + 2] for at in range(len(letters) - 1))


def spelling_likeness(name: str, word: str) -> float:
    """Return Dice's coefficient of the letter pairs of two strings, from 0 to 1."""
    one, other = _letter_pairs(name), _letter_pairs(word)
    return 0.0 if one.isdisjoint(other) else 2 * len(one & other) / (len(one) + len(other))


def _likeness(names: Sequence[str | None], nodes: Sequence[Tree], text: str) -> _Doubles:
    """Compare each lemma or constant with each leaf's entry and text."""
    dice = np.zeros((len(names), len(nodes)))
    named = [(row, name) for row, name in enumerate(names) if name]
    for column, node in enumerate(nodes):
        for spelling in () if node.children else (node.label.partition("_")[0], text[node.start : node.end]):
            for row, name in named:
                if found := spelling_likeness(name, spelling):
                    dice[row, column] = max(dice[row, column], found)
    likeness: _Doubles = _UNLIKE * (_ALIKE / _UNLIKE) ** dice
    likeness[[not name for name in names]] = 1
    return likeness


def _numbers(numbers: dict[Hashable, int], keys: Iterable[Hashable]) -> _Numbers:
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def _numbered(analyses: Sequence[Unaligned], naming: Naming) -> list[_Sentence]:
    sources: dict[Hashable, int] = {}
    classes: dict[Hashable, int] = {}
    predicates: dict[Hashable, int] = {}
    sentences = []
    for text, tree, own, _ in analyses:
        visits = _visits(tree)
        nodes = [node for node, _ in visits]
        numbers = _numbers(sources, ((node.label, kind) for node, kind in visits))
        parts = [(naming.split(label), label, constant) for label, constant in own]
        sentence = _Sentence(
            nodes,
            numbers,
            np.array([kind for _, kind in visits], np.intp),
            _numbers(classes, ((each.part_of_speech,) if each else label for each, label, _ in parts)),
            _numbers(predicates, own)[:, None] << 32 | numbers,
            _likeness([constant or (each.lemma if each else None) for each, _, constant in parts], nodes, text),
        )
        sentences.append(sentence)
    pairs = np.unique(np.concatenate([sentence.pairs.ravel() for sentence in sentences]))
    return [sentence._replace(pairs=pairs.searchsorted(sentence.pairs)) for sentence in sentences]


class _Counts:
    """What the posteriors of one round expect, layer by layer."""

    def __init__(self, sentences: Sequence[_Sentence], posteriors: Sequence[_Doubles]) -> None:
        sizes = np.max([(s.pairs.max(), s.classes.max(), s.sources.max()) for s in sentences], axis=0) + 1
        self._pairs, self._sources = np.zeros((3, sizes[0])), np.zeros((3, sizes[2]))
        self._classes = np.ones((3, sizes[1], _KINDS))
        for sentence, posterior in zip(sentences, posteriors, strict=True):
            for layer, chances in enumerate(posterior):
                np.add.at(self._pairs[layer], sentence.pairs.ravel(), chances.ravel())
                np.add.at(self._sources[layer], sentence.sources, chances.sum(axis=0))
                np.add.at(self._classes[layer], (sentence.classes[:, None], sentence.kinds), chances)
        self._seen = np.bincount(np.concatenate([sentence.sources for sentence in sentences]))
        self._kinds_seen = np.bincount(np.concatenate([s.kinds for s in sentences]), minlength=_KINDS) + sizes[1]
        self._kinds = self._classes.sum(axis=1)

    def chances(self, sentence: _Sentence, own: _Doubles) -> tuple[_Doubles, _Doubles]:
        """Return the chance that each visit adds anything, and in three layers those of each predicate there.

        The sentence's `own` posterior is left out, so that a rare word cannot claim all that is near it. What is usual
        for the kind of visit counts as one more observation.
        """
        same_source = (sentence.sources[:, None] == sentence.sources).astype(np.float64)
        same_predicate = (sentence.pairs[:, :1] == sentence.pairs[:, 0]).astype(np.float64)
        sources = np.maximum(self._sources[:, sentence.sources] - own.sum(axis=1) @ same_source, 0)
        pairs = np.maximum(self._pairs[:, sentence.pairs] - same_predicate @ own @ same_source, 0)
        classes, kinds = self._classes[:, sentence.classes[:, None], sentence.kinds], self._kinds[:, sentence.kinds]
        chances = (pairs + classes / kinds[:, None] * sentence.likeness) / (sources[:, None] + 1)
        usual = classes[_FOLLOWED] / (classes[_FIRST] + classes[_LATER])
        chances[_FOLLOWED] = (pairs[_FOLLOWED] + usual) / (pairs[_FIRST] + pairs[_LATER] + 1)
        others = self._seen[sentence.sources] - same_source.sum(axis=0)
        adds = (sources[_FIRST] + kinds[_FIRST] / self._kinds_seen[sentence.kinds]) / (others + 1)
        return adds.clip(_TINY, 1 - _TINY), chances


def _forward_backward(adds: _Doubles, chances: _Doubles, disorder: float) -> tuple[_Doubles, float]:
    """Return the posterior, and how many moves are expected to be out of order, which has the chance `disorder`."""
    first, later, stays = chances[_FIRST], chances[_LATER], chances[_FOLLOWED].clip(_TINY, 1 - _TINY)
    passed = np.concatenate([[0], np.log1p(-adds).cumsum()])
    between = np.exp(np.minimum(passed[None, :-1] - passed[1:, None], 0))
    anywhere = disorder * adds / adds.sum()
    moves = np.triu(between * adds, 1) * (1 - disorder) + anywhere
    posterior, scales, leaving = np.zeros_like(chances), np.empty(len(first)), np.ones(len(first) + 1)
    arriving, staying = np.exp(passed[:-1]) * adds * (1 - disorder) + anywhere, np.zeros_like(adds)
    for step in range(len(first)):
        posterior[_FIRST, step], posterior[_LATER, step] = arriving * first[step], staying * later[step]
        scales[step] = posterior[:, step].sum()
        here = posterior[:, step].sum(axis=0) / scales[step]
        staying = here * stays[step]
        arriving, leaving[step + 1] = (here - staying) @ moves, 1 - staying.sum()
    backward = (np.exp(passed[-1] - passed[1:]) * (1 - disorder) + disorder / adds.sum()) * (1 - stays[-1])
    backward /= here @ backward
    strays = 0.0
    for step in reversed(range(len(first))):
        backward = backward / scales[step]
        posterior[:, step] *= backward
        entered = first[step] * backward
        strays += leaving[step] * (anywhere @ entered)
        backward = (moves @ entered) * (1 - stays[step - 1]) + later[step] * backward * stays[step - 1]
    posterior[_FOLLOWED, :-1] = posterior[_LATER, 1:]
    return posterior, strays


def align(analyses: Sequence[Unaligned], naming: Naming) -> list[list[Span]]:
    """Return the likeliest span of each predicate of each analysis, which must have at least one.

    The first rounds pay no heed to order, as in IBM model 1.
    """
    sentences = _numbered(analyses, naming)
    posteriors = [np.zeros((3, *sentence.pairs.shape)) for sentence in sentences]
    disorder = 0.05
    for round_number in range(_ROUNDS):
        counts = _Counts(sentences, posteriors)
        strays = 0.0
        for number, sentence in enumerate(sentences):
            adds, chances = counts.chances(sentence, posteriors[number])
            if round_number < _UNORDERED_ROUNDS:
                posteriors[number][:] = chances[_FIRST] / chances[_FIRST].sum(axis=1, keepdims=True) / 2
            else:
                posteriors[number], stray = _forward_backward(adds, chances, disorder)
                strays += stray
        if strays:
            disorder = min(max(strays / sum(len(sentence.pairs) for sentence in sentences), _TINY), 1 - _TINY)
    return list(map(_spans, analyses, sentences, posteriors))


def _spans(analysis: Unaligned, sentence: _Sentence, posterior: _Doubles) -> list[Span]:
    """Choose each span. A quantifier whose variable stays inside its phrase, as in a compound, goes to a daughter."""
    chances = posterior[_FIRST] + posterior[_LATER]
    spans = np.array([node.span for node in sentence.nodes])
    same_span = (spans[:, None] == spans).all(axis=2)
    best = (chances * same_span[(chances @ same_span).argmax(axis=1)]).argmax(axis=1)
    nodes = [sentence.nodes[number] for number in best]
    found = [node.span for node in nodes]
    for quantifier, owner, users in analysis.bindings:
        if all(_holds(nodes[quantifier], nodes[user]) for user in users):
            daughters = (each.span for each in nodes[quantifier].children if _holds(each, nodes[owner]))
            found[quantifier] = next(daughters, found[quantifier])
    return found


def _holds(outer: Tree, inner: Tree) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end
