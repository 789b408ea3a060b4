"""A run that is stopped anywhere goes on to the result of one that was not."""

import shutil
from pathlib import Path

import gensim.models
import numpy as np
import pytest
from helpers import MODES, SMALL, Callback, assert_same_model, purity, small, topical_text, write

from gensim_scaled import SAT, Checkpoint, Word2Vec, _corpus_file, _tables

TEXT = topical_text(n_sentences=300)
OPTIONS = {"epochs": 3, "sample": 1e-2, "compute_loss": True}
FIXTURES = Path(__file__).parent / "data"


class Killed(Exception):
    pass


class Dying(Checkpoint):
    """Saves at every chance, and stops the run after so many saves."""

    def __init__(self, path, n_saves):
        super().__init__(path, seconds=0)
        self.n_saves = n_saves

    def save(self, *args):
        super().save(*args)
        self.n_saves -= 1
        if not self.n_saves:
            raise Killed


@pytest.fixture(autouse=True)
def short_batches(monkeypatch):
    monkeypatch.setattr(_tables, "batch_size", lambda *_: 1000)
    monkeypatch.setattr(_corpus_file, "BLOCK_BYTES", 3000)


@pytest.fixture(params=["list", "file", "one line"])
def corpus(request, tmp_path):
    if request.param == "list":
        return {"sentences": TEXT}
    lines = TEXT if request.param == "file" else [[word for each in TEXT * 5 for word in each]]
    return {"corpus_file": write(tmp_path / "corpus.txt", lines)}


def finish(path, n_saves, **options):
    """Run again and again until a run ends. Returns its model and the number of runs."""
    for n_runs in range(1, 99):
        try:
            return small(callbacks=[Dying(path, n_saves)], **options), n_runs
        except Killed:
            pass
    raise AssertionError("the runs make no progress")


@pytest.mark.parametrize("mode", ["sg", "cbow-both"])
@pytest.mark.parametrize("n_saves", [1, 4])
def test_one_worker_ends_exactly_as_an_unbroken_run(corpus, mode, n_saves, tmp_path):
    options = corpus | OPTIONS | MODES[mode]
    model, n_runs = finish(tmp_path / "state", n_saves, **options)
    unbroken = small(**options)
    assert n_runs > 8 // n_saves
    assert_same_model(model, unbroken)
    for name in ("running_training_loss", "min_alpha_yet_reached", "train_count"):
        assert getattr(model, name) == getattr(unbroken, name)
    assert not hasattr(model, "checkpoint_state")


def test_sat_resumes_too(tmp_path):
    options = {"cls": SAT, "sentences": TEXT, "lexicon": {"0.1": [["a"], ["b"]]}}
    model, _ = finish(tmp_path / "state", 3, **options)
    np.testing.assert_array_equal(model.sememes, small(**options).sememes)


@pytest.mark.parametrize("workers", [2, 6])
def test_several_workers_train_every_token_once(corpus, workers, tmp_path, caplog):
    caplog.set_level("INFO")
    model, _ = finish(tmp_path / "state", 2, **corpus, workers=workers, epochs=9, sg=1)
    n = model.corpus_total_words
    ends = [line for line in caplog.messages if line.startswith("EPOCH") and "took" in line]
    assert [f"on {n} raw words ({n} effective" in line for line in ends] == [True] * 9
    assert purity(model.wv) == 1


def test_callbacks_see_only_the_epochs_that_are_trained(tmp_path):
    def run(n_epochs_to_live):
        def after_epoch(model):
            if len(alphas) == n_epochs_to_live:
                raise Killed
            model.alpha *= 0.9
            alphas.append(model.alpha)

        alphas = []
        callbacks = [Checkpoint(tmp_path / "state"), Callback(on_epoch_end=after_epoch)]
        small(TEXT, epochs=5, callbacks=callbacks)
        return alphas

    with pytest.raises(Killed):
        run(3)
    assert run(9) == pytest.approx([0.025 * 0.9**4, 0.025 * 0.9**5])
    assert run(9) == []


def test_a_subclass_with_gensims_job_loop_resumes_between_epochs(tmp_path):
    class Hooked(Word2Vec):
        def _raw_word_count(self, job):
            return super()._raw_word_count(job)

        def __reduce__(self):  # a local class cannot be pickled
            return Word2Vec, (), self.__getstate__()

    model, n_runs = finish(tmp_path / "state", 1, sentences=TEXT, cls=Hooked)
    assert n_runs == 3
    assert_same_model(model, small(TEXT, cls=Hooked))


def test_another_runs_file_is_refused_and_kept(tmp_path):
    callbacks = [Checkpoint(path := tmp_path / "state")]
    assert_same_model(small(TEXT, callbacks=callbacks), Word2Vec.load(path))
    saved = path.read_bytes()
    with pytest.raises(ValueError, match="differs in window, epochs;"):
        small(TEXT, callbacks=callbacks, window=3, epochs=7)
    with pytest.raises(ValueError, match="differs in vocabulary;"):
        small([["other", *words[1:]] for words in TEXT], callbacks=callbacks)
    assert path.read_bytes() == saved
    for spoil in (lambda: path.write_bytes(saved[:999]), lambda: small(TEXT).save(path)):
        spoil()
        with pytest.raises(ValueError, match="is not a checkpoint"):
            small(TEXT, callbacks=callbacks)


def test_mistakes_are_named_before_training(tmp_path):
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        small(TEXT, callbacks=[Checkpoint(tmp_path / "absent" / "state")])
    with pytest.raises(TypeError, match="only with gensim_scaled"):
        gensim.models.Word2Vec(TEXT, callbacks=[Checkpoint(tmp_path / "state")], **SMALL)
    with pytest.raises(ValueError, match="0 or more"):
        Checkpoint(tmp_path / "state", seconds=-1)


def test_a_checkpoint_of_format_1_resumes(tmp_path, caplog):
    caplog.set_level("INFO")
    path = shutil.copy(FIXTURES / "format-1.checkpoint", tmp_path)
    text = [[f"{i % 4}.{(i * j) % 7}" for j in range(15)] for i in range(300)]
    model = small(text, epochs=3, sg=1, callbacks=[Checkpoint(path)])
    assert "resuming at epoch 1, after 1890 of its words" in caplog.messages
    assert sum("on 4500 raw words" in line for line in caplog.messages) == 2
    assert purity(model.wv) == 1
