"""From bytes to checked lines: which are comments, words, empty nodes and multiword tokens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import BinaryIO

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, LimitError, Place
from logicgraph.files import check_utf8
from logicgraph.formats.cells import WORD, Cells
from logicgraph.formats.conllu.fields import FIELDS, NOTHING
from logicgraph.graph.arrays import Ids, Mask, kept, repeat_numbers, run_starts

SHARD_BYTES = 6 * 2**20
MAX_SENTENCE_BYTES = 16 * 2**20
BYTE_ORDER_MARK = "\ufeff"
TAB, NEWLINE, HASH = b"\t\n#"
COLUMNS = r"^#\s*global\.columns\s*=\s*"
ID = re.compile(r"(0|[1-9][0-9]{0,8})(?:\.([1-9][0-9]{0,8})|-([1-9][0-9]{0,8}))?")
NO_ID = -2
"""The number of `_`. That of a malformed ID is -1."""


@dataclass(frozen=True)
class Lines:
    """Lines of a file, each with its line number and the sentence that it is in."""

    path: str
    source: pl.Series | Cells
    numbers: Ids
    sentences: Ids

    def __getitem__(self, rows: Ids) -> "Lines":
        numbers, sentences = self.numbers.take(rows), self.sentences.take(rows)
        return Lines(self.path, self.source.gather(rows), numbers, sentences)

    @cached_property
    def text(self) -> pl.Series:
        return as_series(self.source)

    def place(self, row: int) -> Place:
        return Place(self.path, int(self.numbers[row]), self.source[int(row)])

    def refuse(self, wrong: Mask, cause: str, field: str = "", hint: str = "") -> None:
        """Raise an error at the first wrong line. `{}` in the cause is the text of its field."""
        if not wrong.any():
            return
        place = self.place(int(wrong.argmax()))
        if field:
            *before, cell = place.text.split("\t")[: FIELDS.index(field) + 1]
            column = sum(len(other) + 1 for other in before) + 1
            place = Place(place.path, place.line, place.text, column, len(cell))
            cause = cause.format(cell[:40])
        raise CorpusError(cause, place, hint)


def as_series(text: pl.Series | Cells) -> pl.Series:
    return text.series() if isinstance(text, Cells) else text


@dataclass(frozen=True)
class Table:
    """Lines that tabs divide into fields."""

    data: bytes
    separators: Ids
    """Where the tabs and line ends are."""
    rows: Ids
    """The place in `separators` of the end of the line before each row."""

    def __getitem__(self, rows: Ids) -> "Table":
        return Table(self.data, self.separators, self.rows.take(rows))

    def field(self, name: str) -> Cells:
        before = self.separators[FIELDS.index(name) :]
        return Cells(self.data, before.take(self.rows) + 1, before[1:].take(self.rows))


@dataclass(frozen=True)
class Tokens:
    """The lines that are not comments, split into fields, with their IDs taken apart."""

    lines: Lines
    table: Table
    number: Ids
    decimal: Ids
    """After the dot of an empty node, else 0."""
    last: Ids
    """After the dash of a multiword token, else 0."""


def cut(stream: BinaryIO, path: str) -> Iterator[tuple[bytes, int]]:
    """A shard's worth of whole sentences at a time, and the number of their first line."""
    first_line = 1
    while data := stream.read(SHARD_BYTES):
        data += _rest_of_sentence(stream, Place(path, first_line), data)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield data, first_line
        first_line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == NEWLINE))


def _rest_of_sentence(stream: BinaryIO, start: Place, data: bytes) -> bytes:
    rest = bytearray(stream.readline(MAX_SENTENCE_BYTES))
    while line := stream.readline(MAX_SENTENCE_BYTES):
        rest += line
        if len(rest) > MAX_SENTENCE_BYTES:
            cause = f"no empty line ends this sentence within {MAX_SENTENCE_BYTES // 2**20} MB"
            raise LimitError(cause, Place(start.path, start.line + data.count(b"\n")))
        if line.isspace():
            break
    return bytes(rest)


def scan(data: bytes, path: str, first_line: int) -> tuple[Lines, Tokens] | None:
    """The comments and the tokens in what `cut` gave, unless all its lines are blank."""
    check_utf8(data, path, first_line)
    data, mark = b"".join([b"\n", data, b"\n" * WORD]), BYTE_ORDER_MARK.encode()
    if mark[:1] in data:  # files joined by cat have several
        data = data.replace(b"\n" + mark, b"\n")
    text = np.frombuffer(data, np.uint8)
    separators = (text <= NEWLINE).nonzero()[0]
    found = text.take(separators)
    separators, found = kept(separators, found >= TAB).astype(np.int32), kept(found, found >= TAB)
    breaks = (found == NEWLINE).nonzero()[0]
    every = Cells(data, separators.take(breaks[:-1]) + 1, separators.take(breaks[1:]))
    initials = text.take(every.starts)
    rows = _not_blank(every, initials)
    if not len(rows):
        return None
    sentences = np.cumsum(run_starts(rows - np.arange(len(rows))), dtype=np.int32) - 1
    lines = Lines(path, every.gather(rows), rows + first_line, sentences)
    is_comment = initials.take(rows) == HASH
    comments, others = _comments(lines, is_comment), (~is_comment).nonzero()[0]
    if b"global.columns" in data:
        _check_columns(comments)
    lines, rows = lines[others], rows.take(others)
    table = Table(data, separators, breaks.take(rows))
    _check_widths(lines, breaks.take(rows + 1) - table.rows)
    if np.count_nonzero(np.diff(separators) == 1) > np.count_nonzero(initials == NEWLINE):
        _check_cells(lines, table)
    return comments, _tokens(lines, table)


def _not_blank(lines: Cells, initials: Ids) -> Ids:
    has_text = initials != NEWLINE
    doubtful = (has_text & ((initials <= ord(" ")) | (initials > ord("~")))).nonzero()[0]
    has_text[doubtful] = [not line.isspace() for line in lines.gather(doubtful).strings()]
    return np.flatnonzero(has_text)


def _comments(lines: Lines, is_comment: Mask) -> Lines:
    first = run_starts(lines.sentences)
    lines.refuse(
        is_comment & ~first & ~np.roll(is_comment, 1),
        "a comment stands among the words of a sentence; is an empty line missing before it?",
    )
    lines.refuse(is_comment & np.roll(first, -1), "no words follow this comment")
    return lines[is_comment.nonzero()[0]]


def _check_columns(comments: Lines) -> None:
    expected = comments.text.str.contains(COLUMNS + r"\s+".join(FIELDS))
    wrong = (comments.text.str.contains(COLUMNS) & ~expected).to_numpy()
    comments.refuse(wrong, f"the first ten columns must be {' '.join(FIELDS)}")


def _check_widths(lines: Lines, widths: Ids) -> None:
    if (narrow := widths < len(FIELDS)).any():
        place, found = lines.place(int(narrow.argmax())), widths[narrow.argmax()]
        spaced = len(place.text.split()) >= len(FIELDS)
        hint = "columns are separated by tabs, not spaces" if spaced else ""
        raise CorpusError(f"expected {len(FIELDS)} columns, found {found}", place, hint)


def _check_cells(lines: Lines, table: Table) -> None:
    for field in FIELDS:
        cells, cause = table.field(field), f"{field} is empty; an absent value is written _"
        lines.refuse(cells.starts == cells.ends, cause, field)


def _tokens(lines: Lines, table: Table) -> Tokens:
    tokens = Tokens(lines, table, *parse_ids(table.field("ID")))
    lines.refuse(tokens.number < 0, 'ID "{}" is not like 7, 7.1 or 7-8', "ID")
    _check_sequence(tokens)
    return tokens


def parse_ids(cells: Cells) -> Ids:
    """A row for each part of the IDs, as in `Tokens`. The number is negative if there is none."""
    texts, kinds = cells.kinds()
    return np.array(list(map(_id_parts, texts)), np.int32).reshape(-1, 3).T.take(kinds, axis=1)


@lru_cache(maxsize=4096)
def _id_parts(text: str) -> tuple[int, ...]:
    found = ID.fullmatch(text)
    return tuple(map(int, found.groups(0))) if found else (NO_ID if text == NOTHING else -1, 0, 0)


def _check_sequence(tokens: Tokens) -> None:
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
