"""What a user knows of the words besides a treebank: a SEM-I, and a list of forms."""

import re
from collections import Counter
from os import PathLike
from pathlib import Path

from grammar_io.delphin import semi as semi_files
from grammar_io.word_lists import read_words
from hrg.extraction.lexicon import Dictionary, ListedWord
from hrg.frameworks.naming import UNDERSCORED

IRREGULAR_FORMS = "irregs.tab"
"""Where DELPH-IN grammars list them: beside the SEM-I, or one folder up."""
_INFLECTIONS = {
    "N_PL": "plural", "V_3S-FIN": "present", "V_PST": "past", "V_PSP": "participle", "V_PAS": "participle",
    "V_PRP": "gerund",
}  # fmt: skip
"""The inflections that the ERG's lexical rules stand for, by the rules' names less `_RULE_VARIANT`."""
_RULE_VARIANT = re.compile(r"(?:(?<=N_PL|_PAS)-.*)?_OD?LR$")
_MOST_STEMS = 50
"""A form of more stems is a dummy, which a grammar lists to block their regular forms."""


def read_dictionary(semi: str | PathLike[str] | None, words: str | PathLike[str] | None) -> Dictionary:
    """Read a SEM-I with its grammar's irregular forms, and a word list. Either may be left out.

    Raises:
        FormatError: A file is not what it should be.
    """
    listed = []
    if semi:
        beside = (folder / IRREGULAR_FORMS for folder in Path(semi).resolve().parents[:2])
        listed += [
            _renamed(row) for path in [each for each in beside if each.is_file()][:1] for row in read_words(path)
        ]
    if words:
        listed += read_words(Path(words))
    rows = dict.fromkeys(listed)
    stems = Counter(form for form, _ in {(row.form, row.meaning) for row in rows if not UNDERSCORED.split(row.meaning)})
    rows = {row: None for row in rows if stems[row.form] <= _MOST_STEMS}
    return Dictionary(semi_files.load(Path(semi)) if semi else None, tuple(rows))


def _renamed(row: ListedWord) -> ListedWord:
    return row._replace(inflection=_INFLECTIONS.get(_RULE_VARIANT.sub("", row.inflection), row.inflection))
