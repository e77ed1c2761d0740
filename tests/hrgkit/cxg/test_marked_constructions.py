"""Queries against an outside judge: the `Cxn=` marks that the UCxn project added to the English Web Treebank."""

import gzip
import re

import pytest

from hrgkit import cxg


@pytest.fixture(scope="module")
def english(data):
    folder = data / "ud" / "en"
    text = "".join(gzip.decompress(path.read_bytes()).decode() for path in sorted(folder.glob("*.conllu.gz")))
    blocks = {re.search(r"sent_id = (\S+)", block)[1]: block for block in text.strip().split("\n\n")}
    return list(cxg.read_corpus(folder)), blocks


@pytest.mark.parametrize(
    ("queries", "mark"),
    [
        (['"there"&PRON _{0,3} <be>', '<be> PART? "there"&PRON'], "Existential-CopPred-ThereExpl"),
        (['"if"&SCONJ _'], "Conditional-UnspecifiedEpistemic-NoInversion"),
    ],
)
def test_queries_find_the_sentences_that_the_treebank_marks(english, queries, mark):
    sentences, blocks = english
    marked = {name for name, block in blocks.items() if re.search(rf"Cxn=\S*{mark}", block)}
    found = {construct.sentence.id for query in queries for construct in cxg.search(query, sentences)}
    recall, precision = len(found & marked) / len(marked), len(found & marked) / len(found)
    assert recall > 0.9
    assert precision > 0.75
