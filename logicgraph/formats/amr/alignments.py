"""The alignments of a graph with its sentence: marks like `~e.2`, and the comment `::alignments`.

The comment goes by *addresses*: `1.2` is the second branch of the top, and `1.2.r` its role. So it
has to follow when a branch moves.
"""

import re
from collections import Counter
from collections.abc import Iterator

from logicgraph.formats.amr.text import without_alignment
from logicgraph.formats.amr.trees import Branch, Parts

COMMENT = "alignments"


def _words(mark: str) -> list[str]:
    return re.findall("[0-9]+", mark)


def with_mark(concept: str, mark: str) -> str:
    """A concept that is also aligned with the words of this mark.

    >>> with_mark("goat~e.1", "~e.4"), with_mark("goat", "~e.4"), with_mark("goat~1", "")
    ('goat~e.1,4', 'goat~e.4', 'goat~1')
    """
    if not without_alignment(concept)[1]:
        return concept + mark
    return ",".join([concept, *_words(mark)])


def _addressed(parts: Parts) -> Iterator[tuple[str, Branch]]:
    addresses, counts = {next(iter(parts.concepts)): "1"}, Counter[str]()
    for branch in parts.branches:
        counts[branch.parent] += 1
        address = f"{addresses[branch.parent]}.{counts[branch.parent]}"
        if branch.is_definition:
            addresses[branch.value] = address
        yield address, branch


def listed(parts: Parts) -> list[str]:
    """The marks as the AMR releases list them in the comment, such as `2-1.1`."""
    of_nodes = {name: without_alignment(text or "")[1] for name, text in parts.concepts.items()}
    marks = {"1": next(iter(of_nodes.values()))}
    for address, branch in _addressed(parts):
        marks[f"{address}.r"] = branch.role_alignment
        marks[address] = of_nodes[branch.value] if branch.is_definition else branch.value_alignment
    pairs = sorted((int(word), address) for address in marks for word in _words(marks[address]))
    return [f"{word}-{address}" for word, address in pairs]


def _occupants(parts: Parts) -> set[tuple[str, str, bool]]:
    """Each address, with its variable or the role of its constant, and whether it defines that."""
    return {("1", next(iter(parts.concepts)), True)} | {
        (address, b.value if b.value in parts.concepts else f":{b.role}", b.is_definition)
        for address, b in _addressed(parts)
    }


def followed(comment: str, old: Parts, new: Parts) -> str | None:
    """The comment for the new tree, or None if it would point to other nodes than it did.

    One that repeats the marks is made from them again. Aligners count addresses in several ways, so
    any other is kept only if no branch has moved.
    """
    if sorted(comment.split()) == sorted(before := listed(old)):
        return comment if (after := listed(new)) == before else " ".join(after)
    return comment if _occupants(old) <= _occupants(new) else None
