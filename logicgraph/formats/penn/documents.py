"""Files of trees, cut or packed into pieces, and the bytes that may stand between brackets."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np

from logicgraph.errors import LimitError, Place
from logicgraph.files import File, check_utf8
from logicgraph.formats.pieces import BYTE_ORDER_MARK, Cut, Piece, Text, packed, stretches
from logicgraph.graph.arrays import Ids

SHARD_BYTES = 2 * 2**20
MAX_TREE_BYTES = 32 * 2**20
OPEN, CLOSE = b"()"
SPACES = b" \t\n\r\f\v"
"""Only these part words: treebanks have words with no-break and thin spaces in them."""
BANNER = re.compile(rb"(?<![^\r\n])\*x\*[^\r\n]*\*x\*(?=[ \t]*[\r\n])")
"""A line of the copyright notice that opens some files of the Penn Treebank."""
NO_BREAK_INDENT = re.compile(rb"\xc2\xa0(?=(?:\s|\xc2\xa0){0,200}\()")


def cut(files: Iterable[File]) -> Iterator[Piece]:
    texts = (text for file in files for text in stretches(file, _before_last_tree, SHARD_BYTES))
    return packed("penn", ([document(text)] for text in texts), SHARD_BYTES)


def document(text: Text) -> Text:
    """Whole trees as the reader takes them: UTF-8, no byte order marks, and a final line end."""
    check_utf8(text.data, text.path, text.line)
    mark = BYTE_ORDER_MARK.encode()
    data = text.data.removeprefix(mark).replace(b"\n" + mark, b"\n")
    if not data.endswith((b"\n", b"\r")):
        data += b"\r\n" if b"\r\n" in data else b"\n"
    return text._replace(data=data)


def with_plain_gaps(data: bytes) -> bytes:
    """The text with spaces for whatever else may stand between brackets, at the same offsets."""
    if b"*x*" in data:
        data = BANNER.sub(lambda line: b" " * len(line[0]), data)
    return NO_BREAK_INDENT.sub(b"  ", data) if b"\xa0" in data else data


def _before_last_tree(text: Text, _: BinaryIO) -> Cut:
    """The `Boundary` of trees, which need not begin on lines of their own."""
    starts = _tree_starts(text.data)
    if len(starts) > 1:
        return Cut(text.data[: starts[-1]], text.data[starts[-1] :], len(starts) - 1)
    if len(text.data) > MAX_TREE_BYTES:
        cause = f"tree {text.tree} does not end within {MAX_TREE_BYTES // 2**20} MB"
        raise LimitError(cause, Place(text.path, text.line), "is a closing bracket missing?")
    return Cut(b"", text.data)


def _tree_starts(data: bytes) -> Ids:
    """The offsets of the outermost opening brackets.

    After a closing bracket too many they are wrong, but still enough to cut at.

    >>> _tree_starts(b"(S (N a)) (S (N").tolist()
    [0, 10]
    """
    text = np.frombuffer(with_plain_gaps(data), np.uint8)
    offsets = np.flatnonzero((text == OPEN) | (text == CLOSE))
    opens = text.take(offsets) == OPEN
    return offsets.compress(opens & (np.cumsum(2 * opens - 1) <= 1))
