"""What the playground needs for correcting a model's analysis: questions to ask, and the result to keep."""

from hrgkit.parser import Parser
from hrgkit.responses import to_response
from hrgkit.results import Parse
from hrgkit.server.playground.downloads import RESULT_FIELDS
from hrgkit.server.playground.drafts import Choices
from hrgkit.server.playground.loaded import Json

MOST_DISCRIMINANTS = 60


def corrections(parser: Parser, parse: Parse, choices: Choices) -> Json:
    """Return the discriminants that `choices` leave open, and `parse` as a profile would hold it."""
    found = parser.discriminants(parse.text, require=choices.require, forbid=choices.forbid)[:MOST_DISCRIMINANTS]
    results = to_response("parse", [parse], parse.text, None, 0)["results"]
    return {
        "discriminants": [
            {"constraint": each.constraint, "probability": float(each.probability), "holds": bool(each.holds)}
            for each in found
        ],
        "result": {name: results[0][name] for name in RESULT_FIELDS} if results else None,
    }
