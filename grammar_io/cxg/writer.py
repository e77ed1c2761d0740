"""Writing `.cxg` grammars."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from cxg.grammar import Construction, Grammar, Kind, Level, Slot
from cxg.usage import Usage
from grammar_io.files import write_text

Survey = Mapping[Level, Mapping[Construction, Usage]]

VERSION = 2
"""Format 1 is a part of this one, so its files are read as they are."""
_WORDS_A_LINE = 10
_EXPLANATIONS = {
    Level.LEXICAL: "With an arrow, the words are one word of that tag below. Earlier lines apply first.",
    Level.SYNTACTIC: "With an arrow, a phrase rule: its constituents fill slots of that tag below.",
    Level.FULL: 'Slots are TAGS, "words", <lemmas> and (domains). A|B is either, and A? is optional.',
}


def dump(grammar: Grammar, path: Path, survey: Survey | None = None) -> None:
    """Write a `.cxg` file atomically."""
    write_text(path, dumps(grammar, survey))


def dumps(grammar: Grammar, survey: Survey | None = None) -> str:
    """Return the text of a `.cxg` file. A survey adds each construction's frequency and examples as a comment."""
    return "".join(f"{line}\n" for line in _lines(grammar, survey))


def domain_members(grammar: Grammar) -> dict[str, list[str]]:
    """Return the words of each domain."""
    members = defaultdict(list)
    for word, domain in grammar.domains.items():
        members[domain].append(word)
    return dict(members)


def _lines(grammar: Grammar, survey: Survey | None) -> Iterator[str]:
    yield f"%cxg {VERSION}"
    if grammar.vocabulary:
        yield f"%vocabulary {grammar.vocabulary}"
    if survey:
        yield "# A construction's comment gives its matches in a million words, and examples."
    for level in filter(grammar.at, Level):
        yield f"\n%{level}  # {_EXPLANATIONS[level]}"
        for construction in grammar.at(level):
            entry = f"{construction} -> {construction.tag}" if construction.tag else str(construction)
            if survey:
                usage = survey[level][construction]
                entry = f"{entry:<46}  # {usage.per_million:>6.0f}  {' | '.join(usage.examples[:3])}".rstrip()
            yield entry
    if grammar.domains:
        yield "\n# Semantic domains."
    for domain, words in domain_members(grammar).items():
        quoted = [str(Slot(Kind.WORD, word)) for word in words]
        rows = (" ".join(quoted[start : start + _WORDS_A_LINE]) for start in range(0, len(quoted), _WORDS_A_LINE))
        yield f"({domain}) = " + "\n    ".join(rows)
