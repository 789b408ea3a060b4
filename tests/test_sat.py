"""The SAT baseline: its step is the true gradient, and it trains and saves as any model does."""

import copy

import numpy as np
import pytest
from helpers import SMALL, purity, random_text, topical_text, train
from scipy.special import log_expit, softmax
from test_kernel import run_kernel

from gensim_scaled import SAT
from gensim_scaled.sat import read_hownet

LEXICON = {
    "w1": [["a", "b"], ["c"], ["a", "d", "e"]],
    "w2": [["b"], ["e", "c"]],
    "w3": [["a"]],
    "absent": [["f"], ["a"]],
}
SENTENCES = [random_text(1, n, 6, seed=n)[0] for n in (7, 2, 1, 40)]


def arrays(model):
    return model.wv.vectors, model.syn1neg, model.senses, model.sememes


def true_loss(model, weights, noise, cuts):
    """The model's equations, pair by pair, on the kernel's draws."""
    inputs, outputs, senses, sememes = weights
    words, k = model.wv.index_to_key, model.negative
    firsts = np.cumsum([0, *(len(model.lexicon.get(word, ())) for word in words)])
    total, position = 0.0, 0
    for sentence in (each for each in SENTENCES if len(each) > 1):
        rows = np.array([model.wv.key_to_index[word] for word in sentence])
        for at, centre in enumerate(rows):
            distance = np.abs(np.arange(len(rows)) - at)
            radius = model.window - int(cuts[position] * model.window) * model.shrink_windows
            context = inputs[rows[(distance > 0) & (distance <= 2)]].mean(axis=0)
            near = inputs[rows[(distance > 0) & (distance <= radius)]]
            drawn = [word for word in noise[position * k :][:k] if word != centre]
            for target in [centre, *drawn]:
                vector = outputs[target]
                if own := model.lexicon.get(words[target]):
                    attention = softmax([sememes[sense].mean(axis=0) @ context for sense in own])
                    vector = attention @ senses[firsts[target] : firsts[target + 1]]
                total -= log_expit(near @ vector * (1 if target == centre else -1)).sum()
            position += 1
    return total


@pytest.mark.parametrize(
    "options",
    [
        {"vector_size": 3, "window": 1},
        {"vector_size": 75, "window": 4},
        {"vector_size": 16, "window": 30, "shrink_windows": False},
    ],
)
def test_the_step_is_the_gradient_by_finite_differences(isa, options):
    model = SAT(
        lexicon=LEXICON, context_rate=1, **SMALL | options | {"negative": 3, "compute_loss": True}
    )
    model.build_vocab(SENTENCES)
    rng, rate = np.random.default_rng(0), 2e-5
    for array in arrays(model):
        array[:] = rng.normal(0, model.vector_size**-0.25, array.shape)
    before = [array.astype(float) for array in arrays(model)]
    loss, _, noise, cuts = run_kernel(copy.deepcopy(model), SENTENCES)
    assert loss == pytest.approx(true_loss(model, before, noise, cuts), rel=1e-4)

    run_kernel(model, SENTENCES, (rate, rate))
    for table, after in enumerate(arrays(model)):
        step = (after - before[table]) / rate
        for direction in (step, rng.normal(0, step.std(), step.shape)):
            ends = []
            for sign in (1, -1):
                moved = [array.copy() for array in before]
                moved[table] += sign * 1e-6 * direction
                ends.append(true_loss(model, moved, noise, cuts))
            slope, scale = (ends[0] - ends[1]) / 2e-6, np.sum(step**2)
            assert scale > 0.01
            assert slope == pytest.approx(-np.sum(step * direction), abs=0.02 * scale)


def test_context_rate_scales_one_part_of_the_inputs_step():
    steps = []
    for share in (0, 0.25, 1):
        model = SAT(lexicon=LEXICON, context_rate=share, **SMALL)
        model.build_vocab(SENTENCES)
        for seed, array in enumerate(arrays(model)):
            array[:] = np.random.default_rng(seed).normal(0, 0.5, array.shape)
        run_kernel(model, SENTENCES, (1e-4, 1e-4))
        steps.append(model.wv.vectors)
    whole = steps[2] - steps[0]
    assert np.abs(whole).max() > 1e-4
    np.testing.assert_allclose(steps[1] - steps[0], whole / 4, atol=0.02 * np.abs(whole).max())


def test_it_learns_topics_saves_and_grows(tmp_path):
    text = topical_text()
    lexicon = {f"{topic}.{i}": [[topic], ["other", i]] for topic in range(4) for i in range(5)}
    lexicon["0.new"] = [["a"], ["b"], ["c"]]
    model = SAT(text, lexicon=lexicon, **SMALL | {"workers": 2})
    assert (purity(model.wv), len(model.senses)) == (1, 40)
    model.save(tmp_path / "model")
    again = SAT.load(tmp_path / "model")
    np.testing.assert_equal(arrays(again), arrays(model))
    again.build_vocab(more := [["0.new", "0.1", "0.2"]] * 50, update=True)
    np.testing.assert_array_equal(again.senses[:40], model.senses)
    fresh = again.senses[40:].copy()
    train(again, more)
    assert (again.senses[40:] != fresh).any(axis=1).tolist() == [True] * 3


def test_an_empty_lexicon_gives_skip_gram():
    assert purity(SAT(topical_text(), lexicon={}, **SMALL).wv) == 1


@pytest.mark.parametrize("options", [{"sg": 0}, {"hs": 1}, {"objective": "scaled"}])
def test_other_modes_are_refused(options):
    with pytest.raises(ValueError, match="SAT is skip-gram"):
        SAT(SENTENCES, lexicon=LEXICON, **SMALL | options)


def test_arrays_and_senses_are_checked():
    with pytest.raises(ValueError, match="one or more known sememes"):
        SAT(SENTENCES, lexicon={"w1": [["a"], []]}, **SMALL)
    model = SAT(SENTENCES, lexicon=LEXICON, **SMALL)
    model.senses = model.senses[:1]
    with pytest.raises(ValueError, match="senses has shape"):
        train(model, SENTENCES)


def test_hownets_file(tmp_path):
    path = tmp_path / "senses.txt"
    path.write_bytes("\ufeff行 2 2 走 动 1 可 \r\n\r\n长 2 1 生 1 久".encode())
    assert read_hownet(path) == {"行": [["走", "动"], ["可"]], "长": [["生"], ["久"]]}
    for bad in ("行", "行 2 1 走", "行 1 2 走", "行 1 1 走 动", "行 one", "行 1 0", "行 1 -1"):
        path.write_text(f"长 1 1 生\n{bad}\n", "utf-8")
        with pytest.raises(ValueError, match=r"line 2 of .*senses\.txt"):
            read_hownet(path)
