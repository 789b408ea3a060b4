"""Subclasses that override gensim's hooks still have them called, and still train on our kernel."""

import pytest
from helpers import purity, small, topical_text, train, write

from gensim_scaled import Word2Vec
from gensim_scaled._hooks import FILE_HOOKS, JOB_HOOKS

HOOKS = sorted({*JOB_HOOKS, *FILE_HOOKS})
TOPICS = topical_text(n_sentences=6000)  # more than one block


def overriding(name, before):
    def method(self, *args, **kwargs):
        before()
        return getattr(Word2Vec, name)(self, *args, **kwargs)

    return type("Mine", (Word2Vec,), {name: method})


def corpus_for(hook, tmp_path):
    if hook in JOB_HOOKS:
        return {"sentences": TOPICS}
    return {"corpus_file": write(tmp_path / "c", TOPICS)}


@pytest.mark.parametrize("hook", [*HOOKS, "_scan_vocab"])
@pytest.mark.parametrize("workers", [3, -1])
def test_an_override_is_called_and_every_token_is_trained(hook, workers, tmp_path):
    calls, corpus = [], corpus_for(hook, tmp_path)
    model = small(cls=overriding(hook, lambda: calls.append(1)), workers=workers, **corpus)
    assert calls
    assert model.normalisers.any()
    assert purity(model.wv) == 1
    assert train(model, **corpus) == (90_000, 90_000)
    assert model.workers == workers


@pytest.mark.parametrize("hook", HOOKS)
def test_an_error_in_an_override_reaches_the_caller(hook, tmp_path):
    with pytest.raises(ZeroDivisionError):
        small(cls=overriding(hook, lambda: 1 / 0), workers=3, **corpus_for(hook, tmp_path))


def test_the_rate_that_an_override_gives_is_used():
    class Frozen(Word2Vec):
        def _get_next_alpha(self, epoch_progress, cur_epoch):
            return 0

    assert not small(TOPICS, cls=Frozen).normalisers.any()


def test_an_overridden_scan_gets_a_files_sentences(tmp_path):
    class Seeing(Word2Vec):
        def _scan_vocab(self, sentences, progress_per, trim_rule):
            self.seen = list(sentences)
            return super()._scan_vocab(self.seen, progress_per, trim_rule)

    assert small(cls=Seeing, corpus_file=write(tmp_path / "c", TOPICS)).seen == TOPICS


def test_a_job_can_be_trained_outside_train():
    model = small(TOPICS)
    assert model._do_train_job([["0.1", "1.1", "?"]], 0.1, None) == (2, 3)
