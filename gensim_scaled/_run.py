"""One call of `train`: its callbacks, its checkpoint and its ranks."""

from __future__ import annotations

import contextlib
import hashlib
import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gensim_scaled._cluster import join
from gensim_scaled._epoch import Epoch
from gensim_scaled._legs import Legs
from gensim_scaled._shares import Sentences
from gensim_scaled._workers import Totals
from gensim_scaled.checkpoint import Checkpoint, Position
from gensim_scaled.progress import ProgressBar

if TYPE_CHECKING:
    from gensim_scaled.word2vec import Word2Vec

logger = logging.getLogger("gensim.models.word2vec")

SETTINGS = (
    *("vector_size", "window", "shrink_windows", "sg", "cbow_mean", "hs", "negative", "objective"),
    *("ns_exponent", "sample", "alpha", "min_alpha", "epochs", "compute_loss"),
)
# What a callback on rank 0 may change for every rank, besides the weights.
STEERED = (
    *("alpha", "min_alpha", "window", "shrink_windows", "negative", "sample", "objective"),
    *("compute_loss", "running_training_loss", "random"),
)


def vocabulary_digest(model: Word2Vec) -> str:
    """Return a digest of the words, their order and their counts."""
    digest = hashlib.sha256(" ".join(map(str, model.wv.index_to_key)).encode(errors="replace"))
    digest.update(np.array(model.wv.expandos.get("count", ()), np.float64))
    return digest.hexdigest()


class Run:
    """Decides how each epoch is trained.

    With a checkpoint or several ranks it is also gensim's only callback, and calls the user's: on
    rank 0 alone, and not for the epochs that a checkpoint has done.
    """

    running: ClassVar[dict[int, Run]] = {}

    def __init__(self, model: Word2Vec, arguments: dict[str, Any]) -> None:
        self.model, self.cluster = model, join(model.mpi)
        self.totals = {name: arguments.get(name) for name in ("total_examples", "total_words")}
        callbacks: Iterable[Any] = arguments.get("callbacks", ())
        checkpoints = [each for each in callbacks if isinstance(each, Checkpoint)]
        if len(checkpoints) > 1:
            raise ValueError("train takes one Checkpoint at most")
        self.pauses = bool(checkpoints) or self.cluster.size > 1
        if self.cluster.rank:
            callbacks = checkpoints = []
        self.checkpoint = checkpoints[0] if checkpoints else None
        self.callbacks = [each for each in callbacks if each is not self.checkpoint]
        self.bars = [each for each in callbacks if isinstance(each, ProgressBar)]
        self.start, self.epoch = Position(), 0

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        """Make this the model's run for a block."""
        self.running[id(self.model)] = self
        with self.cluster.guarded():
            try:
                yield
            finally:
                self.running.pop(id(self.model), None)
                for bar in self.bars:
                    bar.close()

    @classmethod
    def of(cls, model: Word2Vec) -> Run:
        """Return the model's run, or a new one if a hook is called outside `train`."""
        return cls.running.get(id(model)) or cls(model, {})

    def has_done(self, epoch: int) -> bool:
        """Return whether the checkpoint holds all of an epoch."""
        return epoch < self.start.epoch

    def watched(self, epoch: Epoch) -> Epoch:
        """Have an epoch move the progress bars."""
        epoch.watchers += [bar.on_batch for bar in self.bars]
        return epoch

    def train(
        self, epoch: Epoch, corpus: Sentences, queue_factor: int = 2, report_delay: float = 1.0
    ) -> None:
        """Train an epoch, or what a checkpoint has left of it."""
        if self.pauses:
            start = self.start if epoch.number == self.start.epoch else Position(epoch.number)
            Legs(self, epoch, queue_factor, report_delay).train(corpus, start)
        else:
            epoch.run(corpus, queue_factor, report_delay)

    def check_can_use_hooks(self) -> None:
        """Raise ValueError unless this run can go through gensim's job loop, which never pauses."""
        if self.cluster.size > 1 or self.start.sentences:
            what = "train with mpi" if self.cluster.size > 1 else "resume within an epoch"
            raise ValueError(f"a model that overrides a step of gensim's job loop cannot {what}")

    def checkpoint_is_due(self) -> bool:
        """Return whether this rank wants a pause to save in."""
        return self.checkpoint is not None and self.checkpoint.is_due()

    def save(self, position: Position) -> None:
        """Write the checkpoint, if this rank has one."""
        if self.checkpoint:
            self.checkpoint.save(self.model, self.plan, position)

    def tell(self, event: str) -> None:
        """Call the user's callbacks."""
        for callback in self.callbacks:
            getattr(callback, event)(self.model)

    def on_train_begin(self, model: Word2Vec) -> None:
        self.plan = {name: getattr(model, name) for name in SETTINGS} | self.totals
        self.plan |= {"vocabulary": vocabulary_digest(model), "train_count": model.train_count}
        self.cluster.agree("train", self.plan)
        self.plan["seed"] = model.seed  # which ranks may differ in, as they start from rank 0's
        self.tell("on_train_begin")
        if self.checkpoint:
            self.start = self.checkpoint.resume(model, self.plan)
        self.start = self.cluster.from_root(self.start)
        if self.start != Position():
            n_words = Totals(*self.start.totals).raw_words
            logger.info("resuming at epoch %i, after %i of its words", self.start.epoch, n_words)
            for bar in self.bars:
                bar.start_at(self.start.epoch, n_words)

    def on_epoch_begin(self, model: Word2Vec) -> None:
        if not self.has_done(self.epoch):
            self.tell("on_epoch_begin")
            if self.cluster.size > 1:
                own = {name: getattr(model, name) for name in STEERED}, model.wv.vectors_lockf
                settings, model.wv.vectors_lockf = self.cluster.from_root(own)
                model.__dict__.update(settings)

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.epoch += 1
        if not self.has_done(self.epoch - 1):
            self.tell("on_epoch_end")
            if self.checkpoint and (self.checkpoint.each_epoch or self.checkpoint.is_due()):
                self.save(Position(self.epoch))

    def on_train_end(self, model: Word2Vec) -> None:
        self.tell("on_train_end")
