"""Whether an edited graph gives the edited sentence: `python -m benchmarks.generation [MODEL]`.

A simple clause is parsed, and its MRS gets another tense, aspect, number, force, polarity or voice. The sentence that
is wanted is put together from the tables here, apart from the generator. A fifth of the verbs are made up.
"""

import sys
from collections import Counter
from random import Random
from typing import Any, NamedTuple

from delphin import mrs

from hrgkit import Generator, Parser, Ranking

_EDITS = 300
_VERBS = """chase chases chased chased chasing, see sees saw seen seeing, catch catches caught caught catching,
follow follows followed followed following, hide hides hid hidden hiding, carry carries carried carried carrying,
forgive forgives forgave forgiven forgiving, hug hugs hugged hugged hugging, admire admires admired admired admiring,
choose chooses chose chosen choosing, wash washes washed washed washing, bite bites bit bitten biting"""
_MADE_UP = """zorb zorbs zorbed zorbed zorbing, flemish flemishes flemished flemished flemishing,
quorify quorifies quorified quorified quorifying, snorfle snorfles snorfled snorfled snorfling,
blart blarts blarted blarted blarting, quindle quindles quindled quindled quindling"""
_NOUNS = "otter otters, child children, wolf wolves, nurse nurses, goose geese, lady ladies, fox foxes, woman women"
_BE = {"pres": ("is", "are"), "past": ("was", "were"), "stem": "be", "participle": "been", "gerund": "being"}
_HAVE = {"pres": ("has", "have"), "past": ("had", "had"), "stem": "have"}
_DO = {"pres": ("does", "do"), "past": ("did", "did")}
_CHANGES = {"tense": ("pres", "fut"), "perfect": (True,), "progressive": (True,), "plural": (True,)}
_CHANGES |= {"negated": (True,), "question": (True,), "passive": (True,)}


class Wanted(NamedTuple):
    tense: str = "past"
    perfect: bool = False
    progressive: bool = False
    plural: bool = False
    negated: bool = False
    question: bool = False
    passive: bool = False


def sentence(agent: list[str], verb: list[str], patient: list[str], wanted: Wanted) -> str:
    stem, third, past, participle, gerund = verb
    main: Any = {"pres": (third, stem), "past": (past, past), "stem": stem, "participle": participle, "gerund": gerund}
    chain: list[tuple[Any, str]] = [({"fut": ("will", "will")}, "stem")] * (wanted.tense == "fut")
    chain += [(_HAVE, "participle")] * wanted.perfect + [(_BE, "gerund")] * wanted.progressive
    chain += [(_BE, "participle")] * wanted.passive
    chain = chain or [(_DO, "stem")] * (wanted.negated or wanted.question)
    doer, done = f"the {agent[wanted.plural]}", f"the {patient[0]}"
    forms, verbs = [form for _, form in chain], list[Any]([*(own for own, _ in chain), main])
    first = verbs[0][wanted.tense][wanted.plural and not wanted.passive]
    rest = [own[form] for own, form in zip(verbs[1:], forms, strict=True)]
    subject, after = (done, f"by {doer}") if wanted.passive else (doer, done)
    start = [first, subject] if wanted.question else [subject, first]
    return " ".join([*start, *["not"] * wanted.negated, *rest, after]).capitalize() + ".?"[wanted.question]


def edited(found: Any, wanted: Wanted) -> Any:
    verb = next(each for each in found.rels if each.iv == found.index)
    rels, hcons, top = list(found.rels), list(found.hcons), found.top
    found.variables[found.index] |= {"TENSE": wanted.tense, "SF": "ques" if wanted.question else "prop"}
    found.variables[found.index] |= {"PERF": "-+"[wanted.perfect], "PROG": "-+"[wanted.progressive]}
    found.variables[verb.args["ARG1"]]["NUM"] = "pl" if wanted.plural else "sg"
    if wanted.negated:
        rels.append(mrs.EP("neg", "h100", {"ARG0": "e101", "ARG1": "h102"}))
        hcons = [mrs.HCons.qeq(top, "h100"), mrs.HCons.qeq("h102", verb.label), *(c for c in hcons if c.hi != top)]
    icons = [mrs.ICons(found.index, "topic", verb.args["ARG2"])] * wanted.passive
    return mrs.MRS(top, found.index, rels, hcons, icons, found.variables)


def _words(text: str) -> list[str]:
    """A negation may be contracted, and then stands before the subject of a question."""
    words = text.lower().replace("won't", "will not").replace("n't", " not").split()
    return [word for word in words if word != "not"] + ["not"] * words.count("not")


def main(model: str | None = None) -> None:
    random, parser, counts = Random(0), Parser.load(model), Counter[str]()
    verbs, made_up, nouns = ([each.split() for each in table.split(",")] for table in (_VERBS, _MADE_UP, _NOUNS))
    cases = []
    for number in range(_EDITS):
        verb, (agent, patient) = random.choice(verbs if number % 5 else made_up), random.sample(nouns, 2)
        changes: Any = {name: random.choice(_CHANGES[name]) for name in random.sample(list(_CHANGES), 1 + number % 2)}
        cases.append((sentence(agent, verb, patient, Wanted()), Wanted(**changes), (agent, verb, patient)))
    parses: Any = parser.parse_all([text for text, _, _ in cases])
    graphs = [edited(parse.mrs(), wanted) for parse, (_, wanted, _) in zip(parses, cases, strict=True)]
    for found, (_, wanted, words) in zip(Generator.load(model).generate_all(graphs), cases, strict=True):
        said, faults = (found[0].text, found[0].faults) if isinstance(found, Ranking) else ("", (str(found),))
        is_right = _words(said) == _words(text := sentence(*words, wanted))
        counts[f"{'right' if is_right else 'wrong'}{', marked' * bool(faults)}"] += 1
        if faults or not is_right:
            print(text, said, *faults, sep="\t")
    print(dict(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
