"""A DELPH-IN grammar's SEM-I, in its `.smi` files."""

import warnings
from pathlib import Path

from delphin import semi
from delphin.exceptions import PyDelphinException

from grammar_io.files import DEFAULT_ENCODING
from hrg.errors import FormatError
from hrg.frameworks.semi import INTRINSIC, Argument, SemI, Synopsis


def _argument(role: semi.SynopsisRole) -> Argument:
    """Only a predicate's own variable keeps its properties."""
    properties = role.properties.items() if role.name == INTRINSIC else ()
    return Argument(role.name, role.value, role.optional, tuple(sorted(properties)))


def load(path: Path) -> SemI:
    """Read a SEM-I and the files that it includes. The hierarchy is left out.

    Raises:
        FormatError: The file is no SEM-I, or is not UTF-8.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            interface = semi.load(path, encoding=DEFAULT_ENCODING)
    except UnicodeError as error:
        raise FormatError(f"{path} or a file that it includes is not UTF-8 text: save it as UTF-8") from error
    except RecursionError as error:
        raise FormatError(f"{path} includes itself") from error
    except (PyDelphinException, LookupError, ValueError) as error:
        cause = " ".join(str(error).split())
        hint = "give the main file, which declares the variables and roles and includes the rest"
        raise FormatError(f"{path} is not a whole SEM-I ({cause}): {hint}") from error
    synopses = {
        name: [
            Synopsis(tuple(_argument(role) for role in each if role.name != "CARG"))
            for each in interface.predicates[name]
        ]
        for name in interface.predicates
    }
    if not synopses:
        raise FormatError(f"{path} is not a SEM-I: it has no section `predicates:` with entries")
    return SemI.of(synopses)
