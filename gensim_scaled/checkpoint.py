"""Lets a run of training go on from where it was killed.

A checkpoint is a saved model in one file, with one more attribute that says where training stood.
"""

from __future__ import annotations

import math
import os
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gensim.models.callbacks import CallbackAny2Vec
from gensim.utils import unpickle

from gensim_scaled import _saving
from gensim_scaled._corpus_file import FileName

if TYPE_CHECKING:
    from gensim_scaled.word2vec import Word2Vec

ATTRIBUTE = "checkpoint_state"
# What training and callbacks change, besides the arrays of `wv`.
RESTORED = (
    *("syn1neg", "syn1", "normalisers", "senses", "sememes"),
    *("random", "running_training_loss", "total_train_time"),
    *("alpha", "min_alpha", "min_alpha_yet_reached", "window", "negative"),
)


@dataclass(frozen=True)
class Position:
    """An epoch, the sentences done in each of its shares, and its `Totals` so far."""

    epoch: int = 0
    sentences: tuple[int, ...] = ()
    totals: tuple[int, ...] = ()


class Checkpoint(CallbackAny2Vec):  # type: ignore[misc]
    """A callback that saves training to `path` as it goes, and resumes from there if that exists.

    It saves every `seconds`, and after each epoch unless `each_epoch` is false. To resume, run the
    same program again. Each call of `train` needs a path of its own.
    """

    def __init__(self, path: FileName, seconds: float = 600, each_epoch: bool = True) -> None:
        if not seconds >= 0:
            raise ValueError(f"the seconds between checkpoints must be 0 or more; got {seconds}")
        self.path, self.seconds, self.each_epoch = Path(path).expanduser(), seconds, each_epoch
        self.due = math.inf

    def on_train_begin(self, model: object) -> None:
        """Refuse any other class: ours takes this callback out of the list, and drives it."""
        raise TypeError("Checkpoint works only with gensim_scaled.Word2Vec")

    def exists(self) -> bool:
        """Return whether there is a checkpoint to resume from."""
        _saving.finish_saving(os.fspath(self.path))
        return self.path.exists()

    def resume(self, model: Word2Vec, plan: dict[str, Any]) -> Position:
        """Give a model the saved state, if there is one, and return where to go on from."""
        _saving.check_writable(os.fspath(self.path))
        self.due = time.monotonic() + self.seconds
        if not self.exists():
            return Position()
        try:
            saved = unpickle(os.fspath(self.path))
            state = getattr(saved, ATTRIBUTE)
        except Exception as error:
            raise ValueError(f"{self.path} exists, but is not a checkpoint ({error})") from error
        if changes := [name for name, value in state["plan"].items() if plan[name] != value]:
            raise ValueError(
                f"the checkpoint {self.path} is from a run that differs in {', '.join(changes)}; "
                "delete it to start again, or name another"
            )
        model.__dict__.update(
            {name: value for name, value in vars(saved).items() if name in RESTORED}
        )
        model.wv.vectors, model.wv.norms = saved.wv.vectors, None
        return Position(**state["position"])

    def is_due(self) -> bool:
        """Return whether it is time to save."""
        return time.monotonic() >= self.due

    def save(self, model: Word2Vec, plan: dict[str, Any], position: Position) -> None:
        """Replace the file, all at once."""
        with _saving.keeping_attributes(model, model.wv):
            setattr(model, ATTRIBUTE, {"plan": plan, "position": asdict(position)})
            model.wv.norms = None
            model._smart_save(self.path, sep_limit=math.inf, pickle_protocol=5)
        self.due = time.monotonic() + self.seconds
