"""The words that senses absorb: `_turn_v_on` adds nothing for *on*, but hardly ever stands without it.

The networks have mostly learned that. The penalty stays because removing it was measured to lose whole MRSs on the
development data, and to win none.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from hrg.frameworks.naming import Naming

_OFTEN_ABSENT = 0.25
"""A word that is absent more often is optional, as *to* is for `_say_v_to`."""
_DOUBT = 3.0
"""How many uses of a predicate it takes to count as much as those of all lemmas."""


class Absorbed(NamedTuple):
    word: str
    absence: float
    """The log-probability that a sentence has the predicate and not the word."""


def _named(predicate: str, naming: Naming) -> list[tuple[str, str]]:
    """Return each word that a predicate may name beside its own, with its key.

    `_take_v_x-off` may name `x` and `off`, as a verb. Without a part of speech, the lemma names them: `take-off-07`.
    """
    found = naming.split(predicate) if predicate[-1:].isalpha() or "-" in predicate else None
    if found is None or found.is_unknown:
        return []
    named = found.sense.split("-") if found.part_of_speech else found.lemma.split("-")[1:]
    return [(word, f"{found.part_of_speech} {word}") for word in named if word.isalpha()]


def learn_absences(sentences: Iterable[tuple[Collection[str], Iterable[str]]], naming: Naming) -> dict[str, float]:
    """From sentences' words, in lower case, and their predicates, make the table that `absorbed` reads.

    Its keys are a part of speech and a word, and those followed by a predicate that has a rate of its own.
    """
    uses: Counter[tuple[str, str]] = Counter()
    absent: Counter[tuple[str, str]] = Counter()
    for words, predicates in sentences:
        for predicate in predicates:
            for word, key in _named(predicate, naming):
                uses[key, predicate] += 1
                absent[key, predicate] += word not in words
    lemmas = Counter(key for key, _ in uses)
    shares: dict[str, float] = dict.fromkeys(lemmas, 0.0)
    for (key, predicate), count in uses.items():
        shares[key] += absent[key, predicate] / count
    totals: Counter[str] = Counter()
    for (key, _), count in uses.items():
        totals[key] += count
    usual = {key: shares[key] / count + 0.5 / (totals[key] + 1) for key, count in lemmas.items()}
    rates = {key: rate for key, rate in usual.items() if rate < _OFTEN_ABSENT}
    for (key, predicate), count in uses.items():
        rate = (absent[key, predicate] + _DOUBT * usual[key]) / (count + _DOUBT)
        if key in rates or rate < _OFTEN_ABSENT:
            rates[f"{key} {predicate}"] = rate
    return {key: round(math.log(rate), 2) if rate < _OFTEN_ABSENT else 0.0 for key, rate in sorted(rates.items())}


def absorbed(predicate: str, absences: Mapping[str, float], naming: Naming) -> Absorbed | None:
    """Return the word that a predicate needs, if there is one."""
    for word, key in _named(predicate, naming):
        if absence := absences.get(f"{key} {predicate}", absences.get(key)):
            return Absorbed(word, absence)
    return None
