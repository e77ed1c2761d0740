"""What a graph demands of its words, where a scorer that has seen few examples may not know it."""

from collections import defaultdict
from collections.abc import Sequence

from hrg.generation.search.rule_index import RuleIndex
from hrg.generation.search.wording import NO_NODE
from hrg.grammar import Settings
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Edge
from hrg.scoring import WordChoice

_VERB, _HANDLE = "v", "h"


def agreeing(choices: Sequence[WordChoice], graph: AlignedGraph, index: RuleIndex) -> list[WordChoice]:
    """Drop the words whose rules contradict an abstract instance, as *hers* does a `pron` in the first person.

    A property counts only if the rules of another of the node's words give it the node's value.
    """
    settings = index.tables.grammar.settings
    texts: dict[int, list[str]] = defaultdict(list)
    for node, text in choices:
        texts[node].append(text)
    for edge, _ in graph.predicates():
        node, is_abstract = (
            edge.nodes[0],
            not settings.framework.naming.is_surface(edge.label) and edge.constant is None,
        )
        if is_abstract and _is_instance(edge, settings) and len(texts[node]) > 1:
            for name, value in edge.properties:
                given = {text: index.values(text, edge.label, name) for text in texts[node]}
                if any(value in values for values in given.values()):
                    texts[node] = [text for text, values in given.items() if not values or values & {value, None}]
    kept = {(node, text) for node, own in texts.items() for text in own}
    return [choice for choice in choices if choice in kept]


def selected_words(choices: Sequence[WordChoice], graph: AlignedGraph, settings: Settings) -> list[list[int]]:
    """Return, for each verb that needs a word which its sense names, the places of those words among `choices`.

    `_rely_v_on` needs *on* if an instance fills the last role that the SEM-I gives it, an optional clause aside.
    """
    places = {choice.text: place for place, choice in enumerate(choices) if choice.node == NO_NODE and choice.text}
    instances = {edge.nodes[0] for edge, _ in graph.predicates() if _is_instance(edge, settings)}
    role_name = settings.framework.role_name
    filled = {(edge.nodes[0], role_name(edge.label)) for edge in graph.roles() if edge.nodes[1] in instances}
    found = []
    for edge, _ in graph.predicates():
        named = settings.framework.naming.split(edge.label)
        if settings.semi and named and named.part_of_speech == _VERB:
            arguments = [own for each in settings.semi.synopses(edge.label) if each.declared for own in each.arguments]
            roles = [each.role for each in arguments if not (each.optional and each.sort == _HANDLE)]
            own = [places[word] for word in named.sense.split("-") if word in places]
            if own and roles and (edge.nodes[0], max(roles)) in filled:
                found.append(own)
    return found


def _is_instance(edge: Edge, settings: Settings) -> bool:
    return (VARIABLE_TYPE, settings.framework.bound_sort) in edge.properties
