"""Describes the public surface as plain data. `python -m tests.release.surface` prints it, to pin a release."""

import inspect
import json
from importlib import import_module
from typing import get_args, get_type_hints

import typer

MODULES = ("hrgkit", "hrgkit.cxg")
WHOLE_MODULES = ("hrg.scoring", "hrg.errors")
RETURNED = {
    "cxg.grammar": ("Construction", "Grammar"),
    "cxg.matching": ("Construct",),
    "hrg.arrays": ("Ragged",),
    "hrg.derivation": ("Derivation",),
    "hrg.grammar": ("Label", "Nonterminal", "Rule", "Settings", "Template", "Word"),
    "hrg.hypergraph": ("AlignedGraph", "Edge", "Hypergraph"),
    "hrg.compiled.tables": ("Tables",),
}


def _parameters(function):
    """Each parameter's name, its kind and, where it has one, its default; `...` stands for one that is no literal."""
    described = []
    for each in inspect.signature(function).parameters.values():
        default = each.default if isinstance(each.default, str | int | float | None) else "..."
        described.append([each.name, each.kind.name, *([default] if each.default is not each.empty else [])])
    return described


def _members(name, value):
    if not inspect.isclass(value):
        return {name: _parameters(value) if callable(value) else None}
    ours = [each for each in value.__mro__ if each.__module__.split(".")[0] in ("hrg", "hrgkit", "cxg", "scorers")]
    own_constructor = any({"__init__", "__new__"} & vars(each).keys() for each in ours)
    is_loaded = name == "hrgkit.Parser"  # Its constructor takes values that are not public.
    is_protocol = getattr(value, "_is_protocol", False)
    found = {name: _parameters(value) if own_constructor and not (is_protocol or is_loaded) else None}
    for member in sorted({member for each in ours for member in vars(each) if not member.startswith("_")}):
        attribute = getattr(value, member, None)
        found[f"{name}.{member}"] = (
            _parameters(attribute) if inspect.isroutine(attribute) and callable(attribute) else None
        )
    if issubclass(value, tuple):
        found[f"{name}._fields"] = [[field] for field in value._fields]
    return found


def calls():
    """The parameters of each public function, class and method; `None` for any other member."""
    names = {module: import_module(module).__all__ for module in MODULES} | RETURNED
    for module in WHOLE_MODULES:
        defined = vars(import_module(module)).items()
        names[module] = [name for name, value in defined if inspect.isclass(value) and value.__module__ == module]
    found = {}
    for module, exported in names.items():
        for name in exported:
            found |= _members(f"{module}.{name}", getattr(import_module(module), name))
    return found


def _choices(hint):
    return [hint] if isinstance(hint, str) else [choice for part in get_args(hint) for choice in _choices(part)]


def flags():
    """Each command's flags and arguments, with their choices and defaults."""
    from cli.main import app

    found = {}
    pending = [("hrg", typer.main.get_command(app))]
    for path, command in pending:
        pending += [(f"{path} {name}", each) for name, each in getattr(command, "commands", {}).items()]
        hints = get_type_hints(inspect.unwrap(command.callback)) if command.callback else {}
        arguments = 0
        for each in command.params:
            arguments += each.param_type_name == "argument"
            for flag in [*each.opts, *each.secondary_opts] if each.param_type_name == "option" else [f"#{arguments}"]:
                found[f"{path} {flag}"] = {
                    "choices": _choices(hints.get(each.name)),
                    "default": each.default if isinstance(each.default, str | int | float) else None,
                    "required": each.required,
                }
    return found


if __name__ == "__main__":
    sections = (
        f'"{name}": {{\n' + ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in rows.items()) + "\n}"
        for name, rows in (("calls", calls()), ("flags", flags()))
    )
    print("{\n" + ",\n".join(sections) + "\n}")
