"""Teaching a compiled grammar the words of a list, for parsing and generating at once.

Each row's predicate joins the SEM-I, the morphology gives it its forms, and it borrows the frames of known words.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs

from hrg.arrays import ints
from hrg.compiled.analogy import Analogies, sense_of
from hrg.compiled.extension import with_entries
from hrg.compiled.listed import Listed, ListedTemplate
from hrg.compiled.tables import Tables
from hrg.errors import GrammarError
from hrg.frameworks.naming import SurfacePredicate
from hrg.frameworks.semi import SemI
from hrg.grammar import Rule, as_stem
from hrg.memo import memoized
from hrg.morphology import STEM, Inflection, Morphology
from hrg.spelling import ListedWord, spelled
from hrg.text import words

_MARKED = 0.8
"""An inflection marks a value that so much more of its uses have than of the stem's."""
_Lemmas = dict[str, tuple[str, str]]


class NewWords:
    """Collects rows for some tables. `morphology` is their grammar's own, or one that its rules show."""

    def __init__(self, tables: Tables, morphology: Morphology) -> None:
        self._tables, self._morphology, self._analogies = tables, morphology, Analogies(tables, morphology)
        self._naming = tables.grammar.settings.framework.naming
        self._forms: dict[SurfacePredicate, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        """By predicate and the name of an inflection. The empty name is for the rows that give none."""
        self._particles: dict[str, tuple[str, ...]] = {}
        self._is_optional = memoized(self._find_optional, 1 << 8)
        self._whole: set[SurfacePredicate] = set()
        """The predicates that are taught in all their forms. Of another, the rows only add a form or a spelling."""

    def add(self, row: ListedWord) -> None:
        """Take a row. Raises `GrammarError`, which says why, if it cannot be used."""
        if not words.key(row.form) or "|" in row.form:
            raise GrammarError(f"{row.form!r} cannot be a word")
        predicates = self._predicates(row.meaning)
        named = [(each, name) for each in predicates for name in self._inflection_names(each, row.inflection)]
        if not named:
            names = {each.name for own in predicates for each in self._morphology.paradigm(own.part_of_speech)}
            raise GrammarError(f"{row.meaning} has no inflection {row.inflection!r}, only {', '.join(sorted(names))}")
        for predicate, name in named:
            parts, selected = row.form.split(), predicate.sense.replace("+", "-").split("-")
            particles: list[str] = []
            while len(parts) > len(predicate.lemma.split("+")) and parts[-1].lower() in selected:
                particles.insert(0, parts.pop().lower())
            if (not name and self._naming.is_surface(row.meaning)) or not self._is_known(predicate):
                self._whole.add(predicate)
            self._forms[predicate][name].append(" ".join(parts))
            self._particles[predicate.label] = tuple(particles) or self._particles.get(predicate.label, ())

    def _is_known(self, predicate: SurfacePredicate) -> bool:
        return predicate in self._analogies.senses.get(predicate.lemma, ())

    def _predicates(self, meaning: str) -> list[SurfacePredicate]:
        """A stem stands for all of its known predicates."""
        if (predicate := self._naming.split(meaning)) is None:
            if as_stem(meaning) not in self._analogies.senses:
                like = next((own[0].label for own in self._analogies.senses.values()), None)
                hint = f"give a whole predicate, written as {like} is" if like else "it names none for a word"
                raise GrammarError(f"the grammar has no predicate with the stem {meaning!r}: {hint}")
            return self._analogies.senses[as_stem(meaning)]
        if as_stem(meaning) != meaning.lower() or predicate.is_unknown:
            cause = "it is an unknown word's" if predicate.is_unknown else "write + for a space, and no punctuation"
            raise GrammarError(f"{meaning!r} cannot be a predicate: {cause}")
        predicate = self._naming.split(meaning.lower()) or predicate
        if not self._analogies.like(sense_of(predicate)):
            known = ", ".join(self._analogies.parts_of_speech()) or "none"
            raise GrammarError(f"no word has the part of speech {predicate.part_of_speech!r}; the grammar has {known}")
        if not self._analogies.has_frames(sense_of(predicate)):
            raise GrammarError(f"the grammar has no word like {predicate.label} in a regular form, to lend it a frame")
        return [predicate]

    def _inflection_names(self, predicate: SurfacePredicate, written: str) -> list[str]:
        """A name may be cut short, as *pl* is, if it stays unambiguous."""
        names = [each.name for each in self._morphology.paradigm(predicate.part_of_speech)]
        found = [name for name in names if name.casefold().strip("-").startswith(written.casefold().strip("-"))]
        exact = [name for name in found if name.casefold() == written.casefold()]
        return (exact or (found if len(found) == 1 else [])) if written else [""]

    def _stems(self, predicate: SurfacePredicate) -> list[str]:
        """Return the listed stems and the lemma. A row that gives a regular form of the lemma adds none."""
        lemma, own = spelled(predicate.lemma), self._forms[predicate]
        listed = [*own.get(STEM, ()), *own.get("", ())]
        others = [form for form in listed if form.lower() != lemma]
        inflected = {form for form in others if self._morphology.inflections_of(form.lower(), predicate)}
        cased = [form for form in listed if form.lower() == lemma][:1]
        synonyms = [form for form in others if form not in inflected]
        is_known = cased or self._is_known(predicate)
        return list(dict.fromkeys([*(cased or [lemma]), *synonyms] if is_known else [*synonyms, lemma]))

    def _inflected(self, stem: str, inflection: Inflection) -> Iterator[str]:
        """The word before a function word is a term's head: *rules of thumb*. The last may be inflected too."""
        if inflection.name != STEM and not stem.isalnum() and self._is_optional(inflection.part_of_speech):
            return
        parts = stem.split()
        head = next((n for n in range(1, len(parts)) if self._analogies.is_function_word(parts[n].lower())), 0)
        for form in inflection.forms(" ".join(parts[:head])) if head else ():
            yield " ".join([form, *parts[head:]])
        yield from inflection.forms(stem)

    def _find_optional(self, part_of_speech: str) -> bool:
        """Whether no property calls for an inflection, as with adjectives. A term of several words then has none."""
        stem, *others = self._morphology.paradigm(part_of_speech)
        gains = (share - stem.properties.get(value, 0) for each in others for value, share in each.properties.items())
        return bool(stem.properties) and max(gains, default=0) < _MARKED

    def _paradigm(self, predicate: SurfacePredicate) -> Iterator[tuple[Inflection, list[str]]]:
        stems = self._stems(predicate)
        for inflection in self._morphology.paradigm(predicate.part_of_speech):
            given = inflection.name != STEM and self._forms[predicate].get(inflection.name)
            known = inflection.irregular[predicate.label].split("|") if predicate.label in inflection.irregular else []
            regular = (form for stem in stems for form in self._inflected(stem, inflection))
            yield inflection, list(dict.fromkeys(given or [*known, *regular]))

    def tables(self) -> Tables:
        """Return the tables with all the rows that were taken."""
        groups: dict[tuple[SurfacePredicate, Inflection], list[_Lemmas]] = defaultdict(list)
        irregular: dict[Inflection, dict[str, str]] = defaultdict(dict)
        for predicate in self._forms:
            label, sense = predicate.label, sense_of(predicate)
            known = {} if predicate in self._whole else self._morphology.forms(predicate)
            for inflection, forms in self._paradigm(predicate):
                irregular[inflection] |= {label: "|".join(forms)} if forms else {}
                for form in forms:
                    if form not in known.get(inflection, ()):
                        _place(groups[sense, inflection], form, predicate.lemma)
        entries: list[Sequence[tuple[Rule, int]]] = []
        by_form = defaultdict[str, list[int]](list)
        for (sense, inflection), layers in groups.items():
            for lemmas in layers:
                symbol = ListedTemplate.of(f"listed {inflection.name}", lemmas)
                if rules := self._analogies.rules(sense, inflection, symbol):
                    for key in lemmas:
                        by_form[key].append(len(self._tables.entries) + len(entries))
                    entries.append(rules)
        tables = with_entries(self._tables, entries)
        inflections = (attrs.evolve(each, irregular={**each.irregular, **own}) for each, own in irregular.items())
        morphology = self._morphology.with_inflections(inflections)
        settings = attrs.evolve(tables.grammar.settings, semi=self._semi(), morphology=morphology)
        listed = Listed(dict(by_form), self._particles, ints([model for entry in entries for _, model in entry]))
        return attrs.evolve(tables, grammar=attrs.evolve(tables.grammar, settings=settings), listed=listed)

    def _semi(self) -> SemI | None:
        if (semi := self._tables.grammar.settings.semi) is None:
            return None
        added = {}
        for predicate in self._whole:
            label, usual = predicate.label, self._analogies.synopses(sense_of(predicate))
            is_declared = semi.declares(label)
            added[label] = [
                each for each in usual if not (is_declared and semi.allows(label, each.roles, declared=True))
            ]
        return semi.with_predicates(added)


def _place(layers: list[_Lemmas], form: str, lemma: str) -> None:
    """Put a form in the first table where it has no other lemma."""
    key = words.key(form)
    if not any(layer.setdefault(key, (form, lemma))[1] == lemma for layer in layers):
        layers.append({key: (form, lemma)})
