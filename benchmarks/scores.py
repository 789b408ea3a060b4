"""Scores word vectors on analogies and on word similarity."""

from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors


def analogy_scores(wv: KeyedVectors, path: Path) -> dict[str, float]:
    """Rank each answer by 3CosAdd among all words but the question's. Unknown words skip it."""
    questions, syntactic, section = [], [], ""
    for line in path.read_text("utf-8-sig").lower().splitlines():
        words = line.split()
        if line.startswith(":"):
            section = line[1:].strip()
        elif len(words) == 4 and all(word in wv for word in words):
            questions.append([wv.key_to_index[word] for word in words])
            syntactic.append(section.startswith("gram"))
    if not questions:
        return {}
    unit, ranks = wv.get_normed_vectors(), []
    for batch in np.array_split(np.array(questions), len(questions) // 256 + 1):
        a, b, c, answer = batch.T
        scores = (unit[b] - unit[a] + unit[c]) @ unit.T
        np.put_along_axis(scores, batch[:, :3], -np.inf, axis=1)
        right = np.take_along_axis(scores, answer[:, None], axis=1)
        ranks.extend(1 + np.count_nonzero(scores > right, axis=1))
    solved, is_syntactic = np.array(ranks) == 1, np.array(syntactic)
    parts = {"Analogies": solved}
    if 0 < is_syntactic.sum() < len(solved):
        parts |= {"Semantic": solved[~is_syntactic], "Syntactic": solved[is_syntactic]}
    accuracies = {name: round(100 * float(part.mean()), 1) for name, part in parts.items()}
    return accuracies | {"Mean rank": round(float(np.mean(ranks)))}


def all_scores(wv: KeyedVectors, analogies: Path, pair_files: list[Path]) -> dict[str, float]:
    """Return the scores on each set of which the vocabulary covers any part."""
    scores = analogy_scores(wv, analogies)
    for path in pair_files:
        try:
            _, spearman, _ = wv.evaluate_word_pairs(str(path), restrict_vocab=len(wv))
        except ValueError as error:
            print(f"{path.name} is left out: {error}")
        else:
            scores[path.stem] = round(float(spearman.statistic), 3)
    return scores
