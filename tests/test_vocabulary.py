"""The vocabulary and its tables must equal gensim's."""

import gensim.models
import numpy as np
import pytest
from gensim.utils import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
from helpers import prepared, random_text, small, train, write

TEXT = random_text(300, 12, n_words=900)
MORE = random_text(200, 12, n_words=1500, seed=1)


def assert_same_vocabulary(ours, theirs):
    for name in ("corpus_count", "corpus_total_words", "effective_min_count", "raw_vocab"):
        assert getattr(ours, name) == getattr(theirs, name)
    assert ours.wv.index_to_key == theirs.wv.index_to_key
    assert ours.wv.key_to_index == theirs.wv.key_to_index
    assert vars(ours.wv).keys() == vars(theirs.wv).keys()
    assert ours.wv.expandos.keys() == theirs.wv.expandos.keys()
    for name, values in theirs.wv.expandos.items():
        assert ours.wv.expandos[name].dtype == values.dtype
        np.testing.assert_equal(list(ours.wv.expandos[name]), list(values))
    np.testing.assert_allclose(ours.cum_table, theirs.cum_table, atol=1, rtol=0)
    events = [[event["event"] for event in model.lifecycle_events] for model in (ours, theirs)]
    assert events[0] == events[1]


def both(**options):
    return small(**options), small(cls=gensim.models.Word2Vec, **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_count": 0},
        {"min_count": 3, "sample": 1e-3},
        {"sample": 20},
        {"sorted_vocab": 0},
        {"null_word": 1, "sample": 1e-2},
        {"hs": 1, "min_count": 2},
        {"ns_exponent": -0.5},
        {"ns_exponent": 0},
        {"max_final_vocab": 50},
        {"max_final_vocab": 5000},
        {"max_vocab_size": 120},
    ],
    ids=str,
)
@pytest.mark.parametrize("from_file", [False, True])
def test_building_and_updating_match_gensim(options, from_file, tmp_path):
    models = both(workers=3, **options)
    for update, sentences in [(False, TEXT), (True, MORE)]:
        file = str(write(tmp_path / "c", sentences))
        corpus = {"corpus_file": file} if from_file else {"corpus_iterable": sentences}
        for model in models:
            model.build_vocab(**corpus, update=update, keep_raw_vocab=True)
        assert_same_vocabulary(*models)


def test_trim_rule_matches_gensim():
    def rule(word, count, min_count):
        return {"1": RULE_KEEP, "2": RULE_DISCARD}.get(word[-1], RULE_DEFAULT)

    models = both(min_count=4)
    for model in models:
        model.build_vocab(TEXT, trim_rule=rule)
    assert_same_vocabulary(*models)


def test_a_dry_run_reports_as_gensim_does_and_changes_nothing():
    ours, theirs = both()
    reports = []
    for model in (ours, theirs):
        model.scan_vocab(TEXT)
        reports.append(model.prepare_vocab(dry_run=True, min_count=3, sample=1e-2))
    assert reports[0] == reports[1]
    assert (len(ours.wv), ours.min_count, ours.sample) == (0, 1, 0)


def test_fractional_counts_match_gensim():
    models = both(sample=1e-2)
    for model in models:
        model.build_vocab_from_freq({"a": 1.5, "b": 70.25, "c": 9.5, "d": 0.5})
    assert_same_vocabulary(*models)


@pytest.mark.parametrize("hs", [0, 1])
def test_integer_tokens_are_keys_and_never_rows(hs):
    def numbered(sentences):
        return [[int(word[1:]) for word in words] for words in sentences]

    by_number, by_name = prepared(numbered(TEXT), hs=hs), prepared(TEXT, hs=hs)
    for model, sentences in [(by_number, numbered(MORE)), (by_name, MORE)]:
        model.build_vocab(sentences, update=True)
        train(model, sentences)
    assert by_number.wv.index_to_key == numbered([by_name.wv.index_to_key])[0]
    np.testing.assert_array_equal(by_number.cum_table, by_name.cum_table)
    np.testing.assert_array_equal(by_number.wv.vectors, by_name.wv.vectors)


def test_tokens_are_matched_as_dictionary_keys():
    tokens = [1, "1", b"1", (1,), 2.5]
    model = prepared([tokens])
    assert len(model.wv) == 5
    assert train(model, [(*tokens, np.int64(1), np.str_("1"), "unknown")]) == (7, 8)
