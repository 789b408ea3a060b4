"""Analogy and similarity scores, their files, and the intervals between two models."""

import gzip
import math
import tracemalloc

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from gensim_scaled import _ranking, compare, evaluate_analogies, evaluate_similarity


def keyed(words, vectors):
    wv = KeyedVectors(len(vectors[0]))
    wv.add_vectors(list(words), np.array(vectors, np.float32))
    return wv


def world(noise, seed=0, n_pairs=30, spellings=(str.lower,)):
    """Words "x3" and "y3" differ by one offset, give or take noise. Others fill the vocabulary."""
    rng = np.random.default_rng(seed)
    base, offset = rng.normal(size=(n_pairs, 20)), rng.normal(size=20)
    rows = {f"filler{i}": rng.normal(size=20) for i in range(700)}
    for spell in spellings:
        for i in range(n_pairs):
            rows[spell(f"xab{i}")] = base[i] + noise * rng.normal(size=20)
            rows[spell(f"yab{i}")] = base[i] + offset + noise * rng.normal(size=20)
    words = rng.permutation(list(rows)).tolist()
    return keyed(words, [rows[word] for word in words])


def lines(numbers):
    return [f"xab{i} yab{i} xab{j} yab{j}" for i in numbers for j in numbers if i != j]


QUESTIONS = [": cities", *lines(range(15)), "xab0 yab0 xab1 unknown", "xab0 yab0 xab1 yab0"]
QUESTIONS += [": gram1-plural", *lines(range(15, 30))]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "q.txt").write_text("\n".join(QUESTIONS) + "\n")
    return tmp_path / "q.txt"


CASINGS = (str.lower, str.upper, str.title, lambda word: word.title().swapcase())


@pytest.mark.parametrize("spellings", [CASINGS[:1], CASINGS[:2], CASINGS])
@pytest.mark.parametrize(
    "options",
    [{}, {"restrict_vocab": 500}, {"case_insensitive": False}, {"dummy4unknown": True}],
)
def test_the_same_questions_are_right_as_in_gensim(path, spellings, options, monkeypatch):
    monkeypatch.setattr(_ranking, "MAX_TERMS", 25)
    wv = world(0.6, spellings=spellings)
    accuracy, sections = wv.evaluate_word_analogies(str(path), **options)
    result = evaluate_analogies(wv, path, **options)
    assert 0 < result.total.accuracy == accuracy < 1
    solved = [q.words for q, rank in zip(result.questions, result.ranks, strict=True) if rank == 1]
    assert solved == [tuple(map(str.lower, each)) for each in sections[-1]["correct"]]
    assert [score.correct for score in result.sections.values()] == [
        len(section["correct"]) for section in sections[:-1]
    ]


def test_ranks_and_their_sums(path):
    wv = world(1.0)
    result = evaluate_analogies(wv, path)
    for question, rank in list(zip(result.questions, result.ranks, strict=True))[:50]:
        a, b, c, answer = question.words
        assert list(dict(wv.most_similar([b, c], [a], topn=999))).index(answer) + 1 == rank
    assert result.ranks[210:212].tolist() == [0, len(wv)]  # unknown; and among the given words
    assert (result.semantic, result.syntactic) == tuple(result.sections.values())
    assert (result.total.covered, result.total.questions) == (421, 422)
    assert result.total.coverage == 421 / 422
    assert result.total.mean_rank == result.ranks.sum() / 421 > 2


def test_vectors_that_are_all_alike_or_zero_solve_nothing(path):
    words = world(0).index_to_key
    for value in (0, 1):
        assert evaluate_analogies(keyed(words, np.full((760, 4), value)), path).total.correct == 0


def test_odd_models(path, tmp_path):
    nothing = evaluate_analogies(keyed("ab", np.eye(2)), path).total
    assert (math.isnan(nothing.accuracy), nothing.coverage) == (True, 0)
    wv = world(0.3)
    expected = evaluate_analogies(wv, path).total
    wv.vectors = np.asfortranarray(wv.vectors, np.float64)
    wv.vectors.flags.writeable = False
    assert evaluate_analogies(wv, path, restrict_vocab=None).total == expected
    (tmp_path / "ids").write_text("7 8 9 0")
    items = keyed([7, 8, 9, 0, 1], [[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1], [1, 0, 1]])
    assert evaluate_analogies(items, tmp_path / "ids").ranks.tolist() == [1]
    items.vectors[4, 0] = np.nan
    with pytest.raises(ValueError, match="vector of 1 is not finite"):
        evaluate_analogies(items, tmp_path / "ids")


def test_memory_does_not_follow_the_table(path):
    wv = world(0.3)
    wv.index_to_key += [f"more{i}" for i in range(200_000)]
    wv.vectors = np.pad(wv.vectors, ((0, 200_000), (0, 80)), "wrap")
    tracemalloc.start()
    evaluate_analogies(wv, path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < wv.vectors.nbytes / 10


CLEAN = "\n".join(QUESTIONS) + "\n"
SAVED_AS = {
    "tabs": CLEAN.replace(" ", "\t").replace("\n", "\t\t\n"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mac": CLEAN.replace("\n", "\r"),
    "loose": "# my own test set\n\n" + CLEAN.replace("\n", " \n\n ").replace(" y", "\u3000y"),
    "tight": CLEAN.replace(": ", ":").rstrip(),
    "q.gz": CLEAN,
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_files_as_people_save_them(path, name):
    data = SAVED_AS[name].encode()
    path.with_name(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    wv = world(0.6)
    clean, other = (evaluate_analogies(wv, each) for each in (path, path.with_name(name)))
    assert (other.questions, other.sections) == (clean.questions, clean.sections)


def test_no_header_phrases_and_hashtags(tmp_path):
    (tmp_path / "q").write_text("New York\tUSA\tParis\tFrance\n#a #b #c #d\n")
    result = evaluate_analogies(world(0), tmp_path / "q")
    assert [question.words[0] for question in result.questions] == ["New York", "#a"]
    assert (list(result.sections), result.semantic) == (["(no section)"], None)


@pytest.mark.parametrize(
    ("evaluate", "content", "cause"),
    [
        (evaluate_analogies, b": s\n\na b c\n", "line 3 of .*bad should be four words"),
        (evaluate_analogies, b"a b c d\na b c d e\n", "line 2 .* 'a b c d e'"),
        (evaluate_analogies, b"a,b,c,d\n", "line 1"),
        (evaluate_analogies, b"a b c d\ncaf\xe9 b c d\n", "line 2 .* not UTF-8"),
        (evaluate_analogies, "a b c d\n".encode("utf-16"), "line 1 .* not UTF-8"),
        (evaluate_analogies, b": s\n", "no analogy questions"),
        (evaluate_similarity, b"a b 1\na b high\n", "line 2 .* two words and a number"),
        (evaluate_similarity, b"a b n/a\n", "line 1"),
        (evaluate_similarity, b"a b 1,5\n", "line 1"),
        (evaluate_similarity, b"a b 1\na b nan\n", "line 2"),
        (evaluate_similarity, b"a b 1 2\n", "line 1"),
        (evaluate_similarity, b"", "no rated pairs"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, evaluate, content, cause):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        evaluate(world(0), tmp_path / "bad")


@pytest.mark.parametrize("name", ["wordsim353.tsv", "simlex999.txt"])
def test_similarity_is_gensims(name):
    wv = KeyedVectors.load_word2vec_format(datapath("lee_fasttext.vec"))
    pearson, spearman, unknown = wv.evaluate_word_pairs(datapath(name))
    result = evaluate_similarity(wv, datapath(name))
    assert (result.pearson, result.spearman, result.coverage) == pytest.approx(
        (pearson.statistic, spearman.statistic, 1 - unknown / 100), abs=1e-4
    )


def test_a_real_gain_is_significant_and_luck_seldom_is(path):
    poor, good = (evaluate_analogies(world(noise), path) for noise in (0.9, 0.3))
    gain = compare(poor, good)
    assert gain["accuracy"].estimate == pytest.approx(good.total.accuracy - poor.total.accuracy)
    assert 0 < gain["accuracy"].low < gain["accuracy"].estimate < gain["accuracy"].high
    assert (gain["mean_rank"].high < 0, gain["mean_rank"].items) == (True, 421)
    assert compare(poor, good, section="gram1-plural")["accuracy"].items == 210
    assert compare(poor, good, 0.5)["accuracy"].low > gain["accuracy"].low

    # Equally good models, whose errors differ word by word. Taking the questions to be
    # independent would call about a third of these differences real.
    clean, alarms = world(0), 0
    for seed in range(20):
        noises = np.random.default_rng(seed).normal(0, 0.6, (2, *clean.vectors.shape))
        twins = (keyed(clean.index_to_key, clean.vectors + noise) for noise in noises)
        alarms += compare(*(evaluate_analogies(wv, path) for wv in twins))["accuracy"].significant
    assert alarms <= 2


def test_comparing_similarity(path, tmp_path):
    truth = world(0)
    rated = [f"xab{i} yab{i % 7} {truth.similarity(f'xab{i}', f'yab{i % 7}')}" for i in range(30)]
    (tmp_path / "p").write_text("\n".join(["Word 1\tWord 2\tHuman (mean)", *rated, "a b 1"]))
    poor, good = (evaluate_similarity(world(noise), tmp_path / "p") for noise in (3, 0))
    (gain,) = compare(poor, good).values()
    assert (good.spearman, gain.estimate) == pytest.approx((1, 1 - poor.spearman))
    assert (gain.significant, gain.items) == (True, 30)
    with pytest.raises(ValueError, match="not from the same test set"):
        compare(poor, evaluate_analogies(truth, path))


def test_too_few_items_give_no_interval(tmp_path):
    (tmp_path / "q").write_text("\n".join(lines(range(3))))
    poor, good = (evaluate_analogies(world(noise), tmp_path / "q") for noise in (9, 0))
    gain = compare(poor, good)["accuracy"]
    assert (gain.estimate > 0, math.isnan(gain.low), gain.significant) == (True, True, False)
