"""The commands and their flags, as the command line defines them."""

import functools

import typer

from cli.main import app


@functools.cache
def flags_by_command():
    """Each command's flags, under a name such as `parse` or `cxg learn`; `hrg` itself is the empty name."""
    found, pending = {}, [("", typer.main.get_command(app))]
    for name, command in pending:
        pending += [(f"{name} {part}".strip(), each) for part, each in getattr(command, "commands", {}).items()]
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if flag[0] == "-"}
        found[name] = flags | {"--help", "--debug"}
    return found
