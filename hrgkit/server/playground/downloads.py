"""The zip files that the playground gives."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from grammar_io.delphin import filling, responses
from grammar_io.suites import read_cases
from hrg.errors import UsageError
from hrgkit.server.playground.drafts import read_draft, texts

RESULT_FIELDS = ("derivation", "tree", "mrs")
"""What the page keeps of an accepted reading. So a treebank has what the user saw, even after the model has changed."""


def work(given: Mapping[str, str]) -> bytes:
    """Return the grammar's files and the suite."""
    draft = read_draft(given)
    suite = given.get("suite") or f"{PurePosixPath(next(iter(draft.files), 'sentences')).stem}.suite"
    return _zipped({name: text.encode() for name, text in ({suite: draft.sentences} | draft.files).items()})


def treebank(given: Mapping[str, str]) -> bytes:
    """Return the profile `treebank`, with each sentence of the suite that has an accepted reading."""
    try:
        accepted = json.loads(given.get("accepted", "{}"))
        results = {text: texts({name: each[name] for name in RESULT_FIELDS}) for text, each in accepted.items()}
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise UsageError("accepted must hold a result for each of its sentences") from error
    run, items = responses.run(""), []
    for case in read_cases(given.get("sentences", "")):
        if result := results.pop(case.sentence, None):
            items.append(responses.response(case.sentence, {"i-id": case.line}, [result], 0))
            items[-1]["run"] = run
    if not items:
        raise UsageError("no sentence has an accepted reading")
    with TemporaryDirectory() as name:
        filling.write_treebank(Path(name), items, force=False)
        return _zipped({f"treebank/{path.name}": path.read_bytes() for path in sorted(Path(name).iterdir())})


def _zipped(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
            archive.writestr("/".join(parts) or "unnamed", content)
    return packed.getvalue()
