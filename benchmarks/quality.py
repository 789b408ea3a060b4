"""Score gensim-scaled's vectors beside gensim's in many modes and shapes, over several seeds.

With a corpus, the scores are on the test sets named. Without one, they are on a made-up graph and
click stream. Each cell gives gensim's mean and ours, in points out of 100. It is bold if every
seed of ours is below every seed of gensim's.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

import generated
import gensim.models
from compare import PAPER, print_table
from gensim.models import KeyedVectors
from grid import HS, SG

import gensim_scaled

type Scores = dict[str, float]
type Task = tuple[str, dict[str, Any], Callable[[KeyedVectors], Scores]]

SHAPES = {"defaults": {}, "hs": HS, "hs and negative": {"hs": 1}}
for setting, values in {"vector_size": (16, 301), "window": (1, 20), "negative": (1, 25)}.items():
    SHAPES |= {f"{setting}={value}": {setting: value} for value in values}
SHAPES["epochs=20"] = {"epochs": 20}
CELLS = {"paper": PAPER}
for shape, own in SHAPES.items():
    CELLS |= {f"sg, {shape}": SG | own, f"cbow, {shape}": own}


def list_tasks(options: argparse.Namespace) -> list[Task]:
    """Return each task's name, the arguments that give its corpus, and what scores its vectors."""

    def on_text(wv: KeyedVectors) -> Scores:
        solved = {path: gensim_scaled.evaluate_analogies(wv, path) for path in options.analogies}
        rated = {path: gensim_scaled.evaluate_similarity(wv, path) for path in options.pairs}
        scores = {path.stem: 100 * result.total.accuracy for path, result in solved.items()}
        return scores | {path.stem: 100 * result.spearman for path, result in rated.items()}

    if options.corpus:
        sets = [path.stem for path in (options.corpus, *options.analogies, *options.pairs)]
        return [(" ".join(sets), {"corpus_file": str(options.corpus)}, on_text)]
    problems = {make.__name__: make() for make in (generated.walks, generated.clicks)}
    return [(name, {"sentences": text}, score) for name, (text, score) in problems.items()]


def run(package: Any, task: Task, settings: dict[str, Any], keep: Path) -> Scores:
    """Train and score one model, unless its scores are kept."""
    name, corpus, score = task
    path = keep / name / "-".join(f"{key}={value}" for key, value in sorted(settings.items()))
    if not path.exists():
        print(package.__name__, settings, file=sys.stderr)
        scores = score(package.Word2Vec(**corpus, **settings).wv)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(scores))
    return json.loads(path.read_text())


def describe(theirs: list[float], ours: list[float]) -> str:
    """Return one cell of the table."""
    text = f"{mean(theirs):.1f} → {mean(ours):.1f}"
    return f"**{text}**" if max(ours) < min(theirs) else text


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path, nargs="?", help="uncompressed UTF-8 text")
    add("--analogies", nargs="+", type=Path, default=[])
    add("--pairs", nargs="+", type=Path, default=[])
    add("--only", nargs="+", default=[""], help="parts of the cells' names")
    add("--seeds", type=int, default=3)
    add("--workers", type=int, default=1, help="for ours; gensim has one")
    add("--keep", type=Path, help="a folder for gensim's scores, which are reused from it")
    options = parser.parse_args()
    if bool(options.corpus) != bool(options.analogies or options.pairs):
        parser.error("a corpus needs --analogies or --pairs, and they need a corpus")
    if not (names := [name for name in CELLS if any(part in name for part in options.only)]):
        parser.error("no cell has such a name")
    tasks, rows = list_tasks(options), []
    with tempfile.TemporaryDirectory() as folder:
        kept = options.keep or Path(folder, "gensim")
        for name in names:
            row: dict[str, object] = {"Cell": name}
            seeded = [CELLS[name] | {"seed": seed + 1} for seed in range(options.seeds)]
            for task in tasks:
                theirs, ours = (
                    [run(package, task, each | {"workers": workers}, keep) for each in seeded]
                    for package, workers, keep in (
                        (gensim.models, 1, kept),
                        (gensim_scaled, options.workers, Path(folder, "ours")),
                    )
                )
                for key in ours[0]:
                    row[key] = describe(*([each[key] for each in side] for side in (theirs, ours)))
            rows.append(row)
    print_table(rows)


if __name__ == "__main__":
    main()
