"""Parsing batches of tokenized sentences: what `Parser`, the streams and evaluation are built on."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from hrg.derivation import Derivation
from hrg.errors import HrgError, NoParseError, UsageError
from hrg.features import as_written
from hrg.forest.packed import BUDGET, Forest
from hrg.forest.semirings import count
from hrg.frameworks import GraphKind
from hrg.parsing.constraints import read_constraints
from hrg.parsing.discriminants import Discriminant, discriminants
from hrg.parsing.pipeline import Analysis, Pipeline
from hrg.text.sentences import split_sentences
from hrg.text.tokens import Token
from hrgkit.options import MOST_READINGS
from hrgkit.results import Parse, Ranking, check_k, viewed
from scorers.completion.supplement import Supplement
from scorers.completion.table import Completion

if TYPE_CHECKING:
    from hrgkit.diagnosis import SentenceFeedback

T = TypeVar("T")
Constraints = Iterable[str | Discriminant] | None


class Tokenized(NamedTuple):
    """A sentence's tokens, with the text that their offsets count."""

    text: str
    tokens: tuple[Token, ...]


class BatchParser:
    """Turns a pipeline's analyses into `Parse`s. In a batch, an error stands in the place of its sentence."""

    def __init__(self, pipeline: Pipeline, kind: GraphKind | None, completion: Completion | None) -> None:
        self._pipeline, self._kind, self._completion = pipeline, kind, completion

    def tokenize(self, text: str | Sequence[str], *, tokenized: bool = False) -> Tokenized | HrgError:
        """Return a sentence's tokens, or why it has none."""
        if not isinstance(text, str):
            try:
                text, tokenized = " ".join(text), True
            except TypeError:
                return UsageError(f"expected a sentence as a string or a list of strings, not {type(text).__name__}")
        tokens = self._pipeline.tokenize(text, tokenized=tokenized)
        return tokens if isinstance(tokens, HrgError) else Tokenized(text, tokens)

    def split(self, paragraph: Tokenized) -> list[Tokenized]:
        """Return a paragraph's sentences, whose offsets still count the whole of its text."""
        from nupunkt import sent_spans

        weight, tokenizer = self._pipeline.lexicon.weight, self._pipeline.tables.grammar.settings.tokenizer
        parts = split_sentences(paragraph.tokens, sent_spans, weight, tokenizer.nonbreaking) if paragraph.tokens else []
        return [Tokenized(paragraph.text, tokens) for tokens in parts]

    def parse(
        self, sentences: Sequence[Tokenized | HrgError], trees: Sequence[Derivation] | None = None
    ) -> list[Parse | HrgError]:
        """Return each sentence's best analysis. `trees` has one to use for each sentence that is no error."""
        found = self._paired(sentences, self._pipeline.parse(_tokens(sentences), trees))
        return [each if isinstance(each, HrgError) else self._result(*each) for each in found]

    def nbest(
        self, sentences: Sequence[Tokenized | HrgError], n: int, budget: int = BUDGET
    ) -> list[list[Parse] | HrgError]:
        """Return at most `n` readings of each sentence."""
        _check_n(n)
        if n == 1:
            return [each if isinstance(each, HrgError) else [each] for each in self.parse(sentences)]
        from hrg.parsing.nbest import distinct_analyses

        found = self._paired(sentences, distinct_analyses(self._pipeline, _tokens(sentences), n, budget))
        return [each if isinstance(each, HrgError) else self._results(*each) for each in found]

    def obeying(
        self, sentence: Tokenized, require: Constraints, forbid: Constraints, n: int = 1, budget: int = BUDGET
    ) -> list[Parse]:
        """Return at most `n` readings that obey constraints, or raise `UsageError`, `NoParseError` or `LimitError`."""
        from hrg.parsing.nbest import obeying_analyses

        _check_n(n)
        constraints = read_constraints(_listed(require), _listed(forbid), *sentence)
        with self._explained(sentence):
            return self._results(sentence, obeying_analyses(self._pipeline, sentence.tokens, constraints, n, budget))

    def discriminants(self, sentence: Tokenized, require: Constraints, forbid: Constraints) -> list[Discriminant]:
        """Return the constraints that divide the readings that obey these. Raises as `obeying` does."""
        constraints = read_constraints(_listed(require), _listed(forbid), *sentence)
        with self._explained(sentence):
            return discriminants(self._pipeline, sentence.tokens, constraints, self._kind)

    @contextmanager
    def _explained(self, sentence: Tokenized) -> Iterator[None]:
        """If a sentence has no parse even without its constraints, say why."""
        try:
            yield
        except NoParseError as error:
            [plain] = self.parse([sentence])
            raise plain if isinstance(plain, HrgError) else error from None

    def kbest(self, sentence: Tokenized, k: int, budget: int) -> tuple[Ranking, Forest]:
        """Return the `k` best derivations, and their forest."""
        from hrg.parsing.nbest import best_analyses

        check_k(k)
        with self._explained(sentence):
            best, forest = best_analyses(self._pipeline, sentence.tokens, k, budget)
        parses = tuple(self._results(sentence, best))
        return Ranking(parses, max(count(forest), len(parses)), forest.pruned), forest

    @cached_property
    def _feedback(self) -> "SentenceFeedback":
        from hrgkit.diagnosis import SentenceFeedback

        return SentenceFeedback(self._pipeline)

    def _paired(
        self, sentences: Sequence[Tokenized | HrgError], answers: Sequence[T | HrgError]
    ) -> list[tuple[Tokenized, T] | HrgError]:
        """Pair each sentence that is no error with the next answer, and explain why one has no parse."""
        remaining = iter(answers)
        paired: list[tuple[Tokenized, T] | HrgError] = []
        for sentence in sentences:
            if isinstance(sentence, HrgError):
                paired.append(sentence)
            elif isinstance(answer := next(remaining), NoParseError):
                paired.append(self._feedback.explain(sentence.tokens, answer))
            else:
                paired.append(answer if isinstance(answer, HrgError) else (sentence, answer))
        return paired

    def _results(self, sentence: Tokenized, analyses: Sequence[Analysis]) -> list[Parse]:
        return [self._result(sentence, analysis) for analysis in analyses]

    def _result(self, sentence: Tokenized, analysis: Analysis) -> Parse:
        grammar = self._pipeline.tables.grammar
        derivation = as_written(analysis.derivation) if grammar.written else analysis.derivation
        parse = Parse(
            *sentence,
            derivation,
            analysis.graph,
            analysis.score,
            grammar.settings.graph,
            confidence=analysis.confidence,
            output=grammar.settings.output,
            confidences=tuple([each for each in analysis.confidences if each is not None]),
            supplement=Supplement(*sentence, derivation, analysis.graph, grammar.settings, self._completion),
        )
        return viewed(parse, self._kind)


def _listed(constraints: Constraints) -> list[str]:
    """One constraint may stand alone."""
    given = [constraints] if isinstance(constraints, str | Discriminant) else constraints or ()
    return [str(each).strip() for each in given]


def _check_n(n: int) -> None:
    if not 1 <= n <= MOST_READINGS:
        raise UsageError(f"--nbest must be from 1 to {MOST_READINGS:,}, not {n}")


def _tokens(sentences: Sequence[Tokenized | HrgError]) -> list[tuple[Token, ...]]:
    return [each.tokens for each in sentences if isinstance(each, Tokenized)]
