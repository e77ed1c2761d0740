"""From words to text as people write it: capitals, spaces, and forms that depend on the next word, as *an* does."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from hrg.text.tokens import Token


def capitalised(text: str) -> str:
    """Give a word a first capital, and leave its other letters as they are."""
    return text[:1].upper() + text[1:]


CASES: tuple[Callable[[str], str], ...] = (
    str,
    capitalised,
    str.upper,
    str.lower,
    str.title,
)
"""The ways to write a word, as `WordScores.cases` numbers them."""
_LEAST_USES = 30
_LEFT_WRONG = 0.25
"""Two forms alternate if the next letter leaves no more than this share of the rarer one's uses unexplained."""
_LONGEST_BEGINNING = 5


class Written(NamedTuple):
    """A word of a sentence."""

    node: int
    """The node that it says, or -1."""
    text: str
    glued: bool
    """Whether it follows the word before with no space."""


class Alternation(NamedTuple):
    """Two forms of one word, in lower case."""

    usual: str
    other: str
    beginnings: Mapping[str, bool]
    """Whether the other form stands before a word that begins so. The longest beginning decides."""

    def form_before(self, following: str) -> str:
        known = [self.beginnings[each] for each in _beginnings(following) if each in self.beginnings]
        return self.other if known and known[-1] else self.usual


def _beginnings(text: str) -> list[str]:
    """An abbreviation keeps its capitals, as it may be read by its letters. A space ends the word."""
    text = (text if text[:2].isupper() else text.lower()) + " "
    return [text[:size] for size in range(1, min(len(text), _LONGEST_BEGINNING) + 1)]


def learn_alternations(sentences: Iterable[Sequence[tuple[str, str]]]) -> dict[str, Alternation]:
    """Find the lexemes whose two commonest forms are chosen by the next word. A word is a lexeme and a text."""
    before: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for sentence in sentences:
        for (lexeme, text), (_, following) in pairwise(sentence):
            if lexeme and following[0].isalnum():
                before[lexeme][text.lower()].append(following)
    found: dict[str, Alternation] = {}
    for forms in sorted(before.values(), key=lambda forms: -sum(map(len, forms.values()))):
        usual, other, *_ = [*sorted(forms, key=lambda form: -len(forms[form])), ""]
        if len(forms.get(other, ())) >= _LEAST_USES and usual[0] == other[0] and usual not in found:
            counts = [Counter(each for text in forms[form] for each in _beginnings(text)) for form in (usual, other)]
            wrong = sum(min(count, counts[0][each]) for each, count in counts[1].items() if len(each) == 1)
            if wrong <= _LEFT_WRONG * len(forms[other]) and _is_general(forms[other]):
                found[usual] = _alternation(usual, other, *counts)
    return found


def _is_general(following: Sequence[str]) -> bool:
    """Whether a form stands before many words, and is not just part of a fixed phrase."""
    return len(set(following)) >= _LEAST_USES and Counter(following).most_common(1)[0][1] < len(following) / 10


def _alternation(usual: str, other: str, with_usual: Counter[str], with_other: Counter[str]) -> Alternation:
    """Keep a beginning only where it overrules the shorter ones."""
    kept: dict[str, bool] = {}
    for each in sorted(with_usual | with_other, key=lambda each: (len(each), each)):
        shorter = [False, *(kept[each[:size]] for size in range(len(each)) if each[:size] in kept)][-1]
        if with_other[each] != with_usual[each] and (with_other[each] > with_usual[each]) != shorter:
            kept[each] = not shorter
    return Alternation(usual, other, kept)


def with_beginnings(
    alternations: Mapping[str, Alternation], listed: Mapping[str, Mapping[str, Sequence[str]]]
) -> dict[str, Alternation]:
    """Add beginnings that are `listed` by a word and its form. Words that end alike, as *such a* does, get them too."""
    found = dict(alternations)
    for usual, alternation in alternations.items():
        own = usual.rpartition(" ")[2]
        more = {start: form != own for form, starts in listed.get(own, {}).items() for start in starts}
        found[usual] = alternation._replace(beginnings={**alternations.get(own, alternation).beginnings, **more})
    return found


def cased(
    words: Sequence[Written], cases: Sequence[int], names: Collection[int], verbs: Collection[int]
) -> list[Written]:
    """Give words the `cases` that a scorer proposes, where their place calls for a capital.

    That is after an opening mark, or in a run of capitals that has a word for one of the `names` and for none of the
    `verbs`. Elsewhere a word keeps the case that the lexicon has it in, but a noun that is mostly a title may lose its
    capital, and a name or an abbreviation may gain some.
    """
    found, start = list(words), 0
    proposed = [CASES[case](word.text) for word, case in zip(words, cases, strict=True)]
    for place, word in enumerate(words):
        is_title = word.node not in names and word.text.istitle() and len(word.text) > 1
        if proposed[place].islower() if is_title else word.text.islower() and (word.node in names or "." in word.text):
            found[place] = word._replace(text=proposed[place])
    for end, word in enumerate([*words, Written(-1, "", glued=False)]):
        if word.text and word.node not in verbs and (proposed[end][0].isupper() or word.text == "-"):
            continue
        if any(each.node in names and each.text[0].isupper() for each in found[start:end]):
            for place in range(start, end):
                if found[place].text.islower():
                    found[place] = words[place]._replace(text=proposed[place][0] + words[place].text[1:])
        start = end + 1
    for place, (before, word) in enumerate(pairwise(words), 1):
        if found[place].text.islower() and (
            before.text == ":" or (word.glued and not before.glued and before.node < 0)
        ):
            found[place] = word._replace(text=proposed[place][0] + word.text[1:])
    return found


def write(words: Sequence[Written], alternations: Mapping[str, Alternation]) -> tuple[str, tuple[Token, ...]]:
    """Return the text of a sentence, which begins with a capital, and a token for each word."""
    text, tokens = "", []
    first = next((place for place, word in enumerate(words) if word.text[0].isalnum()), None)
    for place, (node, word, glued) in enumerate(words):
        if node >= 0 and (alternation := alternations.get(word.lower())):
            following = next((each.text for each in words[place + 1 :] if each.text[0].isalnum()), "")
            word = word[0] + alternation.form_before(following)[1:]
        if place == first and word.split()[0].islower():
            word = capitalised(word)
        text += "" if glued or not text else " "
        tokens.append(Token(word, len(text), len(text) + len(word), glued and bool(text)))
        text += word
    return text, tuple(tokens)
