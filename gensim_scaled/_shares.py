"""Divides a corpus into shares that together hold each of its tokens once.

A checkpoint counts the sentences done in each share, so these rules are part of its format.
"""

import copy
import heapq
import itertools
import os
import re
from collections.abc import Hashable, Iterable, Iterator

from smart_open.compression import get_supported_extensions

from gensim_scaled._corpus_file import Part, TextFiles

type Sentences = Iterable[Iterable[Hashable]]

LOOK_AHEAD = 1 << 20  # bytes; a line that goes on for longer may be cut between two words
MAX_IMBALANCE = 1.2


def border(name: str, offset: int) -> int:
    """Return the first place from an offset at which a plain file may be cut.

    A later offset never gives an earlier place, so shares cannot overlap.
    """
    size = os.path.getsize(name)
    if not 0 < offset < size:
        return 0 if offset <= 0 else size
    with open(name, "rb") as file:
        file.seek(offset)
        while (ahead := file.read(LOOK_AHEAD)) and not (space := re.search(rb"\s", ahead)):
            offset += len(ahead)
        offset += space.start() if ahead and space else 0
        file.seek(offset)
        line = file.readline(LOOK_AHEAD)
    return offset + (len(line) if line.endswith(b"\n") or offset + len(line) == size else 1)


def ranges(names: list[str], sizes: dict[int, int], index: int, count: int) -> Iterator[Part]:
    """Yield one of `count` equal stretches of plain files, laid end to end."""
    total = sum(sizes.values())
    start, stop = total * index // count, total * (index + 1) // count
    for file, size in sizes.items():
        if start < size and stop > 0:
            yield Part(file, border(names[file], start), border(names[file], stop))
        start, stop = start - size, stop - size


def deal(sizes: dict[int, int], index: int, count: int) -> Iterator[Part]:
    """Yield a share of files that can only be read from their start.

    Each goes whole to the share that has least so far. If one is too large for that to come out
    even, every share reads it and takes its turn at the blocks.
    """
    largest_first = sorted(sizes, key=lambda file: -sizes[file])
    for n_striped in range(len(sizes) + 1):
        loads, own = [(0, share) for share in range(count)], []
        for file in largest_first[n_striped:]:
            load, share = loads[0]
            heapq.heapreplace(loads, (load + sizes[file], share))
            own += [Part(file)] * (share == index)
        excess = max(loads)[0] - sum(load for load, _ in loads) / count
        if excess <= (MAX_IMBALANCE - 1) * sum(sizes.values()) / count:
            yield from own
            for file in largest_first[:n_striped]:
                yield Part(file, turn=(index + file) % count, n_turns=count)
            return


def sizes_of(files: TextFiles) -> list[int]:
    """Return each file's size. Remote files are taken to be all of one size."""
    return [os.path.getsize(name) if os.path.isfile(name) else 1 for name in files.names]


def is_plain(name: str) -> bool:
    """Return whether a file can be read from any offset."""
    is_compressed = os.path.splitext(name)[1].lower() in get_supported_extensions()
    return os.path.isfile(name) and not is_compressed


def share_of_files(files: TextFiles, index: int, count: int) -> TextFiles:
    """Return one of the files' `count` shares."""
    if count == 1:
        return files
    plain: dict[int, int] = {}
    streamed: dict[int, int] = {}
    for file, (name, size) in enumerate(zip(files.names, sizes_of(files), strict=True)):
        (plain if is_plain(name) else streamed)[file] = size
    share = copy.copy(files)
    parts = [*ranges(files.names, plain, index, count), *deal(streamed, index, count)]
    share.parts = sorted(parts, key=lambda part: part.file)
    return share


def share_of(corpus: Sentences, index: int, count: int) -> Sentences:
    """Return one of any corpus's `count` shares."""
    if isinstance(corpus, TextFiles):
        return share_of_files(corpus, index, count)
    return itertools.islice(corpus, index, None, count)
