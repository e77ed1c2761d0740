"""The library is a guest: it leaves its host's process as it was, and its values travel."""

import copy
import gc
import multiprocessing
import os
import pickle
import subprocess
import sys
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import hrgkit
from hrgkit import Generator, Parser

ROOT = Path(__file__).parents[2]
SENTENCE = "Some boys want to go."


def run(script, **variables):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **variables}
    return subprocess.run([sys.executable, script], capture_output=True, text=True, env=environment, check=False)


def test_threads_change_no_setting_of_the_process():
    parser, generator = Parser.load("boys.shrg"), Generator.load("boys.shrg")

    def work(_number):
        return parser.kbest(SENTENCE, 2), generator.generate(parser.parse(SENTENCE).eds())

    alone = work(0)
    before = list(warnings.filters), gc.get_threshold(), gc.isenabled(), sys.getrecursionlimit()
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(24))) == [alone] * 24
    assert (warnings.filters, gc.get_threshold(), gc.isenabled(), sys.getrecursionlimit()) == before


def test_a_dropped_parser_is_freed_without_the_collector():
    Parser.load().parse(SENTENCE)  # Compiling and importing leave cycles of their own.
    gc.disable()
    try:
        parser = Parser.load()
        parser.parse(SENTENCE).eds()
        parts = [weakref.ref(each) for each in (parser, parser.pipeline, parser.pipeline.tables)]
        del parser
        assert [part() for part in parts] == [None] * 3
    finally:
        gc.enable()


def test_a_cached_grammar_is_pickled(tmp_path):
    (tmp_path / "g.shrg").write_text("".join(f'S(e) -> "word{n}" {{ _word{n}_n(e) }}\n' for n in range(2000)))
    first, cached = (hrgkit.load_grammar(tmp_path / "g.shrg") for _ in range(2))
    assert list(pickle.loads(pickle.dumps(cached)).rules) == list(first.rules)


def test_a_deep_parse_is_copied_and_pickled(tmp_path):
    (tmp_path / "g.shrg").write_text('S(e) -> "a" S(f) { p(e) r(e, f) }\nS(e) -> "b" { q(e) }\n')
    parse = Parser.load(tmp_path / "g.shrg").parse("a " * 240 + "b")
    assert copy.deepcopy(parse) == parse == pickle.loads(pickle.dumps(parse))


def test_a_pool_maps_a_parsers_method():
    parser = Parser.load("boys.shrg")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(parser.parse, [SENTENCE]) == [parser.parse(SENTENCE)]
        with pytest.raises(hrgkit.NoParseError, match="zorb"):
            pool.map(parser.parse, ["zorb"])


def test_a_list_of_words_is_one_sentence():
    parser, words = Parser.load("boys.shrg"), ["Some", "boys", "want", "to", "go", "."]
    assert parser.parse(words) == parser.parse(" ".join(words), tokenized=True)


@pytest.mark.parametrize("name", ["hrg", "scorers", "grammar_io"])
def test_a_file_that_hides_one_of_our_packages_is_named(tmp_path, name):
    (tmp_path / f"{name}.py").touch()
    (tmp_path / "script.py").write_text("from hrgkit import Parser\nimport hrgkit.cxg")
    assert f"{name}.py hides hrgkit's own package '{name}': rename it" in run(tmp_path / "script.py").stderr


def test_only_a_bare_name_stands_for_a_bundled_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError):
        Parser.load("grammars/boys.shrg")
