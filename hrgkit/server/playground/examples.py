"""What the playground's menu offers."""

from pathlib import Path
from typing import Any

from grammar_io.files import DEFAULT_ENCODING, read_text
from hrgkit.options import BUNDLED_MODEL, EXAMPLES, ParserOptions, find_source
from hrgkit.server.sources import grammar_texts

_GRAMMARS = {
    "agreement.shrg": "Agreement: a first grammar",
    "english-amr.shrg": "English for AMR",
    "boys.shrg": "The paper's example, in EDS",
    "fragment.shrg": "Coordination and ambiguity, in EDS",
    "circuits.shrg": "Circuits: graphs without words",
}
_SENTENCES = (
    "The old otter wants to swim.\nKim saw the heron with a telescope.\nDid nobody tell you that it had rained?\n"
)


def examples(options: ParserOptions, *, outdated: bool) -> list[dict[str, Any]]:
    """Return each entry's id, title, files and sentences.

    What the server was started with comes first, and says whether the workers have an `outdated` version of it.
    """
    menu = [_entry(name, title, EXAMPLES / name, DEFAULT_ENCODING) for name, title in _GRAMMARS.items()]
    menu.append(_entry("bundled", "The bundled English model", BUNDLED_MODEL, DEFAULT_ENCODING))
    if options.source:
        path = find_source(options.source)
        served = _entry(f"served {options.source}", f"Served: {path.name}", path, options.encoding)
        menu.insert(0, served | {"served": True, "outdated": outdated})
    return menu


def _entry(name: str, title: str, path: Path, encoding: str) -> dict[str, Any]:
    """A suite is found by its grammar's name."""
    files, suite = grammar_texts(path, encoding), path.with_name(f"{path.stem}.suite")
    sentences = read_text(suite, encoding) if suite.is_file() else "" if files else _SENTENCES
    return {"id": name, "title": title, "name": path.name, "files": files, "sentences": sentences}
