"""What training gives, through the public interface."""

import inspect
import logging

import gensim.models
import numpy as np
import pytest
from gensim.test.utils import datapath, lee_corpus_list
from helpers import (
    MODES,
    Callback,
    assert_same_model,
    prepared,
    purity,
    random_text,
    small,
    topical_text,
    train,
    write,
)

import gensim_scaled
from gensim_scaled import Checkpoint, Word2Vec, _tables

TEXT = random_text()
TOPICS = topical_text()


def test_the_arguments_are_gensims_and_two_more():
    *shared, extra, mpi = inspect.signature(Word2Vec).parameters.values()
    assert shared == list(inspect.signature(gensim.models.Word2Vec).parameters.values())
    assert (mpi.name, mpi.kind, mpi.default) == ("mpi", mpi.KEYWORD_ONLY, False)
    assert inspect.signature(Word2Vec.train) == inspect.signature(gensim.models.Word2Vec.train)
    assert (extra.name, extra.kind, extra.default) == ("objective", extra.KEYWORD_ONLY, "scaled")
    assert str(Word2Vec(None, None, 7)) == str(gensim.models.Word2Vec(None, None, 7))


def test_the_instruction_set_can_be_seen_and_forced(isa):
    assert gensim_scaled.instruction_set() == isa
    assert gensim_scaled._dispatch.word2vec_inner().__name__.endswith(isa)


def test_an_instruction_set_that_the_cpu_lacks_is_refused(monkeypatch):
    monkeypatch.setenv("GENSIM_SCALED_ISA", "mmx")
    with pytest.raises(ValueError, match=r"GENSIM_SCALED_ISA is 'mmx'.*baseline"):
        small(TEXT)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("workers", [1, 4])
def test_every_mode_finds_the_topics(mode, workers):
    assert purity(small(TOPICS * 8, workers=workers, **MODES[mode]).wv) == 1


@pytest.mark.parametrize("objective", ["scaled", "nce", "neg"])
@pytest.mark.parametrize("ns_exponent", [0.75, 0, -0.5, -8])
def test_every_objective_finds_the_topics(objective, ns_exponent):
    text = topical_text(skew=1)
    model = small(text, sg=1, objective=objective, ns_exponent=ns_exponent, epochs=5)
    assert purity(model.wv) >= (0.95 if ns_exponent > -1 else 0.5)  # -8 leaves most words no noise
    assert model.normalisers.any() == (objective == "scaled")


def test_invented_counts_still_train_well():
    text = topical_text(skew=1)
    model = small(sg=1)
    model.build_vocab_from_freq(dict.fromkeys((word for words in text for word in words), 1))
    train(model, text, epochs=3)
    assert purity(model.wv) == 1


@pytest.mark.parametrize(
    ("per_topic", "skew", "options"),
    [
        (2, 0, {"sg": 1}),
        (2, 0, {"sg": 1, "hs": 1, "negative": 0, "window": 20}),
        (15, 0, {"sg": 1, "window": 10, "negative": 15, "alpha": 0.1}),
        (100, 1.2, {"sg": 1, "window": 80, "negative": 25}),
        (5, 0, {"window": 10, "alpha": 0.05}),
        (5, 0, {"window": 10, "alpha": 0.2}),
        (5, 0, {"window": 10, "cbow_mean": 0}),
        (50, 1.2, {"window": 500, "negative": 25, "alpha": 0.05}),
        (5, 0, {"hs": 1, "alpha": 0.05}),
    ],
    ids=str,
)
def test_a_tile_that_holds_one_word_many_times_stays_stable(per_topic, skew, options):
    text = topical_text(2, per_topic, n_sentences=800, length=70, skew=skew, stray=0.3)
    wv = small(text, vector_size=64, **options).wv
    assert np.linalg.norm(wv.vectors, axis=1).max() < 50
    assert purity(wv) >= 0.97


@pytest.mark.parametrize("mode", MODES)
def test_an_absurd_rate_leaves_the_vectors_finite(mode):
    assert np.isfinite(small(TOPICS, alpha=1000, **MODES[mode]).wv.vectors).all()


@pytest.mark.parametrize("mode", MODES)
def test_one_worker_and_one_seed_repeat(mode, isa):
    first, again, other = (
        small(TOPICS * 4, sample=1e-2, seed=seed, **MODES[mode]) for seed in (5, 5, 6)
    )
    assert_same_model(first, again)
    assert not np.array_equal(first.wv.vectors, other.wv.vectors)


def test_a_small_corpus_repeats_with_any_number_of_workers():
    assert_same_model(small(TEXT, workers=8), small(TEXT))


@pytest.mark.parametrize("batch_words", [1, 10_000, 10**6])
def test_long_sentences_lose_nothing(batch_words):
    text = [random_text(1, 150_000)[0] + ["late", "later"], [], ["alone"]]
    model = prepared(text, batch_words=batch_words, workers=2)
    before = model.wv["later"].copy()
    assert train(model, text) == (150_003, 150_003)
    assert not np.array_equal(model.wv["later"], before)


def test_subsampling_keeps_the_expected_share():
    text = random_text(2000, 50)
    model = prepared(text, sample=1e-2)
    expected = model.wv.expandos["count"] @ (model.wv.expandos["sample_int"] / 2**32)
    assert train(model, text) == (pytest.approx(expected, rel=0.02), 100_000)
    model.sample = 0
    assert train(model, text) == (100_000, 100_000)


@pytest.mark.parametrize("total", ["total_examples", "total_words"])
def test_the_rate_falls_evenly_over_the_epochs(total):
    model, rates = prepared(TEXT), []
    record = Callback(on_epoch_end=lambda model: rates.append(model.min_alpha_yet_reached))
    totals = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
    options = {"epochs": 4, "start_alpha": 0.05, "end_alpha": 0.01, total: totals[total]}
    model.train(TEXT, callbacks=[record], **options)
    assert rates == pytest.approx([0.04, 0.03, 0.02, 0.01])


@pytest.mark.parametrize("mode", MODES)
def test_locked_rows_stay_as_they_are(mode):
    model = prepared(TEXT, **MODES[mode])
    model.wv.vectors_lockf = np.array([1, 0, 0.5])
    before = model.wv.vectors.copy()
    train(model, TEXT, epochs=2)
    moved = (before != model.wv.vectors).any(axis=1)
    np.testing.assert_array_equal(moved, np.arange(len(moved)) % 3 != 1)


def test_loss_adds_up_over_epochs_and_falls():
    totals = [0]
    record = Callback(on_epoch_end=lambda model: totals.append(model.get_latest_training_loss()))
    small(TOPICS, compute_loss=True, callbacks=[record], epochs=3)
    first, _, last = np.diff(totals)
    assert 0 < last < first


def test_a_callback_sees_current_vectors_and_may_replace_them():
    def query_and_replace(model):
        ((word, similarity),) = model.wv.most_similar("0.0", topn=1)
        assert similarity == pytest.approx(model.wv.similarity("0.0", word), abs=1e-5)
        model.wv.vectors = np.asfortranarray(model.wv.vectors, np.float64)
        calls.append(word)

    calls = []
    model = small(TOPICS, callbacks=[Callback(on_epoch_end=query_and_replace)])
    assert len(calls) == 2
    assert_same_model(model, small(TOPICS))


def test_events_and_logs_are_gensims(caplog, capsys, tmp_path):
    path = str(write(tmp_path / "c", TEXT))
    with caplog.at_level(logging.INFO, "gensim.models.word2vec"):
        model = small(corpus_file=path)
    for line in ("PROGRESS: at sentence", "collected 30 word types", "EPOCH 1: training on 600"):
        assert line in caplog.text
    stock = small(cls=gensim.models.Word2Vec, corpus_file=path)
    events = [[event["event"] for event in each.lifecycle_events] for each in (model, stock)]
    assert events[0] == events[1]
    assert (model.train_count, capsys.readouterr().out) == (1, "")
    assert model.total_train_time > 0


def test_an_update_keeps_old_rows_and_trains_new_ones():
    model = small(topical_text(n_topics=2), sg=1)
    old = model.wv.vectors.copy()
    model.build_vocab(TOPICS, update=True)
    np.testing.assert_array_equal(model.wv.vectors[:20], old)
    train(model, TOPICS, epochs=2)
    assert (len(model.wv), len(model.normalisers), purity(model.wv)) == (40, 40, 1)


def test_reset_from_trains_without_touching_the_other_model():
    donor, model = small(TOPICS), small()
    model.reset_from(donor)
    train(model, TOPICS, epochs=2)
    assert purity(model.wv) == 1
    assert_same_model(donor, small(TOPICS))


@pytest.mark.parametrize("objective", ["scaled", "nce", "neg"])
def test_predictions_estimate_what_gensims_do(objective, monkeypatch):
    monkeypatch.setattr(_tables, "weight_decay", lambda *_: 0)  # it flattens so few words' shares
    text = topical_text(skew=1, n_sentences=6000)
    shares = [
        dict(model.predict_output_word(["1.0", "1.3"], topn=40))
        for model in (small(text, objective=objective), small(text, cls=gensim.models.Word2Vec))
    ]
    assert sum(abs(shares[0][word] - shares[1][word]) for word in shares[1]) < 0.16


def test_score_prefers_a_sentence_on_one_topic():
    model = small(TOPICS, hs=1, negative=0, workers=-1)
    likely, unlikely = model.score([["1.0", "1.1", "1.2"], ["1.0", "2.1", "3.2"]], 2)
    assert likely > unlikely + 1


def test_real_text_and_gensims_evaluation():
    wv = Word2Vec(lee_corpus_list, sg=1, workers=1).wv
    assert "bombings" in dict(wv.most_similar("attacks", topn=30))
    _, sections = wv.evaluate_word_analogies(datapath("questions-words.txt"))
    assert sections[-1]["correct"]


@pytest.mark.parametrize("pauses", [False, True])
def test_an_iterator_that_rewinds_gives_the_model_of_its_sentences(pauses, tmp_path):
    class Rewinding:
        def __iter__(self):
            self.rest = iter(TOPICS)
            return self

        def __next__(self):
            return next(self.rest)

    model = small(Rewinding(), callbacks=[Checkpoint(tmp_path / "c")] * pauses)
    assert model.corpus_count == len(TOPICS)
    assert_same_model(model, small(TOPICS))


@pytest.mark.parametrize("mode", MODES)
def test_decay_leaves_a_weak_pattern_among_equally_common_words(mode):
    text = topical_text(4, 10, n_sentences=6000, length=40, stray=0.85)
    wv = small(text, sample=0, **MODES[mode]).wv
    assert np.linalg.norm(wv.vectors, axis=1).min() > 0.05
    assert purity(wv) > 0.9
