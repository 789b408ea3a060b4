"""From raw Chinese text to vectors. The segmenter comes with the `chinese` extra."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import smart_open
from gensim.utils import save_as_line_sentence

from gensim_scaled import ProgressBar, Word2Vec

try:
    import rjieba
except ImportError:
    sys.exit("This example needs a segmenter: install gensim-scaled[chinese]")


def segmented(paths: list[str], encoding: str) -> Iterator[list[str]]:
    """Yield each line's words, without its punctuation and spaces."""
    for path in paths:
        with smart_open.open(path, encoding=encoding) as file:
            for line in file:
                yield [word for word in rjieba.cut(line) if any(map(str.isalnum, word))]


def main() -> None:
    """Segment once into a file, which training then reads at full speed in every epoch."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", help="plain or compressed, with no spaces needed")
    parser.add_argument("--encoding", default="utf-8", help="older files are often gb18030")
    parser.add_argument("--words", nargs="+", help="the words whose neighbours to show")
    parser.add_argument("--output", help="where to save the vectors")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = str(Path(folder, "segmented.txt"))
        try:
            save_as_line_sentence(segmented(options.texts, options.encoding), corpus)
            wv = Word2Vec(corpus_file=corpus, sg=1, workers=-1, callbacks=[ProgressBar()]).wv
        except UnicodeDecodeError:
            parser.exit(1, f"error: the text is not {options.encoding}; name its --encoding\n")
        except (OSError, RuntimeError) as error:
            parser.exit(1, f"error: {error}\n")
    if options.output:
        wv.save(options.output)
    for word in options.words or wv.index_to_key[len(wv) // 50 :][:5]:
        nearest = dict(wv.most_similar(word, topn=5)) if word in wv else ["(not in the vocabulary)"]
        print(f"{word}:", *nearest)


if __name__ == "__main__":
    main()
