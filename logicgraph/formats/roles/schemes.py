"""The lines of column files, and which column holds what."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby, islice, pairwise
from typing import BinaryIO

import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.files import MAX_DOCUMENT_BYTES, File
from logicgraph.formats.pieces import Cut, Piece, Text, after_empty_line, packed, stretches
from logicgraph.formats.records import text_of
from logicgraph.formats.roles.bits import BIT

SHARD_BYTES = 6 * 2**20
SAMPLE_LINES = 2000
BEGIN, END = "#begin document", "#end document"
CELL = r"[^ \t\r\ufeff]+"
NO_WORD = r"^\ufeff?(#[^*]*|[ \t\r]*)$"
"""A comment or an empty line. The line of the word # has a bit."""
NUMBERED_FIRST = re.compile(rb"\n[ \t\r]*\n([^\s#]+)[ \t]+[0-9]+[ \t]+0[ \t]")
"""The first word of a sentence, in a file whose lines begin with the name of the document."""


@dataclass(frozen=True)
class Scheme:
    """Which column of a file holds what, counted from 0."""

    word: int
    tag: int
    parse: int
    lemma: int
    roles: int
    """The first of the columns that the predicates have, one each."""
    roleset: int | None = None
    sense: int | None = None
    """The part of the roleset that follows the lemma."""
    entity: int | None = None
    numbered: bool = True
    """Whether lines begin with document, part and word number."""
    trailing: int = 0
    """Columns after the roles."""

    @property
    def mark(self) -> int:
        """The column that is not `-` for a predicate."""
        return self.roleset or (self.sense if self.numbered else None) or self.lemma


PROPBANK = Scheme(3, 4, 5, lemma=6, roleset=7, roles=8)
CONLL_2012 = Scheme(3, 4, 5, lemma=6, sense=7, entity=10, roles=11, trailing=1)
COREFERENCE = -1
"""The trailing column of CoNLL-2012."""


def closed_text(stretch: Text) -> str:
    """Whole sentences, with an empty line after the last one too."""
    text, end = text_of(stretch), "\r\n" if b"\r\n" in stretch.data else "\n"
    text += "" if text.endswith("\n") else end
    last_line = text[:-1].rpartition("\n")[2]
    return text if re.match(NO_WORD, last_line) else text + end


def cut(files: Iterable[File]) -> Iterator[Piece]:
    """All texts of a piece have one scheme."""
    for scheme, run in groupby(_with_schemes(files), lambda pair: pair[0]):
        for piece in packed("columns", ([text] for _, text in run), SHARD_BYTES // 2):
            yield replace(piece, settings=asdict(scheme))


def _with_schemes(files: Iterable[File]) -> Iterator[tuple[Scheme, Text]]:
    for file in files:
        scheme = None
        for text in stretches(file, _between_parts, SHARD_BYTES, _last_document):
            if scheme := scheme or _scheme_of(text):
                yield scheme, text


def _between_parts(text: Text, stream: BinaryIO) -> Cut:
    """Cuts before a `#begin document` if the file has those, since chains run through a part."""
    data = text.data
    if end := data.rfind(f"\n{BEGIN}".encode()) + 1:
        return Cut(data[:end], data[end:])
    if BEGIN.encode() in data[: len(BEGIN) + 3] and len(data) <= MAX_DOCUMENT_BYTES:
        return Cut(b"", data)
    return after_empty_line(text, stream)


def _last_document(data: bytes) -> int:
    """Where the last `#begin document` stands, or the last sentence with a new first column."""
    if end := data.rfind(f"\n{BEGIN}".encode()) + 1:
        return end
    firsts = list(NUMBERED_FIRST.finditer(data))
    changes = (new.start(1) for old, new in pairwise(firsts) if new[1] != old[1])
    return max(changes, default=0)


def scheme_in(piece: Piece) -> Scheme:
    return Scheme(**{name: value for name, value in piece.settings.items() if name != "context"})


def numbering_after(piece: Piece, text: Text, context: Mapping[str, str]) -> dict[str, str]:
    """The `document` and `part` in which a text ends, and the number of its last `sentence`."""
    scheme, lines = scheme_in(piece), pl.Series([text.data.decode(errors="replace")])
    lines = lines.str.split("\n").explode()
    is_word = ~lines.str.contains(NO_WORD)
    firsts = lines.filter(is_word & ~is_word.shift(fill_value=False)).str.extract_all(CELL)
    if firsts.is_empty():
        return {}
    names = ("document", "part")[: scheme.numbered + scheme.trailing]
    keys = firsts.list.head(len(names)).to_list()
    last, count = dict(zip(names, keys[-1], strict=False)), len([*next(groupby(keys[::-1]))[1]])
    if count == len(keys) and last.items() <= context.items():
        count += int(context.get("sentence", 0))
    return last | {"sentence": str(count)}


def _scheme_of(text: Text) -> Scheme | None:
    """The scheme that the first words of a file show, or None if the text has no words."""
    lines = enumerate(closed_text(text).split("\n", SAMPLE_LINES)[:-1], text.line)
    words = ((number, line) for number, line in lines if not re.match(NO_WORD, line))
    for number, line in islice(words, 1):
        cells = re.findall(CELL, line)
        if len(cells) >= PROPBANK.roles and cells[2].isdecimal():
            return (
                CONLL_2012 if len(cells) > CONLL_2012.roles and "*" not in cells[-1] else PROPBANK
            )
        if scheme := _of_2005([cells, *(re.findall(CELL, other) for _, other in words)]):
            return scheme
        hint = (
            "expected document, sentence, number, word, tag, parse bit, lemma, roleset and roles,"
            " or the columns of CoNLL-2005 or CoNLL-2012"
        )
        raise CorpusError(
            "these columns are in no known order", Place(text.path, number, line), hint
        )
    return None


def _of_2005(rows: Sequence[list[str]]) -> Scheme | None:
    """Users paste the files of CoNLL-2005 together, with the words first and the roles last."""
    rows = [row for row in rows if len(row) > 3]
    columns = dict(islice(enumerate(zip(*rows, strict=False)), 1, None))
    bits = [n for n, cells in columns.items() if 2 * sum("*" in c for c in cells) > len(cells)]
    plain = [n for n in columns if n not in bits]
    bits = [n for n in bits if n < max(plain, default=0) and re.match(BIT, columns[n][0])]
    if len(plain) < 2 or not bits:
        return None
    labels = {n: re.findall(r"\(([^(*]+)", "".join(columns[n])) for n in bits}
    parse = max(reversed(bits), key=lambda n: len(labels[n]))
    entities = (n for n in bits if n != parse and {"PER", "ORG", "LOC", "MISC"} & {*labels[n]})
    lemma = plain[-1]
    sense = lemma - 1 if lemma - 1 in plain[1:] else None
    return Scheme(0, plain[0], parse, lemma, lemma + 1, None, sense, next(entities, None), False)
