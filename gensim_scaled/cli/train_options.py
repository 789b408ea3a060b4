"""The arguments of `train`: gensim's names after two dashes, and word2vec.c's after one."""

import argparse
import inspect
import math
from collections.abc import Callable
from typing import Any, get_args

from gensim_scaled._objective import Objective
from gensim_scaled.cli.vectors import FORMATS
from gensim_scaled.word2vec import Word2Vec


def number[Number: (int, float)](
    kind: Callable[[str], Number], least: float, most: float = math.inf
) -> Callable[[str], Number]:
    """Return a parser of finite numbers in a range."""

    def parse(text: str) -> Number:
        try:
            if least <= (value := kind(text)) <= most and abs(value) < math.inf:
                return value
        except ValueError:
            pass
        wanted = "a whole number" if kind is int else "a number"
        limits = f" from {least}" * (least > -math.inf) + f" to {most}" * (most < math.inf)
        raise argparse.ArgumentTypeError(f"must be {wanted}{limits}; got {text!r}")

    return parse


class Switch(argparse.Action):
    """A flag that 0 or 1 may follow. Any other word after it belongs to the corpus."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: Any = None) -> None:
        setattr(options, self.dest, int(value != "0"))
        if value not in (None, "0", "1"):
            options.corpus = [*options.corpus, value]


LARGEST = 2**31 - 1
SWITCH = number(int, 0, 1)
# Each of the model's settings, with its other flags, its parser and its meaning.
SETTINGS: dict[str, tuple[list[str], Callable[[str], Any], str]] = {
    "vector_size": (["-size"], number(int, 1, LARGEST), "numbers in a vector"),
    "window": (["-window"], number(int, 1, LARGEST), "furthest neighbour"),
    "negative": (["-negative"], number(int, 0, LARGEST), "noise words for each true one"),
    "sample": (["-sample"], number(float, 0), "thin out words more common than this; 0 for none"),
    "epochs": (["-iter"], number(int, 1), "passes over the corpus"),
    "min_count": (["-min_count", "-min-count"], number(int, 0), "drop rarer words"),
    "max_final_vocab": ([], number(int, 1), "keep at most this many words"),
    "max_vocab_size": ([], number(int, 1), "prune while counting, past this many words"),
    "alpha": (["-alpha"], number(float, 1e-12), "first learning rate; 0.05 for CBOW with -train"),
    "min_alpha": ([], number(float, 0), "last learning rate"),
    "ns_exponent": ([], number(float, -math.inf), "noise words follow their counts to this power"),
    "cbow_mean": ([], SWITCH, "0 to sum CBOW's context"),
    "shrink_windows": ([], SWITCH, "0 to weigh all neighbours alike"),
    "seed": ([], number(int, 0, 2**32 - 1), "of the random numbers"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    add = parser.add_argument
    add(
        "corpus",
        nargs="*",
        action="extend",
        default=[],
        help="UTF-8 text, a sentence a line: files, folders, archives or URLs",
    )
    add("-o", "--output", "-output", metavar="FILE", help="where to write the result")
    add(
        "--format",
        choices=FORMATS,
        help="default: text for .txt and .vec, binary for .bin, or model",
    )
    add("--accuracy", "-accuracy", metavar="FILE", help="analogies on which to score the result")

    add = parser.add_argument_group("the model").add_argument
    switch: dict[str, Any] = {"action": Switch, "nargs": "?", "default": 0, "metavar": "0|1"}
    add("--sg", **switch, help="skip-gram, not CBOW")
    add(
        "--hs",
        "-hs",
        **switch,
        help="hierarchical softmax; add --negative 0 for it alone",
    )
    add("--objective", choices=get_args(Objective), default="scaled", help="default: scaled")
    defaults = inspect.signature(Word2Vec).parameters
    for name, (others, parse, meaning) in SETTINGS.items():
        default = defaults[name].default
        text = meaning if default is None else f"{meaning} (default: {default:g})"
        add("--" + name.replace("_", "-"), *others, type=parse, metavar="N", help=text)

    add = parser.add_argument_group("running").add_argument
    either = argparse.BooleanOptionalAction
    add(
        "--workers", "-threads", type=number(int, -1), metavar="N", help="default: all usable cores"
    )
    add(
        "--checkpoint",
        metavar="FILE",
        help="save here after each epoch too (else OUTPUT.checkpoint)",
    )
    add(
        "--checkpoint-every",
        type=number(float, 0),
        default=600,
        metavar="SECONDS",
        help="default: 600",
    )
    add("--resume", action="store_true", help="fail if there is no checkpoint; one is always used")
    add(
        "--mpi", action=either, help="train on all ranks (default: if an MPI launcher started this)"
    )
    add("--progress", action=either, help="show the progress bar (default: on a terminal)")
    add("-v", "--verbose", action="store_true", help="show gensim's log")

    add = parser.add_argument_group(
        "as in word2vec.c and gensim's word2vec_standalone"
    ).add_argument
    add("-train", metavar="FILE", help="the corpus; this also selects those programs' defaults")
    add("-cbow", type=SWITCH, metavar="0|1", help="0 for skip-gram")
    add("-binary", type=SWITCH, metavar="0|1", help="write binary vectors, not text")
    parser.set_defaults(refuse=parser.error)
