"""A generated graph bank of sentences with PENMAN graphs, and no alignments."""

from random import Random

NAMES = ["Ada", "Bo", "Cyrus", "Dinah"]
NOUNS = ["otter", "heron", "badger", "kettle", "lamp", "raft", "piano", "cellar"]
VERBS = {"watched": "watch-01", "kicked": "kick-01", "pulled": "pull-01", "greeted": "greet-01", "saw": "see-01"}


def _noun_phrase(random, name, depth=0):
    if not depth and random.random() < 0.3:
        word = random.choice(NAMES)
        return word, f'({name} / person :name "{word}")'
    noun, is_definite = random.choice(NOUNS), random.random() < 0.5
    text, graph = f"{'the' if is_definite else 'a'} {noun}", f"({name} / {noun}{' :definite +' * is_definite}"
    if depth < 2 and random.random() < 0.25:
        words, place = _noun_phrase(random, name + "1", depth + 1)
        text, graph = f"{text} near {words}", f"{graph} :location {place}"
    return text, graph + ")"


def pair(random):
    (subject, agent), (object_, patient) = _noun_phrase(random, "s"), _noun_phrase(random, "o")
    verb = random.choice(list(VERBS))
    graph = f"(v / {VERBS[verb]} :ARG0 {agent} :ARG1 {patient}"
    if random.random() < 0.25:
        return f"{subject} never {verb} {object_} .", f"{graph} :polarity -)"
    return f"{subject} {verb} {object_} .", f"{graph})"


def pairs(count, seed=0):
    random = Random(seed)
    return [pair(random) for _ in range(count)]


def as_text(found):
    return "".join(f"# ::id t{n}\n# ::snt {text}\n{graph}\n\n" for n, (text, graph) in enumerate(found, 1))
