"""Every measure of a grammar on one text."""

from typing import Any

import attrs

from cxg.code.lengths import CodeLengths, code_lengths
from cxg.corpus import Corpus
from cxg.grammar import Grammar, Level
from cxg.mdl import LevelDescription, describe, tag_bigrams

_FIGURES = ("grammar_cost", "data_cost", "regret", "mdl", "unencoded", "confidence", "compression")


@attrs.frozen
class GrammarMeasures:
    """The paper's measure for each level and for the baseline of all tag bigrams, and the true code."""

    levels: dict[Level, LevelDescription]
    tag_bigrams: LevelDescription
    codes: CodeLengths

    @classmethod
    def of(cls, grammar: Grammar, corpus: Corpus, *, verify: bool = False) -> "GrammarMeasures":
        """Measure a grammar. With `verify`, prove the true code by encoding and decoding the text."""
        levels = {
            level: describe(grammar, level, corpus) for level in Level if grammar.at(level) or level is Level.FULL
        }
        baseline = describe(tag_bigrams(), Level.SYNTACTIC, corpus)
        return cls(levels, baseline, code_lengths(grammar, corpus, verify=verify))

    @property
    def compression(self) -> float:
        """The paper's measure for the full grammar, the grammar's own cost included."""
        return self.levels[Level.FULL].compression

    def as_dict(self) -> dict[str, Any]:
        """Return the figures as plain data."""
        return {
            "compression": self.compression,
            "words": self.tag_bigrams.words,
            "levels": {str(level): _figures(description) for level, description in self.levels.items()},
            "tag_bigrams": _figures(self.tag_bigrams),
            "codes": attrs.asdict(self.codes) | {"bits_per_word": self.codes.bits_per_word()},
        }


def _figures(description: LevelDescription) -> dict[str, float]:
    return attrs.asdict(description) | {name: getattr(description, name) for name in _FIGURES}
