"""Reads files of analogy questions and of rated word pairs."""

import math
import os
from collections.abc import Iterator
from typing import NamedTuple

import smart_open

from gensim_scaled._corpus_file import FileName

UNNAMED = "(no section)"


class Question(NamedTuple):
    """`words` are a, b, c and the answer to "a is to b as c is to what?"."""

    section: str
    words: tuple[str, ...]


class Pair(NamedTuple):
    """Two words, and how similar people find them."""

    words: tuple[str, ...]
    rating: float


def records(path: FileName, n_fields: int) -> Iterator[tuple[str, list[str]]]:
    """Yield the place and the fields of each line that is not blank or a comment."""
    with smart_open.open(os.fspath(path), "rb") as file:
        lines = file.read().splitlines()
    for number, raw in enumerate(lines, 1):
        place = f"line {number} of {path}"
        try:
            line = raw.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise ValueError(f"{place} is not UTF-8; save the file as UTF-8") from None
        fields = line.split()
        if not fields or fields[0] == "#":
            continue
        if line.count("\t") == n_fields - 1 and len(fields) > n_fields:  # phrases
            fields = [field.strip() for field in line.split("\t")]
        # A hashtag can be a word, so a line that starts with one is a record if it fits.
        if line[0] != "#" or len(fields) == n_fields:
            yield place, fields


def malformed(place: str, fields: list[str], wanted: str) -> ValueError:
    """Return the error for a line that is not what it should be."""
    return ValueError(f"{place} should be {wanted}, but is {' '.join(fields)[:80]!r}")


def read_questions(path: FileName) -> tuple[Question, ...]:
    """Read lines of four words, under optional headers such as `: family`."""
    section, questions = UNNAMED, []
    for place, fields in records(path, 4):
        if fields[0] == ":" or (fields[0].startswith(":") and len(fields) == 1):
            section = " ".join(fields).lstrip(": ") or UNNAMED
        elif len(fields) == 4 and all(fields):
            questions.append(Question(section, tuple(fields)))
        else:
            raise malformed(place, fields, "four words or ': section'")
    if not questions:
        raise ValueError(f"{path} has no analogy questions")
    return tuple(questions)


def read_pairs(path: FileName) -> tuple[Pair, ...]:
    """Read lines of two words and a rating, under an optional line of column names."""
    pairs = []
    for count, (place, fields) in enumerate(records(path, 3)):
        try:
            rating = float(fields[-1])
        except ValueError:
            if count == 0 and all(name.lower().startswith("word") for name in fields[:2]):
                continue
            rating = math.nan
        if len(fields) != 3 or not all(fields) or not math.isfinite(rating):
            raise malformed(place, fields, "two words and a number")
        pairs.append(Pair(tuple(fields[:2]), rating))
    if not pairs:
        raise ValueError(f"{path} has no rated pairs")
    return tuple(pairs)
