"""What the playground needs for correcting a model's analysis: questions to ask, and the result to keep."""

from functools import lru_cache

from hrgkit.parser import Parser
from hrgkit.responses import to_response
from hrgkit.results import Parse
from hrgkit.server.playground.downloads import RESULT_FIELDS
from hrgkit.server.playground.drafts import Choices
from hrgkit.server.playground.loaded import Json

MOST_DISCRIMINANTS = 60


def corrections(parser: Parser, parse: Parse, choices: Choices) -> Json:
    """Return the discriminants that `choices` leave open, and `parse` as a profile would hold it."""
    results = to_response("parse", [parse], parse.text, None, 0)["results"]
    return {
        "discriminants": _discriminants(parser, parse.text, choices.require, choices.forbid),
        "result": {name: results[0][name] for name in RESULT_FIELDS} if results else None,
    }


@lru_cache(maxsize=4)
def _discriminants(parser: Parser, text: str, require: tuple[str, ...], forbid: tuple[str, ...]) -> list[Json]:
    return [
        {"constraint": each.constraint, "probability": float(each.probability), "holds": bool(each.holds)}
        for each in parser.discriminants(text, require=require, forbid=forbid)[:MOST_DISCRIMINANTS]
    ]
