"""The example and the benchmark run as their docs say."""

import re
import subprocess
import sys
from pathlib import Path

from gensim.test.utils import datapath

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
