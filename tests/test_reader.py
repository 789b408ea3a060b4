"""The native reader must split text exactly as Python and gensim's LineSentence do."""

import bz2
import collections
import gzip
import http.server
import io
import itertools
import lzma
import os
import random
import sys
import threading
from collections import Counter

import numpy as np
import pytest
from gensim.models.word2vec import LineSentence
from helpers import as_text, assert_same_model, prepared, random_text, small, train, write

from gensim_scaled import _corpus_file
from gensim_scaled._cluster import Cluster
from gensim_scaled._corpus_file import TextFiles
from gensim_scaled._counting import count_words
from gensim_scaled._native import text

SPACES = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
# Characters next to the spaces in their encodings, which a careless reader would take for them.
NEAR_MISSES = list(
    "\0\x08\x0e\x1b!\x84\x86\xa1\u1681\u200b\u2027\u202a\u2030\u2060\u3001\u4000\ufeff"
)
LETTERS = list("ab\xe9\u4e2d\U0001f600")


def awkward_text(rng):
    words = [
        "".join(rng.choices(LETTERS * 3 + NEAR_MISSES, k=rng.choice([1, 2, 3, 7, 8, 11, 12, 70])))
        for _ in range(rng.randrange(1, 60))
    ]
    gaps = [" "] * 20 + ["\n"] * rng.randrange(5) + SPACES
    pieces = (
        rng.choice(words) + "".join(rng.choices(gaps, k=rng.choice([0, 1, 1, 1, 2, 70])))
        for _ in range(rng.randrange(300))
    )
    return "a" + "".join(pieces)


def native_sentences(path, words):
    encoder = text.Encoder(text.Lexicon(words))
    sentences = [[]]
    for block in TextFiles(path).blocks():
        for number in encoder.encode(block).tolist():
            if number == -1:
                sentences.append([])
            else:
                sentences[-1].append(words[number] if number >= 0 else None)
    assert sentences.pop() == []
    return sentences


def check_reads_like_gensim(path, data, workers):
    path.write_bytes(data)
    expected = list(LineSentence(io.BytesIO(data)))
    counts = Counter(itertools.chain.from_iterable(expected))
    raw, n_words, n_sentences = count_words(TextFiles(path), workers, 10_000, Cluster())
    assert list(raw.items()) == list(counts.items())
    assert (n_words, n_sentences) == (counts.total(), len(expected))
    assert list(TextFiles(path)) == expected
    known = list(counts)[::2]
    masked = set(known)
    assert native_sentences(path, known) == [
        [word if word in masked else None for word in words] for words in expected
    ]


@pytest.mark.parametrize("seed", range(8))
def test_awkward_text_is_split_as_python_splits_it(seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    for _ in range(40):
        monkeypatch.setattr(_corpus_file, "BLOCK_BYTES", rng.choice([1, 7, 64, 1000, 1 << 18]))
        check_reads_like_gensim(tmp_path / "c", awkward_text(rng).encode(), rng.randint(1, 3))


@pytest.mark.parametrize("seed", range(4))
def test_damaged_text_is_refused_exactly_when_python_refuses_it(seed, tmp_path):
    rng, path, n_refused = random.Random(seed), tmp_path / "c", 0
    for _ in range(60):
        clean = awkward_text(rng)
        data = bytearray(clean.encode())
        data[rng.randrange(len(data))] = rng.choice(b"\x80\x85\xa0\xc2\xe2\xe3\xff a")
        try:
            data.decode()
        except UnicodeDecodeError as error:
            n_refused += 1
            path.write_bytes(data)
            where = f"line {data.count(b'\n', 0, error.start) + 1} of {path} "
            with pytest.raises(UnicodeDecodeError, match=where):
                count_words(TextFiles(path), 2, 10_000, Cluster())
            with pytest.raises(UnicodeDecodeError):
                native_sentences(path, clean.split())
        else:
            check_reads_like_gensim(path, bytes(data), 2)
    assert n_refused > 20


@pytest.mark.parametrize("n_tokens", [9_999, 10_000, 10_001, 20_000, 123_456])
@pytest.mark.parametrize("space", [" ", "\u3000"])
def test_long_lines_are_cut_every_ten_thousand_tokens(n_tokens, space, tmp_path, monkeypatch):
    monkeypatch.setattr(_corpus_file, "BLOCK_BYTES", 30_000)
    line = random_text(1, n_tokens, n_words=50_000)
    check_reads_like_gensim(tmp_path / "c", as_text([["a"], *line, *line], space).encode(), 3)


def test_a_file_of_one_line_is_read_in_bounded_blocks(tmp_path):
    (tmp_path / "c").write_text("some words " * 1_000_000)
    sizes = [len(block) for block in TextFiles(tmp_path / "c").blocks()]
    assert sum(sizes) == 11_000_000
    assert max(sizes) < 2 * _corpus_file.BLOCK_BYTES


def test_text_with_no_spaces_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(_corpus_file, "MAX_SENTENCE_BYTES", 1 << 20)
    (tmp_path / "c").write_bytes(b"x" * (5 << 20))
    with pytest.raises(ValueError, match="sentence of more than 1 MiB"):
        small(corpus_file=tmp_path / "c")


def test_counts_pass_32_bits():
    counts, _ = text.tally(np.array([0, 0, -1], np.int32), np.array([2**32 - 1]), 1)
    assert counts[0] == 2**32 + 1


SENTENCES = random_text(9000, 12, n_words=500)  # several blocks, and several batches
CLEAN = as_text(SENTENCES).encode()
SAVED_AS = {
    "clean.txt": CLEAN,
    "windows.txt": b"\xef\xbb\xbf" + as_text(SENTENCES, newline="\r\n").encode(),
    "tabs.txt": as_text(SENTENCES, "\t").encode(),
    "wide-spaces.txt": as_text(SENTENCES, "\xa0\u3000").encode(),
    "blank-lines.txt": b"\n" + as_text(SENTENCES, newline=" \n\n \n").encode(),
    "no-final-newline.txt": CLEAN.rstrip(),
    "c.gz": gzip.compress(CLEAN),
    "c.bz2": bz2.compress(CLEAN),
    "c.xz": lzma.compress(CLEAN, preset=0),
}


@pytest.fixture(scope="module")
def from_list():
    return small(SENTENCES)


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_gives_the_model_that_its_sentences_give(name, tmp_path, from_list):
    (tmp_path / name).write_bytes(SAVED_AS[name])
    assert_same_model(small(corpus_file=tmp_path / name), from_list)
    assert_same_model(small(LineSentence(tmp_path / name)), from_list)


def test_a_url_gives_the_same_model(from_list):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(SAVED_AS["c.gz"])))
            self.end_headers()
            self.wfile.write(SAVED_AS["c.gz"])

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            model = small(corpus_file=f"http://127.0.0.1:{server.server_port}/c.gz")
        finally:
            server.shutdown()
    assert_same_model(model, from_list)


def test_line_sentence_options_are_honoured(tmp_path):
    path = write(tmp_path / "c", random_text(20, 12))
    assert small(LineSentence(path, limit=5)).corpus_count == 5
    assert small(LineSentence(path, max_sentence_length=4)).corpus_count == 60


@pytest.mark.parametrize("workers", [1, 2, 5, -1])
@pytest.mark.parametrize("newline", ["\n", " "])
def test_every_token_is_trained_once(workers, newline, tmp_path):
    (tmp_path / "c").write_text(as_text(SENTENCES * 3, newline=newline))
    model = small(workers=workers)
    model.build_vocab(corpus_file=tmp_path / "c")
    assert train(model, corpus_file=tmp_path / "c") == (324_000, 324_000)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_other_encodings_are_refused_in_training_too(encoding, tmp_path):
    (tmp_path / "c").write_text("caf\xe9 w1 w2\n", encoding)
    with pytest.raises(UnicodeDecodeError, match=r"line 1 of .* is not UTF-8"):
        train(prepared(SENTENCES), corpus_file=tmp_path / "c")


def test_unreadable_files_are_refused(tmp_path):
    (tmp_path / "false.gz").write_text("plain text")
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "pipe")
    causes = {"absent": "No such", "empty": "no files", "pipe": "regular file", "false.gz": "gzip"}
    for name, cause in causes.items():
        with pytest.raises(TypeError, match=cause):
            small(corpus_file=tmp_path / name)


def test_a_truncated_archive_is_an_error(tmp_path):
    (tmp_path / "c.gz").write_bytes(SAVED_AS["c.gz"][:-100])
    with pytest.raises(EOFError):
        small(corpus_file=tmp_path / "c.gz")


@pytest.mark.parametrize("seed", range(12))
def test_pythons_tokens_get_the_rows_that_a_dict_gives(seed):
    """These letters are stored in 1, 2 and 4 bytes, and some share their bytes with others."""
    rng = random.Random(seed)
    alphabets = ["a\0", "a\0é", "a\0\u6161\u6100\ud800", "a\U00016161\0"]
    words = ["".join(rng.choices(rng.choice(alphabets), k=rng.randrange(14))) for _ in range(3000)]
    others = [7, b"a", ("a",), np.str_("aa"), collections.UserString("a"), None]
    known = rng.sample(words, 1500) + others * (seed % 3 == 0)
    rng.shuffle(known)
    rows = {word: row for row, word in enumerate(known)}
    sentences = [rng.choices(words + others, k=rng.choice([0, 3, 2500])) for _ in range(9)]
    batches = list(text.batch_sentences(sentences, text.Index(rows, len(known)), 1500))
    found = np.concatenate([batch.stream() for batch in batches])
    assert all((b.n_sentences, b.longest) == text.measure(b.stream()) for b in batches)
    unknown, end = next(text.batch_sentences([["?"]], text.Index({}, 0), 9)).stream()
    expected = [[rows.get(word, unknown) for word in each] + [end] for each in sentences]
    assert found.tolist() == [row for each in expected for row in each]
