"""Judging a grammar by the description length of a treebank."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import attrs

from grammar_io.treebanks import Record, Treebanks, gold_items
from grammar_io.treebanks.preparation import conventions_for, records_for
from hrg.compiled.tables import compile_grammar
from hrg.derivation import Derivation
from hrg.errors import ExtractionError, FormatError
from hrg.extraction import derive
from hrg.extraction.derive import Item
from hrg.frameworks import DEFAULT_KIND
from hrg.grammar import Grammar, Rule, Template
from hrg.metrics import edm, mdl
from hrg.metrics.mdl import CodedValue, Message
from hrg.parsing.pipeline import Analysis, Pipeline
from hrg.text.tokens import Token, join
from hrg.text.words import key
from hrg.traversal import postorder
from hrgkit.progress import SILENT, Progress
from hrgkit.runtime.batching import batched
from hrgkit.runtime.parallel import Workers, ordered_map
from scorers.count import CountScorer

_CHUNK = 400


@attrs.define
class _Part:
    uses: Counter[Rule] = attrs.field(factory=Counter)
    written: Message = attrs.field(factory=Message)
    baseline: Message = attrs.field(factory=Message)
    items: int = 0
    derived: int = 0


class _Deriver:
    """An extracted grammar's derivation of an item is the one that extraction gives, so it needs no rules here."""

    def __init__(self, grammar: Grammar) -> None:
        self._settings, self._pipeline = grammar.settings, None
        self._conventions = conventions_for(grammar.settings.graph)
        if not grammar.settings.recipe:
            tables = compile_grammar(Grammar(grammar.rules, attrs.evolve(grammar.settings, fallback=False)))
            scorer = CountScorer(tables)
            self._pipeline = Pipeline(tables, scorer, scorer)

    def _derive(self, item: Item) -> tuple[Sequence[Token], Derivation] | None:
        if self._settings.recipe:
            try:
                return derive.extract(item, self._settings.recipe, self._conventions)
            except ExtractionError:
                return None
        tokens = self._settings.tokenizer(item.text)
        found = self._pipeline.parse([tokens])[0] if self._pipeline else None
        if not isinstance(found, Analysis):
            return None
        wanted, got = edm.graph_triples(item.graph), edm.graph_triples(found.graph)
        return (tokens, found.derivation) if all(wanted[k] == got[k] for k in wanted if k != "property") else None

    def __call__(self, records: Sequence[Record]) -> _Part:
        part = _Part()
        for item in gold_items(records, self._settings.graph or DEFAULT_KIND, lambda _: None):
            whole = mdl.encode_item(self._conventions.tokenizer(item.text), item.graph)
            part.baseline.update(whole)
            part.items += 1
            if (found := self._derive(item)) is None:
                part.written.update(whole)
                continue
            tokens, derivation = found
            part.derived += 1
            part.written.choices[CodedValue("start", str(derivation.rule.rank))] += 1
            for step in postorder(derivation):
                part.uses[step.rule] += 1
                if isinstance(step.rule.symbols[0], Template):
                    part.written.choices[CodedValue("word", key(join(tokens[step.start : step.end])))] += 1
        return part


def description_length(
    grammar: Grammar,
    treebanks: Treebanks,
    *,
    workers: Workers | None = None,
    progress: Progress = SILENT,
) -> dict[str, float]:
    """Return `grammar_cost`, `treebank_cost`, their sum `mdl`, and the `baseline` without a grammar, in nats.

    `compression` is the share of the baseline that is saved.
    """
    progress.stage("Encoding items")
    needed = Grammar(() if grammar.settings.recipe else tuple(grammar.rules), grammar.settings)
    chunks = batched(records_for(grammar, treebanks, progress.note), _CHUNK)
    total = _Part()
    for part in ordered_map(partial(_Deriver, needed), chunks, workers or Workers()):
        total.uses.update(part.uses)
        total.written.update(part.written)
        total.baseline.update(part.baseline)
        total.items, total.derived = total.items + part.items, total.derived + part.derived
        progress.advance(part.items)
    if not total.items:
        raise FormatError("the treebank has no readable gold graph")
    own, data = mdl.lengths(grammar, total.uses, total.written, total.items - total.derived, total.derived)
    costs = {"grammar_cost": own, "treebank_cost": data, "mdl": own + data, "baseline": total.baseline.cost}
    return {name: round(cost, 2) for name, cost in costs.items()} | {
        "compression": round(1 - costs["mdl"] / costs["baseline"], 4)
    }
