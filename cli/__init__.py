"""The `hrg` command: one thin module a command."""
