"""What a worker does with a batch of lines."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import attrs

from grammar_io import graphs
from grammar_io.formats import default_format, format_spec
from grammar_io.graphs.records import GraphRecord
from grammar_io.lines import Line
from hrg.errors import FormatError, HrgError, LimitError, NoParseError
from hrg.forest.packed import BUDGET, Forest
from hrgkit.batches import Tokenized
from hrgkit.options import ParserOptions
from hrgkit.parser import Parser
from hrgkit.results import Parse, Ranking, as_record, check_format, describe, json_count
from hrgkit.runtime.batching import batch_size, batched
from hrgkit.streams.records import Answer, LineOptions

if TYPE_CHECKING:  # Drawing is imported only for a page, so that a plain parse starts sooner.
    from grammar_io.drawing.readings import Section

_SHOWN = 2000
"""Characters of a line without a parse, on the page."""


class _Input(NamedTuple):
    """One sentence of a line."""

    where: str
    """Its file and line, for messages."""
    record: GraphRecord
    """Its record without a graph."""
    sentence: Tokenized | HrgError


class ParseWorker:
    """Turns batches of lines into their records."""

    def __init__(self, options: ParserOptions, lines: LineOptions, say: Callable[[str], None] | None) -> None:
        self._parser = Parser.from_options(options, say)
        settings = self._parser.grammar.settings
        self._lines, self._format = (
            lines,
            lines.format or default_format(settings.graph or options.graph, settings.output),
        )
        check_format(self._parser.pipeline.tables.grammar.settings.graph, self._format)
        if not (lines.page or lines.nbest or format_spec(self._format).may_show_confidence):
            self._parser.pipeline.calibration = None  # They cost time, and nothing would show them.
        self._budget = lines.budget or BUDGET
        self._sections = 0
        """What the page still has room for."""
        if lines.page:
            from grammar_io.drawing.pages import MOST_PARSES

            self._sections = MOST_PARSES

    def __call__(self, lines: Sequence[Line]) -> list[Answer]:
        if self._lines.require or self._lines.forbid:
            return [self._obeying(each) for line in lines for each in self._inputs(line)]
        answers = []
        size = max(len(lines), batch_size())  # However many sentences a line splits into.
        for batch in batched((each for line in lines for each in self._inputs(line)), size):
            while batch and (self._lines.kbest or (self._sections and not self._lines.nbest)):
                answers.append(self._ranked(batch.pop(0)))
            sentences = [each.sentence for each in batch]
            if n := self._lines.nbest:
                answers += map(self._readings, batch, self._parser.batches.nbest(sentences, n, self._budget))
            else:
                answers += map(self._answer, batch, self._parser.batches.parse(sentences))
        header = format_spec(self._format).header
        return [answer._replace(header=header) for answer in answers] if header else answers

    def _inputs(self, line: Line) -> Iterator[_Input]:
        where, text = f"{line.source}:{line.number}", line.text
        record = GraphRecord(None, text, line=line.number)
        if self._lines.ids:
            name, tab, text = line.text.partition("\t")
            if not tab:
                yield _Input(where, record, FormatError("expected an id, a tab and a sentence"))
                return
            record = attrs.evolve(record, id=name.strip(), text=text)
        sentence = self._parser.batches.tokenize(text, tokenized=self._lines.tokenized)
        if isinstance(sentence, HrgError) or not (self._lines.split_sentences and sentence.tokens):
            yield _Input(where, record, sentence)
            return
        for part in self._parser.batches.split(sentence):
            yield _Input(where, attrs.evolve(record, part=(part.tokens[0].start, part.tokens[-1].end)), part)

    def _answer(self, given: _Input, found: Parse | HrgError) -> Answer:
        """A graph that the format cannot hold gives an empty record, as no graph does."""
        tokens = 0 if isinstance(given.sentence, HrgError) else len(given.sentence.tokens)
        answer = partial(Answer, tokens=tokens, provider=self._parser.provider)
        if isinstance(found, Parse):
            try:
                return answer(
                    graphs.dumps(as_record(found, self._format, given.record), self._format),
                    fallback=bool(found.fallback),
                )
            except (FormatError, LimitError) as error:
                found = error
        return answer(graphs.dumps(given.record, self._format), f"{given.where}: {found}")

    def _ranked(self, given: _Input) -> Answer:
        """Answer from a forest: with a k-best list, or with sections for the page, or both."""
        if isinstance(given.sentence, HrgError):
            return self._failed(given, given.sentence)
        try:
            ranking, forest = self._rank(given.sentence)
        except (NoParseError, LimitError) as error:
            return self._failed(given, error)
        if self._lines.kbest:
            counted = given._replace(record=attrs.evolve(given.record, derivations=json_count(ranking)))
            answer = self._listed(counted, ranking)._replace(note=f"{given.where}: {describe(ranking)}")
        else:
            answer = self._answer(given, ranking[0])
        return answer._replace(sections=self._drawn(given, ranking, forest))

    def _obeying(self, given: _Input) -> Answer:
        """Answer under constraints. One that cannot be read ends the run."""
        lines = self._lines
        if isinstance(given.sentence, HrgError):
            return self._failed(given, given.sentence)
        try:
            found = self._parser.batches.obeying(
                given.sentence, lines.require, lines.forbid, lines.nbest or 1, self._budget
            )
        except (NoParseError, LimitError) as error:
            return self._failed(given, error)
        answer = self._listed(given, found) if lines.nbest else self._answer(given, found[0])
        return answer._replace(sections=self._drawn(given, found, None) if self._sections else ())

    def _readings(self, given: _Input, found: Sequence[Parse] | HrgError) -> Answer:
        """Answer with an n-best list, and with its sections while the page has room."""
        if not self._sections:
            return self._listed(given, found)
        if isinstance(found, HrgError):
            return self._failed(given, found)
        return self._listed(given, found)._replace(sections=self._drawn(given, found, None))

    def _rank(self, sentence: Tokenized) -> tuple[Ranking, Forest | None]:
        """A page can do without a forest that is past the budget: it then has no alternatives."""
        try:
            return self._parser.batches.kbest(sentence, self._lines.kbest or 1, self._budget)
        except LimitError:
            if self._lines.kbest or isinstance(found := self._parser.batches.parse([sentence])[0], HrgError):
                raise
            return Ranking((found,), 1, pruned=True), None

    def _failed(self, given: _Input, error: HrgError) -> Answer:
        from grammar_io.drawing.readings import Section

        shown = [Section((given.record.text or "")[:_SHOWN], str(error))][: self._sections]
        self._sections -= len(shown)
        return self._answer(given, error)._replace(sections=shown)

    def _listed(self, given: _Input, found: Sequence[Parse] | HrgError) -> Answer:
        """Write a record for each rank. A graph that the format cannot hold gives an empty one."""
        if isinstance(found, HrgError):
            return self._answer(given, found)
        texts, problem = [], None
        for place, parse in enumerate(found, 1):
            heading = f"# rank {place}, score {parse.score + 0.0:.4f}\n" if format_spec(self._format).comments else ""
            try:
                record = as_record(parse, self._format, attrs.evolve(given.record, rank=place))
                texts.append(heading + graphs.dumps(record, self._format))
            except (FormatError, LimitError) as error:
                texts.append(heading + graphs.dumps(attrs.evolve(given.record, derivations=None), self._format))
                problem = problem or f"{given.where}: rank {place}: {error}"
        tokens, fallback = len(found[0].tokens), bool(found[0].fallback)
        return Answer("\n".join(texts), problem, None, len(texts), tokens, fallback, self._parser.provider)

    def _drawn(self, given: _Input, parses: Sequence[Parse], forest: Forest | None) -> "list[Section]":
        from hrgkit.workbench.page_sections import sections

        shown = min(len(parses), self._sections)
        self._sections -= shown
        return list(sections(self._parser, parses, forest, range(1, shown + 1), given.record.part))
