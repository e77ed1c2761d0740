"""`python -m cli` is the `hrg` command."""

from cli.main import run

if __name__ == "__main__":
    run()
