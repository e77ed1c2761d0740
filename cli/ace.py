"""`hrg-ace`. Its options are ACE's, some of which take a value only at times, so argparse reads them."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from cli.console import say
from cli.running import run_command
from grammar_io.files import STANDARD_INPUT
from hrg.errors import UsageError

_PROTOCOL = "0.9.34"
"""The version of ACE whose output we imitate."""
_IGNORED_FLAGS = """-p -X -L --report-labels --rooted-derivations --show-probability --disable-generalization
    --disable-subsumption-test --yy-rules""".split()  # noqa: SIM905
_IGNORED_VALUES = ["-r", "--max-chart-megabytes", "--max-unpack-megabytes", "--max-words", "--timeout"]
_LACKING = {
    "-y": "YY input: give plain sentences",
    "--itsdb-forest": "full forests",
    "--show-realization-mrses": "the MRSs of generated sentences",
}


def _parser() -> ArgumentParser:
    parser = ArgumentParser("hrg-ace", description="Parse or generate with ACE's options, input and output.")
    add = parser.add_argument
    add("input", nargs="?", type=Path, default=STANDARD_INPUT, help="a sentence on each line, or MRSs")
    add("-g", metavar="FILE", type=Path, help="a .shrg file, or a model's manifest.json; by default english")
    add("-e", action="store_true", help="generate")
    add("-n", type=int, default=1, help="give at most N results, and not 1")
    add("-1", dest="n", action="store_const", const=1, help="give one result")
    add("-T", action="store_true", help="leave out derivations")
    add("-f", action="store_true", help="write an MRS on several lines")
    add("-q", action="store_true", help="leave out the SENT: lines")
    add("-R", action="store_true", help="leave out the results")
    add("--show-realization-trees", action="store_true", help="give the derivations of generated sentences")
    add("--tsdb-stdout", action="store_true", help="answer in S-expressions")
    add("--tsdb-notes", action="store_true", help="describe the run, and each item")
    add("-V", action="version", version=f"ACE version {_PROTOCOL} (hrg speaks its protocol)")
    add("--manifest", action="store_true", help="print the path of the model's manifest.json, and stop")
    add(*_IGNORED_FLAGS, dest="ignored", action="store_true", help="ignored")
    add(*_IGNORED_VALUES, dest="ignored", metavar="VALUE", help="ignored")
    add("--udx", "--ubertagging", dest="ignored", metavar="VALUE", nargs="?", help="ignored")
    for flag in _LACKING:
        add(flag, dest="lacking", action="store_const", const=flag, help="refused")
    return parser


def _ace(arguments: list[str]) -> None:
    given = _parser().parse_args(arguments)
    from hrgkit.options import MOST_READINGS, find_source

    if given.lacking:
        raise UsageError(f"cannot take {given.lacking}, for hrg has no {_LACKING[given.lacking]}")
    if given.n < 1:
        raise UsageError(f"-n must be at least 1, not {given.n}")
    if given.manifest:
        print(find_source(given.g).absolute() / "manifest.json")
        return
    from grammar_io.delphin.ace import AceWriter
    from hrgkit.integrations.ace import answers

    derivations = given.show_realization_trees if given.e else not given.T
    writer = AceWriter(given.tsdb_stdout, given.tsdb_notes, not given.q, not given.R, derivations, given.f)
    for text in answers(given.g, given.input, writer, generate=given.e, n=min(given.n, MOST_READINGS), say=say):
        sys.stdout.write(text)
        sys.stdout.flush()


def run() -> None:
    """Run `hrg-ace`."""
    run_command(_ace)


if __name__ == "__main__":
    run()
