"""Files of trees, cut or packed into pieces, and the bytes that may stand between brackets."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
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
MARKUP = (
    r"<[/?!]?[A-Za-z-][^<>\r\n]*>(?:[ \t]*[^\s<()][^<\r\n]*</[^<>\r\n]*>)?"
    r"|/~?\*\s(?:[^*]|\*+[^*/~])*\*+~?/"
)
"""Between trees: an SGML tag, an element on one line, or a comment of CorpusSearch."""
MARKUP_SIGNS = (rb"<[/?!A-Za-z][^<>\r\n]*>", rb"/~?\*\s")
"""Much quicker to search for than `MARKUP`, as each begins with one character."""
UNENDED_COMMENT = re.compile(rb"\n/~?\*\s")
ESCAPED = re.compile(rb"\\[()]")
AT_MARGIN = re.compile(rb"(?<=[\r\n])(?=\()")
WRAPPED = re.compile(rb"(\(\s*[^\s()]+\s*)\(([^()]+)\)(?=\s*\))")
"""A tag, and a word that has brackets of its own: `(NN (rain))`."""
INNERMOST = re.compile(rb"\(([^()]+)\)")
FAILED_PARSE = re.compile(rb"\(\s*(?:(?:ROOT|TOP|S1)\s*)?(?:\(\s*\)\s*)?\)")


def documents_of(file: File) -> Iterator[Text]:
    """The file in stretches of whole trees."""
    return map(document, stretches(file, _before_last_tree, SHARD_BYTES))


def pieces_of(documents: Iterable[Text]) -> Iterator[Piece]:
    return packed("penn", ([text] for text in documents), SHARD_BYTES)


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
    if _may_have_markup(data):
        data = _without_markup(data)
    return NO_BREAK_INDENT.sub(b"  ", data) if b"\xa0" in data else data


def unread(data: bytes) -> Iterator[str]:
    """A noun for each thing between the trees that is no white space."""
    if b"*x*" in data:
        data, count = BANNER.subn(b"", data)
        yield from ["comment"] * count
    for found in _markup(data):
        yield "piece of markup" if found[0].startswith(b"<") else "comment"


def _without_markup(data: bytes) -> bytes:
    plain = bytearray(data)
    for found in _markup(data):
        plain[found.start() : found.end()] = re.sub(rb"[^\r\n]", b" ", found[0])
    return bytes(plain)


def _markup(data: bytes) -> Iterator[re.Match[bytes]]:
    """Inside a tree, what looks like markup is a word."""
    if not _may_have_markup(data):
        return
    markup, masked = re.compile(MARKUP.encode()), with_masked_escapes(data)
    depth = counted = position = 0
    while found := markup.search(data, position):
        depth += _balance(masked[counted : found.start()])
        counted, position = found.start(), found.start() + 1
        if depth <= 0:
            yield found
            counted = position = found.end()


def _may_have_markup(data: bytes) -> bool:
    return any(sign[:1] in data and re.search(sign, data) for sign in MARKUP_SIGNS)


def with_masked_escapes(data: bytes) -> bytes:
    r"""The text with `_` for each bracket that a backslash makes part of a word.

    A word may also end in a backslash. That reading is taken where only it balances the tree.

    >>> with_masked_escapes(b"(S (X :\\)))\n(S (X \\))").splitlines()
    [b'(S (X :__))', b'(S (X \\))']
    """
    if b"\\" not in data or not ESCAPED.search(data):
        return data
    readings = ((tree, ESCAPED.sub(b"__", tree)) for tree in AT_MARGIN.split(data))
    return b"".join(
        tree if _balance(masked) and not _balance(tree) else masked for tree, masked in readings
    )


def without_idle_brackets(data: bytes) -> bytes:
    """The text with spaces for the brackets around a word, and for the inside of a failed parse.

    A word is taken to have brackets only where most have, since `(VP (NP))` is else a mistake.

    >>> without_idle_brackets(b"(S (NN (rain))) (())")
    b'(S (NN  rain )) (  )'
    """

    def lone_atoms(tree: bytes) -> list[bool]:
        return [len(atoms) == 1 for atoms in map(bytes.split, INNERMOST.findall(tree)) if atoms]

    def emptied(tree: bytes) -> bytes:
        found = FAILED_PARSE.match(tree)
        return b"(".ljust(found.end() - 1) + tree[found.end() - 1 :] if found else tree

    bounds = [0, *_tree_starts(data).tolist(), len(data)]
    trees = [emptied(data[start:end]) for start, end in pairwise(bounds)]
    votes = list(map(lone_atoms, trees))
    if 2 * sum(map(sum, votes)) > sum(map(len, votes)):
        trees = [  # the top bracket is no tag
            tree[:1] + WRAPPED.sub(rb"\1 \2 ", tree[1:]) if any(lone) else tree
            for tree, lone in zip(trees, votes, strict=True)
        ]
    return b"".join(trees)


def _balance(data: bytes) -> int:
    return data.count(b"(") - data.count(b")")


def _before_last_tree(text: Text, _: BinaryIO) -> Cut:
    """The `Boundary` of trees, which need not begin on lines of their own."""
    starts = _tree_starts(_certain(text.data))
    if len(starts) > 1:
        return Cut(text.data[: starts[-1]], text.data[starts[-1] :], len(starts) - 1)
    if len(text.data) > MAX_TREE_BYTES:
        cause = f"tree {text.tree} does not end within {MAX_TREE_BYTES // 2**20} MB"
        raise LimitError(cause, Place(text.path, text.line), "is a closing bracket missing?")
    return Cut(b"", text.data)


def _certain(data: bytes) -> bytes:
    """The plain text of a stretch, less the escapes, markup or comment that it may end within."""
    tree, line = data.rfind(b"\n("), data.rfind(b"\n")
    if tree >= 0 and ESCAPED.search(data, tree):
        data = data[: tree + 2]
    elif line >= 0 and data[line:].lstrip().startswith(b"<"):
        data = data[:line]
    data = with_masked_escapes(with_plain_gaps(data))
    comment = UNENDED_COMMENT.search(data)
    return data[: comment.start()] if comment else data


def _tree_starts(data: bytes) -> Ids:
    """The offsets of the outermost opening brackets.

    After a closing bracket too many they are wrong, but still enough to cut at.

    >>> _tree_starts(b"(S (N a)) (S (N").tolist()
    [0, 10]
    """
    text = np.frombuffer(data, np.uint8)
    offsets = np.flatnonzero((text == OPEN) | (text == CLOSE))
    opens = text.take(offsets) == OPEN
    return offsets.compress(opens & (np.cumsum(2 * opens - 1) <= 1))
