"""Parsers and generators as DELPH-IN processors. PyDelphin is imported only when a response is wanted."""

import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from hrg.errors import FormatError, HrgError, LimitError, NoParseError, UsageError
from hrg.frameworks import gives
from hrgkit.results import Parse

Keys = Mapping[str, Any] | None
_OF_AN_ITEM = (NoParseError, LimitError, FormatError, UsageError)
"""The errors that an item may cause. Any other is the model's, and stops the run."""


class Processor:
    """What `Parser` and `Generator` have in common with PyDelphin's `ACEParser` and `ACEGenerator`."""

    task: str
    """`"parse"` or `"generate"`."""
    name = ""
    """The file or folder of the grammar or model, for a profile's `run` row."""

    def interact(self, datum: str, n: int = 1) -> Any:
        """Return PyDelphin's `Response` to a sentence, or to the text of an MRS, with at most `n` results.

        A failure is the response's `error`.
        """
        from grammar_io.delphin.responses import now

        began, run = time.monotonic(), self.run_info
        try:
            found: Sequence[Parse] | HrgError = self._results(datum or "", n)
        except _OF_AN_ITEM as error:
            found = error
        response = to_response(self.task, found, datum, None, time.monotonic() - began)
        response["run"] = run | {"end": now()}
        return response

    def process_item(self, datum: str, keys: Keys = None) -> Any:
        """Return what `interact` does, with an item's `keys`, for `TestSuite.process`."""
        response = self.interact(datum)
        response["keys"] = dict(keys or {})
        return response

    @cached_property
    def run_info(self) -> dict[str, Any]:
        """The fields of a profile's `run` row."""
        from grammar_io.delphin.responses import run

        return run(self.name)

    def close(self) -> int:
        """Return 0, as for a process that ended well. There is none, so nothing needs closing."""
        return 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _results(self, datum: str, n: int) -> Sequence[Parse]:
        raise NotImplementedError


def to_response(task: str, found: Sequence[Parse] | HrgError, datum: str, keys: Keys, seconds: float) -> Any:
    """Return the response for the parses of a sentence or the sentences of a graph, or for the failure to find any."""
    from grammar_io.delphin.responses import response

    try:
        if isinstance(found, HrgError):
            raise found
        results = [_result(task, parse) for parse in found]
    except _OF_AN_ITEM as error:
        answer = response(datum, keys, [], seconds, error=str(error))
    else:
        answer = response(datum, keys, results, seconds, tokens=found[0].tokens if task == "parse" else ())
    answer["task"] = task
    return answer


def _result(task: str, parse: Parse) -> dict[str, Any]:
    """Only a DMRS grammar's parses have an MRS."""
    from grammar_io.delphin import responses

    fields = {
        "derivation": parse.format("udf").strip(),
        "tree": responses.labelled_tree(parse.derivation, parse.tokens),
        "flags": responses.flags(parse.score, parse.confidence, fallback=bool(parse.fallback)),
        "score": parse.score,
    }
    if task == "generate":
        fields["surface"] = parse.text
    elif parse.kind and gives((parse.source or parse).kind, "dmrs"):
        fields["mrs"] = responses.mrs_text(parse.mrs())
    return fields
