import pytest

import hrgkit
from benchmarks.experiments.lab import Lab
from benchmarks.experiments.tables import TABLES


def test_the_untrained_tables_are_made_once_and_kept(treebank, held_out, tmp_path, monkeypatch):
    lab = Lab([treebank], held_out, held_out, tmp_path, 1, hrgkit.Workers())
    tables = {name: TABLES[name](lab) for name in ("9", "11", "mdl")}
    assert "| eds-coarse-lexicalized |" in tables["11"] and "(11,653)" in tables["11"]
    assert 'V(a, b, c) -> "want"' in tables["9"].partition("# lexicalized")[2]
    monkeypatch.setattr(hrgkit, "extract", None)
    assert TABLES["mdl"](lab) == tables["mdl"]
    with pytest.raises(SystemExit, match="other treebanks"):
        Lab([held_out], held_out, held_out, tmp_path, 1, hrgkit.Workers())
