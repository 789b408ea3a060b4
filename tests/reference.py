"""The method of docs/method.md in plain float64 NumPy. It shares no code with the kernel.

A cell is one input (a position) against one output row. `true` and `false` say how many true and
false examples it stands for.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

TILE, MAX_STEP, MAX_SCORE = 32, 0.5, 30


@dataclass
class Cell:
    context: list[int]  # the input's words: one in skip-gram
    output: int
    true: float
    false: float
    offset: float = 0.0
    # A row can fill several slots of a tile: one for each position or noise draw that brings it.
    context_slots: tuple = ()
    output_slot: object = None


def input_of(cell, vectors, mean):
    return vectors[cell.context].sum(axis=0) / (len(cell.context) if mean else 1)


def score(cell, vectors, outputs, normalisers, mean):
    dot = input_of(cell, vectors, mean) @ outputs[cell.output]
    return dot, dot + normalisers[cell.context].mean() + cell.offset


def loss(cells, *weights, mean):
    scores = [score(cell, *weights, mean)[1] for cell in cells]
    return -sum(
        cell.true * log_expit(x) + cell.false * log_expit(-x)
        for cell, x in zip(cells, scores, strict=True)
    )


def slope(cell, *weights, mean, clip=np.inf):
    """Minus the derivative of the cell's loss by its score."""
    dot, x = score(cell, *weights, mean)
    return (cell.true * expit(-x) - min(cell.false * expit(x), clip)) * (abs(dot) < MAX_SCORE)


def descent(cells, slopes, vectors, outputs, mean):
    """The direction for vectors, outputs and normalisers.

    This is minus the gradient, but for word2vec's CBOW rule: a context's n words get n times
    their share if the input is a mean, and 1/n of it if a sum. Normalisers always form a mean.
    """
    steps = np.zeros_like(vectors), np.zeros_like(outputs), np.zeros(len(vectors))
    for cell, amount in zip(cells, slopes, strict=True):
        steps[1][cell.output] += amount * input_of(cell, vectors, mean)
        for word in cell.context:
            steps[0][word] += amount * outputs[cell.output] / (1 if mean else len(cell.context))
            steps[2][word] += amount
    return steps


class Reference:
    """A copy of a model, which replays a batch from the kernel's random draws."""

    def __init__(self, model, chances=()):
        self.model, self.loss = model, 0.0
        self.mean = bool(model.sg or model.cbow_mean)
        self.vectors = model.wv.vectors.astype(float)
        self.locks = np.resize(model.wv.vectors_lockf, len(model.wv))
        for name in ("syn1neg", "syn1", "normalisers"):
            if hasattr(model, name):
                setattr(self, name, getattr(model, name).astype(float))
        kept = model.wv.expandos["sample_int"] / (2**32 - 1) if model.sample else 1
        counts = model.wv.expandos["count"] * kept
        p = counts / counts.sum()
        self.evenness = np.prod(p**-p) / len(p)
        if model.negative:
            kq = model.negative * np.diff(model.cum_table, prepend=0) / (2**31 - 1)
            self.offsets = {
                "scaled": np.log(p / kq),
                "nce": -np.log(len(p) * kq),
                "neg": np.zeros(len(p)),
            }[model.objective]
        long = np.clip(model.epochs / 5, 1, 3)
        self.decay = 0.015 * min(1, long * self.evenness) + 0.08 * max(0, self.evenness - 0.5)
        self.decay *= min(1, 10 / model.window)
        usual = np.prod(counts**p)
        pace = np.sqrt(np.sqrt(min(800 / long**3, usual) / counts)).clip(0.5, 4)
        self.paces = pace if model.sg else min(np.sqrt(model.window), 2) * pace
        self.paces[self.paces > 1] **= np.clip(1.5 - 20 * model.alpha, 0, 1)
        self.chances = np.concatenate([chances, np.ones(len(p) - len(chances))])

    def weight(self, distance):
        window = self.model.window
        line = (window - distance + 1) / window
        if not self.model.sg or window >= 20:
            return line
        steep = sum(range(1, window + 1)) / window / sum(distance / t for t in range(1, window + 1))
        share = (1 - self.evenness) * (1 if window <= 10 else (20 - window) / 10)
        return share * steep + (1 - share) * line

    def examples(self, sentence, at, cut, start=0):
        """One position's inputs, and the words that it predicts with their weights, by position."""
        window, shrink = self.model.window, self.model.shrink_windows
        near = {
            start + i: (word, self.weight(abs(i - at)) if shrink else 1)
            for i, word in enumerate(sentence)
            if 0 < abs(i - at) <= window
        }
        if self.model.sg:
            return {start + at: sentence[at]}, near
        context = {position: word for position, (word, weight) in near.items() if weight > cut}
        return context, {start + at: (sentence[at], 1)}

    def tree_cells(self, tile):
        """A position meets each node once, however many of its targets lie below that node."""
        paths = self.model.wv.expandos
        for context, targets in tile:
            nodes, words, slots = {}, list(context.values()), tuple(context)
            for word, weight in targets.values():
                for node, code in zip(paths["point"][word], paths["code"][word], strict=True):
                    cell = nodes.setdefault(node, Cell(words, node, 0, 0, 0, slots))
                    cell.true += weight * (code == 0)
                    cell.false += weight * (code == 1)
            yield from nodes.values()

    def noise_cells(self, tile, noise):
        window = self.model.window
        n_sets = 1 if self.model.sg else 2 if window < 8 else 4 if window < 16 else 8
        for lane, (context, targets) in enumerate(tile):
            words, slots = list(context.values()), tuple(context)
            draws = np.split(np.arange(len(noise)), n_sets)[lane // 4 % n_sets]
            share = sum(weight for _, weight in targets.values()) * self.model.negative / len(draws)
            for position, (word, weight) in targets.items():
                yield Cell(words, word, weight, 0, self.offsets[word], slots, position)
            for draw, word in zip(draws, noise[draws], strict=True):
                yield Cell(words, word, 0, share, self.offsets[word], slots, ("noise", draw))

    def step(self, cells, outputs, normalisers, rate, paces, output_paces, clip):
        weights = self.vectors, outputs, normalisers
        self.loss += loss(cells, *weights, mean=self.mean)
        slopes = [rate * slope(cell, *weights, mean=self.mean, clip=clip) for cell in cells]
        to_inputs, to_outputs, to_normalisers = descent(cells, slopes, *weights[:2], self.mean)
        moved_in, moved_out = defaultdict(Counter), defaultdict(Counter)
        for cell, amount in zip(cells, slopes, strict=True):
            moved_out[cell.output][cell.output_slot] += abs(amount)
            for word, slot in zip(cell.context, cell.context_slots, strict=True):
                moved_in[word][slot] += abs(amount)

        def limited(moved, row, paces=paces):
            length = math.hypot(*moved[row].values())
            return min(paces[row], MAX_STEP / length) if length else 0

        for word in moved_in:
            self.vectors[word] += limited(moved_in, word) * self.locks[word] * to_inputs[word]
            normalisers[word] += limited(moved_in, word) * to_normalisers[word]
        for row in moved_out:
            outputs[row] += limited(moved_out, row, output_paces) * to_outputs[row]

    def step_by_lanes(self, tile, rate, paces):
        """CBOW's tree nodes move after each position, with no limit. Its words move at the end."""
        zeros = np.zeros(len(self.vectors))
        to_inputs, moved = np.zeros_like(self.vectors), defaultdict(Counter)
        for example in tile:
            cells, weights = list(self.tree_cells([example])), (self.vectors, self.syn1, zeros)
            self.loss += loss(cells, *weights, mean=self.mean)
            slopes = [rate * slope(cell, *weights, mean=self.mean) for cell in cells]
            steps = descent(cells, slopes, self.vectors, self.syn1, self.mean)
            to_inputs += steps[0]
            self.syn1 += steps[1]
            for slot, word in example[0].items():
                moved[word][slot] += np.abs(slopes).sum() / 2
        for word, slots in moved.items():
            limit = min(paces[word], MAX_STEP / (math.hypot(*slots.values()) or 1))
            self.vectors[word] += limit * self.locks[word] * to_inputs[word]

    def train(self, sentences, noise, cuts, first_rate, last_rate):
        examples = []
        for words in sentences:
            start = len(examples)
            for at in range(len(words) if len(words) > 1 else 0):
                examples.append(self.examples(words, at, cuts[start + at], start))
        centres = [word for words in sentences if len(words) > 1 for word in words]
        starts, n_words = range(0, len(examples), TILE), len(self.vectors)
        for start, shared in zip(starts, np.split(np.array(noise), len(starts)), strict=True):
            tile = examples[start : start + TILE]
            rate = first_rate + (last_rate - first_rate) * start / len(examples)
            number = start // TILE
            paces = self.paces * (self.chances > number * math.sqrt(2) % 1)  # 0 if a word rests
            if self.model.hs and not self.model.sg:
                self.step_by_lanes(tile, rate, paces)
            elif self.model.hs:
                cells = list(self.tree_cells(tile))
                self.step(
                    cells, self.syn1, np.zeros(n_words), rate, paces, np.ones(n_words), np.inf
                )
            if self.model.negative:
                learned = (
                    self.normalisers if self.model.objective == "scaled" else np.zeros(n_words)
                )
                cells = list(self.noise_cells(tile, shared))
                self.step(cells, self.syn1neg, learned, rate, paces, paces, max(1, 0.025 / rate))
            period = np.clip(int(1 / 64 / self.decay), 1, 8)
            if number % period == period - 1:
                self.shrink(centres[start:], tile, period * rate * self.decay * paces)

    def shrink(self, centres, tile, per_pair):
        for word, (context, targets) in zip(centres, tile, strict=False):
            near = sum(w for _, w in targets.values()) if self.model.sg else len(context)
            share = min(near * per_pair[word], MAX_STEP)
            self.vectors[word] *= 1 - share * self.locks[word] * min(
                sum(self.vectors[word] ** 2), 1
            )
            if self.model.negative:
                self.syn1neg[word] *= 1 - share * min(sum(self.syn1neg[word] ** 2), 1)
