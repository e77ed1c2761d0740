import pytest
from nupunkt import sent_spans

from grammar_io.treebanks.erg import TREEBANK_TOKENIZER
from hrg.text.sentences import split_sentences

SEEN = {"dr.": 9, "the": 5000, "bus": 20, "we": 900, "smith": 40}


@pytest.mark.parametrize(
    "wanted",
    [
        'Otters doze. |"Do they?" |Yes! |12 do.',
        "Dr. Wenna and J. Tobo left. |They met in the U.S. |The otter stayed... and slept.",
        "猫が寝る。|犬も寝る。",
        "The curve in Fig. 2 is flat. |Moss et al. (2015) agree. |See Tab. 3, as Lee et al. do.",
        "Herons eat frogs.[4] |They nest in trees.[5][citation needed] |They fly.² |They wade.",
        "Do two things. |1. Feed the cat. |2. Lock the door.",
        "Steps: 1. Call Tobo. |2. Go.",
        "The bridge opened in 1998.|The town grew!|We met Mr.Smith at example.org and ran Tree.Node().",
        "we left early. |it was cold.",
        "I took the bus. |Yahoo! paid.",
        "<p>Otters doze.</p><p>|Herons don&#8217;t. <b>|Frogs</b> do.</p>",
    ],
)
def test_sentences(wanted):
    tokens = TREEBANK_TOKENIZER(wanted.replace("|", ""))
    found = split_sentences(tokens, sent_spans, lambda word: SEEN.get(word.lower(), 0), TREEBANK_TOKENIZER.nonbreaking)
    assert [token for sentence in found for token in sentence] == list(tokens)
    starts = [at - wanted[:at].count("|") for at, mark in enumerate(wanted) if mark == "|"]
    assert [sentence[0].start for sentence in found[1:]] == starts
