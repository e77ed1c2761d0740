"""From rules back to words: the text that makes a rule add some edge, and the text of a whole derivation."""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import cycle, islice
from random import Random
from string import ascii_lowercase

import attrs

from hrg.compiled.listed import ListedTemplate
from hrg.derivation import Derivation
from hrg.forest.packed import Use
from hrg.grammar import PLACEHOLDER, Nonterminal, Rule, Template, Word
from hrg.hypergraph import Edge
from hrg.text import forms, words
from hrg.text.tokens import UNSPACED_SCRIPTS, Token
from hrg.traversal import pop_last


def own_text(rule: Rule) -> str:
    """Return the words that a rule has itself."""
    return " ".join(symbol.text for symbol in rule.symbols if isinstance(symbol, Word))


def example(template: Template, random: Random | None = None) -> str:
    """Make up a word that a template matches."""
    if isinstance(template, ListedTemplate):
        return template.example()
    letters = iter(lambda: random.choice(ascii_lowercase), "") if random else cycle("xyz")
    if template.shape == forms.FORM:
        stems = {stem: "".join(islice(letters, 3)) for stem in forms.STEM.findall(template.ending)}
        return forms.STEM.sub(lambda stem: stems[stem[1]], template.ending)
    shape = "x" if template.shape in (words.WORD, words.ANY) else template.shape
    makers = {
        "x": lambda: next(letters) + next(letters) + next(letters),
        "X": lambda: next(letters).upper(),
        "d": lambda: str(random.randrange(1, 100) if random else 1),
    }
    text = "".join(makers[mark]() if mark in makers else mark for mark in shape)
    if (scripts := shape.split("+"))[0] in UNSPACED_SCRIPTS:
        text = "".join(UNSPACED_SCRIPTS.get(script, "") for script in scripts)
    ending = template.ending
    tries = (text[:kept] + end for kept in range(len(text), -1, -1) for end in (ending, ending.upper()))
    return next((each for each in tries if template.matches(each)), text + ending)


@lru_cache(maxsize=1 << 12)
def _pattern(written: str) -> re.Pattern[str]:
    """Only the first placeholder is captured: the caller checks the whole edge."""
    first, *rest = map(re.escape, PLACEHOLDER.split(written))
    return re.compile(first + "(.+)" + ".+".join(rest), re.DOTALL)


def filling(written: str, found: str | None) -> tuple[str, str] | None:
    """Return the first placeholder of a label or constant, and what stands for it in `found`."""
    match = _pattern(written).fullmatch(found or "")
    return (PLACEHOLDER.findall(written)[0], match[1]) if match else None


def texts_for(template: Template, placeholder: str, value: str) -> Iterator[str]:
    """Yield the words that fit a template and may fill a placeholder with `value`."""
    if placeholder == "{lemma}":
        value = template.form(value) or ""
    yield from (text for text in dict.fromkeys([value, value.capitalize(), value.upper()]) if template.matches(text))


def open_slot(edge: Edge) -> tuple[bool, str]:
    """Return whether the edge's constant has a placeholder, and that constant or else the label."""
    in_constant = PLACEHOLDER.search(edge.constant or "") is not None
    return in_constant, edge.constant or "" if in_constant else edge.label


def for_text(rule: Rule, text: str) -> Rule:
    """Return a rule for words as it is used over `text`, without templates or placeholders."""
    return attrs.evolve(rule, symbols=(Word(text),), edges=tuple(rule.edges_for(text)))


def string_name(use: Use, children: tuple[Hashable, ...]) -> str:
    """Name a derivation by its string."""
    below = iter(children)
    symbols = use.rule.symbols
    return " ".join([symbol.text if isinstance(symbol, Word) else str(next(below)) for symbol in symbols])


def realize(derivation: Derivation) -> tuple[str, tuple[Token, ...], Derivation]:
    """Return the words of a derivation with spaces between, a token for each, and the derivation with its spans."""
    tokens: list[Token] = []
    done: list[Derivation] = []
    stack = [(derivation, 0, iter(derivation.rule.symbols), iter(derivation.children))]
    while stack:
        step, start, symbols, children = stack[-1]
        symbol = next(symbols, None)
        if isinstance(symbol, Nonterminal):
            child = next(children)
            stack.append((child, len(tokens), iter(child.rule.symbols), iter(child.children)))
        elif symbol:
            at = tokens[-1].end + 1 if tokens else 0
            text = symbol.text if isinstance(symbol, Word) else f"<{symbol.shape}>"
            tokens.append(Token(text, at, at + len(text)))
        else:
            stack.pop()
            done.append(Derivation(step.rule, pop_last(done, len(step.children)), start, len(tokens), step.score))
    return " ".join(token.text for token in tokens), tuple(tokens), done[0]
