"""However a corpus is laid out, its shares hold each token once."""

import gzip
import random
from collections import Counter

import pytest
from gensim.models.word2vec import PathLineSentences
from helpers import as_text, assert_same_model, random_text, small, write

from gensim_scaled import _corpus_file, _reading, _shares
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


@pytest.mark.parametrize("seed", range(30))
def test_workers_that_read_for_themselves_find_the_same_sentences(seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(_corpus_file, "BLOCK_BYTES", rng.choice([5, 200]))
    for file in range(n_files := rng.choice([1, 3, 40])):
        text = as_text(random_text(600 // n_files, 8, n_words=900, seed=file))
        data = (
            rng.choice(["", "\ufeff"]) + text.replace("\n", rng.choice(["\n", "\r\n\n"]))
        ).encode()
        data = data.rstrip(rng.choice([b"", b"\r\n"]))
        suffix = rng.choice(["", ".gz"]) if n_files == 40 else ""
        (tmp_path / f"{file}{suffix}").write_bytes(gzip.compress(data) if suffix else data)
    corpus, workers, found = TextFiles(tmp_path), rng.choice([2, 5]), []
    monkeypatch.delattr(_reading, "share_out")
    _reading.read_together(corpus, found.extend, workers)
    lines = b"\n".join(block.text for block in sorted(found)).decode().splitlines()
    assert [line.split() for line in lines if line] == list(corpus)
    model = small(corpus_file=tmp_path, workers=workers)
    assert (model.corpus_count, model.corpus_total_words) == (600, 4800)
    assert model.wv.index_to_key == small(list(corpus)).wv.index_to_key


def test_an_archive_or_one_long_line_has_a_single_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(_corpus_file, "BLOCK_BYTES", 200)
    data = as_text(random_text(600)).encode()
    (tmp_path / "lines").write_bytes(data)
    (tmp_path / "line").write_bytes(data.replace(b"\n", b" "))
    (tmp_path / "lines.gz").write_bytes(gzip.compress(data))
    assert len(_reading.pieces(TextFiles(tmp_path / "lines"), 2)) > 8
    assert _reading.pieces(TextFiles(tmp_path / "line"), 2) is None
    assert _reading.pieces(TextFiles(tmp_path / "lines.gz"), 2) is None


def test_a_bad_line_stops_workers_that_read_for_themselves(tmp_path, monkeypatch):
    monkeypatch.setattr(_corpus_file, "BLOCK_BYTES", 200)
    data = as_text(random_text(300)).encode()
    (path := tmp_path / "c").write_bytes(data + b"\xff\n" + data)
    with pytest.raises(UnicodeDecodeError, match="line 301 of"):
        small(corpus_file=path, workers=3)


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
