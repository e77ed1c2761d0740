"""What a worker does with a batch of lines."""

from collections.abc import Callable, Iterator, Sequence

import attrs

from grammar_io import graphs
from grammar_io.formats import DEFAULT_FORMATS
from grammar_io.graphs.records import GraphRecord, fallback_spans
from grammar_io.lines import Line
from hrg.engine import Reading
from hrg.errors import FormatError, HrgError
from hrg.sentences import split_sentences
from hrg.tokens import Token
from hrgkit.batching import batched, paused_collector
from hrgkit.options import ParserOptions
from hrgkit.parser import build_engine, check_format, readings, tokenize
from hrgkit.streaming import Answer, LineOptions

_MOST_SENTENCES = 512
"""In one batch, however many a line splits into."""

_Sentence = tuple[Line, GraphRecord, tuple[Token, ...] | HrgError]


class Answerer:
    def __init__(self, options: ParserOptions, lines: LineOptions, say: Callable[[str], None] | None) -> None:
        with paused_collector():
            self._engine, self._provider = build_engine(options, say=say)
        kind = self._engine.tables.grammar.settings.graph
        self._lines, self._format = lines, lines.format or DEFAULT_FORMATS[kind or options.graph]
        check_format(kind, self._format)

    @paused_collector()
    def __call__(self, lines: Sequence[Line]) -> list[Answer]:
        answers = []
        for batch in batched((sentence for line in lines for sentence in self._sentences(line)), _MOST_SENTENCES):
            found = readings(self._engine, [tokens for _, _, tokens in batch])
            answers += map(self._answer, batch, found)
        return answers

    def _sentences(self, line: Line) -> Iterator[_Sentence]:
        record = GraphRecord(None, line.text, line=line.number)
        if self._lines.ids:
            name, tab, text = line.text.partition("\t")
            if not tab:
                yield line, record, FormatError("expected an id, a tab and a sentence")
                return
            record = attrs.evolve(record, id=name.strip(), text=text)
        tokens = tokenize(self._engine, record.text or "", tokenized=self._lines.tokenized)
        if isinstance(tokens, HrgError) or not (self._lines.split_sentences and tokens):
            yield line, record, tokens
            return
        for part in split_sentences(tokens, self._engine.lexicon.weight):
            yield line, attrs.evolve(record, part=(part[0].start, part[-1].end)), part

    def _answer(self, sentence: _Sentence, found: Reading | HrgError) -> Answer:
        line, record, tokens = sentence
        tokens = () if isinstance(tokens, HrgError) else tokens
        if isinstance(found, Reading):
            full = attrs.evolve(
                record, graph=found.graph, score=found.score, derivation=found.derivation, tokens=tokens
            )
            try:
                text = graphs.dumps(full, self._format)
                return Answer(text, None, len(tokens), bool(fallback_spans(found.derivation, tokens)), self._provider)
            except FormatError as error:
                found = error
        problem = f"{line.source}:{line.number}: {found}"
        return Answer(graphs.dumps(record, self._format), problem, len(tokens), False, self._provider)
