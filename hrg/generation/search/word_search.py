"""A beam search from left to right, in which each node is said at most once, and each that needs a word gets one."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import ints
from hrg.errors import ModelError
from hrg.forest.packed import Budget
from hrg.generation.search.detours import Style, WordLattice
from hrg.generation.search.orthography import CASES, Written
from hrg.generation.search.wording import NO_NODE
from hrg.scoring import WordChoice, WordQuery, WordScores, WordState

_MOST_EMPTY = 6
"""So many words in a row may say no node."""
_MET = 4
"""A lattice hears of so many beginnings for each that the beam keeps."""
MISSING_WORD = -3.0
"""The score of leaving out a word that a verb selects. A lower one forces the word in where it does not belong."""


class Needs(NamedTuple):
    """What a sentence has to say."""

    nodes: Collection[int]
    words: Sequence[Sequence[int]] = ()
    """Places among the choices. It should have one word of each list."""


class Proposal(NamedTuple):
    """A whole sentence."""

    score: float
    words: list[Written]


def best_sentences(
    state: WordState,
    choices: Sequence[WordChoice],
    needs: Needs,
    width: int,
    margin: float,
    budget: Budget,
    detours: int = 0,
) -> list[Proposal]:
    """Return sentences that say all the needed nodes, best first, down to `margin` below the best.

    With `detours`, beginnings that can go on alike are merged, and so many detours of the best sentence are added.
    """
    lattice = WordLattice([choice.node for choice in choices])
    nodes = ints([choice.node for choice in choices])
    is_empty, is_needed = nodes == NO_NODE, np.isin(nodes, list(needs.nodes))
    settles = np.array([np.isin(np.arange(len(choices)), own) for own in needs.words], bool).reshape(-1, len(choices))
    is_owed = np.ones((1, len(settles)), bool)
    said, styles = np.zeros((1, 0), np.int32), np.zeros((1, 0, 2), np.int32)
    totals, parents = np.zeros(1), ints([0])
    is_open = np.ones((1, len(choices)), bool)
    found: list[Proposal] = []
    floor = -np.inf
    while len(said):
        budget.spend(len(said))
        answer = _checked(state.words(WordQuery(choices, said, parents)), len(said), len(choices))
        if said.shape[1]:
            styles = np.concatenate([styles, np.stack([answer.cases, answer.glued], 1)[:, None]], 1)  # type: ignore[list-item]
        scores = np.where(is_open, totals[:, None] + answer.scores, -np.inf)
        if said.shape[1] >= _MOST_EMPTY:
            scores[np.ix_(is_empty[said[:, -_MOST_EMPTY:]].all(1), is_empty & (np.arange(len(choices)) > 0))] = -np.inf
        penalties = MISSING_WORD * (is_owed.astype(float) @ ~settles)
        scores[:, 0] += penalties[:, 0]
        for place in np.flatnonzero(~(is_open & is_needed).any(1) & (scores[:, 0] > floor)) if said.shape[1] else ():
            found.append(_candidate(choices, float(scores[place, 0]), said[place].tolist(), styles[place].tolist()))
            if detours:
                lattice.end(found[-1].score, int(place), styles[place, -1].tolist())
        found.sort(key=lambda candidate: -candidate.score)
        del found[width:]
        if found:
            floor = max(found[0].score - margin, found[-1].score if len(found) == width else -np.inf)
        scores[:, 0] = -np.inf
        most = _MET * width if detours else width
        best = np.argpartition(-(scores + penalties), min(most, scores.size - 1), axis=None)[:most]
        best = np.sort(best[scores.flat[best] > floor])
        if detours:
            best = best[np.argsort(-scores.flat[best], kind="stable")]
            offers = [(scores.item(each), *divmod(each, len(choices))) for each in best.tolist()]
            best = best[lattice.advance(offers, styles[:, -1].tolist() if said.shape[1] else [()], width)]
        parents, chosen = map(ints, np.divmod(best, len(choices)))
        said, styles, totals = np.column_stack([said[parents], chosen]), styles[parents], scores.flat[best]
        is_open = is_open[parents] & (is_empty | (nodes != nodes[chosen, None]))
        is_owed = is_owed[parents] & ~settles.T[chosen]
    found += [_candidate(choices, *detour) for detour in lattice.detours(detours)]
    found.sort(key=lambda candidate: -candidate.score)
    return [candidate for candidate in found if candidate.score >= found[0].score - margin]


def _candidate(choices: Sequence[WordChoice], score: float, words: Sequence[int], styles: Sequence[Style]) -> Proposal:
    pairs = zip([choices[word] for word in words], styles, strict=True)
    return Proposal(score, [Written(each.node, CASES[case](each.text), bool(glued)) for each, (case, glued) in pairs])


def _checked(answer: WordScores, beginnings: int, choices: int) -> WordScores:
    cases, glued = (np.zeros(beginnings, np.int32) if each is None else each for each in (answer.cases, answer.glued))
    if np.shape(answer.scores) != (beginnings, choices) or not np.shape(cases) == np.shape(glued) == (beginnings,):
        raise ModelError(f"the scorer's answer does not have {beginnings} rows and scores for {choices} words")
    if not (np.less_equal(answer.scores, 1e-3).all() and 0 <= min(cases) <= max(cases) < len(CASES)):
        raise ModelError("the scorer gave a word a score that is above 0 or no number, or a case that does not exist")
    return WordScores(answer.scores, cases, glued)
