import copy
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import gensim.models
import numpy as np
import pytest
from helpers import MODES, assert_same_model, purity, random_text, small, topical_text, train

from gensim_scaled import Word2Vec, _saving

TEXT = random_text()
FIXTURES = Path(__file__).parent / "data"


@pytest.mark.parametrize("name", ["model", "model.gz"])
@pytest.mark.parametrize("sep_limit", [1, 10**9])
@pytest.mark.parametrize("mode", ["sg", "cbow-both"])
def test_every_kind_of_copy_goes_on_training_alike(name, sep_limit, mode, tmp_path):
    model = small(TEXT, sample=1e-2, **MODES[mode])
    model.save(tmp_path / name, separately=["syn1neg", "normalisers"] if sep_limit == 1 else None)
    copies = [
        Word2Vec.load(tmp_path / name),
        copy.deepcopy(model),
        pickle.loads(pickle.dumps(model)),
    ]
    train(model, TEXT)
    for other in copies:
        train(other, TEXT)
        assert_same_model(other, model)


def test_mapped_models(tmp_path):
    path = tmp_path / "model"
    model = small(TEXT)
    model.save(path, sep_limit=1)
    with pytest.raises(ValueError, match="mmap='c'"):
        train(Word2Vec.load(path, mmap="r"), TEXT)
    mapped = Word2Vec.load(path, mmap="c")
    train(mapped, TEXT)
    assert_same_model(Word2Vec.load(path), model)
    mapped.save(path, sep_limit=1)  # over the files that it maps
    train(model, TEXT)
    assert_same_model(Word2Vec.load(path), model)


@pytest.mark.parametrize("version", range(1, _saving.FORMAT_VERSION + 1))
def test_a_model_of_each_format_version_opens_whole(version):
    model = Word2Vec.load(FIXTURES / f"format-{version}.model")
    with np.load(FIXTURES / f"format-{version}.npz") as saved:
        assert model.wv.index_to_key == saved["words"].tolist()
        np.testing.assert_array_equal(model.wv.vectors, saved["vectors"])
        for name in ("syn1neg", "syn1", "normalisers"):
            np.testing.assert_array_equal(getattr(model, name), saved[name])
    assert model.objective == "scaled"
    assert train(model, [model.wv.index_to_key]) == (len(model.wv),) * 2


def test_a_later_format_is_refused(tmp_path):
    model = small(TEXT)
    model.format_version += 1
    model.save(tmp_path / "model")
    with pytest.raises(ValueError, match="upgrade gensim-scaled"):
        Word2Vec.load(tmp_path / "model")


def test_a_gensim_model_is_converted_and_improves(tmp_path):
    class Mine(Word2Vec):
        pass

    text = topical_text(20, 20)
    stock = small(text[:300], cls=gensim.models.Word2Vec, sg=1)
    stock.save(str(tmp_path / "model"))
    model = Mine.load(tmp_path / "model")
    assert (type(model), model.objective) == (Mine, "neg")
    np.testing.assert_array_equal(model.wv.vectors, stock.wv.vectors)
    train(model, text, total_examples=len(text), epochs=10)
    assert purity(stock.wv) < 0.8 < 0.95 < purity(model.wv)


def test_gensims_other_models_are_left_as_they_are(tmp_path):
    gensim.models.FastText(TEXT, vector_size=4, bucket=10).save(str(tmp_path / "model"))
    assert type(Word2Vec.load(tmp_path / "model")) is gensim.models.FastText


def test_plain_copies_open_without_this_package(tmp_path):
    model = small(TEXT)
    plain = model.to_gensim()
    plain.save(str(tmp_path / "model"))
    model.wv.save(str(tmp_path / "wv"))
    script = """
import sys
sys.modules["gensim_scaled"] = None
from gensim.models import KeyedVectors, Word2Vec
model = Word2Vec.load("model")
assert (model.wv.vectors == KeyedVectors.load("wv").vectors).all()
assert model.train([["w1", "w2"]], total_examples=1, epochs=1) == (2, 2)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    train(plain, TEXT)
    assert_same_model(model, small(TEXT))


@pytest.mark.parametrize("fault", ["unpicklable", "disk full"])
def test_a_failed_save_harms_neither_the_files_nor_the_model(fault, tmp_path, monkeypatch):
    def save_until_full(name, array, save=np.save):
        if "syn1neg" in name:
            raise OSError("No space left on device")
        save(name, array)

    model = small(TEXT)
    model.save(tmp_path / "model", sep_limit=1)
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    train(model, TEXT)
    twin = copy.deepcopy(model)
    if fault == "unpicklable":
        model.comment = threading.Lock()
    else:
        monkeypatch.setattr(np, "save", save_until_full)
    with pytest.raises((TypeError, OSError)):
        model.save(tmp_path / "model", sep_limit=1)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files
    assert_same_model(model, twin)


def save_and_die(model, path, owner, name, n_calls):
    """Save, but exit with no cleaning up at a given call of one of the steps."""
    real, calls = getattr(owner, name), iter(range(n_calls))

    def step(*args):
        if next(calls, None) is None:
            os._exit(9)
        return real(*args)

    setattr(owner, name, step)
    model.save(path, sep_limit=1)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("owner", "name", "n_calls", "survivor"),
    [
        (np, "save", 2, "old"),
        (os, "rename", 0, "old"),
        *((shutil, "move", n, "new") for n in (0, 2)),
    ],
)
def test_a_killed_save_leaves_one_whole_model(owner, name, n_calls, survivor, tmp_path):
    path = tmp_path / "model"
    models = {"old": small(TEXT), "new": small(random_text(prefix="new"), seed=2)}
    models["old"].save(path, sep_limit=1)
    arguments = (models["new"], path, owner, name, n_calls)
    child = multiprocessing.get_context("fork").Process(target=save_and_die, args=arguments)
    child.start()
    child.join()
    assert child.exitcode == 9
    assert_same_model(Word2Vec.load(path), models[survivor])


def test_saving_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    model = small(TEXT)
    model.save(link)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
    assert_same_model(Word2Vec.load(target), model)


def test_saving_to_an_open_file(tmp_path):
    model = small(TEXT)
    with open(tmp_path / "model", "wb") as file:
        model.save(file)
    assert_same_model(Word2Vec.load(tmp_path / "model"), model)
