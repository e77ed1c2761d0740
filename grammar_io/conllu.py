"""CoNLL-U files, of which only the word forms, Universal POS tags and identifiers are read."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from cxg.corpus import TAG_IDS, TAGS, Sentence
from grammar_io.files import DEFAULT_ENCODING, open_text
from hrg.errors import FormatError, LimitError

MAX_LINE = 1_000_000
"""The most characters on a line of a corpus."""

MAX_SENTENCE = 10_000
"""The most words in a sentence."""

_COLUMNS = 10
_METADATA = re.compile(r"#\s*(sent_id|newdoc)\b(?:\s+id)?\s*=?(.*)")
_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")
"""The identifier of a multiword token or an empty node."""

_RENAMED = {"CONJ": "CCONJ"}
"""Tags of version 1 of Universal Dependencies."""


def numbered_lines(stream: TextIO, name: object) -> Iterator[tuple[int, str]]:
    """Yield each line without its outer white space, refusing one past the limit before it is all in memory."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise LimitError(f"{name}:{number}: the line is past the limit of {MAX_LINE:,} characters")
        yield number, line.lstrip("\ufeff").strip()  # Files joined end to end keep their byte-order marks.


def read_conllu(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[Sentence]:
    """Yield the syntactic words of each sentence.

    A sentence without a `sent_id` is named by its number, and a document without a `newdoc id` by its file.
    """
    forms: list[str] = []
    tags: list[str] = []
    name, document = "", str(path)
    sentences = 0
    with open_text(path, encoding) as stream:
        for number, line in chain(numbered_lines(stream, path), [(0, "")]):
            if not line:
                if forms:
                    sentences += 1
                    yield Sentence(forms, tags, name or str(sentences), document)
                    forms, tags, name = [], [], ""
            elif line.startswith("#"):
                if forms or not (metadata := _METADATA.match(line)):
                    continue
                if metadata[1] == "sent_id":
                    name = metadata[2].strip()
                else:
                    document = metadata[2].strip() or f"{path}:{number}"
            else:
                fields = line.split("\t")
                if len(fields) == _COLUMNS and fields[0] == str(len(forms) + 1) and fields[3] in TAG_IDS and fields[1]:
                    forms.append(fields[1])
                    tags.append(fields[3])
                elif word := _unusual_word(fields, len(forms) + 1, f"{path}:{number}"):
                    forms.append(word[0])
                    tags.append(word[1])
                if len(forms) > MAX_SENTENCE:
                    raise LimitError(f"{path}:{number}: the sentence is past the limit of {MAX_SENTENCE:,} words")


def _unusual_word(fields: list[str], expected: int, where: str) -> tuple[str, str] | None:
    """Return the form and tag on a line that is not in the usual shape, or None if it holds no syntactic word."""
    identifier = fields[0].strip()
    if len(fields) > 1 and _NOT_A_WORD.fullmatch(identifier):
        return None
    if len(fields) != _COLUMNS:
        hint = "; raw text needs --pipeline" if len(fields) == 1 else ""
        raise FormatError(f"{where}: a CoNLL-U line has {_COLUMNS} columns split by tabs, not {len(fields)}{hint}")
    if identifier != str(expected):
        hint = "; a blank line must end each sentence" if identifier == "1" else ""
        raise FormatError(f"{where}: expected word number {expected}, not {identifier[:40]!r}{hint}")
    form, tag = fields[1], fields[3].strip().upper()
    if not form:
        raise FormatError(f"{where}: the word form in column 2 is empty")
    if _RENAMED.get(tag, tag) not in TAG_IDS:
        raise FormatError(f"{where}: column 4 has {fields[3][:40]!r}, not a Universal POS tag ({' '.join(TAGS)})")
    return form, _RENAMED.get(tag, tag)
