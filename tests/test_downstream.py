"""The ways in which other packages call Word2Vec. benchmarks/downstream.py runs the real ones."""

import copy
import pickle

import gensim.models
import numpy as np
from helpers import Callback, purity, topical_text

from gensim_scaled import Word2Vec

WALKS = topical_text(n_topics=5, per_topic=40, n_sentences=3000, length=40)


def test_node2vec_asks_for_one_walk_a_job():
    assert purity(Word2Vec(WALKS, sg=1, window=10, min_count=1, batch_words=4, epochs=1).wv) == 1


def test_pecanpy_trains_once_with_no_seed_and_walks_of_one_node():
    model = Word2Vec([*WALKS, ["0.lone"]], sg=1, window=10, min_count=0, epochs=1, seed=None)
    assert model.wv[["0.lone", "1.1"]].shape == (2, 100)
    assert purity(model.wv) > 0.99


def test_fastnode2vec_swaps_walks_in_for_placeholders():
    names = sorted({node for walk in WALKS for node in walk}, reverse=True)
    walks = [[names.index(node) for node in walk] for walk in WALKS]

    class Walker(Word2Vec):
        def train(self, n_walks):
            super().train(([i] * 40 for i in range(n_walks)), total_examples=n_walks, epochs=1)

        def _do_train_job(self, sentences, alpha, inits):
            return super()._do_train_job([walks[each[0]] for each in sentences], alpha, inits)

    model = Walker(sg=1, min_count=1, workers=2, epochs=1)
    model.build_vocab([node] for node in np.arange(len(names)))
    model.seed = None
    model.train(len(walks))
    named = gensim.models.KeyedVectors(100)
    named.add_vectors([names[node] for node in model.wv.index_to_key], model.wv.vectors)
    assert purity(named) == 1


def test_karateclub_uses_both_losses_and_windows_of_one():
    options = {"alpha": 0.05, "epochs": 1, "workers": 4, "min_count": 1}
    assert purity(Word2Vec(WALKS, hs=1, **options).wv) == 1
    pairs = [walk[i : i + 2] for walk in WALKS for i in range(0, 40, 2)]
    assert purity(Word2Vec(pairs, window=1, **options).wv) == 1


def test_spec2vec_has_wide_windows_and_documents_that_are_iterators(tmp_path):
    class Document:
        def __init__(self, words):
            self.words, self.at = words, 0

        def __len__(self):
            return len(self.words)

        def __iter__(self):
            return self

        def __next__(self):
            self.at = (self.at + 1) % (len(self) + 1)
            if not self.at:
                raise StopIteration
            return self.words[self.at - 1]

    def after_epoch(model):
        losses.append(model.get_latest_training_loss())
        model.save(str(tmp_path / "model"))

    losses, callbacks = [], [Callback(on_epoch_end=after_epoch)]
    options = {"window": 500, "vector_size": 300, "min_count": 1, "min_alpha": 0, "epochs": 3}
    model = Word2Vec(list(map(Document, WALKS)), compute_loss=True, callbacks=callbacks, **options)
    assert 0 < losses[0] < losses[1] < losses[2]
    assert purity(copy.deepcopy(model).wv) == 1
    assert vars(model.wv).keys() == vars(gensim.models.Word2Vec(WALKS[:99]).wv).keys()


def test_pyrdf2vec_pickles_and_updates_with_tuples():
    model = pickle.loads(pickle.dumps(Word2Vec(min_count=0, sg=1)))
    walks = [tuple(f"{node}.{'long/' * 20}" for node in walk) for walk in WALKS]
    for update, part in [(False, walks[:5]), (True, walks)]:
        model.build_vocab(part, update=update)
        model.train(part, total_examples=model.corpus_count, epochs=2)
        model = pickle.loads(pickle.dumps(model))
    assert (len(model.wv), purity(model.wv)) == (200, 1)
