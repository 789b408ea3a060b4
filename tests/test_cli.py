"""The `gensim-scaled` command."""

import gzip
import json
import os
import pty
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import COMMAND, as_text, assert_same_model, topical_text, wait_for, write

from gensim_scaled import Word2Vec, cli, evaluate_analogies

TEXT = topical_text(n_sentences=400)
QUICK = ["--workers", "1", "--vector-size", "8"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("corpus.txt"), TEXT)
    questions = [f"0.{i} 0.{j} 1.{i} 1.{j}" for i in range(10) for j in range(i)]
    Path("q.txt").write_text("\n".join([": [red]one\x1b[2J", *questions, ": gram", "a b c d"]))
    Path("p.txt").write_text("".join(f"0.0 {i % 2}.{i // 2} {-(i % 2)}\n" for i in range(20)))


@pytest.fixture
def command(capsys, monkeypatch):
    """Run a command line in this process; return its exit status, output and errors."""
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)

    def run(line, *more):
        status = 0
        try:
            cli.main([*line.split(), *more])
        except SystemExit as exit:
            status = exit.code
        except Exception:
            sys.excepthook(*sys.exc_info())
            status = 1
        return status, *capsys.readouterr()

    return run


def test_train_gives_pythons_model_from_files_folders_and_archives(command):
    Path("parts/b").mkdir(parents=True)
    write(Path("parts/a.txt"), TEXT[:100])
    Path("parts/b/c.gz").write_bytes(gzip.compress(as_text(TEXT[100:300]).strip().encode()))
    Path("parts/.DS_Store").write_bytes(b"\xff")
    write(Path("last"), TEXT[300:])
    status, output, errors = command(
        "train --hs 0 --sg parts last -o out --window 3 --seed 5", *QUICK
    )
    assert (status, output) == (0, "")
    assert errors.startswith("Wrote out: 40 words by 8")
    expected = Word2Vec(TEXT, sg=1, window=3, seed=5, workers=1, vector_size=8)
    assert_same_model(Word2Vec.load("out"), expected)
    assert sorted(path.name for path in Path().glob("*out*")) == ["out"]


@pytest.mark.parametrize(
    ("arguments", "binary"),
    [("v.txt", False), ("v.vec.gz", False), ("v.bin", True), ("v --format binary", True)],
)
def test_vector_files_hold_the_exact_vectors(command, arguments, binary):
    command(f"train corpus.txt -o {arguments}", *QUICK)
    wv = KeyedVectors.load_word2vec_format(arguments.split()[0], binary=binary)
    expected = Word2Vec(TEXT, workers=1, vector_size=8).wv
    np.testing.assert_array_equal(wv[expected.index_to_key], expected.vectors)


def test_the_flags_and_defaults_of_word2vec_standalone(command):
    flags = "-size 9 -window 2 -sample 1e-2 -hs 1 -negative 3 -threads 1 -iter 2 -min_count 4"
    _, output, _ = command(f"train -train ./corpus.txt {flags} -binary 1 -accuracy q.txt")
    settings = {"vector_size": 9, "window": 2, "sample": 1e-2, "hs": 1, "negative": 3, "epochs": 2}
    expected = Word2Vec(TEXT, workers=1, min_count=4, alpha=0.05, **settings)
    assert_same_model(Word2Vec.load("corpus.model"), expected)
    assert len(KeyedVectors.load_word2vec_format("corpus.model.bin", binary=True)) == 40
    assert "45 of 46" in output
    command(f"train -train corpus.txt {flags} -cbow 0 -output out")
    expected = Word2Vec(TEXT, workers=1, min_count=4, sg=1, **settings)
    np.testing.assert_array_equal(
        KeyedVectors.load_word2vec_format("out")["0.1"], expected.wv["0.1"]
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train absent.txt -o out", "'absent.txt' cannot be read"),
        ("train latin.txt -o out", "line 2 of latin.txt is not UTF-8"),
        ("train cut.gz -o out", "while reading cut.gz"),
        ("train empty.txt -o out", "had 0 words"),
        ("train corpus.txt -o out --min-count 9999", "min_count=9999 left none"),
        ("train corpus.txt -o absent/out", "there is no folder absent"),
        ("train corpus.txt -o .", ". is a folder"),
        ("train corpus.txt -o ./corpus.txt", "the corpus corpus.txt"),
        ("train . -o out", "inside"),
        ("train corpus.txt -o out --checkpoint out", "must be different"),
        ("train corpus.txt -o out --checkpoint q.txt", "not a checkpoint"),
        ("train corpus.txt -o out --resume", "no checkpoint out.checkpoint"),
        ("train corpus.txt -o out --accuracy p.txt", "line 1 of p.txt"),
        ("train corpus.txt -o out --window 0", "must be a whole number from 1"),
        ("train corpus.txt -o out --alpha nan", "--alpha"),
        ("train corpus.txt -o out --workers 0", "workers must be at least 1"),
        ("train corpus.txt -o out --negative 0", "needs --hs"),
        ("train corpus.txt -o out --sg -cbow 1", "contradict"),
        ("train corpus.txt", "--output"),
        ("train -o out", "name the corpus"),
        ("evaluate absent", "No such file"),
        ("evaluate q.txt", "q.txt is not a gensim model"),
        ("evaluate empty.txt", "empty.txt is not a gensim model"),
        ("evaluate out --pairs q.txt", "line 1 of q.txt"),
        ("run absent.py", "there is no script absent.py"),
        ("", "required"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(command, line, cause):
    Path("latin.txt").write_bytes(b"a b\ncaf\xe9\n")
    Path("cut.gz").write_bytes(gzip.compress(as_text(TEXT * 50).encode())[:-20])
    Path("empty.txt").touch()
    Path("out").write_text("an earlier result")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, output, errors = command(line)
    assert (status > 0, output, errors.count("\n")) == (True, "", 1)
    assert cause in errors
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_failed_write_keeps_the_earlier_file(command, monkeypatch):
    def half(wv, name, **options):
        Path(name).write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(KeyedVectors, "save_word2vec_format", half)
    Path("v.bin").write_text("whole")
    assert command("train corpus.txt -o v.bin")[0] == 1
    assert [path.read_text() for path in Path().glob("*v.bin*")] == ["whole"]


def test_evaluate_reads_every_format_and_compares(command):
    good, poor = (
        Word2Vec(TEXT, sg=1, workers=1, sample=0, alpha=a, min_alpha=0) for a in (0.025, 1e-9)
    )
    poor.to_gensim().save("poor")
    good.save("good", sep_limit=1)
    good.wv.save("good.kv")
    good.wv.save_word2vec_format("binary.gz", binary=True)
    good.wv.save_word2vec_format("text")
    good.wv.save_word2vec_format("glove", write_header=False)
    line = "evaluate poor good good.kv binary.gz text glove --analogies q.txt --pairs p.txt"
    first, *others = json.loads(command(line, "--json")[1])
    assert "difference" not in first["similarity"]["p.txt"]
    for record in others:
        scores, similarity = record["analogies"]["q.txt"], record["similarity"]["p.txt"]
        assert scores["total"] == vars(evaluate_analogies(good.wv, "q.txt").total)
        assert scores["syntactic"]["accuracy"] is None
        assert scores["difference"]["mean_rank"]["high"] < 0
        assert similarity["spearman"] > 0.8 > first["similarity"]["p.txt"]["spearman"]
    output = command(line)[1]
    assert r"[red]one\x1b[2J" in output
    assert f"{similarity['spearman']:.3f}" in output
    assert all(part in output for part in ("Semantic", "Difference from poor", "95% interval"))
    output = command("evaluate good")[1]
    assert all(part in output for part in ("0 of 19,544", "wordsim353.tsv", "simlex999.txt"))


def test_run_starts_a_script_as_python_does():
    Path("job").mkdir()
    Path("job/helper.py").write_text("from gensim.models.word2vec import Word2Vec")
    Path("job/main.py").write_text(
        "import sys, pickle, helper\n"
        "class Mine(helper.Word2Vec): pass\n"
        "model = pickle.loads(pickle.dumps(Mine(corpus_file='corpus.txt')))\n"
        "print(__name__, sys.argv, model.objective)\n"
        "sys.exit(3)\n"
    )
    line = [*COMMAND, "run", "job/main.py", "-m", "--help", "--", "x"]
    result = subprocess.run(line, capture_output=True, text=True)
    assert result.stdout == "__main__ ['job/main.py', '-m', '--help', '--', 'x'] scaled\n"
    assert result.returncode == 3


def test_run_takes_a_module():
    script = ["gensim.scripts.word2vec_standalone", "-train", "corpus.txt"]
    subprocess.run([*COMMAND, "run", "-m", *script], check=True, capture_output=True)
    assert Word2Vec.load("corpus.model").objective == "scaled"


def test_a_killed_run_resumes_and_shows_its_bar_on_a_terminal():
    write(Path("corpus.txt"), TEXT * 20)
    line = [*COMMAND, "train", "corpus.txt", "-o", "out", "--epochs", "40", *QUICK]
    with subprocess.Popen([*line, "--checkpoint-every", "0"]) as process:
        wait_for(Path("out.checkpoint"))
        time.sleep(0.05)
        process.kill()
    assert not Path("out").exists()
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    subprocess.run([*line, "--resume"], stderr=terminal, check=True)
    shown = os.read(screen, 1 << 16).decode()
    assert "Resuming from out.checkpoint" in shown
    assert "words/s" in shown
    assert_same_model(
        Word2Vec.load("out"), Word2Vec(TEXT * 20, epochs=40, workers=1, vector_size=8)
    )
    assert not Path("out.checkpoint").exists()
