"""Learning the spelling of one inflection from pairs of a stem and its form."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache

from hrg.morphology import Rewriter, short_pattern
from hrg.spelling import Marker, change, marker
from hrg.text import forms

_ANY = "{1}"
_CONTEXT = 3
"""How many letters beside an affix may decide its spelling."""
_LEAST_GAIN, _LEAST_BOLD_GAIN = 2, 10
"""How many more stems a pattern must get right than wrong. A bold one changes the stem or the affix, as *-men* does."""
_MANY_STEMS = 100
"""Among fewer, no pattern is bold."""
_AGREEMENT = 0.6

Pair = tuple[str, str]
"""A stem and its form, or a pattern for each."""


@lru_cache(maxsize=1 << 16)
def pattern(stem: str, form: str) -> tuple[Pair, Marker] | None:
    """Return the most general patterns that turn a stem of one word into its form, and what marks the form."""
    found = None if forms.marks(stem) or forms.marks(form[0] + form[-1]) else change(form, stem)
    if found is None or (mark := marker(found)) == Marker():
        return None
    start = "" if found.shape == forms.FORM else _ANY
    patterns = (start + found.replacement, start + found.ending)
    return (patterns, mark._replace(prefix=mark.prefix[:2])) if forms.rewrite(stem, *patterns) == form else None


def _in_context(stem: str, patterns: Pair, *, prefixed: bool) -> Iterator[Pair]:
    """Yield the patterns with ever more of the stem's letters beside the affix: `{1}ped`, `{1}pped`, `{1}opped`."""
    core = forms.rewrite(stem, patterns[0], _ANY) or ""
    for size in range(min(_CONTEXT + 1, len(core))):
        wider = core[:size] + _ANY if prefixed else _ANY + core[len(core) - size :]
        yield patterns[0].replace(_ANY, wider), patterns[1].replace(_ANY, wider)


def _doubling(pairs: Iterable[Pair]) -> dict[str, str]:
    """Return the patterns of the short stems whose last letter is mostly doubled."""
    targets: dict[str, Counter[str]] = defaultdict(Counter)
    for stem, form in pairs:
        if form.startswith(stem) and form != stem and (source := short_pattern(stem)):
            targets[source][source + form[len(stem) :]] += 1
    usual = {source: own.most_common(1)[0][0] for source, own in sorted(targets.items())}
    return {source: target for source, target in usual.items() if target.startswith(source + source[-1])}


def learn_patterns(pairs: Collection[Pair], usual: Marker, *, backwards: bool = False) -> dict[str, str]:
    """Return a decision list from stems to forms, or `backwards`. Shorter patterns are tried out first."""
    examples: list[Pair] = []
    candidates: dict[str, Counter[str]] = defaultdict(Counter)
    bold = set()
    learned = {} if backwards else _doubling(pairs)
    for stem, form in pairs:
        if short_pattern(stem) not in learned and (found := pattern(stem, form)):
            examples.append((form, stem) if backwards else (stem, form))
            for each in _in_context(stem, found[0], prefixed=bool(usual.prefix)):
                source, target = each[::-1] if backwards else each
                candidates[source][target] += 1
                if len(pairs) >= _MANY_STEMS and (found[1] != usual or not (usual.prefix or form.startswith(stem))):
                    bold.add((source, target))
    is_right = [False] * len(examples)
    by_affix = _by_affix(examples)
    for source in sorted(candidates, key=len):
        [(target, count)] = candidates[source].most_common(1)
        if count < _LEAST_GAIN:
            continue
        prefix, suffix = forms.affixes(source)
        near = by_affix.get(_ANY + suffix[-_CONTEXT:] if suffix else prefix[:_CONTEXT] + _ANY, ())
        tried = ((n, forms.rewrite(examples[n][0], source, target)) for n in near if examples[n][0].endswith(suffix))
        results = {n: result == examples[n][1] for n, result in tried if result}
        gain = sum(right - is_right[n] for n, right in results.items())
        if gain >= (_LEAST_BOLD_GAIN if (source, target) in bold else _LEAST_GAIN):
            learned[source] = target
            for n, right in results.items():
                is_right[n] = right
    return learned


def _by_affix(examples: Iterable[Pair]) -> dict[str, list[int]]:
    """Index words by their first and their last letters."""
    found = defaultdict(list)
    for number, (word, _) in enumerate(examples):
        sizes = range(1, _CONTEXT + 1)
        for key in {_ANY, *(_ANY + word[-size:] for size in sizes), *(word[:size] + _ANY for size in sizes)}:
            found[key].append(number)
    return found


class Alternations:
    """The stems of one suffix, which alternate before it as they may before another.

    Few adjectives are seen with *-est*, but *stopped* shows that *fattest* doubles its consonant.
    """

    def __init__(self, pairs: Mapping[str, str]) -> None:
        self._suffix = suffix = _suffix(pairs)
        suffixed = ((stem, form) for stem, form in pairs.items() if suffix and form.endswith(suffix))
        self._pairs = {stem: form for stem, form in suffixed if form.removesuffix(suffix).startswith(stem[:-1])}
        self._inflect = Rewriter(learn_patterns(self._pairs.items(), Marker(last_letter=suffix[-1:])))

    def lent(self, pairs: Mapping[str, str]) -> dict[str, str]:
        """Return its stems with the suffix of `pairs`, but none with a last letter where the two suffixes differ."""
        own, agreeing = _suffix(pairs), defaultdict[str, list[bool]](list)
        for stem, form in pairs.items() if own else ():
            agrees = (self._inflect(stem) or "").removesuffix(self._suffix) + own == form
            agreeing[stem[-1]] += [agrees] if form.endswith(own) else []
            agreeing[""] += [agrees] if form.endswith(own) and form != stem + own else []
        refused = {letter for letter, votes in agreeing.items() if sum(votes) < _AGREEMENT * len(votes)}
        if "" in refused or not agreeing[""]:
            return {}
        return {s: form.removesuffix(self._suffix) + own for s, form in self._pairs.items() if s[-1] not in refused}


def _suffix(pairs: Mapping[str, str]) -> str:
    """Return the longest ending that nearly all the forms have."""
    endings = Counter(form[-size:] for stem, form in pairs.items() if form != stem for size in range(1, len(form)))
    return max((ending for ending, count in endings.items() if count >= 0.7 * len(pairs)), key=len, default="")
