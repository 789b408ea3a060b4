"""The examples and benchmarks run as their docs say."""

import re
import subprocess
import sys
from pathlib import Path

from gensim.test.utils import datapath
from helpers import topical_text, write

ROOT = Path(__file__).parents[1]


def run(script, *arguments):
    return subprocess.run(
        [sys.executable, ROOT / script, *arguments], capture_output=True, text=True
    )


def test_the_example_on_its_own_text():
    output = run("examples/side_by_side.py").stdout
    assert len(re.findall(r"moon: (\w+, ){5}\w+", output)) == 2
    assert "times as fast" in output


def test_the_example_on_a_named_corpus():
    output = run(
        "examples/side_by_side.py", datapath("lee_background.cor"), "--words", "the", "zzz"
    ).stdout
    assert output.count("zzz: is not in the vocabulary") == output.count("  the: ") == 2
    failure = run("examples/side_by_side.py", "absent.txt")
    assert failure.returncode == 1
    assert "'absent.txt' cannot be read" in failure.stderr


def test_the_benchmark_prints_both_tables():
    corpus = datapath("lee_background.cor")
    output = run("benchmarks/compare.py", corpus, "--settings", "cbow", "--rounds", "1").stdout
    rows = [line.split(" | ")[1] for line in output.splitlines() if line.startswith("| cbow")]
    assert rows == ["1", "2", "gensim", "Ours, workers=1", "Ours, workers=2"]
    assert "Times gensim's speed" in output
    assert "Mean rank | wordsim353" in output


def test_the_graph_example_finds_the_communities():
    assert int(re.search(r"(\d+)% of nodes", run("examples/graph.py").stdout)[1]) >= 95


def test_the_callback_example_reports_a_falling_loss(tmp_path):
    output = run("examples/callbacks.py", "--checkpoint", tmp_path / "state").stdout
    losses = [int(loss.replace(",", "")) for loss in re.findall(r"loss ([\d,]+),", output)]
    assert (len(losses), list(tmp_path.iterdir())) == (5, [])
    assert losses == sorted(losses, reverse=True)


def test_the_chinese_example_segments_raw_text(tmp_path):
    lines = [f"我们明天去{city}旅游。" for city in ("北京", "上海")]
    lines += [f"孩子喜欢吃{fruit}和蛋糕、面包。" for fruit in ("苹果", "香蕉")]
    (path := tmp_path / "raw.txt").write_text("\n".join(lines * 2000), "gb18030")
    output = run(
        "examples/chinese.py", path, "--encoding", "gb18030", "--words", "北京", "。"
    ).stdout
    assert output.startswith("北京: 上海 ")
    assert "。: (not in the vocabulary)" in output
    assert "name its --encoding" in run("examples/chinese.py", path).stderr


def test_the_papers_experiments_write_tables_and_keep_their_runs(tmp_path):
    corpus = write(tmp_path / "corpus.txt", topical_text(n_sentences=200))
    (hownet := tmp_path / "hownet").write_text("0.0 2 1 a 1 b\n")
    questions = [f"0.{i} 0.{j} 1.{i} 1.{j}" for i in range(9) for j in range(i)]
    (analogies := tmp_path / "q").write_text("\n".join([": city-in-state", *questions]))
    line = ["--english", corpus, "--english-analogies", analogies, "--english-epochs", "2"]
    line += ["--chinese", corpus, "--chinese-analogies", analogies, "--hownet", hownet]
    line += ["--seeds", "2", "--output", tmp_path]
    first = run("examples/paper", *line)
    assert first.stderr.count("Training") == 7 + 8 + 8, first.stderr
    tables = (tmp_path / "tables.md").read_text("utf-8")
    assert re.findall("### (.*)", tables) == [
        "English",
        *(f"Chinese, min_count={n}" for n in (50, 5)),
    ]
    assert (tables.count("| SAT "), tables.count("| gensim "), tables.count("City")) == (6, 9, 6)
    assert (tmp_path / "accuracy.png").read_bytes().startswith(b"\x89PNG")
    second = run("examples/paper", *line, "--sat-alpha", "0.01")
    assert re.findall(r"Training corpus-(\w+)", second.stderr) == ["sat", "sat"]
    assert "absent is not a file" in run("examples/paper", "--english", "absent").stderr


def test_the_grid_names_its_worst_cell():
    only = ["--only", "cbow, hs and", "gzip", "ints", "sg, 30 words", "build_vocab, list", "load"]
    output = run("benchmarks/grid.py", datapath("lee_background.cor"), *only, "--seconds", "0.01")
    rows = re.findall(r"\| ([^|]+) \| [\d.]+ \| [\d.]+ \| [\d.]+ \| \d+ \|", output.stdout)
    assert len(rows) == 6, output.stderr
    assert output.stdout.rpartition("aim: ")[2].strip() in rows


def test_the_quality_table_and_the_limits_run_on_a_small_corpus(tmp_path):
    corpus, pairs = datapath("lee_background.cor"), datapath("wordsim353.tsv")
    arguments = [corpus, "--pairs", pairs, "--only", "cbow, defaults", "--keep", tmp_path]
    output = run("benchmarks/quality.py", *arguments, "--seeds", "2")
    assert re.search(r"\| cbow, defaults \| \**-?[\d.]+ → -?[\d.]+\** \|", output.stdout), (
        output.stderr
    )
    assert len(list(tmp_path.glob("*/*"))) == 2
    output = run("benchmarks/limits.py", corpus, "--only", "arithmetic", "iterator")
    assert len(re.findall(r"^\| \w+ \| [\d.]+ \|", output.stdout, re.MULTILINE)) == 5, output.stderr
