"""From the derivations of a treebank to a weighted grammar."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import attrs
import regex

from hrg.derivation import Derivation
from hrg.extraction.conventions import Conventions
from hrg.extraction.derive import START
from hrg.extraction.inflections import learn_morphology
from hrg.extraction.lexicon import Dictionary, LexiconBuilder
from hrg.extraction.slots import copying_shares
from hrg.extraction.substitutions import substitution_templates
from hrg.extraction.templates import SeenWords, generalise, lemma_shares, script_shares, shape_shares
from hrg.extraction.unknown_words import fitted_to_tags
from hrg.frameworks import FRAMEWORKS, GraphKind
from hrg.frameworks.semi import SemI
from hrg.grammar import Grammar, Recipe, Rule, Settings, Word, without_properties
from hrg.hypergraph import Hypergraph
from hrg.text import words
from hrg.text.cleaning import cleaned
from hrg.text.tokens import Token, Tokenizer, join
from hrg.traversal import postorder

_REPEATED = 0.005
"""A role of a graph bank may repeat if this share of its uses do."""


@attrs.define
class Tally:
    """Counts of rule uses. Tallies of parts of a treebank add up to the tally of the whole."""

    uses: Counter[tuple[Rule, str]] = attrs.field(factory=Counter)
    """By rule and, for a lexical rule, the shape of the word."""
    has_markup: bool = False
    clipped: int = 0
    """Dashes and ellipses aligned to their first character, less those aligned whole."""
    dropped: Counter[str] = attrs.field(factory=Counter)
    """The characters that lie outside every leaf."""
    arguments: set[tuple[str, frozenset[str]]] = attrs.field(factory=set)
    """Each predicate, with each set of edges that has left it."""
    roles: Counter[str] = attrs.field(factory=Counter)
    repeats: Counter[str] = attrs.field(factory=Counter)
    """How often each role left a node, and how often it had left that node before."""

    def add(self, text: str, tokens: Sequence[Token], derivation: Derivation, conventions: Conventions) -> None:
        """Count the rules of one sentence, and note how its text is marked up and aligned."""
        steps = postorder(derivation)
        if conventions.has_markup(text):
            self.has_markup = True
            steps = [step for step in steps if not conventions.keeps_markup(step.rule.edges)]
        else:
            self.dropped.update(_dropped(text, tokens, conventions.tokenizer))
        self.uses.update([(s.rule, "" if s.children else words.shape(join(tokens[s.start : s.end]))) for s in steps])
        for token in tokens:
            if len(token.text) > 1 and not token.text.strip("-. "):
                self.clipped += 1 if token.end - token.start == 1 else -1

    def add_arguments(self, graph: Hypergraph) -> None:
        """Note the roles that the predicates of one graph have."""
        roles: dict[int, set[str]] = defaultdict(set)
        links = [edge for edge in graph.edges if len(edge.nodes) == 2]
        self.roles.update([edge.label for edge in links])
        for edge in links:
            if edge.label in (own := roles[edge.nodes[0]]):
                self.repeats[edge.label] += 1
            own.add(edge.label)
        self.arguments.update((e.label, frozenset(roles[e.nodes[0]])) for e in graph.edges if len(e.nodes) == 1)

    def update(self, other: "Tally") -> None:
        self.uses.update(other.uses)
        self.has_markup |= other.has_markup
        self.clipped += other.clipped
        self.dropped.update(other.dropped)
        self.arguments |= other.arguments
        self.roles.update(other.roles)
        self.repeats.update(other.repeats)

    def grammar(
        self, kind: GraphKind, recipe: Recipe, conventions: Conventions, dictionary: Dictionary, *, guesses: bool = True
    ) -> Grammar:
        """Return the phrasal rules, the lexical rules and the templates. Each has its most frequent properties.

        Without `guesses`, templates are only for the words that the dictionary lists.
        """
        weights: Counter[Rule] = Counter()
        lexical: Counter[tuple[Rule, str]] = Counter()
        variants: dict[Rule, Rule] = {}
        for (variant, shape), count in self.uses.most_common():
            rule = without_properties(variant)
            variants.setdefault(rule, variant)
            weights[rule] += count
            if shape:
                lexical[rule, shape] += count
        counted = [attrs.evolve(variants[rule], weight=float(weight)) for rule, weight in weights.items()]
        counted.sort(key=lambda rule: (rule.is_lexical, rule.name != START, rule.label, -rule.weight))
        role_name = FRAMEWORKS[kind].role_name
        uses = {(name, frozenset(filter(None, map(role_name, labels)))) for name, labels in self.arguments}
        dictionary = dictionary.with_uses(uses, FRAMEWORKS[kind].naming)
        written = {word.text for rule, _ in lexical for word in rule.symbols if isinstance(word, Word)}
        language = conventions.language(written.__contains__)
        dictionary = attrs.evolve(dictionary, spellings=language.spellings)
        counts = ((rule, count) for (rule, shape), count in self.uses.items() if shape)
        morphology = learn_morphology(counts, dictionary.words, FRAMEWORKS[kind], language.usual_forms)
        vocabulary = SeenWords(lexical, variants, FRAMEWORKS[kind])
        templates = _guesses(vocabulary, dictionary) if guesses else []
        templates += LexiconBuilder(vocabulary, dictionary, morphology).templates()
        templates += substitution_templates(counted, language.substitutions)
        templates = list({without_properties(rule): rule for rule in templates}.values())
        templates.sort(key=lambda rule: (rule.label, -rule.weight))
        tokenizer = self._tokenizer(conventions.tokenizer.joined(language.tokenizer), written)
        repeated = (role for role, count in self.repeats.items() if count >= _REPEATED * self.roles[role])
        settings = Settings(
            START,
            graph=kind,
            fallback=True,
            recipe=recipe,
            tokenizer=tokenizer,
            semi=dictionary.semi,
            morphology=morphology,
            repeatable=sorted(repeated) if FRAMEWORKS[kind].is_learned else (),
        )
        return Grammar((*counted, *templates), settings)

    def _tokenizer(self, full: Tokenizer, written: set[str]) -> Tokenizer:
        """Besides markup, skip the punctuation that the treebank always leaves out of its trees."""
        marks = [mark for mark in self.dropped if not (mark.isalnum() or mark.isspace())]
        characters = set("".join(written))
        ignored = sorted(regex.escape(mark) for mark in marks if words.plain(mark) not in characters)
        markup = full if self.has_markup else Tokenizer()
        return attrs.evolve(
            full, skip=(*markup.skip, *ignored), cling=markup.cling, clip=full.clip if self.clipped > 0 else ()
        )


def _dropped(text: str, tokens: Sequence[Token], tokenizer: Tokenizer) -> list[str]:
    """Return the characters outside all the leaves' `tokens`, but not those that the tokenizer cleans away."""
    edges = [0, *(edge for token in tokens for edge in (token.start, token.end)), len(text)]
    gaps = (at for start, end in zip(edges[::2], edges[1::2], strict=True) for at in range(start, end))
    outside = [at for at in gaps if not text[at].isspace()]
    if outside and cleaned(text, tokenizer.clean).text != text:
        alone = {token.start for token in tokenizer(text) if token.end == token.start + 1}
        outside = [at for at in outside if at in alone]
    return [text[at] for at in outside]


def _guesses(vocabulary: SeenWords, dictionary: Dictionary) -> list[Rule]:
    """Return the templates for unlisted words. A SEM-I says which lemmas exist; without one, they guess those too."""
    if vocabulary.framework.is_learned:
        return list(generalise(copying_shares(vocabulary), vocabulary))
    lemmas = () if dictionary.semi else lemma_shares(vocabulary)
    shares = [*lemmas, *shape_shares(vocabulary), *script_shares(vocabulary)]
    return list(fitted_to_tags(generalise(shares, vocabulary), vocabulary))


def merged(earlier: Grammar, later: Grammar) -> Grammar:
    """Keep every rule of both, at the greater of its weights, so that training twice on a treebank counts it once."""
    rules = {without_properties(rule): rule for rule in earlier.rules}
    for rule in later.rules:
        key = without_properties(rule)
        rules[key] = max(rules.get(key, rule), rule, key=lambda each: each.weight)
    tokenizer = earlier.settings.tokenizer.joined(later.settings.tokenizer)
    semi = _joined(earlier.settings.semi, later.settings.semi)
    morphology = earlier.settings.morphology.extended(later.settings.morphology)
    return Grammar(
        tuple(rules.values()), attrs.evolve(earlier.settings, tokenizer=tokenizer, semi=semi, morphology=morphology)
    )


def _joined(earlier: SemI | None, later: SemI | None) -> SemI | None:
    if earlier is None or later is None:
        return earlier or later
    names = {*earlier.predicates, *later.predicates}
    return SemI.of({name: (*earlier.synopses(name), *later.synopses(name)) for name in names})
