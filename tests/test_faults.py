"""Mistakes get an error that names the cause: never a hang, a crash or a silently wrong model."""

import itertools
import signal
import threading

import numpy as np
import pytest
from helpers import MODES, Callback, prepared, random_text, small, train, weights, write

TEXT = random_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"objective": "best"}, "objective must be one of 'scaled', 'nce', 'neg'"),
        ({"workers": 0}, "workers"),
        ({"workers": -2}, "workers"),
        ({"window": 0}, "window"),
        ({"negative": -1}, "negative"),
        ({"negative": 0}, "hs"),
        ({"vector_size": 0}, "vector_size"),
        ({"alpha": float("nan")}, "alpha"),
        ({"min_alpha": float("inf")}, "alpha"),
        ({"sample": -1}, "sample"),
    ],
    ids=str,
)
def test_bad_settings(options, cause):
    with pytest.raises(ValueError, match=cause):
        small(TEXT, **options)


def test_an_empty_vocabulary(tmp_path):
    with pytest.raises(RuntimeError, match="had 0 words"):
        small(corpus_file=write(tmp_path / "c", []))
    with pytest.raises(RuntimeError, match="had 600 words, and min_count=999 left none"):
        small(TEXT, min_count=999)


def test_a_spent_iterator():
    with pytest.raises(ValueError, match="only once"):
        small(iter(TEXT))


def test_totals_of_zero():
    model = prepared(TEXT)
    assert model.train(TEXT, total_examples=0, epochs=1) == (600, 600)
    assert model.train([], total_examples=0, epochs=1) == (0, 0)
    with pytest.raises(ValueError, match="total_examples"):
        model.train(iter(TEXT), total_examples=0, epochs=1)


def test_a_vocabulary_of_one_word():
    assert train(prepared([["a"] * 9]), [["a"] * 9]) == (9, 9)
    with pytest.raises(ValueError, match="two words"):
        small([["a"] * 9], hs=1)


def test_errors_in_a_corpus_or_callback_reach_the_caller():
    def failing():
        yield from TEXT * 500
        raise KeyError("corpus")

    model, n_threads = prepared(TEXT, workers=3), threading.active_count()
    with pytest.raises(KeyError, match="corpus"):
        train(model, failing())
    with pytest.raises(ZeroDivisionError):
        train(model, TEXT, callbacks=[Callback(on_epoch_end=lambda _: 1 / 0)])
    assert threading.active_count() == n_threads
    assert train(model, TEXT) == (600, 600)


@pytest.fixture
def keyboard():
    """A shell's background job ignores SIGINT, and Python then installs no handler."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("keyboard")
@pytest.mark.parametrize("source", ["endless", "one sentence", "file"])
def test_ctrl_c_stops_every_thread(source, tmp_path):
    """Unless training stops, each of these takes hours."""
    model = prepared(TEXT, sg=1, window=10_000, vector_size=1000, workers=2)
    sentences = random_text(1, 1000) * 1000
    corpus = {
        "endless": lambda: {"sentences": itertools.cycle(TEXT)},
        "one sentence": lambda: {"sentences": [list(itertools.chain(*sentences * 10))]},
        "file": lambda: {"corpus_file": write(tmp_path / "c", sentences), "epochs": 1000},
    }[source]()
    n_threads = threading.active_count()
    timer = threading.Timer(0.5, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        train(model, **corpus)
    timer.join()
    assert threading.active_count() == n_threads
    assert train(model, TEXT) == (600, 600)
    assert np.isfinite(model.wv.vectors).all()


def read_only(array):
    array.flags.writeable = False
    return array


def owner_of(model, name):
    return model.wv if name.startswith("vectors") else model


@pytest.mark.parametrize("name", ["vectors", "syn1neg", "syn1", "normalisers"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda array: np.concatenate([array, array]),
        lambda array: array[..., None],
        lambda array: array.astype(complex),
        lambda array: array.astype(str),
        read_only,
    ],
    ids=["too long", "three axes", "complex", "text", "read-only"],
)
def test_unusable_weights(name, spoil):
    model = prepared(TEXT, hs=1)
    owner = owner_of(model, name)
    setattr(owner, name, spoil(getattr(owner, name)))
    with pytest.raises((ValueError, TypeError), match=name):
        train(model, TEXT)


@pytest.mark.parametrize("name", ["vectors", "syn1neg", "syn1", "normalisers"])
@pytest.mark.parametrize(
    "recast",
    [
        lambda array: array.astype(np.float64),
        lambda array: array.astype(">f4"),
        lambda array: array.tolist(),
        lambda array: np.repeat(array, 2, axis=0)[::2],
        np.asfortranarray,
    ],
    ids=["float64", "big-endian", "list", "strided", "Fortran"],
)
def test_other_layouts_train_alike(name, recast):
    model, twin = small(TEXT, hs=1), small(TEXT, hs=1)
    owner = owner_of(model, name)
    setattr(owner, name, recast(getattr(owner, name)))
    train(model, TEXT)
    train(twin, TEXT)
    np.testing.assert_equal(weights(model), weights(twin))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("vectors_lockf", np.ones(0)),
        ("vectors_lockf", np.array([np.nan])),
        ("vectors_lockf", np.ones((2, 2))),
        ("cum_table", None),
        ("cum_table", np.arange(3)),
        ("cum_table", np.zeros(30)),
        ("cum_table", np.arange(30)[::-1] + 1),
        ("syn1neg", None),
    ],
)
def test_unusable_tables(name, value):
    model = prepared(TEXT)
    setattr(owner_of(model, name), name, value)
    with pytest.raises(ValueError, match=name):
        train(model, TEXT)


def test_score_checks_its_arrays_too():
    model = small(TEXT, hs=1)
    expected = model.score(TEXT, len(TEXT))
    model.wv.vectors = read_only(model.wv.vectors.astype(np.float64))
    np.testing.assert_array_equal(model.score(TEXT, len(TEXT)), expected)
    model.syn1 = model.syn1[:1]
    with pytest.raises(ValueError, match="syn1"):
        model.score(TEXT, len(TEXT))


def test_a_rate_that_overflows():
    model = prepared(TEXT)
    with pytest.raises(FloatingPointError, match="learning rate"):
        train(model, TEXT[:1], start_alpha=1e300)
    assert np.isfinite(model.wv.vectors).all()


def test_rows_and_nodes_out_of_range():
    model = prepared(TEXT, hs=1)
    model.wv.key_to_index["w1"] = 10**6
    with pytest.raises(ValueError, match="key_to_index"):
        train(model, TEXT)
    model.wv.expandos["point"][0] += 10**6
    with pytest.raises(ValueError, match="point"):
        train(model, TEXT)


def test_words_added_behind_the_models_back():
    model = small(TEXT)
    model.wv.add_vectors(["new"], np.ones((1, 12)))
    with pytest.raises(ValueError, match=r"build_vocab\(update=True\)"):
        train(model, [["new", "w1"]])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("table", [0, 1])
def test_a_weight_that_is_not_finite_is_reported_and_does_not_spread(mode, value, table, isa):
    model = small(TEXT, **MODES[mode])
    list(weights(model).values())[table][3, -1] = value
    with pytest.raises(FloatingPointError, match="not finite"):
        train(model, TEXT)
    assert sum((~np.isfinite(array)).sum() for array in weights(model).values()) == 1
