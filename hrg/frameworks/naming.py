"""How a framework names predicates for words: a lemma, and perhaps a part of speech and a sense."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

import attrs


class SurfacePredicate(NamedTuple):
    """The parts of a predicate that is named for a word."""

    mark: str
    """What precedes the lemma."""
    lemma: str
    rest: str
    """All that follows the lemma, such as `_v_1` or `/nn_u_unknown`. The other fields are read from it."""
    part_of_speech: str
    sense: str
    """It may name a word that the predicate selects, as in `_look_v_up`."""
    tag: str
    """An unknown word's part-of-speech tag, if it has one."""
    is_unknown: bool
    """Whether it stands for a word that the grammar lacks, whose form is then its lemma."""

    @property
    def label(self) -> str:
        return self.with_lemma(self.lemma)

    def with_lemma(self, lemma: str) -> str:
        """Return the label of the same sense of another lemma."""
        return self.mark + lemma + self.rest


@attrs.frozen(eq=False)
class Naming:
    """A convention for the names of predicates. Those that do not follow it are *abstract*."""

    pattern: re.Pattern[str]
    """Matches a whole name, with the groups `lemma` and perhaps `pos`, `sense` and `tag`. A lemma may be `{lemma}`."""
    unknown: str
    """The name for a word that the grammar lacks, with `{word}` and perhaps `{pos}`."""
    tag_class: int = 0
    """How many first letters the tags of one word class share."""

    def split(self, label: str) -> SurfacePredicate | None:
        """Return the parts of a predicate that is named for a word."""
        return _split(self, label)

    def is_surface(self, label: str) -> bool:
        """Whether a predicate is named for a word, and not for a construction."""
        return _split(self, label) is not None

    def is_unknown(self, label: str) -> bool:
        """Whether a predicate stands for a word that the grammar lacks."""
        found = _split(self, label)
        return found is not None and found.is_unknown

    def lemma(self, label: str) -> str:
        """Return a predicate's lemma, with an unknown word's tag. An abstract predicate stands for itself."""
        if not (found := self.pattern.match(label)):
            return label
        start, end = found.span("lemma")
        return label[start : max(end, found.end("tag")) if self._has_tags else end]

    @cached_property
    def _has_tags(self) -> bool:
        return "tag" in self.pattern.groupindex

    def prefix(self, label: str) -> str:
        """Return the prefix that a predicate stands for, if any: `_re-_a_again` stands for *re*."""
        lemma = self.lemma(label) if "-" in label else ""
        return lemma[:-1] if lemma.endswith("-") else ""

    def word_class(self, label: str) -> str:
        """Return what stands for a rare predicate: `_walk_v_1` is `_*_v_1`."""
        found = _split(self, label)
        return found.with_lemma("*") if found else label


@lru_cache(maxsize=1 << 14)
def _split(naming: Naming, label: str) -> SurfacePredicate | None:
    if not (found := naming.pattern.fullmatch(label)):
        return None
    (start, end), parts = found.span("lemma"), found.groupdict("")
    pos, sense, tag = parts.get("pos", ""), parts.get("sense", ""), parts.get("tag", "")
    ending = naming.unknown.rpartition("}")[2]
    is_unknown = bool(tag or (ending and label.endswith(ending)))
    return SurfacePredicate(label[:start], label[start:end], label[end:], pos, sense, tag, is_unknown)


UNDERSCORED = Naming(
    re.compile(r"_(?P<lemma>[^_]+?)(?:/(?P<tag>[^_/]+)(?=_.*unknown))?_(?=.)(?P<pos>[^_]*)_?(?P<sense>.*)"),
    unknown="_{word}_{pos}_unknown",
    tag_class=2,
)
"""`_lemma_pos_sense`, as DELPH-IN's grammars have it. An unknown word may carry a Penn tag: `_zorbs/nns_u_unknown`."""
