"""The model: gensim's `Word2Vec`, with its counting and training replaced."""

from __future__ import annotations

import copy
import functools
import inspect
import logging
import os
from collections.abc import Callable, Hashable, Iterable, Sized
from typing import Any, Self

import numpy as np
from gensim.matutils import argsort
from gensim.models import word2vec as stock

from gensim_scaled import _hooks, _huffman, _saving, _vocabulary, _weights
from gensim_scaled._cluster import join
from gensim_scaled._corpus_file import FileName, FileNames, TextFiles, as_text_files
from gensim_scaled._counting import count_sentences, count_words
from gensim_scaled._epoch import Epoch
from gensim_scaled._objective import Objective, check_objective, offsets
from gensim_scaled._run import Run
from gensim_scaled._shares import Sentences
from gensim_scaled._tables import (
    Tables,
    read_frequencies,
    read_keep,
    read_tables,
    read_tree,
    weights,
)
from gensim_scaled._threads import count_workers, counted_workers
from gensim_scaled._vocabulary import TrimRule

logger = logging.getLogger("gensim.models.word2vec")

TRAIN_PARAMETERS = inspect.signature(stock.Word2Vec.train)


def with_stock_parameters(init: Callable[..., None]) -> inspect.Signature:
    """Return gensim's constructor signature plus our keywords, for `help` and other inspectors."""
    ours = inspect.signature(init).parameters.values()
    theirs = inspect.signature(stock.Word2Vec.__init__).parameters.values()
    return inspect.Signature([*theirs, *(each for each in ours if each.kind == each.KEYWORD_ONLY)])


class Word2Vec(stock.Word2Vec):  # type: ignore[misc]
    """Trains word vectors as `gensim.models.Word2Vec` does, with the same arguments and two more.

    Parameters
    ----------
    objective : {"scaled", "nce", "neg"}, keyword-only
        What negative sampling optimises: noise-contrastive estimation with word frequencies and a
        learned normaliser, its textbook form, or gensim's objective. It does not affect `hs`.
    mpi : bool or mpi4py communicator, keyword-only
        Train together with the other ranks of an MPI job, all of which make the same calls. Only
        rank 0 runs callbacks and saves. The setting is not saved or copied with the model.

    Attributes
    ----------
    normalisers : numpy.ndarray
        The number that `"scaled"` learns for each input word, in the order of `wv.vectors`.
    """

    mpi: Any = False

    def __init__(
        self, *args: Any, objective: Objective = "scaled", mpi: Any = False, **kwargs: Any
    ) -> None:
        if mpi is not False:
            self.mpi = mpi
        self.objective = check_objective(objective)
        self.normalisers = np.zeros(0, np.float32)
        self.format_version = _saving.FORMAT_VERSION
        with join(mpi).guarded():
            super().__init__(*args, **kwargs)

    __init__.__signature__ = with_stock_parameters(__init__)  # type: ignore[attr-defined]

    @property
    def mpi_rank(self) -> int:
        """This process's number among those that train the model; 0 without `mpi`."""
        return join(self.mpi).rank

    # The vocabulary

    def scan_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: FileNames | None = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule = None,
    ) -> tuple[int, int]:
        """Count a corpus's words into `raw_vocab`; return its numbers of words and sentences."""
        corpus = TextFiles(corpus_file) if corpus_file else corpus_iterable
        totals: tuple[int, int] = super().scan_vocab(corpus, None, progress_per, workers, trim_rule)
        return totals

    def _scan_vocab(
        self, sentences: Sentences, progress_per: int, trim_rule: TrimRule
    ) -> tuple[int, int]:
        file = as_text_files(sentences)
        # What max_vocab_size prunes depends on the order of the words, so that scan is serial.
        if self.max_vocab_size:
            totals: tuple[int, int] = super()._scan_vocab(
                file or sentences, progress_per, trim_rule
            )
            return totals
        with (cluster := join(self.mpi)).guarded():
            self.raw_vocab, n_words, n_sentences = (
                count_words(file, count_workers(self.workers), progress_per, cluster)
                if file
                else count_sentences(sentences, progress_per)
            )
        return n_words, n_sentences

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, Any]:
        """Apply `min_count` and `sample` to the raw counts, and report what they leave."""
        min_count, sample = min_count or self.min_count, sample or self.sample
        return _vocabulary.prepare_vocab(
            self, update, keep_raw_vocab, trim_rule, min_count, sample, dry_run
        )

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """Build the table from which noise words are drawn."""
        self.cum_table = _vocabulary.noise_table(self.wv, self.ns_exponent, domain)

    def create_binary_tree(self) -> None:
        """Build the Huffman tree for hierarchical softmax."""
        _huffman.assign_paths(self.wv)

    def init_weights(self) -> None:
        """Give the vocabulary its starting weights."""
        random = np.random.default_rng(self.seed)
        _weights.extend_inputs(self, random)
        super().init_weights()
        _weights.start_outputs(self, random)

    def update_weights(self) -> None:
        """Give starting weights to the words that an update has added."""
        super().update_weights()
        _weights.extend_normalisers(self)

    # Training

    @functools.wraps(stock.Word2Vec.train)
    def train(self, *args: Any, **kwargs: Any) -> Any:
        call = TRAIN_PARAMETERS.bind(self, *args, **kwargs)
        run = Run(self, call.arguments)
        if run.pauses:
            call.arguments["callbacks"] = [run]
            args, kwargs = call.args[1:], call.kwargs
        with run.active():
            return super().train(*args, **kwargs)

    def _check_corpus_sanity(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: FileNames | None = None,
        passes: int = 1,
    ) -> None:
        if corpus_iterable is None and corpus_file is not None:
            TextFiles(corpus_file).check_readable()
        else:
            super()._check_corpus_sanity(corpus_iterable, corpus_file, passes)

    def _check_training_sanity(self, *args: Any, **kwargs: Any) -> None:
        if not self.wv.key_to_index and self.raw_vocab is not None:
            raise RuntimeError(
                "you must first build vocabulary before training the model: the corpus had "
                f"{self.corpus_total_words} words, and min_count={self.min_count} left none"
            )
        super()._check_training_sanity(*args, **kwargs)

    def _read_tables(self, n_passes: float) -> Tables:
        return read_tables(self, n_passes)

    def _train_epoch(
        self,
        data_iterable: Sentences,
        cur_epoch: int = 0,
        total_examples: int | None = None,
        total_words: int | None = None,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        callbacks: Iterable[object] = (),
    ) -> tuple[int, int, int]:
        if not total_examples and not total_words:
            if not isinstance(data_iterable, Sized):
                raise ValueError("total_examples or total_words must be above 0, to pace the rate")
            total_examples = len(data_iterable)
        run, corpus = Run.of(self), as_text_files(data_iterable) or data_iterable
        if run.has_done(cur_epoch):
            return 0, 0, 0
        with run.watched(Epoch(self, cur_epoch, total_examples, total_words)) as epoch:
            if _hooks.overridden(self, Word2Vec, _hooks.JOB_HOOKS):
                run.check_can_use_hooks()
                return _hooks.run_job_loop(epoch, corpus, queue_factor, report_delay)
            run.train(epoch, corpus, queue_factor, report_delay)
            return epoch.finish(check_totals=True)

    def _train_epoch_corpusfile(
        self,
        corpus_file: FileName,
        cur_epoch: int = 0,
        total_examples: int | None = None,
        total_words: int | None = None,
        callbacks: Iterable[object] = (),
        **kwargs: Any,
    ) -> tuple[int, int, int]:
        if not total_words:
            raise ValueError("total_words must be given, and above 0, to train on a corpus_file")
        if (run := Run.of(self)).has_done(cur_epoch):
            return 0, 0, 0
        with run.watched(Epoch(self, cur_epoch, total_examples, total_words)) as epoch:
            if _hooks.overridden(self, Word2Vec, _hooks.FILE_HOOKS):
                run.check_can_use_hooks()
                return _hooks.run_file_loop(epoch, corpus_file, kwargs)
            run.train(epoch, TextFiles(corpus_file))
            return epoch.finish(check_totals=False)

    def _do_train_job(self, sentences: Sentences, alpha: float, inits: object) -> tuple[int, int]:
        epoch = Epoch.of(self)
        totals = epoch.train(epoch.encode(sentences), alpha)
        return totals.effective_words, self._raw_word_count(sentences)

    def _do_train_epoch(
        self,
        corpus_file: FileName,
        thread_id: int,
        offset: float,
        cython_vocab: object,
        thread_private_mem: object,
        cur_epoch: int,
        total_examples: int | None = None,
        total_words: int | None = None,
        **kwargs: Any,
    ) -> tuple[int, int, int]:
        epoch = Epoch.of(self, cur_epoch, total_examples, total_words)
        totals = epoch.train_share(TextFiles(corpus_file), thread_id)
        return totals.sentences, totals.effective_words, totals.raw_words

    # Using and keeping the model

    def predict_output_word(
        self, context_words_list: Iterable[Hashable], topn: int = 10
    ) -> list[tuple[Hashable, float]] | None:
        """Return the likeliest centre words for a context, or None if none of it is known.

        As in gensim, a word's share is its probability in this context over its noise probability.
        """
        if not self.negative or getattr(self, "syn1neg", None) is None:
            raise RuntimeError("predict_output_word needs a model trained with negative above 0")
        rows = [self.wv.get_index(word) for word in context_words_list if word in self.wv]
        if not rows:
            logger.warning("All the input context words are out-of-vocabulary for this model.")
            return None
        context = self.wv.vectors[rows].sum(axis=0) / (len(rows) if self.cbow_mean else 1)
        scores = self.syn1neg @ context
        frequencies = read_frequencies(self, read_keep(self))
        scores += offsets(self.objective, self.negative, frequencies, self.cum_table)
        with np.errstate(under="ignore"):
            shares = np.exp(scores - scores.max())
            shares /= shares.sum()
        return [(self.wv.index_to_key[i], shares[i]) for i in argsort(shares, topn, reverse=True)]

    def score(self, *args: Any, **kwargs: Any) -> Any:
        """Return each sentence's log probability, by gensim's own code. This needs `hs`."""
        if self.hs and len(self.wv):  # that code trusts the arrays too
            vectors = weights(self.wv, "vectors", _weights.table_shape(self), to_train=False)
            read_tree(self, vectors.shape, to_train=False)
        with counted_workers(self):
            return super().score(*args, **kwargs)

    def to_gensim(self) -> stock.Word2Vec:
        """Return a copy as a plain gensim model, which opens without this package."""
        plain = stock.Word2Vec.__new__(stock.Word2Vec)
        own = ("objective", "normalisers", "format_version", "mpi")
        vars(plain).update(copy.deepcopy({k: v for k, v in vars(self).items() if k not in own}))
        return plain

    @classmethod
    def load(cls, fname: FileName, *args: Any, **kwargs: Any) -> Self:
        """Open a saved model. One that gensim saved is converted, and keeps gensim's objective."""
        _saving.finish_saving(fname := os.fspath(fname))
        model: Self = super().load(fname, *args, **kwargs)
        if type(model) is stock.Word2Vec:
            model.__class__ = cls
            model.objective, model.format_version = "neg", _saving.FORMAT_VERSION
            model.normalisers = np.zeros(len(model.wv), np.float32)
        return model

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Save the model as gensim does, but all at once. Under `mpi`, only rank 0 writes."""
        if self.mpi_rank == 0:
            super().save(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "mpi"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        _saving.check_format(state["format_version"])
        self.__dict__.update(state)

    def _smart_save(self, fname: FileName, *args: Any, **kwargs: Any) -> None:
        with _saving.keeping_attributes(self, self.wv), _saving.staged(os.fspath(fname)) as name:
            super()._smart_save(name, *args, **kwargs)
