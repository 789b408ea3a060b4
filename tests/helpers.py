"""Corpora and shortcuts that several test modules use."""

import sys
import time

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec

from gensim_scaled import Word2Vec

COMMAND = [sys.executable, "-m", "gensim_scaled"]
# With no subsampling and no rare-word cut, every token is trained.
SMALL = {"vector_size": 12, "min_count": 1, "sample": 0, "workers": 1, "epochs": 2}
MODES = {
    "sg": {"sg": 1},
    "cbow": {},
    "cbow-sum": {"cbow_mean": 0},
    "sg-hs": {"sg": 1, "hs": 1, "negative": 0},
    "cbow-hs": {"hs": 1, "negative": 0},
    "sg-both": {"sg": 1, "hs": 1},
    "cbow-both": {"hs": 1},
}


def small(*args, cls=Word2Vec, **options):
    return cls(*args, **SMALL | options)


def prepared(sentences, **options):
    model = small(**options)
    model.build_vocab(sentences)
    return model


def train(model, sentences=None, **options):
    totals = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
    return model.train(sentences, **totals | {"epochs": 1} | options)


def random_text(n_sentences=50, length=12, n_words=30, prefix="w", seed=0):
    numbers = np.random.default_rng(seed).zipf(1.3, (n_sentences, length)) % n_words
    return [[f"{prefix}{number}" for number in row] for row in numbers.tolist()]


def topical_text(n_topics=4, per_topic=10, n_sentences=1500, length=15, skew=0.0, stray=0.1):
    """Sentences that each keep to one topic, but for stray words. Word "2.7" is in topic 2."""
    rng = np.random.default_rng(0)
    shape = (n_sentences, length)
    own = rng.integers(n_topics, size=(n_sentences, 1))
    topics = np.where(rng.random(shape) < stray, rng.integers(n_topics, size=shape), own)
    weights = np.arange(1, per_topic + 1) ** -float(skew)
    ranks = rng.choice(per_topic, shape, p=weights / weights.sum())
    return np.char.add(np.char.add(topics.astype(str), "."), ranks.astype(str)).tolist()


def purity(wv):
    """The share of words whose nearest neighbour is in their own topic."""
    topic = {word: word.split(".")[0] for word in wv.index_to_key}
    return np.mean([topic[wv.most_similar(word, topn=1)[0][0]] == topic[word] for word in topic])


def as_text(sentences, space=" ", newline="\n"):
    return "".join(space.join(words) + newline for words in sentences)


def write(path, sentences):
    path.write_bytes(as_text(sentences).encode())
    return path


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline, f"{path} never appeared"
        time.sleep(0.01)


def weights(model):
    names = [name for name in ("syn1neg", "syn1", "normalisers") if hasattr(model, name)]
    return {"vectors": model.wv.vectors} | {name: getattr(model, name) for name in names}


def assert_same_model(model, other):
    assert model.wv.index_to_key == other.wv.index_to_key
    np.testing.assert_equal(weights(model), weights(other))


class Callback(CallbackAny2Vec):
    def __init__(self, **hooks):
        vars(self).update(hooks)
