"""Files of trees, packed or cut into a shard's worth each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from logicgraph.errors import LimitError, Place
from logicgraph.files import File, check_utf8
from logicgraph.graph.arrays import Ids

SHARD_BYTES = 2 * 2**20
MAX_TREE_BYTES = 32 * 2**20
OPEN, CLOSE = b"()"
SPACES = b" \t\n\r\f\v"
"""Only these part words: treebanks have words with no-break and thin spaces in them."""
BYTE_ORDER_MARK = "\ufeff".encode()
BANNER = re.compile(rb"(?<![^\r\n])\*x\*[^\r\n]*\*x\*(?=[ \t]*[\r\n])")
"""A line of the copyright notice that opens some files of the Penn Treebank."""
NO_BREAK_INDENT = re.compile(rb"\xc2\xa0(?=(?:\s|\xc2\xa0){0,200}\()")


@dataclass(frozen=True)
class Document:
    """Whole trees, in UTF-8 and with a final line end, and where in a file they begin."""

    path: str
    data: bytes
    line: int = 1
    tree: int = 1

    @classmethod
    def of(cls, path: str, text: str | bytes, line: int = 1, tree: int = 1) -> "Document":
        data = text.encode() if isinstance(text, str) else text
        check_utf8(data, path, line)
        data = data.removeprefix(BYTE_ORDER_MARK).replace(b"\n" + BYTE_ORDER_MARK, b"\n")
        if not data.endswith((b"\n", b"\r")):
            data += b"\r\n" if b"\r\n" in data else b"\n"
        return cls(path, data, line, tree)


def count_lines(data: bytes) -> int:
    return data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")


def with_plain_gaps(data: bytes) -> bytes:
    """With spaces for whatever else may stand between brackets. Offsets stay as they are."""
    if b"*x*" in data:
        data = BANNER.sub(lambda line: b" " * len(line[0]), data)
    return NO_BREAK_INDENT.sub(b"  ", data) if b"\xa0" in data else data


def pack(files: Iterable[File]) -> Iterator[list[Document]]:
    """The documents of each shard."""
    documents, size = [], 0
    for file in files:
        for document in _pieces(file):
            documents.append(document)
            size += len(document.data)
            if size >= SHARD_BYTES:
                yield documents
                documents, size = [], 0
    if documents:
        yield documents


def _pieces(file: File) -> Iterator[Document]:
    """The file, cut between trees if it is larger than a shard."""
    line, tree = 1, 1
    with file.open() as stream:
        data = stream.read(SHARD_BYTES)
        while more := stream.read(SHARD_BYTES):
            starts = _tree_starts(data)
            if len(starts) > 1:
                cut = int(starts[-1])
                yield Document.of(file.path, data[:cut], line, tree)
                line, tree, data = (
                    line + count_lines(data[:cut]),
                    tree + len(starts) - 1,
                    data[cut:],
                )
            elif len(data) > MAX_TREE_BYTES:
                cause = f"tree {tree} does not end within {MAX_TREE_BYTES // 2**20} MB"
                raise LimitError(cause, Place(file.path, line), "is a closing bracket missing?")
            data += more
    if data:
        yield Document.of(file.path, data, line, tree)


def _tree_starts(data: bytes) -> Ids:
    """After a closing bracket too many they are wrong, but still enough to cut at."""
    text = np.frombuffer(with_plain_gaps(data), np.uint8)
    offsets = np.flatnonzero((text == OPEN) | (text == CLOSE))
    opens = text.take(offsets) == OPEN
    return offsets.compress(opens & (np.cumsum(2 * opens - 1) <= 1))
