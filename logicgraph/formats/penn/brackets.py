"""From bytes to a table of brackets, without a loop over them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logicgraph.formats.cells import WORD, Cells
from logicgraph.formats.penn.documents import (
    CLOSE,
    OPEN,
    SPACES,
    with_masked_escapes,
    with_plain_gaps,
    without_idle_brackets,
)
from logicgraph.formats.penn.mistakes import first_mistake
from logicgraph.formats.pieces import Text
from logicgraph.graph.arrays import Ids, kept, scatter
from logicgraph.graph.symbols import Symbols

SEPARATORS = SPACES + b"()"
IS_ATOM = bytes(byte not in SEPARATORS for byte in range(256))


@dataclass(frozen=True)
class Brackets:
    """The bare words and all brackets but unlabelled top ones, in preorder, as they are written."""

    symbols: Symbols
    labels: Ids
    """Absent for a bare word, such as those of `(NP old boats)`."""
    forms: Ids
    """Absent for a phrase."""
    depths: Ids
    """0 for a bracket that no other of them encloses."""
    trees: Ids
    starts: Ids
    """Where each tree begins, in the documents laid end to end."""


def scan(documents: Sequence[Text]) -> Brackets:
    """The brackets of the documents, or an error for the first mistake in them."""
    plain = [with_masked_escapes(with_plain_gaps(document.data)) for document in documents]
    if brackets := _scan(documents, plain):
        return brackets
    plain = list(map(without_idle_brackets, plain))
    if brackets := _scan(documents, plain):
        return brackets
    raise first_mistake(documents, plain)


def _scan(documents: Sequence[Text], plain: Sequence[bytes]) -> Brackets | None:
    """The tokens are found in the `plain` texts, and are spelled as in the documents.

    An atom is a label or a word; a token is an atom or a parenthesis.
    """
    data = _padded(plain)
    text = np.frombuffer(data, np.uint8)
    in_atom = np.frombuffer(data.translate(IS_ATOM), bool)
    after_atom = np.roll(in_atom, 1)
    offsets = np.flatnonzero((in_atom > after_atom) | (text == OPEN) | (text == CLOSE))
    tokens = np.append(text.take(offsets), np.full(3, CLOSE, np.uint8))
    opens, closes = tokens == OPEN, tokens == CLOSE
    atoms = ~(opens | closes)
    depth = np.cumsum(opens[:-3].view(np.int8) - closes[:-3].view(np.int8), dtype=np.int32)

    # A bracket is told by the tokens that open it: `(a a)` is a leaf, and any other a phrase.
    labelled, unlabelled = opens[:-3] & atoms[1:-2], opens[:-3] & ~atoms[1:-2]
    leaves = labelled & atoms[2:-1] & closes[3:]
    bare = atoms[:-3] & ~np.roll(labelled, 1) & ~np.roll(leaves, 2)
    tops = np.flatnonzero(opens[:-3] & (depth == 1))
    inner = unlabelled & (depth > 1)
    ends = np.searchsorted(offsets, np.cumsum([len(document.data) for document in documents]) + 1)
    if (
        ((labelled & closes[2:-1]) | (inner & closes[1:-2])).any()  # a bracket that holds nothing
        or not kept(depth, bare).all()
        or depth.min(initial=0) < 0
        or depth.take(ends[ends > 0] - 1).any()
        or np.isin(text.take(kept(offsets, inner) - 1), list(b"\r\n")).any()  # a tree in a tree
    ):
        return None

    symbols, atom_ends = Symbols(), np.flatnonzero(in_atom < after_atom)
    spelled = _padded([document.data for document in documents])
    strings = Cells(spelled, kept(offsets, atoms[:-3]), atom_ends).encode(symbols)
    rows = np.flatnonzero(labelled | inner | bare)
    has_label, is_bare = labelled.take(rows), bare.take(rows)
    is_leaf = leaves.take(rows) | is_bare
    lasts = np.cumsum(has_label.view(np.int8) + is_leaf) - 1
    sizes = np.diff(np.searchsorted(rows, tops), append=len(rows))
    return Brackets(
        symbols,
        strings.take(lasts - is_leaf) * has_label,
        strings.take(lasts) * is_leaf,
        depth.take(rows) - ~is_bare - np.repeat(unlabelled.take(tops), sizes),
        np.repeat(np.arange(len(tops), dtype=np.int32), sizes),
        offsets.take(tops) - 1,
    )


def _padded(texts: Sequence[bytes]) -> bytes:
    return b"".join([b"\n", *texts, b" " * WORD])


def parents_by_depth(depths: Ids) -> Ids:
    """The parent of each node of a preorder, or 0. Nodes count from 1.

    >>> parents_by_depth(np.array([0, 1, 1, 2, 0])).tolist()
    [0, 1, 1, 3, 0]
    """
    # Level by level, sisters stand together, and the first of them directly follows its parent.
    levels = np.argsort(depths.astype(np.min_scalar_type(depths.max(initial=0))), kind="stable")
    is_first = (np.diff(depths, prepend=0) > 0).take(levels)
    eldest = np.maximum.accumulate(np.arange(len(depths)) * is_first)
    return scatter(levels, levels.take(eldest), len(depths))
