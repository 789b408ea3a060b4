"""Run a gensim script, unedited, on gensim-scaled's Word2Vec."""

import argparse
import os
import runpy
import sys

from gensim_scaled._patch import patch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare this command's arguments."""
    parser.add_argument("-m", dest="is_module", action="store_true", help="SCRIPT names a module")
    parser.add_argument("line", nargs=argparse.REMAINDER, metavar="SCRIPT ...")
    parser.set_defaults(refuse=parser.error)


def main(options: argparse.Namespace) -> None:
    """Start the script as Python would."""
    if not options.line:
        options.refuse("name the script to run")
    script, sys.argv = options.line[0], options.line
    if not options.is_module and not os.path.exists(script):
        options.refuse(f"there is no script {script}")
    if not sys.flags.safe_path:
        sys.path[0] = (
            os.getcwd() if options.is_module else os.path.dirname(os.path.realpath(script))
        )
    patch()
    if options.is_module:
        runpy.run_module(script, run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(script, run_name="__main__")
