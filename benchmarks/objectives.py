"""Print the accuracy of each objective, and of the default one without each of our step rules."""

import argparse
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from compare import SETTINGS, print_table
from gensim.test.utils import datapath
from scores import all_scores

from gensim_scaled import Word2Vec

# Each with its objective, and the rule that it replaces.
VARIANTS: dict[str, tuple[Any, dict[str, Any]]] = {
    "scaled": ("scaled", {}),
    "nce": ("nce", {}),
    "neg": ("neg", {}),
    "scaled, no paces": ("scaled", {"_tables.paces": lambda counts, *_: np.ones(len(counts))}),
    "scaled, zero outputs": ("scaled", {"_weights.output_spread": lambda *_: 0}),
    "scaled, no decay": ("scaled", {"_tables.weight_decay": lambda *_: 0}),
}


def main() -> None:
    """Train each variant once, with one worker."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--analogies", type=Path, default=datapath("questions-words.txt"))
    arguments = parser.parse_args()
    rows = []
    for name in arguments.settings:
        for variant, (objective, rules) in VARIANTS.items():
            with ExitStack() as stack:
                for target, rule in rules.items():
                    stack.enter_context(mock.patch(f"gensim_scaled.{target}", rule))
                options = SETTINGS[name][0] | {"objective": objective, "workers": 1}
                wv = Word2Vec(corpus_file=arguments.corpus, **options).wv
            scores = all_scores(wv, arguments.analogies)
            rows.append({"Settings": name, "Variant": variant, **scores})
    print_table(rows)


if __name__ == "__main__":
    main()
