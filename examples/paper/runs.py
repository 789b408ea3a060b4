"""Trains one model of an experiment, or finds it already trained."""

import functools
import hashlib
import json
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gensim.models
from gensim.models import KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec

from gensim_scaled import SAT, ProgressBar, Word2Vec, evaluate_analogies

PAPER = {"sg": 1, "vector_size": 200, "window": 8, "negative": 25, "sample": 1e-4}


@functools.cache
def digest(path: Path) -> str:
    """Return a digest of a file's contents."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Curve(CallbackAny2Vec):
    """Records, after each epoch, the CPU seconds so far and the accuracy. Scoring is not timed."""

    def __init__(self, analogies: Path) -> None:
        self.analogies, self.start = analogies, time.process_time()
        self.points: list[tuple[float, float]] = []

    def on_epoch_end(self, model: Any) -> None:
        now = time.process_time()
        result = evaluate_analogies(model.wv, self.analogies, restrict_vocab=None)
        self.points.append((now - self.start, result.total.accuracy))
        self.start += time.process_time() - now


@dataclass(frozen=True)
class Run:
    """`trainer` is "gensim", "sat" or one of our objectives."""

    trainer: str
    corpus: Path
    analogies: Path
    settings: dict[str, Any]  # besides the paper's
    folder: Path

    def path(self, suffix: str) -> Path:
        """Return where the run is kept. The name changes with anything that the run depends on."""
        inputs = [self.corpus, self.analogies, *self.settings.values()]
        facts = [digest(each) if isinstance(each, Path) else each for each in inputs]
        key = hashlib.sha256(json.dumps([list(self.settings), facts]).encode()).hexdigest()
        label = f"{self.trainer}-{self.settings['min_count']}-{self.settings['seed']}"
        return self.folder / f"{self.corpus.name.partition('.')[0]}-{label}-{key[:8]}{suffix}"

    def is_finished(self) -> bool:
        """Return whether it is kept."""
        return self.path(".json").exists()

    def train(self) -> None:
        """Train it and keep it."""
        print(f"Training {self.path('').name}", file=sys.stderr)
        curve = Curve(self.analogies)
        options = PAPER | self.settings | {"callbacks": [ProgressBar(), curve]}
        if self.trainer != "gensim":
            make = (
                SAT
                if self.trainer == "sat"
                else functools.partial(Word2Vec, objective=self.trainer)
            )
            model = make(corpus_file=self.corpus, **options)
        elif self.corpus.suffix in (
            ".gz",
            ".bz2",
            ".xz",
            ".zst",
        ):  # its corpus_file cannot read these
            model = gensim.models.Word2Vec(
                gensim.models.word2vec.LineSentence(str(self.corpus)), **options
            )
        else:
            model = gensim.models.Word2Vec(corpus_file=str(self.corpus), **options)
        self.keep(model.wv, curve.points)

    def keep(self, wv: KeyedVectors, points: list[tuple[float, float]]) -> None:
        """Save the vectors, and last the curve, which marks the run as finished."""
        wv.save(str(self.path(".kv")))
        self.path(".tmp").write_text(json.dumps(points))
        self.path(".tmp").replace(self.path(".json"))

    def curve(self) -> list[tuple[float, float]]:
        """Return each epoch's seconds and accuracy."""
        return json.loads(self.path(".json").read_text())

    def vectors(self) -> KeyedVectors:
        """Return the trained vectors."""
        return KeyedVectors.load(str(self.path(".kv")), mmap="r")
