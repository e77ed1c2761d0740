"""What a treebank does not show of its language. Extraction copies this into the grammar, and training uses it too."""

from collections.abc import Iterable, Mapping

import attrs

from hrg.text.tokens import Tokenizer


def _with_meanings(words: Mapping[str, str] | Iterable[str]) -> Mapping[str, str]:
    return words if isinstance(words, Mapping) else dict.fromkeys(words, "")


@attrs.frozen(eq=False, kw_only=True)
class Substitution:
    """Forms that a treebank lacks, and that stand in the frames of words which it has: `u` as `you`, `€` as `$`.

    A word may come with a meaning, which is a predicate or a constant; only its uses with that meaning count. A form
    that comes with a meaning puts it in the place of the word's.
    """

    words: Mapping[str, str] = attrs.field(default=(), converter=_with_meanings)
    shapes: Mapping[str, str] = attrs.field(default=(), converter=_with_meanings)
    """Like `words`, for all the words whose lower case has a shape."""
    forms: Mapping[str, str] = attrs.field(converter=_with_meanings)
    """In a form, `{0}` is the word that it replaces."""
    properties: Mapping[str, str] = attrs.field(factory=dict)
    """The values in which the forms differ from the words. Such forms get templates, and no changed copies."""
    is_general: bool = False
    """Whether each form stands for all the words of its shape. Its text is then the constant."""
    is_added: bool = False
    """Whether the form is a mark that stands beside the word, and not in its place."""
    after: str = ""
    before: str = ""
    """Patterns of the text on the two sides of the word, where training may change it."""
    joins_left: float | None = None
    joins_right: float | None = None
    """The chance that there is no space on that side. By default it stays as it is."""
    weight: float = 1.0
    """How much of the training it gets, beside other substitutions."""

    @property
    def is_spelling(self) -> bool:
        """Whether the forms are only other spellings of the words."""
        return not (self.is_general or self.properties or any(self.forms.values()))


@attrs.frozen(kw_only=True)
class Language:
    """Tables of one language. The default ones say nothing."""

    common_words: tuple[str, ...] = ()
    """Any treebank of the language has all of these, and no other has."""
    tokenizer: Tokenizer = attrs.field(factory=Tokenizer)
    """What its text needs besides the tokenizer that read its treebank."""
    spellings: Mapping[str, str] = attrs.field(factory=dict)
    """By the ending of some lemmas, another way to spell it."""
    usual_forms: frozenset[str] = attrs.field(default=frozenset(), converter=frozenset)
    """Inflected forms that are commoner than their rivals, where a treebank is too small to show it."""
    substitutions: tuple[Substitution, ...] = ()
