"""Column files with parse bits: PropBank's own, CoNLL-2005 and CoNLL-2012."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import ClassVar

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.formats import penn
from logicgraph.formats.base import (
    FileCodec,
    FileLayout,
    Remains,
    excerpts,
)
from logicgraph.formats.coreference.brackets import ENTITY, from_column
from logicgraph.formats.coreference.declarations import COMMENT
from logicgraph.formats.documents import DOCUMENT_ID
from logicgraph.formats.faults import refuse
from logicgraph.formats.penn.historical import Dialect
from logicgraph.formats.penn.notation import EMPTY_TAG, escape
from logicgraph.formats.pieces import Piece, Text
from logicgraph.formats.roles import layer, unread
from logicgraph.formats.roles.bits import STARLESS, read_bits
from logicgraph.formats.roles.column_writer import AsRead, edited_lines, faults_of, new_lines
from logicgraph.formats.roles.schemes import (
    BEGIN,
    CELL,
    COREFERENCE,
    END,
    NO_WORD,
    Scheme,
    closed_text,
    cut,
    scheme_in,
)
from logicgraph.graph.arrays import Ids, Mask, mask_of, ranges, run_starts
from logicgraph.graph.build import Builder
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import Fault, Shard
from logicgraph.report import Report

SENTENCES_PER_OPEN_TREE = 1000
"""Released corpora have a stray tree that lacks its last brackets. More than that is an error."""


@dataclass(frozen=True)
class ColumnLayout(FileLayout):
    """The lines of some column files, and the shard as it was read from them."""

    format: ClassVar[str] = "columns"

    lines: "_WordLines" = field(repr=False)
    original: Shard = field(repr=False)

    @property
    def as_read(self) -> AsRead:
        return AsRead(self.lines.scheme, self.lines.text, self.lines.rows, self.original)

    def place(self, graph: int) -> Place:
        return replace(self.lines.place(self.lines.firsts[graph]), text="")

    def sources(self, shard: Shard) -> Sequence[str]:
        texts = self.lines.texts_of(self.lines.firsts)
        return [self.lines.origins[text].path for text in texts.tolist()]

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        cells = self.lines.cells(self.lines.firsts)
        names = ("document", "part") if self.lines.scheme.numbered else ()
        meta = {name: cells.list.get(column) for column, name in enumerate(names)}
        has_chains = ENTITY in self.original.attributes
        return meta | self._declarations(meta, shard.context) if has_chains else meta

    def _declarations(
        self, meta: Mapping[str, pl.Series], context: Mapping[str, str]
    ) -> dict[str, pl.Series]:
        """What CorefUD must be told where a part begins: that chains are numbered anew."""
        names = meta["document"] + "-" + meta["part"]
        begins = names.ne_missing(names.shift())
        if self.lines.origins[0].line > 1 and len(begins):  # the piece may continue a part
            begins[0] = self.lines.text.head(int(self.lines.rows[0])).str.starts_with(BEGIN).any()
            begins[0] |= any(context.get(name, meta[name][0]) != meta[name][0] for name in meta)
        values = {DOCUMENT_ID: pl.lit(names), COMMENT: pl.lit("GRP")}
        return pl.select(pl.when(begins).then(v).alias(n) for n, v in values.items()).to_dict()

    def part_starts(self) -> Mask:
        if not self.lines.scheme.trailing:  # PropBank's own files number the sentences there
            return np.zeros(len(self.lines.firsts), bool)
        return run_starts(self.lines.cells(self.lines.firsts).list.get(1).rle_id().to_numpy())

    def extras(self, shard: Shard) -> Mapping[str, int]:
        return unread.counts(self.lines.scheme, self.lines.cells())

    def faults(self, shard: Shard) -> Iterator[Fault]:
        return faults_of(shard, self.as_read)

    def refusal(self, edit: SentenceEdit) -> str:
        if edit is SentenceEdit.SPLIT:
            return "a sentence of a column file cannot be split, since brackets span its words"
        return "" if edit is SentenceEdit.DISCARD else super().refusal(edit)

    def regrouped(self, regrouping: Regrouping) -> "ColumnLayout":
        lines = self.lines.without(regrouping.numbers < 0, drops_documents=regrouping.shard.is_part)
        return replace(self, lines=lines, original=regrouping.original(self.original))

    def remains(self) -> Sequence[Remains]:
        return self.lines.remains


def parse(piece: Piece, report: Report) -> Shard:
    return _shard(_WordLines(scheme_in(piece), piece.texts), report)


def check(shard: Shard) -> Iterator[Fault]:
    return faults_of(shard, None)


def write(shard: Shard) -> bytes:
    if isinstance(shard.layout, ColumnLayout):
        return _joined(edited_lines(shard, shard.layout.as_read)[0])
    refuse(shard, check(shard), "columns")
    return _joined(new_lines(shard))


def write_apart(shard: Shard, runs: Sequence[range]) -> Iterable[bytes]:
    layout = shard.layout
    if not isinstance(layout, ColumnLayout):
        return map(write, excerpts(shard, runs))
    lines, old_rows = edited_lines(shard, layout.as_read)
    first_texts = layout.lines.texts_of(layout.lines.firsts[[run.start for run in runs]])
    # An earlier text of the same file may have nothing left but comments.
    is_first = run_starts(np.array([origin.path for origin in layout.lines.origins]))
    first_texts = np.maximum.accumulate(np.arange(len(is_first)) * is_first)[first_texts]
    starts = np.searchsorted(old_rows, layout.lines.bounds[first_texts]).tolist()
    return [_joined(lines[start:stop]) for start, stop in pairwise([*starts, len(lines)])]


def texts(shard: Shard) -> Iterator[str]:
    """The lines of each sentence, between those that begin and end its document."""
    lines = write(shard).decode().removeprefix("\ufeff").split("\n")[:-1]
    opening = comments = ""
    for is_sentence, run in groupby(lines, lambda line: not re.match(NO_WORD, line)):
        if is_sentence:
            words = "".join(f"{line}\n" for line in run)
            end = "\r\n" if words.endswith("\r\n") else "\n"
            yield opening + comments + words + end + f"{END}{end}" * bool(opening)
            continue
        comments = ""
        for line in filter(str.strip, run):
            if line.startswith((BEGIN, END)):
                opening = f"{line}\n" * line.startswith(BEGIN)
            else:
                comments += f"{line}\n"


def _joined(lines: pl.Series) -> bytes:
    text: str = lines.str.join("\n").item()
    return f"{text}\n".encode()


class _WordLines:
    """All lines of some texts. Words are numbered through all their sentences."""

    def __init__(self, scheme: Scheme, texts: Sequence[Text]) -> None:
        self.scheme, self.origins = scheme, [Place(text.path, text.line) for text in texts]
        lines = pl.Series([closed_text(text)[:-1] for text in texts]).str.split("\n")
        self.bounds = np.cumsum([0, *lines.list.len()])
        """The first line of each text."""
        self.text = lines.explode()
        firsts = np.array([text.line for text in texts])
        self._numbers = ranges(firsts, np.diff(self.bounds))[1]
        """The number of each line in its file."""
        self.remains: Sequence[Remains] = ()
        self._find_words()

    def _find_words(self) -> None:
        self.rows = (~self.text.str.contains(NO_WORD)).arg_true().to_numpy().astype(int)
        """The line of each word."""
        is_first = run_starts(self.rows - np.arange(len(self.rows)))
        self.firsts, self.graphs = np.flatnonzero(is_first), np.cumsum(is_first) - 1

    def without(self, graphs: Mask, drops_documents: bool) -> "_WordLines":
        """The lines less those of some sentences, each with the empty line after it.

        Comments stay, or with `drops_documents` those of the documents that have a sentence left.
        Those of a file that has none left are set aside as its remains.
        """
        is_gone = mask_of(self.rows[graphs[self.graphs]], len(self.text))
        is_gone |= np.roll(is_gone, 1) & (self.text.str.strip_chars() == "").to_numpy()
        paths = [origin.path for origin in self.origins]
        files = (np.cumsum(run_starts(np.array(paths))) - 1).repeat(np.diff(self.bounds))
        if drops_documents:
            documents = np.cumsum(self.text.str.starts_with(BEGIN).to_numpy() | run_starts(files))
            is_gone |= ~np.isin(documents, documents[self.rows[self.firsts[~graphs]]])
        left = files[self.rows[self.firsts[~graphs]]]  # the file of each sentence that is left
        is_aside = ~np.isin(files, left)
        graphs_before = np.append([0], np.cumsum(~graphs))
        remains = [old._replace(graph=int(graphs_before[old.graph])) for old in self.remains]
        for file in np.unique(files[is_aside]).tolist():
            text = np.searchsorted(self.bounds, np.argmax(files == file), side="right") - 1
            rest = "".join(f"{line}\n" for line in self.text.filter((files == file) & ~is_gone))
            remains.append(Remains(int(np.searchsorted(left, file)), paths[text], rest))
        stays, lines = np.flatnonzero(~is_gone & ~is_aside), copy(self)
        lines.text, lines._numbers = self.text.gather(stays), self._numbers[stays]
        lines.bounds = np.searchsorted(stays, self.bounds)
        lines.remains = sorted(remains, key=lambda rest: paths.index(rest.source))
        lines._find_words()
        return lines

    def cells(self, words: Ids | slice = slice(None)) -> pl.Series:
        return self.text.gather(self.rows[words]).str.extract_all(CELL)

    def offsets(self, words: Ids) -> Ids:
        return np.asarray(words - self.firsts[self.graphs[words]])

    def texts_of(self, words: Ids) -> Ids:
        return np.searchsorted(self.bounds, self.rows[words], side="right") - 1

    def place(self, word: int) -> Place:
        row, (text,) = int(self.rows[word]), self.texts_of(np.array([word]))
        return Place(self.origins[text].path, int(self._numbers[row]), self.text[row])

    def error(self, word: int, cause: str) -> CorpusError:
        return CorpusError(cause, self.place(word))

    def refuse(self, wrong: Mask | pl.Series, cause: str) -> None:
        if wrong.any():
            raise self.error(int(np.argmax(wrong)), cause)


def _shard(lines: _WordLines, report: Report) -> Shard:
    scheme, cells = lines.scheme, lines.cells()
    widths, least = cells.list.len().to_numpy().astype(int), scheme.roles + scheme.trailing
    lines.refuse(widths < least, f"expected {least} columns or more")
    if scheme.numbered:
        numbers = pl.Series(lines.offsets(np.arange(len(cells)))).cast(pl.String)
        cause = "the word number is out of sequence; is an empty line missing, or one too many?"
        lines.refuse(cells.list.get(2) != numbers, cause)
    cause = "this line has not as many columns as the first of its sentence"
    lines.refuse(widths != widths[lines.firsts][lines.graphs], cause)

    shard = _add_predicates(_trees(lines, cells, report), lines, cells, widths - least)
    if scheme.entity is not None:
        bits = cells.list.get(scheme.entity).replace("-", "*")
        entities = _stretches(lines, lines.graphs, bits.str.replace(STARLESS, "${1}*${2}"))
        attributes = entities.select("label", type=pl.lit("entity"))
        shard, nodes = layer.add_nodes(shard, entities["owner"].to_numpy(), attributes)
        members, offsets = _words(entities)
        shard = layer.add_word_edges(shard, nodes[members], offsets, "mention")
    if scheme.trailing:
        shard = _with_coreference(shard, cells.list.get(COREFERENCE))
    return replace(shard, layout=ColumnLayout(lines, shard))


def _with_coreference(shard: Shard, cells: pl.Series) -> Shard:
    """The words with the brackets of their mentions, as CorefUD has them."""
    brackets = {cell: from_column(cell) for cell in cells.unique()}
    builder = Builder(shard)
    builder.write(ENTITY, shard.words, cells.replace_strict(brackets, return_dtype=pl.String))
    return builder.shard()


def _trees(lines: _WordLines, cells: pl.Series, report: Report) -> Shard:
    """The parse bits, filled in with tags and words, are read as a file of trees."""
    scheme = lines.scheme
    forms, tags, bits = (cells.list.get(n) for n in (scheme.word, scheme.tag, scheme.parse))
    bits = _closed(lines, bits.replace("-", "*"), report)
    _stretches(lines, lines.graphs, bits)  # finds any mistake, and its line
    lines.refuse(tags == EMPTY_TAG, "a column file has no empty elements")
    opening, closing = bits.str.splitn("*", 2).struct.unnest()
    leaves = opening + "(" + escape(tags) + " " + escape(forms) + ")" + closing
    leaves.scatter(lines.firsts[1:], ")\n(" + leaves.gather(lines.firsts[1:]))
    text = Text("", f"({leaves.str.join('').item()})\n".encode())
    return penn.read_trees([text], [Dialect.PLAIN])


def _closed(lines: _WordLines, bits: pl.Series, report: Report) -> pl.Series:
    """The parse bits with the brackets that a stray tree lacks at its end."""
    opened, closed = (bits.str.count_matches(bracket, literal=True).cast(int) for bracket in "()")
    unclosed = np.add.reduceat((opened - closed).to_numpy(), lines.firsts)
    graphs = np.flatnonzero(unclosed > 0)
    if not 0 < len(graphs) * SENTENCES_PER_OPEN_TREE <= len(unclosed):
        return bits
    warning = "trees that are left open and end with their sentence: {count}, the first at {first}"
    report.warn(warning, lines.place(lines.firsts[graphs[0]]), len(graphs))
    lasts = np.searchsorted(lines.graphs, graphs, side="right") - 1
    return bits.scatter(lasts, bits.gather(lasts) + pl.Series([")" * n for n in unclosed[graphs]]))


def _add_predicates(shard: Shard, lines: _WordLines, cells: pl.Series, widths: Ids) -> Shard:
    scheme = lines.scheme
    words = (cells.list.get(scheme.mark) != "-").arg_true().to_numpy().astype(int)
    graphs = lines.graphs[words]
    counts = np.bincount(graphs, minlength=shard.graph_count)[lines.graphs]
    if (wrong := (widths > 0) & (widths != counts)).any():
        word = int(wrong.argmax())
        cause = f"the sentence has {counts[word]} predicates, but {widths[word]} columns of roles"
        raise lines.error(word, cause)

    def column(number: int | None) -> pl.Series:
        if number is None:
            return pl.repeat(None, len(words), dtype=pl.String, eager=True)
        return cells.gather(words).list.get(number).replace("-", None)

    lemmas = column(scheme.lemma)
    rolesets = column(scheme.roleset).fill_null(lemmas + "." + column(scheme.sense))
    attributes = pl.DataFrame({"lemma": lemmas, "roleset": rolesets})
    shard, nodes = layer.add_nodes(shard, graphs, attributes.with_columns(type=pl.lit("predicate")))
    shard = layer.add_word_edges(shard, nodes, lines.offsets(words), "target")

    rows, owners = ranges(np.searchsorted(graphs, lines.graphs), widths)
    bits = cells.list.slice(scheme.roles, pl.lit(widths)).filter(widths > 0).explode()
    stretches = _stretches(lines, owners, bits, rows)
    is_target = pl.col("label").is_in(["V", "C-V"])
    targets = stretches.filter(is_target)
    members, offsets = _words(targets)
    owners = targets["owner"].to_numpy()[members]
    further = offsets != lines.offsets(words)[owners]
    shard = layer.add_word_edges(shard, nodes[owners[further]], offsets[further], "cotarget")
    predicates = pl.lit(pl.Series(nodes)).gather("owner").alias("predicate")
    return layer.add_roles(
        shard, stretches.filter(~is_target).select(predicates, pl.exclude("owner"))
    )


def _stretches(
    lines: _WordLines, owners: Ids, bits: pl.Series, rows: Ids | None = None
) -> pl.DataFrame:
    """The `owner`, `label`, `start` and `end` of each bracket, in words of its sentence."""
    rows = np.arange(len(bits)) if rows is None else rows
    found = read_bits(pl.DataFrame({"owner": owners, "row": rows, "bit": bits}), lines.error)
    firsts, lasts = (lines.offsets(found[name].to_numpy()) for name in ("first", "last"))
    return found.select("owner", "label").with_columns(start=firsts, end=lasts + 1)


def _words(stretches: pl.DataFrame) -> tuple[Ids, Ids]:
    """The row and the offset of each word of each stretch."""
    starts = stretches["start"].to_numpy()
    return ranges(starts, stretches["end"].to_numpy() - starts)


CODEC = FileCodec(
    cut=cut,
    parse=parse,
    check=check,
    needs_words=True,
    write=write,
    write_apart=write_apart,
    texts=texts,
)
