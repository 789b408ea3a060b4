"""The `gensim-scaled` command."""

import argparse
import importlib.metadata
import sys
from collections.abc import Sequence
from types import TracebackType
from typing import NoReturn

from gensim_scaled.cli import evaluate, run, train
from gensim_scaled.cli.tables import printable

PROGRAM = "gensim-scaled"


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {printable(message)} (see --help)\n")


def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Print an error's cause in one line."""
    cause = error.reason if isinstance(error, UnicodeDecodeError) else str(error)
    if isinstance(error, KeyboardInterrupt):
        cause = "interrupted"
    line = ", ".join([cause or kind.__name__, *getattr(error, "__notes__", ())])
    sys.stderr.write(f"{PROGRAM}: error: {printable(line)}\n")


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command line, by default this process's."""
    parser = Parser(prog=PROGRAM, description="Train and judge word2vec vectors.")
    parser.add_argument("--version", action="version", version=importlib.metadata.version(PROGRAM))
    commands = parser.add_subparsers(required=True, dest="command")
    for module in (train, evaluate, run):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(main=module.main)
    options = parser.parse_args(arguments)
    # A script's errors keep their tracebacks, as do all in Python's development mode.
    if options.main is not run.main and not sys.flags.dev_mode:
        sys.excepthook = report
    options.main(options)
