"""Measure gensim-scaled against what bounds it: a peer, the CPU, the corpus and its iterator.

fastText is left out unless it is installed.
"""

import argparse
import functools
import importlib.util
import tempfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from compare import SETTINGS, Row, print_table
from gensim.utils import simple_preprocess
from grid import Generated, seconds
from jobs import Job, run, write_sample

from gensim_scaled import Word2Vec
from gensim_scaled._tuning import noise_sets


def peer(corpus: Path) -> Iterator[Row]:
    """Count and train a sample for an epoch on one thread, here and in fastText without n-grams."""
    import fasttext

    for name, (options, step) in SETTINGS.items():
        folder = tempfile.TemporaryDirectory()
        sample, _ = write_sample(corpus, Path(folder.name, "sample.txt"), step)
        model = Word2Vec(**(settings := options | {"epochs": 1, "workers": 1}))
        theirs = functools.partial(
            fasttext.train_unsupervised,
            str(sample),
            model="skipgram" if model.sg else "cbow",
            dim=model.vector_size,
            ws=model.window,
            neg=model.negative,
            t=model.sample,
            lr=model.alpha,
            epoch=model.epochs,
            maxn=0,
            thread=1,
            verbose=0,
        )
        ours = functools.partial(Word2Vec, corpus_file=sample, **settings)
        with folder:
            before, spent, after = map(seconds, (ours, theirs, ours))
        own = (before + after) / 2
        times = {"fastText, s": f"{spent:.1f}", "Ours, s": f"{own:.2f}"}
        yield {"Settings": name, **times, "Ratio": f"{spent / own:.1f}"}


def arithmetic(corpus: Path) -> Iterator[Row]:
    """Count an epoch's multiplications and additions, leaving out the blocks' empty cells."""
    for name, (options, _) in SETTINGS.items():
        (model := Word2Vec(**options, workers=1)).build_vocab(corpus_file=corpus)
        n_words, _ = model.train(corpus_file=corpus, total_words=model.corpus_total_words, epochs=1)
        _, n_noise = noise_sets(model.negative, model.sg, model.window)
        n_cells = n_noise + (2 * model.window if model.sg else 1)
        each = model.total_train_time / n_words * 1e9
        n_operations = 3 * 2 * model.vector_size * n_cells
        yield {"Settings": name, "ns a word": round(each), "GFLOPS": round(n_operations / each)}


def size(corpus: Path) -> Iterator[Row]:
    """Count and train for one epoch, on the corpus and on ten copies with the same vocabulary."""
    with tempfile.NamedTemporaryFile() as copies:
        for _ in range(10):
            copies.write(corpus.read_bytes() + b"\n")
        copies.flush()
        for n, path in ((1, corpus), (10, Path(copies.name)), (1, corpus)):
            (cost,) = run(Job(True, path, {"epochs": 1, "min_count": 5 * n, "workers": 2}))
            yield {"Copies": n, "Seconds": f"{cost.seconds:.2f}", "MB": round(cost.megabytes)}


class Cleaned(Generated):
    """A corpus that uses gensim's usual tokeniser."""

    def __iter__(self) -> Iterator[list[str]]:
        with self.path.open(encoding="utf-8") as file:
            yield from map(simple_preprocess, file)


def iterator(corpus: Path) -> Iterator[Row]:
    """Train an epoch at settings so light that the iterator is the limit."""
    model = Word2Vec(vector_size=16, sample=1e-6)
    model.build_vocab(corpus_file=corpus)
    for name, sentences in {"split": Generated, "simple_preprocess": Cleaned}.items():
        text = sentences(corpus)
        train = functools.partial(model.train, text, total_words=model.corpus_total_words, epochs=1)
        ratios = [seconds(train) / seconds(functools.partial(deque, text, 0)) for _ in range(3)]
        yield {"Tokeniser": name, "Training over iterating": f"{median(ratios):.2f}"}


def main() -> None:
    """Print a table for each bound."""
    bounds = {each.__name__: each for each in (peer, arithmetic, size, iterator)}
    if not importlib.util.find_spec("fasttext"):
        del bounds["peer"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="uncompressed UTF-8 text")
    parser.add_argument("--only", nargs="+", choices=bounds, default=list(bounds))
    options = parser.parse_args()
    for name in options.only:
        print_table(list(bounds[name](options.corpus)))


if __name__ == "__main__":
    main()
