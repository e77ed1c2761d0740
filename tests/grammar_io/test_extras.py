import pytest

from grammar_io import extras
from hrg.errors import UsageError


@pytest.mark.parametrize(("version", "advice"), [((3, 13), "pip install"), ((3, 14), "Python 3.13 or older")])
def test_without_gensim_the_advice_is_one_that_works(monkeypatch, version, advice):
    with monkeypatch.context() as patch:
        patch.setattr(extras, "find_spec", lambda _: None)
        patch.setattr(extras.sys, "version_info", version)
        with pytest.raises(UsageError, match=advice):
            extras.require_gensim()
