"""Train skip-gram vectors with gensim-scaled and with gensim; show the times and neighbours."""

import argparse
import bz2
import os
import tempfile
import time
from pathlib import Path

import gensim.models
from gensim.corpora.wikicorpus import extract_pages, filter_wiki
from gensim.test.utils import datapath
from gensim.utils import save_as_line_sentence, simple_preprocess

import gensim_scaled

WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
WIKIPEDIA_WORDS = ["music", "moon", "army", "acid", "greek"]


def write_sample(path: Path) -> Path:
    """Save the hundred Wikipedia articles that ship with gensim, a paragraph on each line."""
    with bz2.open(datapath(WIKIPEDIA)) as dump:
        articles = [filter_wiki(text) for _, text, _ in extract_pages(dump)]
    paragraphs = (simple_preprocess(line) for text in articles for line in text.splitlines())
    save_as_line_sentence(paragraphs, str(path))
    return path


def compare(corpus: Path, words: list[str] | None) -> None:
    """Train both models with the same arguments, and print each one's results."""
    workers = os.process_cpu_count()
    print(f"Skip-gram with {workers} workers, on {gensim_scaled.instruction_set()}")
    seconds = []
    for package in (gensim_scaled, gensim.models):
        start = time.perf_counter()
        model = package.Word2Vec(corpus_file=str(corpus), sg=1, workers=workers)
        seconds.append(time.perf_counter() - start)
        print(f"\n{package.__name__}: {model.corpus_total_words:,} words in {seconds[-1]:.2f} s")
        for word in words or model.wv.index_to_key[len(model.wv) // 50 :][:5]:
            nearest = dict(model.wv.most_similar(word, topn=6)) if word in model.wv else []
            print(f"  {word}: {', '.join(nearest) or 'is not in the vocabulary'}", flush=True)
    print(f"\ngensim-scaled was {seconds[1] / seconds[0]:.1f} times as fast.")


def main() -> None:
    """Read the command line, and compare on the corpus that it names or on the sample."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="plain text, a sentence on each line")
    parser.add_argument("--words", nargs="+", help="the words whose neighbours to show")
    arguments = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            if arguments.corpus:
                compare(arguments.corpus, arguments.words)
            else:
                compare(write_sample(Path(folder, "wiki.txt")), arguments.words or WIKIPEDIA_WORDS)
    except (TypeError, ValueError, RuntimeError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
