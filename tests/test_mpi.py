"""Real jobs, started by mpiexec."""

import gzip
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, MODES, as_text, purity, small, topical_text, weights, write

from gensim_scaled import Word2Vec, _cluster, _tuning

MPIEXEC = shutil.which("mpiexec", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
TEXT = topical_text(n_topics=8, per_topic=30, n_sentences=3000, skew=1)
PRELUDE = f"""
import pickle, sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
from helpers import *
from mpi4py import MPI
from gensim_scaled import SAT, Checkpoint, _corpus_file, _exchange, _mpi
rank, results = MPI.COMM_WORLD.rank, {{}}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    write(Path("corpus.txt"), TEXT)


def mpiexec(n_ranks, *line):
    line = [MPIEXEC, "-n", str(n_ranks), *line]
    return subprocess.run(line, capture_output=True, text=True, timeout=240)


def script(code):
    ending = "\nopen(f'results-{rank}', 'wb').write(pickle.dumps(results))"
    Path("job.py").write_text(PRELUDE + textwrap.dedent(code) + ending)
    return sys.executable, "job.py"


def results_of(n_ranks, code):
    job = mpiexec(n_ranks, *script(code))
    assert job.returncode == 0, job.stderr
    return [pickle.loads(Path(f"results-{rank}").read_bytes()) for rank in range(n_ranks)]


def test_every_layout_gives_one_processs_vocabulary_and_trains_each_token_once():
    Path("mixed").mkdir()
    write(Path("mixed/a"), TEXT[:7])
    Path("mixed/b.gz").write_bytes(gzip.compress(as_text(TEXT[7:2000]).encode()))
    Path("mixed/c").touch()
    write(Path("mixed/d"), TEXT[2000:])
    write(Path("line"), [[word for each in TEXT for word in each]])
    write(Path("tiny"), TEXT[:1])
    ranks = results_of(
        3,
        """
        _corpus_file.BLOCK_BYTES, _exchange.CHUNK_BYTES = 5000, 1000
        sys.modules["gensim_scaled._shares"].LOOK_AHEAD = 100
        for name in ("corpus.txt", "mixed", "line", "tiny"):
            model = small(mpi=True, sg=1, seed=None, workers=5 if name == "mixed" else 1)
            model.build_vocab(corpus_file=name)
            results[name] = train(model, corpus_file=name, epochs=2), model
        """,
    )
    for name, (counts, model) in ranks[0].items():
        alone = small(corpus_file=name, epochs=1)
        assert model.wv.index_to_key == alone.wv.index_to_key
        np.testing.assert_equal(model.wv.expandos, alone.wv.expandos)
        assert counts == (2 * alone.corpus_total_words,) * 2
        assert name == "tiny" or purity(model.wv) > 0.97
        assert model.mpi is False
        for other in ranks[1:]:
            assert other[name][0] == counts
            np.testing.assert_equal(weights(other[name][1]), weights(model))


def test_every_mode_learns_as_one_process_does_with_and_without_overlap():
    ranks = results_of(
        4,
        """
        text = [line.split() for line in open("corpus.txt")]
        for overlap in (False, True):
            _mpi.cluster_of(True).spans_hosts = overlap
            for mode, options in MODES.items():
                results[mode, overlap] = small(text, mpi=True, compute_loss=True, **options)
        results["sat"] = small(text, cls=SAT, lexicon={"0.0": [["a"], ["b"]]}, mpi=True)
        """,
    )
    assert purity(ranks[3].pop("sat").wv) > 0.97
    for mode, options in MODES.items():
        alone = small(TEXT, compute_loss=True, **options)
        for overlap in (False, True):
            model, other = ranks[0][mode, overlap], ranks[3][mode, overlap]
            np.testing.assert_equal(weights(other), weights(model))
            assert purity(model.wv) > purity(alone.wv) - 0.03
            assert other.running_training_loss == model.running_training_loss
            assert model.running_training_loss == pytest.approx(
                alone.running_training_loss, rel=0.2
            )
            assert model.min_alpha_yet_reached == pytest.approx(0.0001)


def test_rank_0_runs_callbacks_steers_and_saves():
    first, second = results_of(
        2,
        """
        def after_epoch(model):
            results["losses"].append(model.get_latest_training_loss())
            model.wv.vectors[0], model.wv.vectors_lockf = 7, np.arange(len(model.wv)) > 0
            model.alpha /= 2

        results["losses"], callbacks = [], [Callback(on_epoch_end=after_epoch)]
        options = {"mpi": MPI.COMM_WORLD, "compute_loss": True, "callbacks": callbacks}
        model = small(corpus_file="corpus.txt", **options)
        model.save(f"model-{model.mpi_rank}")
        results["model"] = model
        """,
    )
    assert second["losses"] == []
    assert 0 < first["losses"][0] < first["losses"][1] == second["model"].running_training_loss
    assert (second["model"].alpha, set(second["model"].wv.vectors[0])) == (0.0125, {7})
    assert [path.name for path in Path().glob("model*")] == ["model-0"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("small(corpus_file='bad.txt', mpi=True)", "line 3001 of bad.txt.*on MPI rank 1 of 2"),
        (
            "try: small(TEXT, mpi=True, callbacks=[Callback(on_epoch_end=lambda _: 1 / 0)])\n"
            "except ZeroDivisionError: pass",
            "ZeroDivisionError.*on MPI rank 0",
        ),
        ("small(TEXT, mpi=True, window=1 + rank)", "the ranks differ"),
        (
            "model = prepared(TEXT, mpi=True)\nif rank: train(model, TEXT)",
            "must make the same calls",
        ),
    ],
)
def test_a_fault_on_one_rank_ends_the_job(code, cause):
    Path("bad.txt").write_bytes(as_text(TEXT).encode() + b"\xff")
    job = mpiexec(2, *script("TEXT = random_text()\n" + code))
    assert job.returncode
    assert re.search(cause, job.stderr, re.DOTALL), job.stderr


def test_a_killed_rank_ends_the_job_and_fewer_ranks_resume_it():
    line = [*COMMAND, "train", "corpus.txt", "-o", "out", "--sg", "--sample", "0", "-v"]
    job = mpiexec(
        3,
        *script(
            f"""
            import os
            from gensim_scaled import cli
            if rank == 1:
                plain = _exchange.Exchange.advance
                def advance(self):
                    if self.epoch.number == 1 and self.epoch.done() > 0.4:
                        os.kill(os.getpid(), {signal.SIGKILL})
                    plain(self)
                _exchange.Exchange.advance = advance
            cli.main({[*line[len(COMMAND) :], "--checkpoint-every", "0"]})
            """
        ),
    )
    assert (job.returncode != 0, Path("out").exists()) == (True, False)
    assert "Killed" in job.stdout + job.stderr
    shutil.copy("out.checkpoint", "copy")
    alone = subprocess.run([*line, "--checkpoint", "copy"], capture_output=True, text=True)
    for job in (alone, mpiexec(2, *line)):
        assert job.returncode == 0, job.stderr
        assert re.search(r"resuming at epoch 1, after 1\d{4} ", job.stderr)
        assert re.findall(r"EPOCH (\d): training on 45000 raw words \(45000", job.stderr) == [
            *"1234"
        ]
        assert job.stderr.count("Wrote out") == 1
        assert purity(Word2Vec.load("out").wv) > 0.97


def test_the_command_names_a_fault_once():
    job = mpiexec(2, *COMMAND, "train", "absent.txt", "-o", "out")
    assert (job.returncode, job.stderr.count("'absent.txt' cannot be read")) == (1, 1)
    assert "Traceback" not in job.stderr


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "mpi4py", None)
    with pytest.raises(ImportError, match=r"install gensim-scaled\[mpi\]"):
        _cluster.join(True)


def test_large_changes_that_agree_are_averaged_and_others_added():
    # Four ranks' changes of length 0.1: alike and large, at right angles, and alike but small.
    squares, squared_sums = np.float32([0.04] * 3), np.float32([0.16, 0.04, 0.16])
    factors = _tuning.merge_factors(squares, squared_sums, np.array([100, 100, 1.0]))
    np.testing.assert_allclose(factors, [0.25, 1, 1])


def test_the_example():
    job = mpiexec(
        2, sys.executable, Path(__file__).parents[1] / "examples/cluster.py", "corpus.txt", "out"
    )
    assert job.stdout == "Trained 240 vectors on 45,000 words\n"
    assert purity(Word2Vec.load("out").wv) > 0.97
