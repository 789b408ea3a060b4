"""Run the paper's English and Chinese experiments, and write their tables and plot.

Finished runs are kept in the output folder, so the same command goes on from where it stopped.
"""

import argparse
import os
from pathlib import Path
from typing import Any

from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from report import STYLES, plot, tables
from runs import Run

from gensim_scaled import evaluate_analogies
from gensim_scaled.sat import read_hownet

SAT_ALPHA = 0.025


def read_arguments() -> argparse.Namespace:
    """Read the command line, and check its files before hours are spent."""
    parser = argparse.ArgumentParser(prog="examples/paper", description=__doc__)
    add = parser.add_argument
    add("--english", type=Path, metavar="CORPUS", help="such as text8")
    add("--english-analogies", type=Path, default=datapath("questions-words.txt"), metavar="FILE")
    add("--english-epochs", type=int, default=15)
    add("--chinese", type=Path, metavar="CORPUS", help="segmented, such as THUCNews")
    add("--chinese-analogies", type=Path, metavar="FILE", help="SE-WRL's analogy.txt")
    add("--hownet", type=Path, metavar="FILE", help="SE-WRL-SAT's Word_Sense_Sememe_File.txt")
    add("--min-counts", type=int, nargs="+", default=[50, 5], help="for Chinese")
    add("--sat-alpha", type=float, default=SAT_ALPHA)
    add("--trainers", nargs="+", choices=STYLES, default=list(STYLES))
    add("--seeds", type=int, default=3, help="for each of our objectives; the baselines get one")
    add("--workers", type=int, default=os.process_cpu_count())
    add("--output", type=Path, default=Path("paper-results"), metavar="FOLDER")
    options = parser.parse_args()
    if not (options.english or options.chinese):
        parser.error("name a corpus with --english, --chinese or both")
    needs_hownet = options.chinese and "sat" in options.trainers
    if (options.chinese and not options.chinese_analogies) or (needs_hownet and not options.hownet):
        parser.error("--chinese needs --chinese-analogies, and SAT needs --hownet")
    if min(options.seeds, options.workers, options.english_epochs) < 1:
        parser.error("--seeds, --workers and --english-epochs must be at least 1")
    for name, path in vars(options).items():
        if isinstance(path, Path) and name != "output" and not path.is_file():
            parser.error(f"{path} is not a file")
    try:
        for path in filter(None, (options.english_analogies, options.chinese_analogies)):
            evaluate_analogies(KeyedVectors(1), path)
        if needs_hownet:
            read_hownet(options.hownet)
    except ValueError as error:
        parser.error(str(error))
    return options


def plan(options: argparse.Namespace) -> dict[str, list[Run]]:
    """Return each experiment's runs."""

    def runs(corpus: Path, analogies: Path, trainers: list[str], **shared: Any) -> list[Run]:
        sat = {"lexicon": options.hownet, "alpha": options.sat_alpha}
        return [
            Run(
                trainer,
                corpus,
                analogies,
                shared
                | {"seed": seed, "workers": options.workers}
                | (sat if trainer == "sat" else {}),
                options.output / "runs",
            )
            for trainer in STYLES
            if trainer in trainers
            for seed in range(1, 2 if trainer in ("gensim", "sat") else options.seeds + 1)
        ]

    experiments = {}
    if options.english:
        trainers = [name for name in options.trainers if name != "sat"]
        experiments["English"] = runs(
            options.english,
            options.english_analogies,
            trainers,
            epochs=options.english_epochs,
            min_count=5,
        )
    for count in options.min_counts if options.chinese else ():
        experiments[f"Chinese, min_count={count}"] = runs(
            options.chinese, options.chinese_analogies, options.trainers, epochs=3, min_count=count
        )
    return {title: own for title, own in experiments.items() if own}


def main() -> None:
    """Train what is missing, quick runs first, and report."""
    options = read_arguments()
    (options.output / "runs").mkdir(parents=True, exist_ok=True)
    experiments = plan(options)
    every = [run for runs in experiments.values() for run in runs]
    for run in sorted(every, key=lambda run: -list(STYLES).index(run.trainer)):
        if not run.is_finished():
            run.train()
    text = "\n".join(tables(title, runs) for title, runs in experiments.items())
    (options.output / "tables.md").write_text(text, "utf-8")
    plot(experiments, options.output / "accuracy.png")
    print(f"{text}\nWrote tables.md and accuracy.png in {options.output}")


if __name__ == "__main__":
    main()
