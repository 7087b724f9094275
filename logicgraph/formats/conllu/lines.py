"""From bytes to checked lines: which are comments, words, empty nodes and multiword tokens."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import BinaryIO

import numpy as np

from logicgraph.errors import CorpusError
from logicgraph.files import MAX_DOCUMENT_BYTES, File, check_utf8
from logicgraph.formats.cells import WORD, Cells
from logicgraph.formats.conllu.fields import FIELDS, NOTHING, TEN_COLUMNS, Columns
from logicgraph.formats.conllu.headers import HEADER, by_header
from logicgraph.formats.lines import NumberedLines
from logicgraph.formats.pieces import BYTE_ORDER_MARK, Cut, Piece, Text, after_empty_line, stretches
from logicgraph.graph.arrays import Ids, Mask, kept, repeat_numbers, run_starts

SHARD_BYTES = 6 * 2**20
TAIL_BYTES = 2**18
"""So much of a piece is searched for a place to cut it, unless it has coreference."""
BLOCK_BYTES = 2**20
"""So much of a piece is scanned at a time, which takes little memory."""
BEGINS_PARAGRAPH = re.compile(rb"\s*(?:#.*\n)*?#\s*new(?:doc|par)\s")
NEWDOC, NEWPAR = (
    re.compile(rb"(?:\xef\xbb\xbf)?#[ \t]*%b(?: id)?[ \t]*[=\r\n]" % name)
    for name in (b"newdoc", b"newpar")
)
BEGINS_DOCUMENT = re.compile(rb"\s*(?:#.*\n)*?" + NEWDOC.pattern)
TAB, NEWLINE, HASH = b"\t\n#"
ID = re.compile(r"(0|[1-9][0-9]{0,8})(?:\.([1-9][0-9]{0,8})|-([1-9][0-9]{0,8}))?")
NO_ID = -2
"""The number of `_`. That of a malformed ID is -1."""


@dataclass(frozen=True)
class FieldTable:
    """Lines that tabs divide into fields."""

    data: bytes
    separators: Ids
    """Where the tabs and line ends are."""
    rows: Ids
    """The place in `separators` of the end of the line before each row."""
    columns: Columns

    def __getitem__(self, rows: Ids) -> "FieldTable":
        return FieldTable(self.data, self.separators, self.rows.take(rows), self.columns)

    def field(self, name: str) -> Cells:
        """The cells of a column, which are all `_` if the file lacks it."""
        if name not in self.columns.names:
            starts = np.zeros(len(self.rows), np.int32)
            return Cells(NOTHING.encode() + b" " * WORD, starts, starts + 1)
        before = self.separators[self.columns.names.index(name) :]
        return Cells(self.data, before.take(self.rows) + 1, before[1:].take(self.rows))


@dataclass(frozen=True)
class Tokens:
    """The lines that are not comments, split into fields, with their IDs taken apart."""

    lines: NumberedLines
    table: FieldTable
    number: Ids
    decimal: Ids
    """After the dot of an empty node, else 0."""
    last: Ids
    """After the dash of a multiword token, else 0."""


def cut(files: Iterable[File]) -> Iterator[Piece]:
    """Every line of a piece ends in a line feed alone."""
    for file in files:
        pieces = _pieces(file)
        piece = next(pieces, None)
        while piece:
            following = next(pieces, None)
            if following and BEGINS_PARAGRAPH.match(following.texts[0].data):
                piece = replace(piece, settings={**piece.settings, "ends_paragraph": True})
            yield piece
            piece = following


def _pieces(file: File) -> Iterator[Piece]:
    columns = TEN_COLUMNS
    for text in stretches(file, _between_documents, SHARD_BYTES, last_document):
        if b"\r" in text.data:
            text = text._replace(data=text.data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
        for part, columns in by_header(text, columns):  # noqa: B020
            yield Piece("conllu", [part], {"columns": columns.names} if columns.is_declared else {})


def _between_documents(text: Text, stream: BinaryIO) -> Cut:
    """Cuts before the last document, or else paragraph, or else after a sentence.

    Chains of coreference run through a document, and a discarded sentence hands on what it began.
    """
    data, tail = text.data, max(0, len(text.data) - TAIL_BYTES)
    has_chains = data.find(b"Entity=", tail) >= 0
    end = last_document(data, 0 if has_chains else tail)
    is_from_start = text.line == 1 or BEGINS_DOCUMENT.match(data)
    if not end and has_chains and is_from_start and len(data) <= MAX_DOCUMENT_BYTES:
        return Cut(b"", data)
    end = end or _last_sentence_with(NEWPAR, b"newpar", data, tail)
    return Cut(data[:end], data[end:]) if end else after_empty_line(text, stream)


def last_document(data: bytes, start: int = 0) -> int:
    r"""Where the last sentence with a `# newdoc` begins, or else 0.

    >>> last_document(b"1\ta\n\n# x\n#newdoc id=b\n1\tnewdoc\n")
    5
    """
    return _last_sentence_with(NEWDOC, b"newdoc", data, start)


def _last_sentence_with(comment: re.Pattern[bytes], word: bytes, data: bytes, start: int) -> int:
    """Where the last sentence begins that has such a comment after `start`. It holds the word."""
    line_end, stop = b"\n" if b"\n" in data else b"\r", len(data)
    while (found := data.rfind(word, start, stop)) >= 0:
        stop = data.rfind(line_end, 0, found) + 1
        if comment.match(data, stop):
            while stop and data[(above := data.rfind(line_end, 0, stop - 1) + 1) : stop].strip():
                stop = above
            return stop if data.find(b"\t", 0, stop) >= 0 else 0  # a header alone is no piece
    return 0


def scan(
    data: bytes, path: str, first_line: int, columns: Columns
) -> tuple[NumberedLines, Tokens] | None:
    """The comments and the tokens of a piece's text, unless all its lines are blank."""
    check_utf8(data, path, first_line)
    data, mark = b"".join([b"\n", data, b"\n" * WORD]), BYTE_ORDER_MARK.encode()
    if mark[:1] in data:  # files joined by cat have several
        data = data.replace(b"\n" + mark, b"\n")
    # The tabs and line ends are found once. Lines and cells are the stretches between them.
    text = np.frombuffer(data, np.uint8)
    separators, breaks = _separators(text)
    every = Cells(data, separators.take(breaks[:-1]) + 1, separators.take(breaks[1:]))
    initials = text.take(every.starts)
    rows = _not_blank(every, initials)
    if not len(rows):
        return None
    # A sentence is a run of lines with consecutive numbers.
    is_first = run_starts(rows - np.arange(len(rows)))
    if columns.is_declared:  # an empty line may set the header apart from its sentence
        after = np.flatnonzero(is_first[1:] & (initials.take(rows[:-1]) == HASH))
        for row, line in zip(after, every.gather(rows.take(after)).strings(), strict=True):
            is_first[row + 1] = not re.match(HEADER, line)
    sentences = np.cumsum(is_first, dtype=np.int32) - 1
    lines = NumberedLines(path, every.gather(rows), rows + first_line, sentences, columns.names)
    is_comment = initials.take(rows) == HASH
    if columns.names[0] != "ID":
        is_comment = ~columns.are_tokens(lines.text).to_numpy()
    comments, others = _comments(lines, is_comment), (~is_comment).nonzero()[0]
    lines, rows = lines[others], rows.take(others)
    table = FieldTable(data, separators, breaks.take(rows), columns)
    _check_widths(lines, breaks.take(rows + 1) - table.rows, columns)
    # Two separators side by side are an empty line or an empty cell.
    if np.count_nonzero(np.diff(separators) == 1) > np.count_nonzero(initials == NEWLINE):
        _check_cells(lines, table)
    return comments, _tokens(lines, table)


def _separators(text: Ids) -> tuple[Ids, Ids]:
    """Where the tabs and the line ends are, and which of those are line ends."""
    places, are_line_ends = [], []
    for start in range(0, len(text), BLOCK_BYTES):
        block = text[start : start + BLOCK_BYTES]
        found = (block <= NEWLINE).nonzero()[0]
        signs = block.take(found)
        is_separator = signs >= TAB  # other control characters belong to their cells
        places.append(kept(found, is_separator).astype(np.int32) + start)
        are_line_ends.append(kept(signs, is_separator) == NEWLINE)
    return np.concatenate(places), np.flatnonzero(np.concatenate(are_line_ends))


def _not_blank(lines: Cells, initials: Ids) -> Ids:
    """The rows of the lines that have more than white space. `initials` are their first bytes."""
    has_text = initials != NEWLINE
    maybe_blank = (has_text & ((initials <= ord(" ")) | (initials > ord("~")))).nonzero()[0]
    has_text[maybe_blank] = [not line.isspace() for line in lines.gather(maybe_blank).strings()]
    return np.flatnonzero(has_text)


def _comments(lines: NumberedLines, is_comment: Mask) -> NumberedLines:
    first = run_starts(lines.sentences)
    lines.refuse(
        is_comment & ~first & ~np.roll(is_comment, 1),
        "a comment stands among the words of a sentence; is an empty line missing before it?",
    )
    lines.refuse(is_comment & np.roll(first, -1), "no words follow this comment")
    return lines[is_comment.nonzero()[0]]


def _check_widths(lines: NumberedLines, widths: Ids, columns: Columns) -> None:
    expected = len(columns.names)
    wrong = widths < expected
    if (
        columns.names != FIELDS
        and columns.is_declared
        and (wide := np.flatnonzero(widths > expected)).size
    ):
        tabs = lines[wide].text.str.strip_chars_end().str.count_matches("\t")
        wrong[wide] = tabs.to_numpy() >= expected
    if wrong.any():
        place, found = lines.place(int(wrong.argmax())), widths[wrong.argmax()]
        spaced = len(place.text.split()) >= expected > found
        hint = f"global.columns names {' '.join(columns.names)}" if columns.is_declared else ""
        hint = "columns are separated by tabs, not spaces" if spaced else hint
        raise CorpusError(f"expected {expected} columns, found {found}", place, hint)


def _check_cells(lines: NumberedLines, table: FieldTable) -> None:
    for field in table.columns.names:
        cells, cause = table.field(field), f"{field} is empty; an absent value is written _"
        lines.refuse(cells.starts == cells.ends, cause, field)


def _tokens(lines: NumberedLines, table: FieldTable) -> Tokens:
    if "ID" not in table.columns.names:
        number = repeat_numbers([lines.sentences]) + 1
        return Tokens(lines, table, number, np.zeros_like(number), np.zeros_like(number))
    tokens = Tokens(lines, table, *parse_ids(table.field("ID")))
    lines.refuse(tokens.number < 0, 'ID "{}" is not like 7, 7.1 or 7-8', "ID")
    _check_sequence(tokens)
    return tokens


def parse_ids(cells: Cells) -> Ids:
    r"""The three parts of each ID, as in `Tokens`. The number is negative if there is none.

    >>> parse_ids(Cells.of_items(b"7|7.1|7-8|_\n", "|")[0]).tolist()
    [[7, 7, 7, -2], [0, 1, 0, 0], [0, 0, 8, 0]]
    """
    parts = np.zeros((3, len(cells.starts)), np.int32)
    parts[0] = cells.small_numbers()
    others = np.flatnonzero(parts[0] < 0)
    distinct, kinds = cells.gather(others).kinds()
    parsed = np.array(list(map(_id_parts, distinct.strings())), np.int32).reshape(-1, 3)
    parts[:, others] = parsed[kinds].T
    return parts


@lru_cache(maxsize=4096)
def _id_parts(text: str) -> tuple[int, ...]:
    found = ID.fullmatch(text)
    return tuple(map(int, found.groups(0))) if found else (NO_ID if text == NOTHING else -1, 0, 0)


def _check_sequence(tokens: Tokens) -> None:
    """Words count from 1, empty nodes from .1 after each word, and ranges cover words."""
    lines, number, sentences = tokens.lines, tokens.number, tokens.lines.sentences
    is_range, is_empty = tokens.last > 0, tokens.decimal > 0
    is_word = ~is_range & ~is_empty
    starts = np.flatnonzero(run_starts(sentences))
    words_so_far = np.cumsum(is_word, dtype=np.int32)
    words_so_far -= (words_so_far.take(starts) - is_word.take(starts)).take(sentences)
    word_counts = words_so_far.take(np.roll(starts, -1) - 1)
    empties, decimals = np.flatnonzero(is_empty), np.zeros_like(number)
    decimals[empties] = repeat_numbers([sentences[empties], words_so_far[empties]]) + 1
    wrong = (number != words_so_far + is_range) | (tokens.decimal != decimals)
    if wrong.any():
        row = wrong.argmax()
        words, hint = words_so_far[row], ""
        cause = f"is out of sequence: word {words + is_range[row]} should come next"
        if is_empty[row]:
            cause = f"is out of sequence: an empty node here is {words}.{decimals[row]}"
        elif is_word[row] and 0 < number[row] < words:
            cause = "occurs twice in the sentence"
        if number[row] == 1 and not is_empty[row]:
            hint = "if a new sentence starts here, put an empty line before it"
        lines.refuse(wrong, "ID {} " + cause, "ID", hint)
    lines[starts].refuse(word_counts == 0, "the sentence has no words")

    ranges = np.flatnonzero(is_range)
    first, last = number[ranges], tokens.last[ranges]
    for wrong, cause in (
        (last <= first, "does not end after it starts"),
        (last > word_counts[sentences[ranges]], "goes past the last word of the sentence"),
        (~np.append(is_word, False)[ranges + 1], "does not stand directly before its first word"),
        (~run_starts(sentences[ranges]) & (first <= np.roll(last, 1)), "overlaps the one before"),
    ):
        lines[ranges].refuse(wrong, "the range {} " + cause, "ID")
