import builtins
import pickle
import sys
import types

import gensim.models
import pytest
from helpers import SMALL, random_text

import gensim_scaled

STOCK = gensim.models.Word2Vec
IMPORTS = [
    "import gensim; find = lambda: gensim.models.Word2Vec",
    "import gensim; find = lambda: gensim.models.word2vec.Word2Vec",
    "import gensim.models.word2vec as module; find = lambda: module.Word2Vec",
    "from gensim.models import Word2Vec; find = lambda: Word2Vec",
    "from gensim.models import word2vec; find = lambda: word2vec.Word2Vec",
    "from gensim.models.word2vec import LineSentence, Word2Vec as W2V; find = lambda: W2V",
    "from gensim.models.word2vec import *; find = lambda: Word2Vec",
    "from gensim.models.word2vec import Word2Vec\nclass Mine(Word2Vec): ...\nfind = lambda: Mine",
]


@pytest.fixture
def module(monkeypatch):
    monkeypatch.setitem(sys.modules, "theirs", types.ModuleType("theirs"))
    yield sys.modules["theirs"]
    gensim_scaled.unpatch()


@pytest.mark.parametrize("source", IMPORTS)
def test_code_imported_after_the_patch_gets_our_class(source, module):
    gensim_scaled.patch()
    exec(source, vars(module))
    assert module.find()(random_text(), **SMALL).normalisers.any()


@pytest.mark.parametrize("source", IMPORTS)
def test_code_imported_before_it_is_switched_and_switched_back(source, module):
    exec(source, vars(module))
    plain_import = builtins.__import__
    gensim_scaled.patch()
    with gensim_scaled.patch():
        assert module.find()(random_text(), **SMALL).normalisers.any()
    assert issubclass(module.find(), STOCK)
    assert not issubclass(module.find(), gensim_scaled.Word2Vec)
    assert builtins.__import__ is plain_import


def test_gensims_own_models_still_save_and_load(tmp_path):
    name = str(tmp_path / "model")
    with gensim_scaled.patch():
        ours = gensim.models.Word2Vec(random_text(), **SMALL)
        fasttext = gensim.models.FastText(random_text(), bucket=10, **SMALL)
        for model in (ours, ours.to_gensim(), fasttext):
            model.save(name)
            assert type(type(model).load(name)) is type(pickle.loads(pickle.dumps(model)))
            assert type(type(model).load(name)) is type(model)
    assert not isinstance(fasttext, gensim_scaled.Word2Vec)
