"""Train word vectors on text files."""

import argparse
import itertools
import logging
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

from gensim_scaled import _saving
from gensim_scaled._cluster import Cluster, join, launched_size
from gensim_scaled._corpus_file import TextFiles
from gensim_scaled._testsets import read_questions
from gensim_scaled._threads import count_workers
from gensim_scaled.checkpoint import Checkpoint, Position
from gensim_scaled.cli import vectors
from gensim_scaled.cli.evaluate import print_analogies
from gensim_scaled.cli.tables import printable
from gensim_scaled.cli.train_options import SETTINGS, add_arguments
from gensim_scaled.evaluation import evaluate_analogies
from gensim_scaled.progress import ProgressBar
from gensim_scaled.word2vec import Word2Vec

__all__ = ["add_arguments", "main"]


def choose_settings(options: argparse.Namespace, cluster: Cluster) -> dict[str, Any]:
    """Return the model's arguments."""
    if options.sg and options.cbow:
        options.refuse("--sg and -cbow 1 contradict each other")
    sg = options.sg or options.cbow == 0
    settings = {"sg": sg, "hs": options.hs, "objective": options.objective}
    settings["workers"] = cluster.own_cores if options.workers is None else options.workers
    count_workers(settings["workers"])
    if options.train and not sg:
        settings["alpha"] = 0.05
    if options.negative == 0 and not options.hs:
        options.refuse("--negative 0 needs --hs, or there is nothing to train")
    return settings | {
        name: getattr(options, name) for name in SETTINGS if getattr(options, name) is not None
    }


def choose_outputs(options: argparse.Namespace) -> dict[str, vectors.Format]:
    """Return the files to write, with their formats."""
    as_in_c: vectors.Format = "binary" if options.binary else "text"
    if options.output:
        by_flags = options.train or options.binary is not None
        kind = as_in_c if by_flags else vectors.format_of(options.output)
        return {options.output: options.format or kind}
    if not options.train:
        options.refuse("name the file to write, with --output")
    folder, name = os.path.split(os.path.normpath(options.train))
    model = os.path.join(folder, name.partition(".")[0] + ".model")
    return {model: "model", model + (".bin" if options.binary else ".txt"): as_in_c}


def check_targets(targets: list[str], corpus: TextFiles) -> None:
    """Refuse a file that cannot be written, or that would replace or join the corpus."""
    local = [path.resolve() for path in map(_saving.local_path, targets) if path]
    if len(set(local)) < len(local):
        raise ValueError("the output and the checkpoint must be different files")
    sources = {*corpus.given, *corpus.names}
    for target, source in itertools.product(local, filter(None, map(_saving.local_path, sources))):
        if target.is_relative_to(source.resolve()):
            raise ValueError(f"{target} is, or is inside, the corpus {source}; write elsewhere")
    for name in targets:
        _saving.check_writable(name)


class ToldCheckpoint(Checkpoint):
    """A checkpoint that says when it is used."""

    def resume(self, model: Word2Vec, plan: dict[str, Any]) -> Position:
        position = super().resume(model, plan)
        if position != Position():
            say(f"Resuming from {self.path}")
        return position


def choose_checkpoint(options: argparse.Namespace, output: str) -> Checkpoint:
    """Return the checkpoint that the user names, or one that only a long run will write."""
    if options.checkpoint:
        return ToldCheckpoint(options.checkpoint, options.checkpoint_every)
    beside = _saving.local_path(output)
    if beside is None or (beside.exists() and not beside.is_file()):
        beside = Path(os.path.basename(output))
    path = Path(f"{beside}.checkpoint")
    if path.exists() and path.stat().st_uid != os.geteuid():  # opening a pickle runs its code
        raise PermissionError(f"{path} is another user's; name it with --checkpoint to trust it")
    return ToldCheckpoint(path, options.checkpoint_every, each_epoch=False)


def say(message: str) -> None:
    """Tell the user, leaving standard output to results."""
    print(printable(message), file=sys.stderr)


def main(options: argparse.Namespace) -> None:
    """Check all that can be checked, then train and write."""
    started = time.perf_counter()
    mpi = launched_size() > 1 if options.mpi is None else options.mpi
    names = options.corpus + [options.train] * bool(options.train)
    if not names:
        options.refuse("name the corpus")
    outputs = choose_outputs(options)
    cluster = join(mpi)
    settings, is_root = choose_settings(options, cluster), cluster.rank == 0
    checkpoint = choose_checkpoint(options, next(iter(outputs)))
    corpus = TextFiles(names)
    # A scheduler ends a job with SIGTERM; unwinding removes any half-written file.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if is_root:
        corpus.check_readable()
        check_targets([*outputs, str(checkpoint.path)], corpus)
        if options.accuracy:
            read_questions(options.accuracy)
        if options.resume and not checkpoint.exists():
            raise FileNotFoundError(f"there is no checkpoint {checkpoint.path} to resume from")
        level = logging.INFO if options.verbose else logging.ERROR
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=level)
    else:
        logging.disable()
    cluster.agree("the start", outputs)  # the wait lets rank 0 alone report those faults

    hidden = (options.verbose or None) if options.progress is None else not options.progress
    callbacks = [checkpoint, ProgressBar(disable=hidden)]
    model = Word2Vec(corpus_file=corpus.names, mpi=mpi, callbacks=callbacks, **settings)
    if not is_root:
        return
    for name, kind in outputs.items():
        vectors.write(model, name, kind)
    checkpoint.path.unlink(missing_ok=True)
    size, seconds = f"{len(model.wv):,} words by {model.vector_size}", time.perf_counter() - started
    say(f"Wrote {' and '.join(outputs)}: {size}, in {seconds:,.1f} s")
    if options.accuracy:
        result = evaluate_analogies(model.wv, options.accuracy)
        print_analogies(options.accuracy, list(outputs)[:1], [result])
