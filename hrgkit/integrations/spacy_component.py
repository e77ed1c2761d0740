"""The spaCy component `hrg`. spaCy imports this module through an entry point, so it is light."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from hrg.errors import HrgError, UsageError

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from hrgkit.results import Parse

NAME = "hrg"

_components: "WeakValueDictionary[str, Component]" = WeakValueDictionary()
"""By their options, which are all that a `Doc` stores."""
_parses: "WeakKeyDictionary[Doc, dict[tuple[int, int], Parse | None]]" = WeakKeyDictionary()
"""By the sentence's offsets. spaCy cannot save a `Parse`, so a `Doc` that was saved or copied is parsed again."""


class Node(NamedTuple):
    """A predicate of a sentence's graph, tied to spaCy's tokens."""

    id: int
    """Its node in `Parse.graph`."""
    predicate: str
    constant: str | None
    tokens: Span | None
    arguments: tuple[tuple[str, int], ...]
    """Each role, with the `id` that it leads to."""


class Component:
    """Gives each sentence of a `Doc` its `Parse` as `sentence._.hrg`, or `None` if it has none."""

    def __init__(self, options: dict[str, Any]) -> None:
        from hrgkit.parser import Parser

        self._options, self._key = options, json.dumps(options, sort_keys=True)
        self._parser = Parser.load(**options)
        _components[self._key] = self
        Span.set_extension(NAME, getter=_parse_of, force=True)
        Span.set_extension(f"{NAME}_nodes", getter=_nodes_of, force=True)
        Token.set_extension(f"{NAME}_nodes", getter=_nodes_over, force=True)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._options,)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: "Iterable[Doc]", batch_size: int = 128) -> "Iterator[Doc]":
        """Parse the sentences of several documents together."""
        from hrgkit.runtime.batching import batched

        for batch in batched(docs, batch_size):
            for doc in batch:
                if not doc.has_annotation("SENT_START"):
                    self._split(doc)
                doc.user_data[NAME], _parses[doc] = self._key, {}
            sentences = [sentence for doc in batch for sentence in doc.sents]
            for sentence, found in zip(sentences, self._parser.parse_all(s.text for s in sentences), strict=True):
                _parses[sentence.doc][_place(sentence)] = None if isinstance(found, HrgError) else found
            yield from batch

    def _split(self, doc: Doc) -> None:
        """Mark the sentences of a `Doc` that no other component has split."""
        whole = self._parser.batches.tokenize(doc.text)
        if isinstance(whole, HrgError):
            raise UsageError(f"add a sentencizer before the component {NAME}: {whole}")
        starts = {sentence.tokens[0].start for sentence in self._parser.batches.split(whole)[1:]}
        for token in doc:
            token.is_sent_start = token.i == 0 or token.idx in starts


def _place(span: Span) -> tuple[int, int]:
    return span.start_char, span.end_char


def _parse_of(sentence: Span) -> "Parse | None":
    doc = sentence.doc
    if doc not in _parses and NAME in doc.user_data:
        if (component := _components.get(doc.user_data[NAME])) is None:
            raise UsageError(f"a saved Doc needs a pipeline with the component {NAME}, with {doc.user_data[NAME]}")
        component(doc)
    return _parses.get(doc, {}).get(_place(sentence))


def _nodes_of(sentence: Span) -> list[Node]:
    if (parse := _parse_of(sentence)) is None:
        return []
    nodes, roles, shift = [], parse.graph.roles(), sentence.start_char
    for edge, span in parse.graph.predicates():
        tokens = sentence.doc.char_span(shift + span[0], shift + span[1], alignment_mode="expand") if span else None
        arguments = tuple([(role.label, role.nodes[1]) for role in roles if role.nodes[0] == edge.nodes[0]])
        nodes.append(Node(edge.nodes[0], edge.label, edge.constant, tokens, arguments))
    return nodes


def _nodes_over(token: Token) -> list[Node]:
    """Return the nodes that cover a token, the narrowest first."""
    covering = [
        node for node in _nodes_of(token.sent) if node.tokens and node.tokens.start <= token.i < node.tokens.end
    ]
    return sorted(covering, key=lambda node: len(node.tokens or ()))


def make_component(
    nlp: Language, name: str, source: str | None, graph: str | None, device: str, options: dict[str, Any]
) -> Component:
    """`source`, `graph` and `device` are arguments of `Parser.load`, and `options` holds any others."""
    return Component({"source": source, "graph": graph, "device": device} | options)


Language.factory(
    NAME,
    default_config={"source": None, "graph": None, "device": "auto", "options": {}},
    assigns=[f"span._.{NAME}", f"span._.{NAME}_nodes", f"token._.{NAME}_nodes"],
    func=make_component,
)
