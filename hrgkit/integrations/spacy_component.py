"""The spaCy component `hrg`. spaCy imports this module through an entry point, so it is light."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakSet

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from hrg.errors import FormatError, HrgError, UsageError

if TYPE_CHECKING:
    from hrgkit.results import Parse

NAME = "hrg"
_STORED = f"{NAME}_stored"
"""The extension of spans that holds a sentence's `_Stored`. spaCy moves those along when it joins or cuts a `Doc`."""

_components: "WeakSet[Component]" = WeakSet()


class _Stored:
    """A sentence's `Parse`, or why it has none. Only when its `Doc` is saved does it become plain data."""

    parse: "Parse | None"
    error: str | None

    def __init__(self, found: "Parse | HrgError | str") -> None:
        self.parse, self.error = (None, str(found)) if isinstance(found, HrgError | str) else (found, None)


class SpanNode(NamedTuple):
    """A predicate of a sentence's graph, tied to spaCy's tokens."""

    id: int
    """Its node in `Parse.graph`."""
    predicate: str
    constant: str | None
    tokens: Span | None
    arguments: tuple[tuple[str, int], ...]
    """Each role, with the `id` that it leads to."""


class Component:
    """Gives each sentence of a `Doc` its `Parse` as `sentence._.hrg`, or else the reason as `sentence._.hrg_error`."""

    def __init__(self, vocab: Vocab, options: dict[str, Any]) -> None:
        from hrgkit.parser import Parser

        self.vocab, self._options, self._parser = vocab, options, Parser.load(**options)
        _components.add(self)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.vocab, self._options)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        """Parse the sentences of several documents together."""
        from hrgkit.runtime.batching import batched

        for batch in batched(docs, batch_size):
            for doc in batch:
                if not doc.has_annotation("SENT_START"):
                    self._split(doc)
            self.annotate([sentence for doc in batch for sentence in doc.sents])
            yield from batch

    def annotate(self, sentences: Sequence[Span]) -> None:
        """Parse sentences, and store the results on them."""
        for sentence, found in zip(sentences, self._parser.parse_all(each.text for each in sentences), strict=True):
            sentence._.set(_STORED, _Stored(found))

    def _split(self, doc: Doc) -> None:
        """Mark the sentences of a `Doc` that no other component has split."""
        whole = self._parser.batches.tokenize(doc.text)
        if isinstance(whole, HrgError):
            raise UsageError(f"add a sentencizer before the component {NAME}: {whole}")
        starts = {sentence.tokens[0].start for sentence in self._parser.batches.split(whole)[1:]}
        for token in doc:
            token.is_sent_start = token.i == 0 or token.idx in starts


def _as_data(value: object, chain: Callable[[object], object] | None = None) -> object:
    """Let msgpack, with which spaCy saves a `Doc`, write a `_Stored`."""
    if not isinstance(value, _Stored):
        return chain(value) if chain else value
    from hrgkit.integrations import stored_parses

    return {"parse": value.parse and stored_parses.dumps(value.parse), "error": value.error}


def _stored(span: Span) -> _Stored:
    """Return a span's result. A sentence that has lost it, as `as_doc` loses all user data, is parsed again."""
    from hrgkit.integrations import stored_parses

    stored, lack = span._.get(_STORED), "it has not been parsed"
    if isinstance(stored, dict):
        try:
            span._.set(_STORED, stored := _Stored(stored["error"] or stored_parses.loads(stored["parse"])))
        except FormatError as error:
            lack = str(error)
    if isinstance(stored, _Stored):
        return stored
    if not (len(span) and span.doc.has_annotation("SENT_START") and span[0].sent.text == span.text):
        return _Stored("it is not one whole sentence")
    for component in _components:
        if component.vocab is span.vocab:
            component.annotate([span])
            return _stored(span)
    return _Stored(f"{lack}, and no pipeline with its vocabulary has the component {NAME}")


def _nodes_of(sentence: Span) -> list[SpanNode]:
    if (parse := _stored(sentence).parse) is None:
        return []
    nodes, roles, shift = [], parse.graph.roles(), sentence.start_char
    for edge, span in parse.graph.predicates():
        tokens = sentence.doc.char_span(shift + span[0], shift + span[1], alignment_mode="expand") if span else None
        arguments = tuple([(role.label, role.nodes[1]) for role in roles if role.nodes[0] == edge.nodes[0]])
        nodes.append(SpanNode(edge.nodes[0], edge.label, edge.constant, tokens, arguments))
    return nodes


def _nodes_over(token: Token) -> list[SpanNode]:
    """Return the nodes that cover a token, the narrowest first."""
    covering = [
        node for node in _nodes_of(token.sent) if node.tokens and node.tokens.start <= token.i < node.tokens.end
    ]
    return sorted(covering, key=lambda node: len(node.tokens or ()))


def make_component(
    nlp: Language, name: str, source: str | None, graph: str | None, device: str, options: dict[str, Any]
) -> Component:
    """`source`, `graph` and `device` are arguments of `Parser.load`, and `options` holds any others."""
    return Component(nlp.vocab, {"source": source, "graph": graph, "device": device} | options)


srsly.msgpack_encoders.register(NAME, func=_as_data)
Span.set_extension(_STORED, default=None, force=True)
Span.set_extension(NAME, getter=lambda span: _stored(span).parse, force=True)
Span.set_extension(f"{NAME}_error", getter=lambda span: _stored(span).error, force=True)
Span.set_extension(f"{NAME}_nodes", getter=_nodes_of, force=True)
Token.set_extension(f"{NAME}_nodes", getter=_nodes_over, force=True)
Language.factory(
    NAME,
    default_config={"source": None, "graph": None, "device": "auto", "options": {}},
    assigns=[f"span._.{NAME}", f"span._.{NAME}_error", f"span._.{NAME}_nodes", f"token._.{NAME}_nodes"],
    func=make_component,
)
