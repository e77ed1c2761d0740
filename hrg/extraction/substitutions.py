"""Templates for the forms that a language's table gives, in the frames of the treebank's words that they replace."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from hrg.extraction.templates import weighted
from hrg.grammar import Rule, Template, without_properties
from hrg.hypergraph import Edge
from hrg.text import forms, words
from hrg.text.language import Substitution

_WEIGHT = 0.5
"""What the frames of a form weigh together, where one use in the treebank weighs 1."""
_LEAST_SHARE = 0.005
"""Of the uses of a substitution's words, for a frame to get a template."""
_MOST_SOURCES = 300
"""The commonest rules show all the frames that matter."""


def replaced_meaning(rule: Rule, substitution: Substitution) -> str | None:
    """Return the meaning, perhaps empty, under which a substitution applies to a word's rule; `None` if it does not."""
    meaning = substitution.words.get(rule.text)
    if meaning is None and substitution.shapes:
        meaning = substitution.shapes.get(words.shape(rule.text))
    return meaning if not meaning or any(meaning in (edge.label, edge.constant) for edge in rule.edges) else None


def substituted(rule: Rule, substitution: Substitution, form: str) -> Rule:
    """Return the template for one of a substitution's forms, in the frame of a rule to which it applies."""
    old, text = replaced_meaning(rule, substitution), form.format(rule.text)
    new = substitution.forms[form] or old or ""

    def changed(edge: Edge) -> Edge:
        edge = edge.with_properties(
            tuple((name, substitution.properties.get(name, own)) for name, own in edge.properties)
        )
        if edge.label == old:
            return edge._replace(label=new, constant="{text}" if substitution.is_general else edge.constant)
        return edge._replace(constant=new) if old and edge.constant == old else edge

    shape = words.scripts(text) or words.shape(text)
    symbol = Template(shape) if substitution.is_general else Template(forms.FORM, text.lower())
    return rule.with_edges(map(changed, rule.edges_for(rule.text)), [symbol])


def substitution_templates(rules: Sequence[Rule], substitutions: Iterable[Substitution]) -> list[Rule]:
    """Return the templates for all forms, given the treebank's own rules."""
    lexical = [rule for rule in rules if rule.text]
    by_text, by_shape = defaultdict(list), defaultdict(list)
    for place, rule in enumerate(lexical):
        by_text[rule.text].append(place)
        by_shape[words.shape(rule.text)].append(place)
    found: dict[Rule, Rule] = {}
    for substitution in substitutions:
        places = {
            *chain(*map(by_text.__getitem__, substitution.words), *map(by_shape.__getitem__, substitution.shapes))
        }
        sources = [lexical[n] for n in sorted(places) if replaced_meaning(lexical[n], substitution) is not None]
        for template in _templates(sources, substitution):
            found.setdefault(without_properties(template), template)
    return list(found.values())


def _templates(sources: Sequence[Rule], substitution: Substitution) -> Iterator[Rule]:
    """Each template has the properties of the commonest rule that gives it."""
    commonest_first = sorted(sources, key=lambda rule: -rule.weight)[:_MOST_SOURCES]
    for form in substitution.forms:
        uses: dict[object, Counter[Rule]] = defaultdict(Counter)  # By the template's symbol.
        first: dict[Rule, Rule] = {}
        for rule in commonest_first:
            template = substituted(rule, substitution, form)
            uses[template.symbols][first.setdefault(without_properties(template), template)] += int(rule.weight)
        for own in uses.values():
            shares = ((template, count / own.total()) for template, count in own.items())
            yield from (weighted(template, _WEIGHT * share) for template, share in shares if share >= _LEAST_SHARE)
