"""Writes the experiments' tables, in Markdown, and their plot."""

import itertools
from pathlib import Path
from statistics import mean

import numpy as np
from matplotlib.figure import Figure
from runs import Run
from tabulate import tabulate

from gensim_scaled import compare, evaluate_analogies
from gensim_scaled.comparison import Difference
from gensim_scaled.evaluation import AnalogyResult, Score

STYLES = {  # each trainer's name, colour and marker
    "gensim": ("gensim", "#555555", "s"),
    "sat": ("SAT", "#009E73", "D"),
    "neg": ('ours, "neg"', "#E69F00", "^"),
    "nce": ('ours, "nce"', "#CC79A7", "v"),
    "scaled": ('ours, "scaled"', "#0072B2", "o"),
}
SECTIONS = {"capital-common-countries": "Capital", "city-in-state": "City", "family": "Family"}


def by_trainer(runs: list[Run]) -> dict[str, list[Run]]:
    """Group an experiment's runs, which then differ only in their seed."""
    return {name: list(own) for name, own in itertools.groupby(runs, lambda run: run.trainer)}


def columns(result: AnalogyResult) -> dict[str, Score]:
    """Return the parts of a test set that the paper reports."""
    if result.semantic and result.syntactic:
        parts = {"Semantic": result.semantic, "Syntactic": result.syntactic}
    else:
        parts = {SECTIONS.get(name, name): score for name, score in result.sections.items()}
    return parts | {"All": result.total}


def spread(values: list[float]) -> str:
    """Describe several seeds' figures by their mean and half their range."""
    return f"{mean(values):,.1f}" + f" ±{np.ptp(values) / 2:.1f}" * (len(values) > 1)


def interval(gain: Difference, unit: int) -> str:
    """Describe a difference."""
    return f"{unit * gain.estimate:+.1f} ({unit * gain.low:+.1f} to {unit * gain.high:+.1f})"


def markdown(rows: list[dict[str, str]]) -> str:
    """Return a table. Section names come from the user's file, so their marks are escaped."""
    headers = {name: "".join("\\" * (c in "\\|<[*_`") + c for c in name) for name in rows[0]}
    return tabulate(rows, headers, "github", disable_numparse=True)


def tables(title: str, runs: list[Run]) -> str:
    """Return an experiment's accuracy, mean rank and time, and what "scaled" gains."""
    accuracy, rank, firsts = [], [], {}
    for trainer, own in by_trainer(runs).items():
        results = [evaluate_analogies(run.vectors(), run.analogies, None) for run in own]
        firsts[trainer], name = results[0], {"Trainer": STYLES[trainer][0]}
        parts = {part: [columns(each)[part] for each in results] for part in columns(results[0])}
        seconds = {"CPU seconds": f"{mean(run.curve()[-1][0] for run in own):,.0f}"}
        shares = {part: spread([100 * s.accuracy for s in seeds]) for part, seeds in parts.items()}
        accuracy.append(name | shares | seconds)
        rank.append(
            name | {part: spread([s.mean_rank for s in seeds]) for part, seeds in parts.items()}
        )
    total = results[0].total
    text = [
        f"### {title}",
        f"Accuracy, %, on the {total.covered:,} of {total.questions:,} questions that are covered:",
        markdown(accuracy),
        "Mean rank of the right answer:",
        markdown(rank),
    ]
    if (ours := firsts.pop("scaled", None)) and firsts:
        gains = []
        for trainer, result in firsts.items():
            points, places = compare(result, ours).values()
            cells = {"Accuracy, points": interval(points, 100), "Mean rank": interval(places, 1)}
            gains.append({'"scaled" minus': STYLES[trainer][0]} | cells)
        text += ["Differences between the first seeds, with 95% intervals:", markdown(gains)]
    return "\n\n".join(text) + "\n"


def plot(experiments: dict[str, list[Run]], path: Path) -> None:
    """Draw accuracy against time, with a point for each epoch, averaged over seeds."""
    figure = Figure((1 + 3.6 * len(experiments), 3.9), layout="constrained")
    panels = figure.subplots(1, len(experiments), squeeze=False)[0]
    lines = {}
    for axes, (title, runs) in zip(panels, experiments.items(), strict=True):
        for trainer, own in by_trainer(runs).items():
            name, colour, marker = STYLES[trainer]
            seconds, accuracy = np.mean([run.curve() for run in own], axis=0).T
            (lines[name],) = axes.plot(seconds, 100 * accuracy, color=colour, marker=marker, ms=4)
        axes.set(title=title, xscale="log", xlabel="CPU seconds of training")
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Analogies solved, %")
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=110)
