"""gensim's own Word2Vec tests, run on our class."""

import types

import pytest
from gensim.models import word2vec
from gensim.test import test_word2vec as suite

from gensim_scaled import Word2Vec

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(autouse=True)
def strict_numpy():
    """Replaces the usual fixture, as gensim's tests underflow in their own code."""


@pytest.fixture(autouse=True)
def on_our_class(monkeypatch, tmp_path):
    def load_as_ours(*args, load=Word2Vec.load, **kwargs):
        model = load(*args, **kwargs)
        assert type(model) is Word2Vec
        return model

    monkeypatch.setattr(Word2Vec, "load", load_as_ours)
    ours = types.SimpleNamespace(**vars(word2vec) | {"Word2Vec": Word2Vec})
    monkeypatch.setattr(suite, "word2vec", ours)
    monkeypatch.chdir(tmp_path)


TestWord2VecModel = suite.TestWord2VecModel
TestWMD = suite.TestWMD
