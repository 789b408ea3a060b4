"""The kernel, on each instruction set, against the NumPy reference."""

import numpy as np
import pytest
from helpers import MODES, prepared, random_text, weights
from reference import Reference

from gensim_scaled import Word2Vec, _tuning
from gensim_scaled._epoch import Epoch
from gensim_scaled._native import text

# Lengths that end inside a tile, span several, and leave a word alone.
SENTENCES = [random_text(1, n, 40, seed=n)[0] for n in (5, 1, 2, 0, 47, 3, 3, 14)]


def whole_epoch(model):
    return Epoch(model, total_words=model.corpus_total_words)


def run_kernel(model, sentences, rates=(0.0, 0.0), n_threads=1):
    epoch = whole_epoch(model)
    trainer = epoch.kernel.Trainer(epoch.tables, n_threads)
    (batch,) = text.batch_sentences(sentences, epoch.index, 10**9)
    stream = batch.stream()
    _, loss = trainer.train(stream, text.measure(stream)[1], *rates, seed=12345)
    return loss, *trainer.last_draws()


def check_against_reference(rates=(0.03, 0.01), length=1.5, locks=(1,), **options):
    model = prepared(SENTENCES * 90, compute_loss=True, **options)
    model.wv.vectors_lockf = np.array(locks, np.float32)
    rng = np.random.default_rng(0)
    for array in weights(model).values():
        array[:] = rng.normal(0, length / np.sqrt(model.vector_size), array.shape)
    twin = Reference(model, whole_epoch(model).tables.chances)
    before = {name: a.copy() for name, a in weights(model).items()}

    loss, words, noise, cuts = run_kernel(model, SENTENCES, rates, model.workers)

    numbered = [[model.wv.key_to_index[word] for word in each] for each in SENTENCES]
    assert words == [word for each in numbered if len(each) > 1 for word in each]
    twin.train(numbered, noise, cuts, *rates)
    assert np.abs(twin.vectors - before["vectors"]).max() > 1e-3
    for name, array in weights(model).items():
        expected = getattr(twin, name) - before[name]
        tolerance = 1e-3 * np.abs(expected).max()
        np.testing.assert_allclose(array - before[name], expected, atol=tolerance, err_msg=name)
    return loss, twin.loss


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("objective", ["scaled", "nce", "neg"])
def test_weights_and_loss(isa, mode, objective):
    loss, expected = check_against_reference(vector_size=21, objective=objective, **MODES[mode])
    assert loss == pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 8, 15, 16, 17, 32, 47, 48, 63, 64, 79, 80, 100, 203])
def test_vector_sizes(isa, sg, size):
    check_against_reference(vector_size=size, sg=sg, hs=1 - sg, window=2, negative=1)


@pytest.mark.parametrize("mode", ["sg-both", "cbow-both"])
@pytest.mark.parametrize(
    "options",
    [
        {"window": 1},
        {"window": 9},
        {"window": 14},
        {"window": 40},
        {"window": 25, "sample": 0},  # saves up its decay
        {"window": 10**6},
        {"window": 3, "shrink_windows": False},
        {"negative": 50},
        {"alpha": 0.04},
        {"epochs": 7},
        {"epochs": 50},
        {"ns_exponent": -0.5},
        {"locks": (1, 0, 0.25)},
        {"rates": (0.5, 0.5)},  # every row meets the step limit
        {"rates": (0.001, 0.001)},  # none does
    ],
    ids=str,
)
def test_settings(isa, mode, options):
    check_against_reference(**MODES[mode] | options)


def test_scores_past_the_limit_give_no_update(isa):
    check_against_reference(sg=1, length=10)


def test_offsets_and_paces_follow_the_subsampled_counts():
    model = prepared(random_text(500), sample=1e-2, sg=1)
    twin = Reference(model)
    expected = np.column_stack([twin.offsets, twin.paces])
    np.testing.assert_allclose(Epoch(model).tables.words, expected, rtol=1e-5)


@pytest.mark.parametrize("ns_exponent", [0.75, 0, -1, 4])
def test_noise_follows_the_table(isa, ns_exponent):
    sentences = random_text(3000, 50, n_words=700)
    model = prepared(sentences, ns_exponent=ns_exponent)
    _, _, noise, _ = run_kernel(model, sentences)
    expected = np.diff(model.cum_table, prepend=0) / model.cum_table[-1] * len(noise)
    # Independent draws would stray by hundreds.
    np.testing.assert_allclose(np.bincount(noise, minlength=len(expected)), expected, atol=8)


@pytest.mark.parametrize(("window", "n_noise"), [(5, 24), (10, 24), (20, 48), (500, 96)])
def test_a_wide_window_gets_more_noise_words(window, n_noise):
    _, _, noise, _ = run_kernel(prepared(SENTENCES, sg=1, window=window), SENTENCES[:1])
    assert len(noise) == n_noise


def test_cbow_draws_each_radius_equally_often(isa):
    sentences = random_text(1000, 50)
    *_, cuts = run_kernel(prepared(sentences), sentences)
    np.testing.assert_allclose(np.histogram(cuts, 5, (0, 1))[0], 10_000, rtol=0.05)


@pytest.mark.parametrize("workers", [2, 50, 200])
def test_a_threads_copies_of_the_top_nodes_lose_no_step(isa, workers):
    check_against_reference(workers=workers, **MODES["cbow-hs"])


@pytest.mark.parametrize("mode", MODES)
def test_common_words_rest_among_many_threads(isa, mode, monkeypatch):
    monkeypatch.setattr(_tuning, "LEAST_STEPS", 1000)
    chances = whole_epoch(prepared(SENTENCES * 90, workers=16)).tables.chances
    assert chances.min() < 0.4
    assert 0.42 < chances.max() < 1
    check_against_reference(workers=16, **MODES[mode])


def test_words_rest_only_with_other_threads_and_steps_to_spare():
    counts = {"the": 10**9, "cat": 10**7, "gnu": 1000}

    def chances(workers, **totals):
        model = Word2Vec(workers=workers, sample=0, epochs=1)
        model.build_vocab_from_freq(counts)
        return Epoch(model, **totals).tables.chances

    everything = sum(counts.values())
    assert len(chances(1, total_words=everything)) == 0
    assert len(chances(64, total_words=20_000)) == 0  # a little more training
    assert len(chances(64, total_examples=10**8)) == 0  # of unknown length
    np.testing.assert_allclose(chances(1000, total_words=everything), [3e-5, 3e-3], rtol=1e-5)
    others = chances(3, total_words=everything)[0] * 32 * 2 * counts["the"] / everything
    assert others == pytest.approx(0.25)
