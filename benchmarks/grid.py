"""Time gensim-scaled beside gensim in many modes, inputs, shapes and sizes, and name the worst.

A training cell gives one epoch's time on as many words as the corpus has. Each trainer is timed
on one sentence, for its set-up, and on a sample that takes it a second or so, which is scaled up.
"""

import argparse
import functools
import gzip
import itertools
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gensim.models
import numpy as np
from compare import PAPER, print_table
from gensim.models.word2vec import LineSentence
from gensim.test.utils import datapath

import gensim_scaled

SG, HS = {"sg": 1}, {"hs": 1, "negative": 0}


@dataclass(frozen=True)
class Cell:
    """Settings, and the form of the text. With `n_items`, it has so many made-up words."""

    options: dict[str, Any] = field(default_factory=dict)
    target: float = 1
    source: str = "file"
    length: int | None = None  # of a sentence
    n_items: int | None = None
    skew: float = 1  # of the items' frequencies; 1 is Zipf's law


def both(name: str, options: dict[str, Any] | None = None, **cell: Any) -> dict[str, Cell]:
    """Return a cell in skip-gram and in CBOW."""
    own = options or {}
    return {f"sg, {name}": Cell(SG | own, **cell), f"cbow, {name}": Cell(own, **cell)}


CELLS = {
    "paper": Cell(PAPER, 50),
    "sg": Cell(SG, 20),
    "cbow": Cell({}, 8),
    **both("hs", HS, target=3),
    **both("hs and negative", {"hs": 1}, target=3),
    "sg, list": Cell(SG, 12, "list"),
    "cbow, list": Cell({}, 5, "list"),
    **{
        f"cbow, {name}": Cell(source=name) for name in ("gzip", "LineSentence", "generator", "ints")
    },
    **both("3-item baskets", length=3, target=3),
    **both("20-word sentences", length=20, target=3),
    **both("walks", {"window": 10}, length=80, n_items=10_000, skew=0),
    **both("30 words", {"sample": 0}, length=20, n_items=30),
    **both("3 million words", length=1000, n_items=3_000_000, target=3),
}
for setting, values in {
    "vector_size": (16, 301, 1000),
    "window": (1, 500),
    "negative": (1, 50),
    "compute_loss": (True,),
}.items():
    for value in values:
        CELLS |= both(f"{setting}={value}", {setting: value})
CELLS["sg, batch_words=4"] = Cell(SG | {"batch_words": 4}, source="list", length=30)


class Generated:
    """A corpus as users write them, which splits each line in Python."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __iter__(self) -> Iterator[list[str]]:
        with self.path.open(encoding="utf-8") as file:
            for line in file:
                yield line.split()


def seconds(action: Callable[[], object]) -> float:
    """Return how long a call takes."""
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


class Bench:
    """The corpus, in memory, and a folder for its samples."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder, self.shared = options, folder, {"workers": options.workers}
        self.sentences = [list(map(sys.intern, words)) for words in LineSentence(options.corpus)]
        self.counts = Counter(itertools.chain.from_iterable(self.sentences))
        self.n_words = self.counts.total()

    def text(self, cell: Cell) -> tuple[dict[Any, Any], list[list[Any]]]:
        """Return a cell's word counts, and sentences to take samples from."""
        counts: dict[Any, Any] = self.counts
        sentences, limit = self.sentences, min(self.n_words, 6_000_000)
        if cell.n_items:
            shares = np.arange(1, cell.n_items + 1) ** -float(cell.skew)
            counts = {f"w{i}": 5 + round(n) for i, n in enumerate(shares / shares.sum() * 1e8)}
            drawn = np.random.default_rng(0).choice(cell.n_items, limit, p=shares / shares.sum())
            sentences = [np.array(list(counts), object)[drawn].tolist()]
        if cell.length:
            words = itertools.islice(itertools.chain.from_iterable(sentences), limit)
            sentences = list(map(list, itertools.batched(words, cell.length, strict=False)))
        if cell.source == "ints":
            numbers = {word: number for number, word in enumerate(counts)}
            counts = dict(enumerate(counts.values()))
            sentences = [list(map(numbers.get, words)) for words in sentences]
        return counts, sentences

    def train(self, model: Any, cell: Cell, sentences: list[list[Any]]) -> float:
        """Return the seconds of one epoch on these sentences, given in the cell's form."""
        path = self.folder / ("sample.gz" if cell.source == "gzip" else "sample.txt")
        corpus: dict[str, Any] = {"corpus_iterable": sentences}
        if cell.source not in ("list", "ints"):
            data = "".join(" ".join(words) + "\n" for words in sentences).encode()
            path.write_bytes(gzip.compress(data, 1) if cell.source == "gzip" else data)
            reader = Generated if cell.source == "generator" else LineSentence
            corpus = {"corpus_iterable": reader(path)}  # the only way that gensim reads gzip
            if cell.source == "file":
                corpus = {"corpus_file": str(path)}
        rest = {"total_words": sum(map(len, sentences)), "compute_loss": model.compute_loss}
        return seconds(lambda: model.train(**corpus, **rest, epochs=1))

    def time_cell(self, cell: Cell) -> list[float]:
        """Return gensim's seconds and ours."""
        counts, sentences = self.text(cell)
        ours = gensim_scaled.Word2Vec(**cell.options | self.shared)
        ours.build_vocab_from_freq(counts)
        ends, times = np.cumsum(list(map(len, sentences))), []
        for model in (ours.to_gensim(), ours):
            set_up = min(self.train(model, cell, [sentences[0][:2]]) for _ in range(2))
            n_wanted = 20_000
            while True:
                n = min(int(np.searchsorted(ends, n_wanted)) + 1, len(sentences))
                spent = max(self.train(model, cell, sentences[:n]) - set_up, 1e-4)
                enough = max(self.options.seconds, 2 * set_up)
                if spent > enough / 2 or n == len(sentences):
                    break
                n_wanted *= min(enough / spent, 10)
            times.append(set_up + spent * self.n_words / ends[n - 1])
        return times

    def steps(self) -> dict[str, tuple[float, Callable[[Any], Callable[[], object]]]]:
        """Return the other cells: each one's target, and what makes its call for a package."""
        corpus, saved = str(self.options.corpus), str(self.folder / "model")
        few = [
            *itertools.batched(
                itertools.islice(itertools.chain(*self.sentences), 10_000), 20, strict=False
            )
        ]

        def new(package: Any, **options: Any) -> Any:
            return package.Word2Vec(**self.shared | options)

        @functools.cache
        def built(package: Any) -> Any:
            (model := new(package)).build_vocab_from_freq(self.counts)
            return model

        def save_again(package: Any) -> Callable[[], object]:
            built(package).save(saved)
            return functools.partial(built(package).save, saved)

        def load(package: Any) -> Callable[[], object]:
            built(package).save(saved)
            return functools.partial(package.Word2Vec.load, saved)

        def evaluate(package: Any) -> Callable[[], object]:
            wv, path = built(package).wv, datapath("questions-words.txt")
            ours = functools.partial(gensim_scaled.evaluate_analogies, wv)
            return functools.partial(
                ours if package is gensim_scaled else wv.evaluate_word_analogies, path
            )

        return {
            "10,000 tokens, whole run": (1, lambda p: lambda: new(p, sentences=few)),
            "import": (
                1,
                lambda p: (
                    lambda: subprocess.run(
                        [sys.executable, "-c", f"import {p.__name__}"], check=True
                    )
                ),
            ),
            "build_vocab, file": (5, lambda p: lambda: new(p).build_vocab(corpus_file=corpus)),
            "build_vocab, list": (2, lambda p: lambda: new(p).build_vocab(self.sentences)),
            "build_vocab, file, hs": (
                5,
                lambda p: lambda: new(p, **HS).build_vocab(corpus_file=corpus),
            ),
            "save": (1, lambda p: functools.partial(built(p).save, f"{saved}-{p.__name__}")),
            "save over a model": (1, save_again),
            "load": (1, load),
            "evaluate analogies": (20, evaluate),
        }


def main() -> None:
    """Print the grid."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="uncompressed UTF-8 text that fits in memory")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the cells' names")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=1, help="about how long a sample takes")
    options = parser.parse_args()
    rows, shortfalls = [], {}
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        steps = bench.steps()
        for name in filter(lambda name: any(part in name for part in options.only), CELLS | steps):
            if name in CELLS:
                target, (theirs, ours) = CELLS[name].target, bench.time_cell(CELLS[name])
            else:
                target, make = steps[name]
                theirs, ours = (seconds(make(each)) for each in (gensim.models, gensim_scaled))
            shortfalls[name] = theirs / ours / target
            figures = {"gensim, s": f"{theirs:,.2f}", "Ours, s": f"{ours:,.2f}"}
            rows.append({"Cell": name} | figures | {"Ratio": f"{theirs / ours:.1f}", "Aim": target})
            print(*rows[-1].values(), file=sys.stderr)
    if not rows:
        parser.error("no cell has such a name")
    print_table(rows)
    worst = min(shortfalls, key=shortfalls.__getitem__)
    print(f"\nOn {gensim_scaled.instruction_set()}. Worst against its aim: {worst}")


if __name__ == "__main__":
    main()
