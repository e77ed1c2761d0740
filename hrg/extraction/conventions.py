"""What extraction must be told about the way a treebank is written."""

from collections.abc import Callable

import attrs

from hrg.text.language import Language
from hrg.text.tokens import Tokenizer


def _unchanged(label: str) -> str:
    return label


@attrs.frozen
class Conventions:
    """How a family of treebanks marks up its text and names its constructions."""

    tokenizer: Tokenizer = attrs.field(factory=Tokenizer)
    """Knows all the markup that such a treebank may have. A grammar keeps only what its own treebank needs."""
    markup_signs: tuple[str, ...] = ()
    """A sentence has markup if it has one of these."""
    coarse_label: Callable[[str], str] = _unchanged
    """Gives the coarse form of a construction's name."""
    language: Callable[[Callable[[str], object]], Language] = lambda _: Language()
    """Gives the tables for a treebank, from a test of whether it has a word."""

    def has_markup(self, text: str) -> bool:
        return any(sign in text for sign in self.markup_signs)
