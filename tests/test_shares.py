"""However a corpus is laid out, its shares hold each token once."""

import gzip
import random
from collections import Counter

import pytest
from gensim.models.word2vec import PathLineSentences
from helpers import as_text, assert_same_model, random_text, small, write

from gensim_scaled import _corpus_file, _shares
from gensim_scaled._corpus_file import TextFiles, as_text_files
from gensim_scaled._shares import share_of


def tokens(corpus):
    return [word for sentence in corpus for word in sentence]


@pytest.mark.parametrize("seed", range(40))
def test_shares_hold_each_token_once(seed, tmp_path, monkeypatch):
    rng, words = random.Random(seed), []
    monkeypatch.setattr(_corpus_file, "BLOCK_BYTES", rng.choice([5, 200]))
    monkeypatch.setattr(_shares, "LOOK_AHEAD", rng.choice([4, 50, 1 << 20]))
    for file in range(rng.randint(1, 6)):
        own = [f"词{file}.{i}" for i in range(rng.choice([0, 1, 30, 400]))]
        spaces = rng.choice([" ", "\n", "   \n", "\u3000 \t\r\n"])
        text = rng.choice(["", "\ufeff"]) + "".join(word + rng.choice(spaces) for word in own)
        data = text.rstrip(rng.choice(["", spaces])).encode()
        suffix = rng.choice(["", ".gz"])
        (tmp_path / f"{file}{suffix}").write_bytes(gzip.compress(data) if suffix else data)
        words += own
    corpus, count = TextFiles(tmp_path), rng.choice([2, 3, 16])
    assert tokens(corpus) == words
    assert Counter(tokens(s for i in range(count) for s in share_of(corpus, i, count))) == Counter(
        words
    )


def test_borders_never_run_backwards(tmp_path, monkeypatch):
    monkeypatch.setattr(_shares, "LOOK_AHEAD", 3)
    (path := tmp_path / "c").write_bytes(data := b"aaaaaaa b\nc d e f\ngggg h i jjjj k")
    borders = [_shares.border(str(path), offset) for offset in range(len(data) + 1)]
    assert borders == sorted(borders)
    assert all(data[cut - 1 : cut].isspace() for cut in borders if 0 < cut < len(data))


@pytest.mark.parametrize(
    ("suffix", "lengths"),
    [("", [9000]), ("", [10, 8000, 0, 990]), (".gz", [9000]), (".gz", [6000, *[250] * 12])],
)
def test_shares_are_about_even(suffix, lengths, tmp_path, monkeypatch):
    monkeypatch.setattr(_corpus_file, "BLOCK_BYTES", 2000)
    for file, length in enumerate(lengths):
        data = as_text(random_text(length, 10, seed=file)).encode()
        (tmp_path / f"{file}{suffix}").write_bytes(gzip.compress(data) if suffix else data)
    sizes = [len(tokens(share_of(TextFiles(tmp_path), i, 4))) for i in range(4)]
    assert max(sizes) < 1.25 * 90_000 / 4


def test_a_folder_a_list_and_gensims_reader_give_the_model_of_their_sentences(tmp_path):
    text = random_text()
    names = [write(tmp_path / "a", text[:20]), write(tmp_path / "b", text[20:])]
    assert as_text_files(PathLineSentences(str(tmp_path))).names == list(map(str, names))
    for corpus in ({"corpus_file": tmp_path}, {"corpus_file": names}):
        assert_same_model(small(**corpus), small(text))
    assert_same_model(small(PathLineSentences(str(tmp_path))), small(text))
    names[1].write_bytes(b"a\nb \xff\n")
    with pytest.raises(UnicodeDecodeError, match=r"line 2 of .*/b is not UTF-8"):
        small(corpus_file=tmp_path)
