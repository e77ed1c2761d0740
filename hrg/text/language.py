"""What a treebank does not show of its language. Extraction copies this into the grammar."""

from collections.abc import Mapping

import attrs

from hrg.text.tokens import Tokenizer


@attrs.frozen
class Language:
    """Tables of one language. The default ones say nothing."""

    common_words: tuple[str, ...] = ()
    """Any treebank of the language has all of these, and no other has."""
    clean: tuple[str, ...] = ()
    """The cleaners that suit its script, besides those for markup."""
    spellings: Mapping[str, str] = attrs.field(factory=dict)
    """By the ending of some lemmas, another way to spell it."""

    def tokenizer(self, treebank: Tokenizer) -> Tokenizer:
        """Return the tokenizer for this language's text, given the one that read its treebank."""
        return attrs.evolve(treebank, clean=(*treebank.clean, *self.clean))
