"""Turns word vectors' scores into the cells of a table."""

from collections.abc import Iterable
from pathlib import Path

from gensim.models import KeyedVectors

from gensim_scaled import evaluate_analogies, evaluate_similarity


def all_scores(
    wv: KeyedVectors, analogies: Path, pair_files: Iterable[Path] = ()
) -> dict[str, float]:
    """Return the scores over the whole vocabulary; NaN for a set of which it covers nothing."""
    result = evaluate_analogies(wv, analogies, restrict_vocab=None)
    parts = {"Analogies": result.total, "Semantic": result.semantic, "Syntactic": result.syntactic}
    scores = {name: round(100 * part.accuracy, 1) for name, part in parts.items() if part}
    scores["Mean rank"] = round(result.total.mean_rank, 0)
    for path in pair_files:
        scores[path.stem] = round(evaluate_similarity(wv, path, restrict_vocab=None).spearman, 3)
    return scores
