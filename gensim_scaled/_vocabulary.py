"""Turns raw counts into gensim's vocabulary tables, a whole array at a time.

gensim fills them word by word, which takes as long as our training on a small corpus. It also does
so through accessors that take an integer token for a row number; here tokens are only ever keys.
"""

from __future__ import annotations

import itertools
import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import keep_vocab_item
from numpy.typing import NDArray

if TYPE_CHECKING:
    from gensim_scaled.word2vec import Word2Vec

type TrimRule = Callable[[Any, int, int], int] | None

ALWAYS = 2**32 - 1  # the `sample_int` of a word that is never dropped

logger = logging.getLogger("gensim.models.word2vec")


def note(model: Word2Vec, message: str) -> None:
    """Record a step among the model's lifecycle events."""
    model.add_lifecycle_event("prepare_vocab", msg=message)


def share(part: float, whole: float) -> str:
    """Describe how much of a whole a part is."""
    return f"{100 * part / max(whole, 1):.2f}% of original {whole}"


def least_count(model: Word2Vec, counts: NDArray[Any], min_count: int) -> int:
    """Return `min_count`, raised until no more than `max_final_vocab` words reach it."""
    limit = model.max_final_vocab
    if limit is None:
        return min_count
    needed = np.sort(counts)[-limit - 1].item() + 1 if limit < len(counts) else 1
    least = max(needed, min_count)
    note(
        model,
        f"max_final_vocab={limit} and min_count={min_count} resulted in "
        f"calc_min_count={needed}, effective_min_count={least}",
    )
    return least


def keep_chances(counts: NDArray[Any], sample: float | None) -> NDArray[np.float64]:
    """Return the chance that each word survives subsampling, by word2vec's rule."""
    if not sample:
        threshold = counts.sum()
    elif sample < 0:
        raise ValueError(f"sample must be 0 or more; got {sample}")
    elif sample < 1:
        threshold = sample * counts.sum()
    else:
        threshold = int(sample * (3 + np.sqrt(5)) / 2)
    chances = np.ones(len(counts))
    common = counts > threshold
    chances[common] = (np.sqrt(counts[common] / threshold) + 1) * (threshold / counts[common])
    return np.minimum(chances, 1)


def enter_words(
    wv: KeyedVectors, words: Sequence[Hashable], counts: NDArray[Any], chances: NDArray[np.float64]
) -> None:
    """Append the words that are new, add to every word's count, and set its `sample_int`."""
    new = list(itertools.filterfalse(wv.key_to_index.__contains__, words))
    wv.key_to_index.update(zip(new, itertools.count(len(wv))))
    wv.index_to_key.extend(new)
    rows = np.fromiter(map(wv.key_to_index.__getitem__, words), np.intp, len(words))
    wv.expandos.setdefault("count", counts[:0])
    wv.expandos.setdefault("sample_int", np.zeros(0, np.uint32))
    wv.allocate_vecattrs()
    added = np.zeros(len(wv), counts.dtype)
    added[rows] = counts
    wv.expandos["count"] = wv.expandos["count"] + added
    wv.expandos["sample_int"] = np.array(wv.expandos["sample_int"], np.uint32)
    wv.expandos["sample_int"][rows] = chances * ALWAYS


def prepare_vocab(
    model: Word2Vec,
    update: bool,
    keep_raw_vocab: bool,
    trim_rule: TrimRule,
    min_count: int,
    sample: float | None,
    dry_run: bool,
) -> dict[str, Any]:
    """Apply the count and subsampling settings to `raw_vocab`, and return gensim's report."""
    raw, wv = model.raw_vocab, model.wv
    all_counts = np.array(list(raw.values()) or np.zeros(0, np.int64))
    least = model.effective_min_count = least_count(model, all_counts, min_count)
    if trim_rule is None:
        kept = all_counts >= least
    else:
        kept = np.array([keep_vocab_item(*item, least, trim_rule) for item in raw.items()], bool)
    words, counts = list(itertools.compress(raw, kept.tolist())), all_counts[kept]
    n_dropped, total, raw_total = (
        len(raw) - len(words),
        counts.sum().item(),
        all_counts.sum().item(),
    )

    if update:
        logger.info("Updating model with new vocabulary")
        n_old = sum(map(wv.key_to_index.__contains__, words))
        note(
            model,
            f"added {len(words) - n_old} new unique words ({share(len(words) - n_old, len(raw))}) "
            f"and increased the count of {n_old} pre-existing words ({share(n_old, len(raw))})",
        )
    else:
        logger.info("Creating a fresh vocabulary")
        note(
            model,
            f"effective_min_count={least} retains {len(words)} unique words "
            f"({share(len(words), len(raw))}, drops {n_dropped})",
        )
        note(
            model,
            f"effective_min_count={least} leaves {total} word corpus "
            f"({share(total, raw_total)}, drops {raw_total - total})",
        )
    chances = keep_chances(counts, sample)
    n_thinned, expected = int((chances < 1).sum()), float((chances * counts).sum())
    logger.info("sample=%g downsamples %i most-common words", sample or 0, n_thinned)
    note(
        model,
        f"downsampling leaves estimated {expected} word corpus "
        f"({100 * expected / max(total, 1):.1f}% of prior {total})",
    )

    if not dry_run:
        if update:  # a word that is already known gains even a count too low to add it
            for word in itertools.compress(raw, (~kept).tolist()):
                if word in wv.key_to_index:
                    wv.expandos["count"][wv.key_to_index[word]] += raw[word]
        else:
            model.min_count, model.sample = min_count, sample
            wv.index_to_key, wv.key_to_index = [], {}
            wv.expandos = {name: values[:0] for name, values in wv.expandos.items()}
        enter_words(wv, words, counts, chances)
        if not keep_raw_vocab:
            logger.info("deleting the raw counts dictionary of %i items", len(raw))
            model.raw_vocab = defaultdict(int)
        if model.null_word:
            model.add_null_word()
        if model.sorted_vocab and not update:
            wv.sort_by_descending_frequency()
        if model.hs:
            model.create_binary_tree()
        if model.negative:
            model.make_cum_table()
    return {
        "drop_unique": n_dropped,
        "retain_total": total,
        "downsample_unique": n_thinned,
        "downsample_total": int(expected),
        "num_retained_words": len(words),
    }


def noise_table(wv: KeyedVectors, exponent: float, domain: int) -> NDArray[np.uint32]:
    """Return gensim's `cum_table`: the running share of count ** exponent, out of `domain`."""
    if not len(wv):
        return np.zeros(0, np.uint32)
    counts = np.asarray(wv.expandos["count"], np.float64)
    seen = counts > 0 if exponent else np.ones(len(counts), bool)
    if not seen.any():
        raise ValueError("no word in the vocabulary has a count above 0")
    running = np.cumsum(np.power(counts, float(exponent), np.zeros(len(counts)), where=seen))
    table: NDArray[np.uint32] = np.rint(running / running[-1] * domain).astype(np.uint32)
    return table
