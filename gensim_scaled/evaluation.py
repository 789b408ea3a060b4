"""Scores any `KeyedVectors` on analogies and word similarity."""

import math
from dataclasses import dataclass, field

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy.stats import rankdata

from gensim_scaled._corpus_file import FileName
from gensim_scaled._ranking import Terms, rank_answers
from gensim_scaled._testsets import Pair, Question, read_pairs, read_questions

SYNTACTIC = "gram"  # starts the names of the syntactic sections, by Google's convention


@dataclass(frozen=True)
class Score:
    """The result on some analogy questions. A figure is NaN if no question counts towards it."""

    accuracy: float
    mean_rank: float  # of the right answer, over the covered questions; 1 is best
    coverage: float
    correct: int
    covered: int
    questions: int


@dataclass(frozen=True, eq=False)
class AnalogyResult:
    """A model's scores on a file of analogies.

    `semantic` and `syntactic` are None unless the file marks some sections as syntactic.
    """

    total: Score
    semantic: Score | None
    syntactic: Score | None
    sections: dict[str, Score] = field(repr=False)
    questions: tuple[Question, ...] = field(repr=False)
    ranks: NDArray[np.int64] = field(repr=False)  # for each question; 0 if it is not covered


@dataclass(frozen=True, eq=False)
class SimilarityResult:
    """How a model's cosines correlate with people's ratings, over the pairs that it covers."""

    spearman: float
    pearson: float
    coverage: float
    covered: int
    pairs: tuple[Pair, ...] = field(repr=False)
    cosines: NDArray[np.float64] = field(repr=False)  # for each pair; NaN if it is not covered


def score_ranks(ranks: NDArray[np.int64], dummy4unknown: bool) -> Score:
    """Sum up the ranks of some answers."""
    correct, covered = int(np.sum(ranks == 1)), int(np.count_nonzero(ranks))
    return Score(
        accuracy=correct / ((len(ranks) if dummy4unknown else covered) or math.nan),
        mean_rank=int(ranks.sum()) / (covered or math.nan),
        coverage=covered / (len(ranks) or math.nan),
        correct=correct,
        covered=covered,
        questions=len(ranks),
    )


def evaluate_analogies(
    wv: KeyedVectors,
    analogies: FileName,
    restrict_vocab: int | None = 300000,
    case_insensitive: bool = True,
    dummy4unknown: bool = False,
) -> AnalogyResult:
    """Score vectors on a file of analogies, with the options of `evaluate_word_analogies`.

    Each answer is ranked by 3CosAdd among the first `restrict_vocab` words, less the three that are
    given. It loses ties. A question with any other word is left out, or wrong if `dummy4unknown`.
    """
    questions = read_questions(analogies)
    items = [question.words for question in questions]
    ranks = rank_answers(Terms(wv, items, restrict_vocab, case_insensitive))
    members: dict[str, list[int]] = {}
    for number, question in enumerate(questions):
        members.setdefault(question.section, []).append(number)
    syntactic = np.array([question.section.startswith(SYNTACTIC) for question in questions])
    return AnalogyResult(
        total=score_ranks(ranks, dummy4unknown),
        semantic=score_ranks(ranks[~syntactic], dummy4unknown) if syntactic.any() else None,
        syntactic=score_ranks(ranks[syntactic], dummy4unknown) if syntactic.any() else None,
        sections={name: score_ranks(ranks[own], dummy4unknown) for name, own in members.items()},
        questions=questions,
        ranks=ranks,
    )


def correlate(x: NDArray[np.float64], y: NDArray[np.float64], by_rank: bool) -> float:
    """Return Spearman's or Pearson's coefficient, or NaN if either side never varies."""
    if len(x) < 2 or not np.ptp(x) or not np.ptp(y):
        return math.nan
    return float(np.corrcoef(np.array(rankdata([x, y], axis=1) if by_rank else [x, y])).item(1))


def evaluate_similarity(
    wv: KeyedVectors,
    pairs: FileName,
    restrict_vocab: int | None = 300000,
    case_insensitive: bool = True,
) -> SimilarityResult:
    """Score vectors on a file of rated word pairs. A pair with an unknown word is left out."""
    rated = read_pairs(pairs)
    terms = Terms(wv, [pair.words for pair in rated], restrict_vocab, case_insensitive)
    covered, cosines = terms.covered, np.full(len(rated), np.nan)
    cosines[covered] = np.einsum("ij,ij->i", *map(terms.unit_vectors, terms.numbers[covered].T))
    ratings = np.array([pair.rating for pair in rated])
    return SimilarityResult(
        spearman=correlate(ratings[covered], cosines[covered], by_rank=True),
        pearson=correlate(ratings[covered], cosines[covered], by_rank=False),
        coverage=float(covered.mean()),
        covered=int(covered.sum()),
        pairs=rated,
        cosines=cosines,
    )
