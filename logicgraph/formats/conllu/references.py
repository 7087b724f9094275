"""Further columns that refer to other words, and have to follow when those change."""

import re
from collections.abc import Iterable, Iterator, Mapping

from logicgraph.formats.conllu.fields import NOTHING

REFERRING = ("PHEAD", "UP:ARGHEADS", "UP:ARGSPANS")
EXPRESSIONS = "PARSEME:MWE"
"""Each word of an expression has its number, and the first also its category: `1:VID`."""
REFERENCE = re.compile(r"(.*:)?([0-9]+)(?:-([0-9]+))?")


def renumbered(cell: str, ids: Mapping[int, int]) -> str:
    """The cell with the new `ids` of the words that are left. An item goes with its last word.

    >>> renumbered("A0:1-2|A1:3-3|A2:4", {0: 0, 2: 1, 4: 2})
    'A0:1-1|A2:2'
    """
    items = []
    for item in cell.split("|"):
        if not (found := REFERENCE.fullmatch(item)):
            items.append(item)
            continue
        label, first, last = found.groups("")
        if left := [new for old, new in ids.items() if int(first) <= old <= int(last or first)]:
            items.append(f"{label}{min(left)}-{max(left)}" if last else f"{label}{left[0]}")
    return "|".join(items) or NOTHING


def with_categories(
    cells: Iterable[tuple[int, str]], deleted: Iterable[tuple[int, str]]
) -> Iterator[str]:
    """The cells of `EXPRESSIONS`, with the categories of deleted words. Each has its sentence.

    >>> list(with_categories([(0, "1;2:IRV"), (0, "1;2")], [(0, "1:VID")]))
    ['1:VID;2:IRV', '1;2']
    """
    lost = {
        (graph, item.partition(":")[0]): item
        for graph, cell in deleted
        for item in cell.split(";")
        if ":" in item
    }
    for graph, cell in cells:
        yield ";".join(lost.pop((graph, item), item) for item in cell.split(";"))
