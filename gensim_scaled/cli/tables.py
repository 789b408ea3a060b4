"""Prints tables, in which users' text stays text."""

import math
from collections.abc import Sequence


def printable(text: str) -> str:
    """Return text with its line breaks and terminal controls escaped."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def figure(value: float, style: str) -> str:
    """Format a number, or a dash for NaN."""
    return "-" if math.isnan(value) else format(value, style)


def print_table(title: str, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print rows of text. The columns that name things align left, and the others right."""
    from tabulate import tabulate

    align = ["left" if header in ("Section", "Model", "Pairs") else "right" for header in headers]
    cells = [list(map(printable, row)) for row in rows]
    table = tabulate(cells, headers, disable_numparse=True, colalign=align)
    print(printable(title), table, "", sep="\n")
