import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

import hrgkit
from tests import toy

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("quick", settings.get_profile("seeded"), phases=[Phase.generate])
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HRG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder that holds `redwoods`, `samples`, `tools` and `ud`."""
    if not os.environ.get("HRG_TEST_DATA"):
        pytest.skip("set HRG_TEST_DATA to run the tests on real treebanks")
    return Path(os.environ["HRG_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def hrg():
    """Runs the command line in a process of its own."""

    def run(*arguments, stdin="", cwd=None, env=None):
        return subprocess.run(
            [sys.executable, "-m", "cli", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=cwd,
            env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
            check=False,
        )

    return run


@pytest.fixture(scope="session")
def treebank(tmp_path_factory):
    return toy.write_profile(tmp_path_factory.mktemp("treebanks") / "train", toy.analyses(150))


@pytest.fixture(scope="session")
def held_out(tmp_path_factory):
    return toy.write_profile(tmp_path_factory.mktemp("treebanks") / "dev", toy.analyses(25, seed=1))


@pytest.fixture(scope="session")
def extracted(treebank, tmp_path_factory):
    """The `.shrg` file of the toy treebank."""
    path = tmp_path_factory.mktemp("grammars") / "toy.shrg"
    hrgkit.save_grammar(hrgkit.extract([treebank]), path)
    return path


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    torch = pytest.importorskip("torch")
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("bert")
    words = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *sorted({w for t, _, _ in toy.analyses(99) for w in t.lower()[:-1].split()}),
        ".",
    ]
    BertTokenizer(vocab={word: row for row, word in enumerate(words)}).save_pretrained(folder)
    shape = {"hidden_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 320}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(words), **shape)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    """Each browser that is installed, as the system's packages have it."""
    api = pytest.importorskip("playwright.sync_api")
    names = {"chromium": ["chromium", "chromium-browser", "google-chrome"], "firefox": ["firefox-esr", "firefox"]}
    if not (program := next(filter(None, map(shutil.which, names[request.param])), None)):
        pytest.skip(f"{request.param} is not installed")
    with api.sync_playwright() as playwright:
        channel = "moz-firefox" if request.param == "firefox" else None
        yield getattr(playwright, request.param).launch(executable_path=program, channel=channel)
