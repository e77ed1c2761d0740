"""What `pyproject.toml` declares is what the code needs. `.ci/wheel` checks the built wheel itself."""

import ast
import json
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
PACKAGES = ("cli", "cxg", "grammar_io", "hrg", "hrgkit", "scorers")
OWNERS = {"sklearn": ["scikit-learn"], **packages_distributions()}
NEEDS_EXTRA = {
    "scorers/training/": "train",
    "scorers/training/fitting.py": "train",
    "hrgkit/cxg/vectorizer.py": "cxg",
    "hrgkit/integrations/spacy_component.py": "cxg",
    "hrgkit/server/": "serve",
    "hrgkit/runtime/parallel/cluster.py": "dask",
}
"""The modules that are imported only once their extra is known to be there."""


def provided(*extras):
    """Return the top-level modules of the standard library, the project, the base install and `extras`."""
    lines = [*PROJECT["dependencies"], *(line for extra in extras for line in EXTRAS[extra])]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    return {*sys.stdlib_module_names, *PACKAGES, *(name.replace("-", "_") for name in declared)} | {
        module for module, owners in OWNERS.items() if declared.intersection(map(canonicalize_name, owners))
    }


def imports(statements):
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def modules(*folders):
    for path in sorted(path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        yield path.relative_to(ROOT).as_posix(), ast.parse(path.read_bytes())


def test_every_import_is_declared():
    for folders, known in (
        (PACKAGES, provided(*set(EXTRAS) - {"dev"})),
        (("benchmarks", "tests"), provided(*EXTRAS) | {"benchmarks", "tests"}),
    ):
        found = {(name, module) for name, tree in modules(*folders) for module in imports(ast.walk(tree))}
        assert sorted(pair for pair in found if pair[1] not in known) == []


def test_a_module_loads_with_the_base_install_or_with_its_own_extra():
    known = {extra: provided(*filter(None, [extra])) for extra in (None, *NEEDS_EXTRA.values())}
    missing = []
    for name, tree in modules(*PACKAGES):
        extra = next((extra for prefix, extra in NEEDS_EXTRA.items() if name.startswith(prefix)), None)
        missing += [(name, module) for module in imports(tree.body) if module not in known[extra]]
    assert missing == []


@pytest.mark.parametrize(
    ("platform", "machine", "wanted"),
    [
        ("linux", "x86_64", "onnxruntime-gpu"),
        ("win32", "AMD64", "onnxruntime-gpu"),
        ("win32", "x86", "onnxruntime"),
        ("win32", "ARM64", "onnxruntime"),
        ("linux", "aarch64", "onnxruntime"),
        ("darwin", "x86_64", "onnxruntime"),
        ("darwin", "arm64", "onnxruntime"),
    ],
)
def test_each_machine_gets_one_runtime(platform, machine, wanted):
    for lines in (PROJECT["dependencies"], PROJECT["dependencies"] + EXTRAS["cuda"]):
        runtimes = [Requirement(line) for line in lines if line.startswith("onnxruntime")]
        place = {"sys_platform": platform, "platform_machine": machine}
        assert {each.name for each in runtimes if each.marker.evaluate(place)} == {wanted}


def test_the_notices_name_the_encoder_and_every_licence_that_ships():
    notices = (ROOT / "NOTICE.md").read_text(encoding="utf-8")
    manifest = json.loads((ROOT / "grammars/english/manifest.json").read_text(encoding="utf-8"))
    assert f"`{manifest['encoder']['name']}`" in notices
    shipped = {path for pattern in PROJECT["license-files"] for path in ROOT.glob(pattern)}
    assert shipped >= {path for package in (*PACKAGES, "grammars") for path in (ROOT / package).rglob("LICEN[CS]E*")}
    named = {ROOT / name for name in re.findall(r"`((?:licenses/|\S*LICENSE)[^`]*)`", notices)}
    assert named == shipped - {ROOT / "NOTICE.md"}
