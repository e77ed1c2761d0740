"""A tiny generated treebank in the ERG's manner, written as a real profile."""

import gzip
import re
from itertools import count
from random import Random

from delphin import tsdb

RELATIONS = """item:
  i-id :integer :key
  i-input :string

parse:
  parse-id :integer :key
  i-id :integer :key

preference:
  parse-id :integer :key
  t-version :integer
  result-id :integer

result:
  parse-id :integer :key
  result-id :integer
  derivation :string
  mrs :string
"""
NOUNS = ("otter", "heron", "kettle", "lantern", "badger", "pebble")
ADJECTIVES = ("damp", "tiny", "brisk")
NAMES = ("Ilka", "Tobo", "Wenna")
TRANSITIVE = ("nudge", "admire", "chase")
INTRANSITIVE = ("doze", "wobble", "rattle")


class Builder:
    """Builds one sentence's text, derivation and MRS together. A node is (derivation, first word, start)."""

    def __init__(self):
        self.text, self.rels, self.hcons = "", [], []
        self.words, self.numbers = 0, count(3)

    def new(self, sort):
        return f"{sort}{next(self.numbers)}"

    def word(self, form, space=True):
        self.text += " " * (space and bool(self.text))
        start = len(self.text)
        self.text += form if self.text else form[0].upper() + form[1:]
        self.words += 1
        token = rf'{self.words} "token [ +FROM \"{start}\" +TO \"{len(self.text)}\" ]"'
        quoted = form.lower().replace("\\", "\\\\").replace('"', '\\"')
        return f'(1 entry_v1 0 {self.words - 1} {self.words} ("{quoted}" {token}))', self.words - 1, start

    def node(self, name, *children):
        return f"(1 {name} 0 {children[0][1]} {self.words} {' '.join(c[0] for c in children)})", *children[0][1:]

    def predicate(self, name, node, label, arguments):
        self.rels.append(f"[ {name}<{node[2]}:{len(self.text)}> LBL: {label} {arguments} ]")

    def quantifier(self, name, node, variable, label, own=None):
        self.hcons.append(f"{(hole := self.new('h'))} qeq {label}")
        self.predicate(name, node, own or self.new("h"), f"ARG0: {variable} RSTR: {hole} BODY: {self.new('h')}")

    def name(self, text):
        variable, label = self.new("x"), self.new("h")
        node = self.node("hdn_bnp-pn_c", self.word(text))
        constant = text.replace("\\", "\\\\").replace('"', '\\"')
        self.quantifier("proper_q", node, variable, label)
        self.predicate("named", node, label, f'CARG: "{constant}" ARG0: {variable} [ x NUM: sg ]')
        return node, variable

    def phrase(self, determiner, adjective, noun, degree=None):
        variable, label, own = self.new("x"), self.new("h"), self.new("h")
        if degree:
            self.predicate(f"_{degree}_x_deg", modifier := self.word(degree), own, f"ARG0: {self.new('e')}")
        self.quantifier(f"_{determiner}_q", first := self.word(determiner), variable, label, own)
        if degree:
            first = self.node("sp-hd_hc_c", modifier, first)
        if adjective:
            self.predicate(
                f"_{adjective}_a_1", middle := self.word(adjective), label, f"ARG0: {self.new('e')} ARG1: {variable}"
            )
        head = self.node("n_sg_ilr", self.word(noun))
        self.predicate(f"_{noun}_n_1", head, label, f"ARG0: {variable} [ x NUM: sg ]")
        return self.node("sp-hd_n_c", first, self.node("aj-hdn_norm_c", middle, head) if adjective else head), variable

    def clause(self, subject, verb, make_object=None, control=False):
        node, variable = subject
        event, label = "e2 [ e TENSE: past ]", "h1"
        if control:
            event, label, hole = self.new("e"), self.new("h"), self.new("h")
            self.hcons.append(f"{hole} qeq {label}")
            wanted = self.node("v_pst_olr", self.word("hoped"))
            self.predicate("_hope_v_1", wanted, "h1", f"ARG0: e2 [ e TENSE: past ] ARG1: {variable} ARG2: {hole}")
            to = self.word("to")
        head = self.node("v_bse_ilr" if control else "v_pst_olr", self.word(verb + "d" * (not control)))
        self.predicate(f"_{verb}_v_1", head, label, f"ARG0: {event} ARG1: {variable}")
        if make_object:
            place = len(self.rels) - 1
            complement, other = make_object()
            self.rels[place] = f"{self.rels[place][:-1]}ARG2: {other} ]"
            head = self.node("hd-cmp_u_c", head, complement)
        if control:
            head = self.node("hd-cmp_u_c", wanted, self.node("hd-cmp_u_c", to, head))
        root = self.node("hd-pct_c", self.node("sb-hd_mc_c", node, head), self.word(".", space=False))
        mrs = f"[ LTOP: h0 INDEX: e2 RELS: < {' '.join(self.rels)} > HCONS: < h0 qeq h1 {' '.join(self.hcons)} > ]"
        return self.text, f"(root_strict {root[0]})", mrs


def analysis(random):
    """Return the text, derivation and MRS of a random sentence."""
    built = Builder()

    def phrase():
        if random.random() < 0.25:
            return built.name(random.choice(NAMES))
        return built.phrase(
            random.choice(["the", "every"]), random.choice([None, None, *ADJECTIVES]), random.choice(NOUNS)
        )

    verb = random.choice(TRANSITIVE + INTRANSITIVE)
    return built.clause(phrase(), verb, phrase if verb in TRANSITIVE else None, random.random() < 0.25)


def analyses(number, seed=0):
    random = Random(seed)
    return [analysis(random) for _ in range(number)]


def ambiguous(number, seed=0):
    """Like `analyses`, but a noun has a second sense right after `every`."""

    def with_senses(text, tree, mrs):
        for found in re.finditer(r"(?i)every (\w+)", text):
            mrs = mrs.replace(f"_n_1<{found.start(1)}:", f"_n_2<{found.start(1)}:")
        return text, tree, mrs

    return [with_senses(*each) for each in analyses(number, seed)]


def write_relation(folder, name, rows, zipped=False):
    data = "".join(tsdb.join([str(cell) for cell in row]) + "\n" for row in rows).encode()
    (folder / (name + ".gz" * zipped)).write_bytes(gzip.compress(data) if zipped else data)


def write_profile(folder, items, zipped=False):
    folder.mkdir(parents=True)
    (folder / "relations").write_text(RELATIONS, encoding="utf-8")
    numbered = list(enumerate(items, 1))
    write_relation(folder, "item", [(10 * n, item[0]) for n, item in numbered], zipped)
    write_relation(folder, "parse", [(n, 10 * n) for n, _ in numbered], zipped)
    write_relation(folder, "result", [(n, 0, *item[1:]) for n, item in numbered], zipped)
    return folder


def without_spans(items):
    """Return the analyses as Jacy has its own: each word is an entry of its own, and no predicate has a span."""
    entry = r'entry_v1( 0 \d+ \d+ \("(\w+))'
    return [(text, re.sub(entry, r"\2_v1\1", tree), re.sub(r"<\d+:\d+>", "", mrs)) for text, tree, mrs in items]
