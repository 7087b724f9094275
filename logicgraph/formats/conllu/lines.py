"""From bytes to checked lines: which are comments, words, empty nodes and multiword tokens."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, LimitError, Place
from logicgraph.formats.conllu.fields import FIELDS, split
from logicgraph.formats.encoding import refuse_bytes
from logicgraph.graph.arrays import Ids, Mask, factorize, repeat_numbers, run_starts
from logicgraph.graph.symbols import Symbols

SHARD_BYTES = 6 * 2**20
MAX_SENTENCE_BYTES = 16 * 2**20
BYTE_ORDER_MARK = "\ufeff"
COLUMNS = r"^#\s*global\.columns\s*=\s*"
ID = r"^(?<number>0|[1-9][0-9]{0,8})(?:\.(?<decimal>[1-9][0-9]{0,8})|-(?<last>[1-9][0-9]{0,8}))?$"


@dataclass(frozen=True)
class Lines:
    """Lines of a file, each with its line number and the sentence that it is in."""

    path: str
    text: pl.Series
    numbers: Ids
    sentences: Ids

    def __getitem__(self, rows: Ids) -> "Lines":
        return Lines(self.path, self.text.gather(rows), self.numbers[rows], self.sentences[rows])

    def place(self, row: int) -> Place:
        return Place(self.path, int(self.numbers[row]), self.text[int(row)])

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


@dataclass(frozen=True)
class Tokens:
    """The lines that are not comments, split into fields, with their IDs taken apart."""

    lines: Lines
    symbols: Symbols
    fields: dict[str, Ids]
    number: Ids
    decimal: Ids
    """After the dot of an empty node, else 0."""
    last: Ids
    """After the dash of a multiword token, else 0."""


def read_lines(stream: BinaryIO, path: str) -> Iterator[Lines]:
    """The lines that are not blank, a shard's worth of whole sentences at a time."""
    first_line = 1
    while data := stream.read(SHARD_BYTES):
        data += _rest_of_sentence(stream, Place(path, first_line), data)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        text = _decode(data, path, first_line)
        if text.str.starts_with(BYTE_ORDER_MARK).any():  # files joined by cat have several
            text = text.str.strip_prefix(BYTE_ORDER_MARK)
        rows = text.str.contains(r"^\s*\S").arg_true().to_numpy().astype(np.int32)
        if len(rows):
            sentences = np.cumsum(run_starts(rows - np.arange(len(rows))), dtype=np.int32) - 1
            yield Lines(path, text.gather(rows), rows + first_line, sentences)
        first_line += len(text)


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


def _decode(data: bytes, path: str, first_line: int) -> pl.Series:
    try:
        return pl.read_lines(io.BytesIO(data)).to_series().rechunk()
    except (pl.exceptions.ComputeError, OSError):
        refuse_bytes(data, path, first_line)
        raise


def split_comments(lines: Lines) -> tuple[Lines, Lines]:
    """The comments and the other lines."""
    is_comment = lines.text.str.starts_with("#").to_numpy()
    first = run_starts(lines.sentences)
    lines.refuse(
        is_comment & ~first & ~np.roll(is_comment, 1),
        "a comment stands among the words of a sentence; is an empty line missing before it?",
    )
    lines.refuse(is_comment & np.roll(first, -1), "no words follow this comment")
    comments = lines[np.flatnonzero(is_comment)]
    declared = comments[comments.text.str.contains(COLUMNS).arg_true().to_numpy()]
    declared.refuse(
        ~declared.text.str.contains(COLUMNS + r"\s+".join(FIELDS)).to_numpy(),
        f"the first ten columns must be {' '.join(FIELDS)}",
    )
    return comments, lines[np.flatnonzero(~is_comment)]


def read_tokens(lines: Lines) -> Tokens:
    symbols = Symbols()
    fields = symbols.encode_all(split(lines.text).drop("rest"))
    if not fields["MISC"].all():
        place = lines.place(int(fields["MISC"].argmin()))
        found = place.text.count("\t") + 1
        spaced = found < len(FIELDS) <= len(place.text.split())
        hint = "columns are separated by tabs, not spaces" if spaced else ""
        raise CorpusError(f"expected {len(FIELDS)} columns, found {found}", place, hint)
    for field in FIELDS:
        empty = fields[field] == symbols.find("")
        lines.refuse(empty, f"{field} is empty; an absent value is written _", field)

    number, decimal, last = parse_ids(fields["ID"], symbols)
    lines.refuse(number < 0, 'ID "{}" is not like 7, 7.1 or 7-8', "ID")
    tokens = Tokens(lines, symbols, fields, number, decimal, last)
    _check_sequence(tokens)
    return tokens


def parse_ids(ids: Ids, symbols: Symbols) -> tuple[Ids, Ids, Ids]:
    """The parts of each ID, as in `Tokens`. The number is -1 if the ID is malformed."""
    distinct, kinds = factorize(ids)
    parts = symbols.decode(distinct).str.extract_groups(ID).struct.unnest().cast(pl.Int32)
    number, decimal, last = parts.with_columns(pl.col("number").fill_null(-1)).fill_null(0)
    return (
        number.to_numpy().take(kinds),
        decimal.to_numpy().take(kinds),
        last.to_numpy().take(kinds),
    )


def _check_sequence(tokens: Tokens) -> None:
    lines, number, sentences = tokens.lines, tokens.number, tokens.lines.sentences
    is_range, is_empty = tokens.last > 0, tokens.decimal > 0
    is_word = ~is_range & ~is_empty
    word_counts = np.bincount(sentences[is_word], minlength=sentences[-1] + 1)
    words_so_far = np.cumsum(is_word) - (np.cumsum(word_counts) - word_counts)[sentences]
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
    lines.refuse(word_counts[sentences] == 0, "the sentence has no words")

    ranges = np.flatnonzero(is_range)
    first, last = number[ranges], tokens.last[ranges]
    for wrong, cause in (
        (last <= first, "does not end after it starts"),
        (last > word_counts[sentences[ranges]], "goes past the last word of the sentence"),
        (~np.append(is_word, False)[ranges + 1], "does not stand directly before its first word"),
        (~run_starts(sentences[ranges]) & (first <= np.roll(last, 1)), "overlaps the one before"),
    ):
        lines[ranges].refuse(wrong, "the range {} " + cause, "ID")
