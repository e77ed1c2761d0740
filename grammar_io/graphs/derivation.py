"""A derivation as its rules, one a line."""

from grammar_io.graphs.records import GraphRecord
from grammar_io.shrg.quoting import name_text, quote
from grammar_io.shrg.writer import shown_text
from hrg.features import variable_values
from hrg.text.tokens import join

_SHOWN = 60
"""Characters of a step's text."""


def encode(record: GraphRecord) -> str:
    """Each rule stands under the one whose nonterminal it rewrites. A blank line ends the derivation."""
    lines: list[str] = []
    values = variable_values(record.derivation) if record.derivation else []
    pending = [(0, record.derivation)] if record.derivation else []
    while pending:
        depth, step = pending.pop()
        comment = ""
        if span := step.span(record.tokens):
            text = join(record.tokens[step.start : step.end])
            shown = text if len(text) <= _SHOWN else f"{text[: _SHOWN // 2]}…{text[-_SHOWN // 2 :]}"
            comment = f"  # <{span[0]}:{span[1]}> {quote(shown)}{' fallback' if step.fallback else ''}"
        if origin := step.rule.origin:
            comment = f"{comment or '  #'} {origin.place}"
            comment += "".join(f" {variable}={name_text(value)}" for variable, value in values[len(lines)])
        lines.append("  " * depth + shown_text(step.rule, weighted=False) + comment)
        pending += [(depth + 1, child) for child in reversed(step.children)]
    return "\n".join(lines or ["# no parse"]) + "\n"
