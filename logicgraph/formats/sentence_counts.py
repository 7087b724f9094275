"""Counts sentences in bytes that are not parsed, so that the next piece of a file can number on."""

import re

import numpy as np

from logicgraph.formats.pieces import Piece
from logicgraph.graph.arrays import run_starts

ONE_A_LINE = ("jsonl", "mrp")
COUNTED = ("conllu", "conll2009", "up", "sdp", *ONE_A_LINE)
BLOCK_BYTES = 2**17
"""So many bytes are compared at a time, since they stay in the processor's cache."""
NAME = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?#[ \t]*document[ \t]*=[ \t]*(.*?)[ \t\r]*$")


def sentence_count(piece: Piece, data: bytes) -> int:
    r"""The number of sentences in some bytes of a piece whose format is `COUNTED`.

    >>> sentence_count(Piece("conllu", []), b"1\ta\n2\tb\n\n\n# c\n1-2\tde\n1\td\n2\te\n")
    2
    """
    text = np.frombuffer(data, np.uint8)
    if piece.format == "conllu" and "columns" not in piece.settings:
        count = int(data.startswith((b"1\t", b"\xef\xbb\xbf1\t")))
        for start in range(0, len(text), BLOCK_BYTES):  # each sentence has one word with the ID 1
            block = text[start : start + BLOCK_BYTES + 2]
            is_first = (block[:-2] == ord("\n")) & (block[1:-1] == ord("1"))
            count += int(np.count_nonzero(is_first & (block[2:] == ord("\t"))))
        return count
    initials = np.append(text[:1], text.take(np.flatnonzero(text[:-1] == ord("\n")) + 1))
    is_filled = initials[initials != ord("#")] > ord(" ")
    begins = is_filled if piece.format in ONE_A_LINE else is_filled & run_starts(is_filled)
    return int(np.count_nonzero(begins))


def last_start(format: str, data: bytes, is_named: bool) -> int:
    """Where the last document begins, or 0. If it `is_named`, the comment `document` counts too."""
    if format == "jsonl":
        from logicgraph.formats import jsonl_comments

        return jsonl_comments.last_document(data)
    from logicgraph.formats.conllu.lines import last_document

    start, name = 0, None
    for comment in NAME.finditer(data) if is_named else ():
        if comment[1] != name and name is not None:
            start = comment.start()
        name = comment[1]
    return max(start, last_document(data))
