"""Print gensim-scaled's speed, memory and accuracy beside gensim's, on any corpus."""

import argparse
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import mean, median
from typing import Any

from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from jobs import Job, Result, run, write_sample
from scores import all_scores

PAPER = {"sg": 1, "vector_size": 200, "window": 8, "negative": 25, "sample": 1e-4, "epochs": 3}
# Each with the step between the sentences on which gensim is timed.
SETTINGS: dict[str, tuple[dict[str, Any], int]] = {
    "paper": (PAPER, 25),
    "sg": ({"sg": 1}, 5),
    "cbow": ({}, 1),
}
LEAST_SAMPLE_BYTES = 2 << 20  # below this, gensim's set-up would be scaled up with its training

type Row = dict[str, object]


def print_table(rows: list[Row]) -> None:
    """Print rows as Markdown."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, ["---"] * len(names), *([row.get(name, "") for name in names] for row in rows)]
    print("", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", flush=True)


def spread(ratios: Iterable[float], digits: int) -> str:
    """Describe ratios by their median and range."""
    ordered = sorted(ratios)
    return f"{median(ordered):.{digits}f} ({ordered[0]:.{digits}f} to {ordered[-1]:.{digits}f})"


def time_setting(name: str, arguments: argparse.Namespace, folder: Path) -> list[Row]:
    """Time both trainers in turns, so that a change in the machine's load falls on both."""
    corpus, (options, step) = arguments.corpus, SETTINGS[name]
    step = max(1, min(step, corpus.stat().st_size // LEAST_SAMPLE_BYTES))
    sample = write_sample(corpus, folder / "sample.txt", step)
    most = max(arguments.workers)
    pairs: dict[int, list[tuple[Result, Result]]] = {n: [] for n in arguments.workers}
    apart = []
    for number in range(arguments.rounds):
        print(f"{name}: round {number + 1} of {arguments.rounds}", file=sys.stderr)
        base = options | {"min_count": arguments.min_count, "seed": number + 1}
        for n, results in pairs.items():
            keep = vectors_path(arguments, name, f"ours-{n}-{number}")
            (theirs,) = run(Job(False, corpus, base | {"workers": n}, sample=sample))
            results.append((theirs, *run(Job(True, corpus, base | {"workers": n}, keep))))
        if most > 1 and 1 in pairs:
            together = run(*[Job(True, corpus, base | {"workers": 1})] * most)
            apart.append(most * pairs[1][-1][1].seconds / mean(each.seconds for each in together))

    rows = []
    for n, results in pairs.items():
        row: Row = {"Settings": name, "Workers": n}
        for trainer, own in zip(("gensim", "Ours"), zip(*results, strict=True), strict=True):
            row[f"{trainer}, s"] = f"{median(each.seconds for each in own):.1f}"
            row[f"{trainer}, MB"] = round(max(each.megabytes for each in own))
        row["Times gensim's speed"] = spread((a.seconds / b.seconds for a, b in results), 1)
        if n == most and apart:
            gains = (a[1].seconds / b[1].seconds for a, b in zip(pairs[1], results, strict=True))
            row |= {"Times one worker": spread(gains, 2), "Separate processes": spread(apart, 2)}
        rows.append(row)
    return rows


def vectors_path(arguments: argparse.Namespace, name: str, trainer: str) -> Path:
    """Return where one run's vectors are kept."""
    return Path(
        arguments.keep, f"{arguments.corpus.stem}-{name}-{arguments.min_count}-{trainer}.kv"
    )


def score_setting(name: str, arguments: argparse.Namespace) -> list[Row]:
    """Score our timed runs, and one whole run of gensim, which is made unless it is kept."""

    def row(trainer: str, runs: list[str]) -> Row:
        vectors = (KeyedVectors.load(str(vectors_path(arguments, name, each))) for each in runs)
        scores = [all_scores(wv, arguments.analogies, arguments.pairs) for wv in vectors]
        medians = {key: f"{median(each[key] for each in scores):g}" for key in scores[0]}
        return {"Settings": name, "Trainer": trainer, **medians}

    theirs = vectors_path(arguments, name, "gensim")
    if not theirs.exists() and not arguments.quick:
        print(f"{name}: training gensim in full, for its accuracy", file=sys.stderr)
        options = {"min_count": arguments.min_count, "workers": max(arguments.workers)}
        run(Job(False, arguments.corpus, SETTINGS[name][0] | options, theirs))
    rows = [row("gensim", ["gensim"])] if theirs.exists() else []
    return rows + [
        row(f"Ours, workers={n}", [f"ours-{n}-{number}" for number in range(arguments.rounds)])
        for n in arguments.workers
    ]


def main() -> None:
    """Read the command line, and print the two tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path, help="uncompressed UTF-8 text, a sentence on each line")
    add("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    add("--workers", nargs="+", type=int, default=[1, 2])
    add("--rounds", type=int, default=3, help="timed runs of each, with seeds from 1")
    add("--min-count", type=int, default=5)
    add("--analogies", type=Path, default=datapath("questions-words.txt"))
    add("--pairs", nargs="+", type=Path, default=[Path(datapath("wordsim353.tsv"))])
    add("--keep", type=Path, help="a folder for the vectors; gensim's are reused from it")
    add("--quick", action="store_true", help="skip gensim's whole runs, and so its accuracy")
    arguments = parser.parse_args()
    for path in (arguments.corpus, arguments.analogies, *arguments.pairs):
        if not path.is_file():
            parser.error(f"{path} is not a file")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        arguments.keep = arguments.keep or folder
        arguments.keep.mkdir(parents=True, exist_ok=True)
        settings = arguments.settings
        print_table([row for each in settings for row in time_setting(each, arguments, folder)])
        print_table([row for each in settings for row in score_setting(each, arguments)])


if __name__ == "__main__":
    main()
