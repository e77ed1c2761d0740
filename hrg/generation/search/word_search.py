"""A beam search from left to right, in which each node is said at most once, and each that needs a word gets one.

The search is a coroutine: it yields a query and is sent the scorer's answer. So a caller can run those of many graphs
side by side, and have the network answer them together.
"""

import math
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple, TypeVar

import attrs
import numpy as np

from hrg.arrays import ints
from hrg.errors import LimitError, ModelError, NoParseError
from hrg.forest.packed import Budget
from hrg.generation.search.checks import FAULT, Checks, CheckState
from hrg.generation.search.choices import SentenceChoices
from hrg.generation.search.orthography import CASES
from hrg.generation.search.wording import NO_NODE
from hrg.scoring import WordQuery, WordScores

T = TypeVar("T")

_MOST_EMPTY = 6
"""The most words in a row that say no node."""
_OWED = -3.0
"""While the beam is chosen, the score of each needed word that a prefix still lacks."""


class BeamLimits(NamedTuple):
    width: int
    """The most prefixes of one length, and the most sentences."""
    margin: float
    """How far one may score below the best."""


class Hypothesis(NamedTuple):
    """A prefix of a sentence, or a whole one."""

    score: float
    """The scorer's, with `FAULT` for each fault."""
    words: tuple[int, ...]
    """Places among the choices."""
    styles: tuple[tuple[int, int], ...]
    """For each word, its case and whether it is glued. The scorer gives these a step late."""
    progress: CheckState
    empty: int = 0
    """How many of its last words say no node."""


def best_sentences(
    choices: SentenceChoices, checks: Checks, limits: BeamLimits, budget: Budget
) -> Generator[WordQuery, WordScores, list[Hypothesis]]:
    """Return sentences that say all the needed nodes, best first."""
    beam, parents, found = [Hypothesis(0.0, (), (), CheckState())], [0], list[Hypothesis]()
    needed = sum(1 << node for node in choices.nodes)
    costs = np.zeros(len(choices.words), np.float32)
    costs[list(choices.costs)] = list(choices.costs.values())
    while beam:
        budget.spend(len(beam))
        answer = yield WordQuery(choices.words, ints([each.words for each in beam]), ints(parents))
        answer = attrs.evolve(answer, scores=answer.scores + costs) if choices.costs else answer
        if beam[0].words:
            styles = zip(
                *([0] * len(beam) if own is None else own.tolist() for own in (answer.cases, answer.glued)), strict=True
            )
            beam = [each._replace(styles=(*each.styles, style)) for each, style in zip(beam, styles, strict=True)]
            for each, end in zip(beam, answer.scores[:, 0].tolist(), strict=True):
                if not needed & ~each.progress.said and each.score + end > _floor(found, limits):
                    faults = checks.faults(each.progress, each.words)
                    score = each.score + end + FAULT * (len(faults) - len(each.progress.faults))
                    found.append(each._replace(score=score, progress=each.progress._replace(faults=tuple(faults))))
                    found = sorted(found, key=lambda sentence: -sentence.score)[: limits.width]
        extended = _extended(beam, answer, choices, checks, limits, _floor(found, limits))
        parents, beam = [parent for parent, _ in extended], [each for _, each in extended]
    return [sentence for sentence in found if sentence.score >= found[0].score - limits.margin]


def _floor(found: list[Hypothesis], limits: BeamLimits) -> float:
    """Return the score that a sentence must beat."""
    if not found:
        return -math.inf
    return max(found[0].score - limits.margin, found[-1].score if len(found) == limits.width else -math.inf)


def _extended(
    beam: list[Hypothesis],
    answer: WordScores,
    choices: SentenceChoices,
    checks: Checks,
    limits: BeamLimits,
    floor: float,
) -> list[tuple[int, Hypothesis]]:
    """Return the best prefixes that are one word longer, each with its parent's place in the beam.

    Checks can only lower a score, so words are checked from the likeliest down, until no other could be kept.
    """
    merits = answer.scores.astype(np.float64)
    for row, each in zip(merits, beam, strict=True):
        owed = checks.owed(each.progress)
        row += each.score + _OWED * len(owed)
        for place in owed:
            row[place] -= _OWED
    merits[:, 0] = -np.inf
    kept: list[tuple[float, int, Hypothesis]] = []
    least = -math.inf
    for flat in np.argsort(-merits, axis=None):
        parent, place = divmod(int(flat), merits.shape[1])
        merit, (score, words, styles, before, empty) = merits.item(parent, place), beam[parent]
        if merit <= least or merit - _OWED * checks.most_owed <= floor:
            break
        node, score = choices.words[place].node, score + answer.scores.item(parent, place)
        if score <= floor or (empty >= _MOST_EMPTY if node == NO_NODE else before.said >> node & 1):
            continue
        progress = checks.after(before, place)
        penalty = FAULT * (len(progress.faults) - len(before.faults))
        longer = Hypothesis(score + penalty, (*words, place), styles, progress, empty + 1 if node == NO_NODE else 0)
        kept.append((merit + penalty, parent, longer))
        kept.sort(key=lambda entry: -entry[0])
        del kept[limits.width :]
        least = max(kept[0][0] - limits.margin, kept[-1][0] if len(kept) == limits.width else -math.inf)
    return [(parent, each) for merit, parent, each in kept if merit >= least and each.score > floor]


def side_by_side(
    searches: Sequence[Generator[WordQuery, WordScores, T]],
    answer: Callable[[list[int], list[WordQuery]], Sequence[WordScores]],
) -> list[T | LimitError | NoParseError]:
    """Run searches in step, and return what each returns or raises.

    `answer` is given the places of those that are still running, and their queries.
    """
    results: dict[int, T | LimitError | NoParseError] = {}
    answers: dict[int, WordScores | None] = dict.fromkeys(range(len(searches)))
    while answers:
        queries = {}
        for place, scores in answers.items():
            try:
                queries[place] = searches[place].send(scores) if scores else next(searches[place])
            except StopIteration as stop:
                results[place] = stop.value
            except (LimitError, NoParseError) as error:
                results[place] = error
        answers = dict(zip(queries, answer(list(queries), list(queries.values())) if queries else (), strict=True))
    return [results[place] for place in range(len(searches))]


def checked(answer: WordScores, query: WordQuery) -> WordScores:
    """Return a plug-in's answer, or raise `ModelError` if it breaks the protocol."""
    rows, choices = len(query.said), len(query.choices)
    cases, glued = (np.zeros(rows, np.int32) if each is None else ints(each) for each in (answer.cases, answer.glued))
    if np.shape(answer.scores) != (rows, choices) or not cases.shape == glued.shape == (rows,):
        raise ModelError(f"the scorer's answer does not have {rows} rows and scores for {choices} words")
    if not (np.less_equal(answer.scores, 1e-3).all() and 0 <= min(cases) <= max(cases) < len(CASES)):
        raise ModelError("the scorer gave a word a score that is above 0 or no number, or a case that does not exist")
    return WordScores(np.asarray(answer.scores), cases, glued)
