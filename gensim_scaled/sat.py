"""SAT, Sememe Attention over Target (Niu, Xie, Liu and Sun, ACL 2017): the paper's baseline."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_scaled._corpus_file import FileName
from gensim_scaled._tables import Senses, Tables, weights
from gensim_scaled._testsets import malformed, records
from gensim_scaled.word2vec import Word2Vec

type Lexicon = Mapping[Hashable, Sequence[Sequence[Hashable]]]  # word -> senses -> sememes


def read_hownet(path: FileName) -> dict[Hashable, list[list[str]]]:
    """Read lines of a word, its number of senses, and for each a number of sememes and those."""

    def counted(fields: Iterator[str]) -> list[str]:
        n = int(next(fields, ""))
        sememes = list(itertools.islice(fields, n))
        if not 0 < n == len(sememes):
            raise ValueError(n)
        return sememes

    lexicon: dict[Hashable, list[list[str]]] = {}
    for place, line in records(path, 0):
        fields = iter(line[1:])
        try:
            senses = [counted(fields) for _ in range(int(next(fields, "")))]
        except ValueError:
            senses = []
        if not senses or list(fields):
            raise malformed(place, line, "a word, then counted senses of counted sememes")
        lexicon.setdefault(line[0], []).extend(senses)
    return lexicon


class SAT(Word2Vec):
    """Skip-gram in which a predicted word's vector is a blend of its senses, chosen by the context.

    It takes the arguments of `Word2Vec`, but is always skip-gram with plain negative sampling.

    Parameters
    ----------
    lexicon : str, path or mapping, keyword-only
        HowNet's `Word_Sense_Sememe_File.txt`, or each word's senses as lists of sememes.
    context_rate : float, keyword-only
        The share of `alpha` at which attention's gradient moves the context's word vectors. At 1,
        plain gradient descent, they learn to steer attention and become much worse as embeddings.

    Attributes
    ----------
    senses : numpy.ndarray
        A row for each sense of each word that has several. Other words' are in `syn1neg`.
    sememes : numpy.ndarray
        A row for each sememe, in the order of their first mention in the lexicon.
    """

    senses: NDArray[np.float32]
    sememes: NDArray[np.float32]

    def __init__(
        self, *args: Any, lexicon: FileName | Lexicon, context_rate: float = 0.02, **kwargs: Any
    ) -> None:
        entries = lexicon if isinstance(lexicon, Mapping) else read_hownet(lexicon)
        numbers: dict[Hashable, int] = {}
        self.lexicon = {
            word: [[numbers.setdefault(name, len(numbers)) for name in sense] for sense in senses]
            for word, senses in entries.items()
            if len(senses) > 1
        }
        self.n_sememes, self.context_rate = len(numbers), context_rate
        defaults: dict[str, Any] = {"sg": 1, "objective": "neg"}
        super().__init__(*args, **defaults | kwargs)

    def _word_senses(self) -> list[list[list[int]]]:
        return [self.lexicon.get(word, []) for word in self.wv.index_to_key]

    def _starting_rows(self, n_rows: int) -> NDArray[np.float32]:
        size = self.wv.vector_size
        return np.array(self.random.uniform(-0.5, 0.5, (n_rows, size)) / size, np.float32)

    def init_weights(self) -> None:
        """Start every table uniform in ±0.5 / `vector_size`, as the authors' later code does."""
        super().init_weights()
        self.wv.vectors[:] = self._starting_rows(len(self.wv))
        self.syn1neg = self._starting_rows(len(self.wv))
        self.senses = self._starting_rows(sum(map(len, self._word_senses())))
        self.sememes = self._starting_rows(self.n_sememes)

    def update_weights(self) -> None:
        """Give starting weights to the words, and their senses, that an update has added."""
        super().update_weights()
        n_new = sum(map(len, self._word_senses())) - len(self.senses)
        self.senses = np.vstack([self.senses, self._starting_rows(n_new)])

    def predict_output_word(self, *args: Any, **kwargs: Any) -> Any:
        """Not available: a word with several senses has no one output vector."""
        raise NotImplementedError("SAT has no predict_output_word")

    def _read_tables(self, n_passes: float) -> Tables:
        if not self.sg or self.hs or self.objective != "neg":
            raise ValueError("SAT is skip-gram with negative sampling: sg=1, hs=0, objective='neg'")
        if not 0 <= self.context_rate <= 1:
            raise ValueError(f"context_rate must be from 0 to 1; got {self.context_rate}")
        tables, by_word = super()._read_tables(n_passes), self._word_senses()
        senses = list(itertools.chain.from_iterable(by_word))
        rows = np.fromiter(itertools.chain.from_iterable(senses), np.int32)
        if not all(senses) or ((rows < 0) | (rows >= self.n_sememes)).any():
            raise ValueError("every sense in the lexicon needs one or more known sememes")
        return dataclasses.replace(
            tables,
            senses=Senses(
                senses=weights(self, "senses", (len(senses), self.wv.vector_size)),
                sememes=weights(self, "sememes", (self.n_sememes, self.wv.vector_size)),
                sense_starts=np.cumsum([0, *map(len, by_word)], dtype=np.int32),
                sememe_starts=np.cumsum([0, *map(len, senses)], dtype=np.int32),
                sememe_rows=rows,
                max_senses=max(map(len, by_word)),
                context_rate=self.context_rate,
            ),
        )
