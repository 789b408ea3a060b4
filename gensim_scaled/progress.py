"""A progress bar for training."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gensim.models.callbacks import CallbackAny2Vec

if TYPE_CHECKING:
    from gensim_scaled._epoch import Epoch


class ProgressBar(CallbackAny2Vec):  # type: ignore[misc]
    """A callback that shows words per second and the time left, if standard error is a terminal.

    Keywords go to `tqdm`; `disable=False` shows the bar anywhere. With one of gensim's own models
    it moves once an epoch.
    """

    def __init__(self, **options: Any) -> None:
        self.options: dict[str, Any] = {
            "unit": " words",
            "unit_scale": True,
            "disable": None,
            "smoothing": 0.05,
        }
        self.options |= options
        self.bar: Any = None
        self.start_at(0, 0)

    def start_at(self, epoch: int, n_words: int) -> None:
        """Begin so many words into an epoch."""
        self.epoch, self.n_skipped = epoch, n_words

    def on_train_begin(self, model: Any) -> None:
        self.start_at(0, 0)
        self.epoch_words = model.corpus_total_words or 0

    def on_epoch_begin(self, model: Any) -> None:
        from tqdm import tqdm

        title = f"epoch {self.epoch + 1}/{model.epochs}"
        if self.bar is None:
            done = self.epoch * self.epoch_words + self.n_skipped
            total = model.epochs * self.epoch_words
            self.bar = tqdm(desc=title, total=total, initial=done, **self.options)
        self.bar.set_description_str(title, refresh=False)

    def on_batch(self, epoch: Epoch) -> None:
        """Show how far an epoch has come."""
        n_words = epoch.totals.raw_words
        self.epoch_words = epoch.total_words or round(n_words / (epoch.done() or 1))
        self.bar.total = epoch.model.epochs * self.epoch_words
        self.move_to(self.epoch * self.epoch_words + min(n_words, self.epoch_words))

    def on_epoch_end(self, model: Any) -> None:
        self.epoch += 1
        self.move_to(self.epoch * self.epoch_words)

    def on_train_end(self, model: Any) -> None:
        self.close()

    def move_to(self, n_words: int) -> None:
        """Set the words done in all epochs."""
        self.bar.update(n_words - self.bar.n)

    def close(self) -> None:
        """End the bar's line."""
        if self.bar is not None:
            self.bar.close()
        self.bar = None
