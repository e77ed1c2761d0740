"""Telling the genres of the English Web Treebank apart, by constructions and by word n-grams."""

from itertools import groupby
from pathlib import Path

from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from benchmarks.cxg_learner.tables import header, row
from hrgkit import cxg


def genres(corpus: Path) -> None:
    """Train on 70% of the documents, grammars included, and test on the rest. A sentence's id begins with its genre."""
    documents = [list(run) for _, run in groupby(cxg.read_corpus(corpus), lambda sentence: sentence.document)]
    labels = [document[0].id.partition("-")[0] for document in documents]
    train, test, known, wanted = train_test_split(documents, labels, test_size=0.3, stratify=labels, random_state=0)
    print(f"{len(train)} documents to train on, {len(test)} to test on")
    sentences = [sentence for document in train for sentence in document]
    grammars = {goal: cxg.learn(sentences, cxg.Settings(goal)).grammar for goal in ("paper", "code")}
    features = {
        "constructions, paper's measure": [cxg.ConstructionVectorizer(grammars["paper"])],
        "constructions, true code": [cxg.ConstructionVectorizer(grammars["code"])],
        "word 1- and 2-grams": [CountVectorizer(analyzer=_ngrams, min_df=2)],
        "true code and n-grams": [
            cxg.ConstructionVectorizer(grammars["code"]),
            CountVectorizer(analyzer=_ngrams, min_df=2),
        ],
    }
    header("Features", "Number", "Accuracy", "Macro F1")
    guesses = DummyClassifier().fit(known, known).predict(wanted)
    row("the commonest genre", 0, accuracy_score(wanted, guesses), f1_score(wanted, guesses, average="macro"))
    for name, counters in features.items():
        weighted = make_union(*(make_pipeline(each, TfidfTransformer(sublinear_tf=True)) for each in counters))
        model = make_pipeline(weighted, LinearSVC(class_weight="balanced", random_state=0)).fit(train, known)
        guesses = model.predict(test)
        scores = accuracy_score(wanted, guesses), f1_score(wanted, guesses, average="macro")
        row(name, model[-1].n_features_in_, *scores)


def _ngrams(document: list[cxg.Sentence]) -> list[str]:
    sentences = [[form.lower() for form in sentence.forms] for sentence in document]
    return [
        " ".join(words[n : n + size]) for words in sentences for size in (1, 2) for n in range(len(words) - size + 1)
    ]
