import pickle
from pathlib import Path

import attrs
import pytest

from benchmarks.cxg_learner.planted import DOMAINS, Language
from cxg.grammar import Level
from hrg.errors import FormatError, UsageError
from hrgkit import cxg
from hrgkit.progress import Progress
from hrgkit.runtime.parallel import Workers
from tests.cxg.helpers import construction, sentence

pytest.importorskip("gensim")

FIXTURE = Path(__file__).parents[2] / "fixtures" / "version1.cxg"
SCRIPT = '<script>alert("x")</script>'
QUICK = cxg.Settings("code", domains=0)


@pytest.fixture(scope="module")
def text():
    return [*Language(6, 0).sentences(200), *[sentence(f"{SCRIPT}/NOUN <b>/VERB ./PUNCT")] * 30]


@pytest.fixture(scope="module")
def learned(text):
    return cxg.learn(text, cxg.Settings(domains=5))


class Interrupter(Progress):
    """Records notes and finished searches, and interrupts after a given number of them."""

    def __init__(self, after=None):
        self.after, self.searches, self.notes = after, 0, []

    def stage(self, name, total=None):
        self.searching = name.startswith("Searching")

    def advance(self, steps=1):
        self.searches += self.searching
        if self.searches == self.after:
            raise KeyboardInterrupt

    def note(self, message):
        self.notes.append(message)


def test_three_passes_of_four_runs_beat_the_tag_bigrams(learned):
    assert {level: [(run.fold, run.restart) for run in runs] for level, runs in learned.runs.items()} == {
        level: [(0, 0), (0, 1), (1, 0), (1, 1)] for level in Level
    }
    assert construction(f"{SCRIPT} <b>") in learned.grammar.rules(Level.LEXICAL)
    assert learned.grammar.rules(Level.SYNTACTIC)
    assert len(set(learned.grammar.domains.values())) == 5
    assert learned.evaluation.compression > max(learned.evaluation.tag_bigrams.compression, 0)
    assert all(0.25 <= value <= 1 for value in learned.stability.values())


def test_the_saved_grammar_holds_all_that_matching_needs(learned, tmp_path):
    learned.save(tmp_path / "g.cxg")
    assert cxg.load(tmp_path / "g.cxg") == learned.grammar
    assert cxg.evaluate(tmp_path / "g.cxg", learned.segments.held_out()) == learned.evaluation


def test_an_interrupted_job_resumes_to_the_same_grammar(text, learned, tmp_path):
    options = {"settings": cxg.Settings(domains=5), "checkpoint": tmp_path / "partial"}
    with pytest.raises(KeyboardInterrupt):
        cxg.learn(text, progress=Interrupter(after=7), **options)
    resumed = cxg.learn(text, progress=(progress := Interrupter()), **options)
    assert progress.searches == 5
    assert (resumed.grammar, resumed.runs) == (learned.grammar, learned.runs)


def test_another_file_in_the_place_of_the_checkpoint_is_kept(text, tmp_path):
    (path := tmp_path / "partial").write_text("my notes")
    with pytest.raises(UsageError, match="would be replaced"):
        cxg.learn(text, QUICK, checkpoint=path)
    assert path.read_text() == "my notes"


@pytest.mark.parametrize("change", ["settings", "corpus", "damage"])
def test_a_checkpoint_that_does_not_fit_is_not_used(text, tmp_path, change):
    path, progress = tmp_path / "partial", Interrupter()
    cxg.learn(text, QUICK, checkpoint=path)
    if change == "damage":
        path.write_bytes(path.read_bytes().replace(b"full", b"fill"))
    settings = attrs.evolve(QUICK, floor=5) if change == "settings" else QUICK
    cxg.learn(text[change == "corpus" :], settings, checkpoint=path, progress=progress)
    assert progress.searches == 4
    assert progress.notes[0].startswith("starting afresh")


def test_a_cluster_gives_the_same_grammar_and_another_seed_other_runs(text):
    distributed = pytest.importorskip("distributed")
    alone = cxg.learn(text, QUICK)
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert cxg.learn(text, QUICK, workers=Workers(scheduler=cluster.scheduler_address)).runs == alone.runs
    assert cxg.learn(text, attrs.evolve(QUICK, seed=1)).runs != alone.runs


def test_planted_constructions_of_all_three_kinds_are_found_under_the_true_code(tmp_path):
    language = Language(10, 1, domains=True)
    language.write_vectors(tmp_path / "v.txt")
    settings = cxg.Settings("code", domains=DOMAINS)
    grammar = cxg.learn(language.sentences(1000), settings, vectors=tmp_path / "v.txt").grammar
    assert language.found_in(grammar) >= 9
    assert language.found_in(attrs.evolve(grammar, full=grammar.full[:10])) >= 6
    assert len(grammar.full) < 60


def test_what_cannot_be_learned_from_is_explained(text):
    with pytest.raises(UsageError, match=r"has 20 sentences .* needs at least 100 and 1,000"):
        cxg.learn(text[:20])
    with pytest.raises(UsageError, match="no construction pays for itself"):
        cxg.learn([sentence("./PUNCT " * 10)] * 100)
    for name, value in ("seed", -1), ("domains", -1), ("floor", 1):
        with pytest.raises(UsageError, match=name):
            cxg.learn(text, cxg.Settings(**{name: value}))


GAVE = sentence("She/PRON gave/VERB him/PRON the/DET key/NOUN", document="one")
ATE = sentence("We/PRON ate/VERB a/DET lot/NOUN", document="two")


def test_finding_and_counting_do_not_depend_on_batches(monkeypatch):
    monkeypatch.setattr("hrgkit.cxg.constructs.BATCH_WORDS", 12)
    finder, text = cxg.Finder(FIXTURE), [GAVE, ATE, ATE, ATE, GAVE]
    schema, idiom, fused, _ = finder.constructions
    gave = [(0, "She gave him the key", schema), (0, "She gave him the key", idiom)]
    found = [(each.start, each.text, each.construction) for each in finder.find(text)]
    assert found == gave + [(1, "ate a lot", fused)] * 3 + gave
    assert finder.count(text) == {"one": (10, {schema: 2, idiom: 2}), "two": (12, {fused: 3})}
    assert cxg.Finder(FIXTURE, tiled=True).count(text, by_document=False) == {"": (22, {idiom: 2, fused: 3})}


def test_a_query_uses_the_grammars_units():
    assert [each.text for each in cxg.Finder(FIXTURE, only=["[PRON - NOUN]"]).find([GAVE])] == ["him the key"]
    with pytest.raises(FormatError, match='write "a lot"'):
        cxg.Finder(FIXTURE, only=['["a" - "lot"]'])


def test_the_vectorizer_counts_names_and_fits_in_a_pipeline():
    from sklearn.base import clone
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    vectorizer = clone(cxg.ConstructionVectorizer(FIXTURE))
    counts = vectorizer.fit_transform(iter([[GAVE, GAVE], [], ATE]))
    assert counts.toarray().tolist() == [[2, 2, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]]
    assert vectorizer.get_feature_names_out()[2] == '[VERB — "a lot"]'
    model = make_pipeline(vectorizer, LogisticRegression()).fit([[GAVE], [ATE]], ["gift", "meal"])
    assert pickle.loads(pickle.dumps(model)).predict([[ATE, ATE], [GAVE]]).tolist() == ["meal", "gift"]
    with pytest.raises(UsageError, match="needs a spaCy pipeline"):
        vectorizer.transform(["raw text"])


def test_the_vectorizer_follows_scikit_learns_rules():
    from sklearn.base import clone
    from sklearn.utils import estimator_checks, get_tags

    vectorizer = cxg.ConstructionVectorizer(FIXTURE)
    assert not get_tags(vectorizer).input_tags.two_d_array
    for name in "get_params_invariance", "set_params", "no_attributes_set_in_init", "parameters_default_constructible":
        getattr(estimator_checks, f"check_{name}")("vectorizer", vectorizer)
    assert clone(vectorizer.set_params(settings__floor=3)).settings == cxg.Settings(floor=3)
    assert vectorizer.get_params()["settings__floor"] == 3
    with pytest.raises(ValueError, match="settings__flor is not a parameter"):
        vectorizer.set_params(settings__flor=3)
    with pytest.raises(ValueError, match="not 'zzz'"):
        vectorizer.set_params(level="zzz").fit([GAVE])


def test_the_vectorizer_learns_a_grammar_if_it_has_none(text):
    vectorizer = cxg.ConstructionVectorizer(settings=QUICK).fit([text[:100], text[100:]])
    assert vectorizer.grammar_ == cxg.learn(text, QUICK).grammar
