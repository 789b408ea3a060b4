"""Score models on analogies and word similarity, and compare each with the first."""

import argparse
import json
import math
import os
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from gensim.models import KeyedVectors

from gensim_scaled._testsets import read_pairs, read_questions
from gensim_scaled.cli import vectors
from gensim_scaled.cli.tables import figure, print_table
from gensim_scaled.comparison import Difference, compare
from gensim_scaled.evaluation import (
    AnalogyResult,
    Score,
    SimilarityResult,
    evaluate_analogies,
    evaluate_similarity,
)

GENSIM_DATA = files("gensim") / "test" / "test_data"
GOOGLE_ANALOGIES = str(GENSIM_DATA / "questions-words.txt")
RATED_PAIRS = [str(GENSIM_DATA / name) for name in ("wordsim353.tsv", "simlex999.txt")]
INTERVAL = "95% interval"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare this command's arguments."""
    add = parser.add_argument
    sets: dict[str, Any] = {"action": "extend", "nargs": "+", "default": [], "metavar": "FILE"}
    add("models", nargs="+", metavar="MODEL", help="a saved model, or text or binary vectors")
    add("--analogies", **sets, help="lines of four words (default: Google's, if no set is named)")
    add("--pairs", "--similarity", **sets, help="two words and a rating a line (default: likewise)")
    add(
        "--restrict-vocab", type=int, default=300000, metavar="N", help="default: 300000; 0 for all"
    )
    add("--case-sensitive", action="store_true")
    add(
        "--dummy4unknown", action="store_true", help="count an analogy that is not covered as wrong"
    )
    add("--json", action="store_true", help="print JSON, not tables")


def parts(result: AnalogyResult) -> list[tuple[str, Score]]:
    """Return the rows of a result's table."""
    sums = {"Semantic": result.semantic, "Syntactic": result.syntactic, "Total": result.total}
    return [*result.sections.items(), *((name, score) for name, score in sums.items() if score)]


def interval(difference: Difference, style: str) -> list[str]:
    """Return the cells for a difference."""
    ends = (figure(end, style) for end in (difference.low, difference.high))
    return [figure(difference.estimate, style), " to ".join(ends)]


def print_analogies(path: str, names: list[str], results: list[AnalogyResult]) -> None:
    """Print the models' scores section by section, then each model's gain over the first."""
    rows = []
    for section in zip(*map(parts, results), strict=True):
        for number, (name, (label, score)) in enumerate(zip(names, section, strict=True)):
            figures = figure(score.accuracy, ".1%"), figure(score.mean_rank, ",.1f")
            covered = f"{score.covered:,} of {score.questions:,}", figure(score.coverage, ".0%")
            rows.append(["" if number else label, name, *figures, *covered])
    headers = ["Section", "Model", "Accuracy", "Mean rank", "Covered", "Coverage"]
    print_table(f"Analogies: {os.path.basename(path)}", headers, rows)
    rows = []
    for name, result in zip(names[1:], results[1:], strict=True):
        gain = compare(results[0], result)
        cells = *interval(gain["accuracy"], "+.1%"), *interval(gain["mean_rank"], "+,.1f")
        rows.append([name, *cells, f"{gain['accuracy'].items:,}"])
    if rows:
        headers = ["Model", "Accuracy", INTERVAL, "Mean rank", INTERVAL, "Both cover"]
        print_table(f"Difference from {names[0]}", headers, rows)


def print_similarity(names: list[str], by_set: dict[str, list[SimilarityResult]]) -> None:
    """Print the models' correlations, and each model's gain over the first."""
    rows = []
    for path, results in by_set.items():
        for number, (name, result) in enumerate(zip(names, results, strict=True)):
            figures = figure(result.spearman, ".3f"), figure(result.pearson, ".3f")
            covered = f"{result.covered:,} of {len(result.pairs):,}"
            rows.append(["" if number else os.path.basename(path), name, *figures, covered])
            if len(names) > 1:
                gain = compare(results[0], result)["spearman"] if number else None
                rows[-1] += interval(gain, "+.3f") if gain else ["", ""]
    headers = ["Pairs", "Model", "Spearman", "Pearson", "Covered", "Over the first", INTERVAL]
    print_table("Word similarity", headers[: len(rows[0])], rows)


def as_record(result: Any, baseline: Any) -> dict[str, Any]:
    """Return a result for JSON, with its difference from the baseline unless it is that."""

    def plain(value: Any, names: tuple[str, ...] = ()) -> dict[str, Any] | None:
        fields = {name: getattr(value, name) for name in names} or (value and asdict(value))
        return fields and {name: None if math.isnan(n) else n for name, n in fields.items()}

    if isinstance(result, AnalogyResult):
        record = {name: plain(getattr(result, name)) for name in ("total", "semantic", "syntactic")}
        record["sections"] = {name: plain(score) for name, score in result.sections.items()}
    else:
        record = plain(result, ("spearman", "pearson", "coverage", "covered")) or {}
    if result is not baseline:
        record["difference"] = {name: plain(d) for name, d in compare(baseline, result).items()}
    return record


def main(options: argparse.Namespace) -> None:
    """Score one model at a time, so that only one is in memory."""
    if not options.analogies and not options.pairs:
        options.analogies, options.pairs = [GOOGLE_ANALOGIES], RATED_PAIRS
    analogies: dict[str, list[AnalogyResult]] = {path: [] for path in options.analogies}
    pairs: dict[str, list[SimilarityResult]] = {path: [] for path in options.pairs}
    for read, paths in ((read_questions, analogies), (read_pairs, pairs)):
        for path in paths:  # a model can take minutes to load, so faults here come first
            read(path)
    shared = options.restrict_vocab or None, not options.case_sensitive

    def score(wv: KeyedVectors) -> None:
        for path, ranked in analogies.items():
            ranked.append(evaluate_analogies(wv, path, *shared, options.dummy4unknown))
        for path, rated in pairs.items():
            rated.append(evaluate_similarity(wv, path, *shared))

    for name in options.models:
        score(vectors.read(name))
    if options.json:
        kinds: dict[str, dict[str, list[Any]]] = {"analogies": analogies, "similarity": pairs}
        records = [
            {"model": name}
            | {
                kind: {path: as_record(own[number], own[0]) for path, own in by_set.items()}
                for kind, by_set in kinds.items()
            }
            for number, name in enumerate(options.models)
        ]
        print(json.dumps(records, indent=2, allow_nan=False))
        return
    for path, results in analogies.items():
        print_analogies(path, options.models, results)
    if pairs:
        print_similarity(options.models, pairs)
