"""What separates the cells of an edge list, whether it has a header, and what its columns are."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from logicgraph.errors import CorpusError
from logicgraph.formats.edge_lists.numbers import MISSING, is_numeric
from logicgraph.formats.edge_lists.rows import SEPARATORS, Rows
from logicgraph.report import Report

ENDS = (
    *[("source", "target"), ("from", "to"), ("src", "dst"), ("src", "tgt"), ("src", "dest")],
    *[("source", "destination"), ("origin", "destination"), ("subject", "object")],
    *[("head", "tail"), ("head", "dependent"), ("start", "end"), ("node1", "node2"), ("u", "v")],
)
"""The usual names of the column where an edge starts, and of that where it ends."""
KIN = (("parent", "child"), ("hypernym", "hyponym"), ("broader", "narrower"))
"""Names that say no direction. An edge leads from the earlier column to the later."""
LABELS = ("label", "relation", "relationship", "rel", "predicate", "role", "interaction", "type")
"""The usual names of the label, the likeliest first."""
HEADINGS = {"id", "name", "node", "word", "term", *(name for pair in ENDS + KIN for name in pair)}
BUILT_IN = ("type", "label", "form", "feats", "misc", "sentence")
ESCAPE = "column."
NO_ROW = re.compile(r'#[\s#]|"?sep=')
SAMPLE_CHARACTERS, MOST_TITLE_ROWS = 2**14, 30
NAME_THEM = "begin the file with a row that names the columns, such as: source,target,label"
ISOLATED = "the first row is read as an edge, though it may be a header: {first}; " + NAME_THEM


class Columns(NamedTuple):
    """What the columns of a file hold."""

    source: int
    target: int
    attributes: dict[str, int]
    """The column of each attribute of an edge."""
    has_header: bool

    @property
    def ends(self) -> list[int]:
        return [self.source, self.target]


def separator_of(path: str, text: str) -> str:
    """The sign that Excel's first line names, else that of the header, else that of all rows."""
    if named := re.match(r'"?sep=([\t;,])"?[\r\n]', text):
        return named[1]
    sample = text[:SAMPLE_CHARACTERS]
    samples = {sign: Rows.of(path, sample, sign) for sign in SEPARATORS if sign in sample}
    if len(samples) < 2:
        return next(iter(samples), ",")
    widths = {}
    for sign, rows in samples.items():
        rows = rows.after(title_rows(rows))
        if len(rows) and _named_ends(_bare(rows.cells[0])):
            return sign
        lengths = rows.lengths[(rows.texts.str.strip_chars() != "").to_numpy()]
        lengths = lengths[:-1] if len(text) > SAMPLE_CHARACTERS and len(lengths) > 1 else lengths
        widths[sign] = (lengths > 1).mean() if len(lengths) else 0
    fitting = [sign for sign, share in widths.items() if share == max(widths.values())]
    if fitting == [";", ","] and re.search(r"\D,|,\D", _unquoted(sample)):
        cause = "both commas and semicolons could separate the cells"
        raise CorpusError(cause, samples[","].place(0), NAME_THEM)
    return fitting[0] if max(widths.values()) else ","


def _unquoted(text: str) -> str:
    return re.sub(r'"[^"]*"', "", text)


def title_rows(rows: Rows) -> int:
    """How many rows stand above the table: empty ones, comments, and titles."""
    first = replace(rows, texts=rows.texts.head(MOST_TITLE_ROWS))
    filled = [[cell for cell in _bare(cells) if cell] for cells in first.cells.to_list()]
    is_skipped = []
    for number, (cells, text) in enumerate(zip(filled, first.texts, strict=True)):
        if _named_ends(cells):
            return number
        is_set_off = filled[number + 1 : number + 2] == [[]]
        is_skipped.append(not cells or bool(NO_ROW.match(text)) or (len(cells) == 1 and is_set_off))
        if len(cells) > 1 and not (is_skipped[-1] or is_set_off):
            break  # the table has begun, without the usual names
    return [*is_skipped, False].index(False)


def columns_of(rows: Rows, report: Report) -> Columns:
    """The columns of some rows, of which the first is not empty."""
    values = rows.values[: rows.width] if len(rows) else []
    first = [column[0] or "" for column in values]
    filled = [number for number, column in enumerate(values) if column.count()]
    if ends := _named_ends(first):
        return _by_header(rows, first, filled, ends)
    if len(filled) < 2:
        cause = "an edge list needs two columns, with commas, semicolons or tabs between them"
        raise CorpusError(cause, rows.place(0))
    if not _is_header(rows, [values[number] for number in filled], report):
        return _by_contents(rows, values, filled)
    others = [number for number in filled if _plain(first[number]) not in LABELS]
    if len(others) < 2 or not all(is_numeric(values[number][1:]) for number in others[2:]):
        cause = "it is not clear which columns hold the ends of an edge"
        raise CorpusError(cause, rows.place(0), "name them source and target")
    return _by_header(rows, first, filled, (others[0], others[1]))


def _bare(cells: Iterable[str]) -> list[str]:
    return [cell.strip().strip('"') for cell in cells]


def _plain(name: str) -> str:
    """A column's name without what is often added to it.

    >>> _plain("Source_ID"), _plain("# FromNodeId"), _plain("Node 1"), _plain("edge label")
    ('source', 'from', 'node1', 'label')
    """
    letters = re.sub(r"[\W_]", "", name.lower())
    return re.sub(r"^edge(?=.)|(?<=.)(?:node)?(?:id|name)?$", "", letters)


def _named_ends(header: Sequence[str]) -> tuple[int, int] | None:
    names = [_plain(name) for name in header]
    for pair in ENDS + KIN:
        if set(pair) <= set(names):
            source, target = map(names.index, pair)
            return (target, source) if pair in KIN and target < source else (source, target)
    return None


def _by_header(
    rows: Rows, header: Sequence[str], filled: Sequence[int], ends: tuple[int, int]
) -> Columns:
    others = [number for number in filled if number not in ends]
    plain = {_plain(header[number]): number for number in reversed(others)}
    label = next((plain[name] for name in LABELS if name in plain), None)
    attributes: dict[str, int] = {}
    for number in others:
        name = header[number].strip() or f"column{number + 1}"
        name = "label" if number == label else ESCAPE * (name in BUILT_IN) + name
        if name in attributes or header[number] in (header[end] for end in ends):
            raise CorpusError(f'two columns are named "{header[number]}"', rows.place(0))
        attributes[name] = number
    return Columns(*ends, attributes, has_header=True)


def _is_header(rows: Rows, values: Sequence[pl.Series], report: Report) -> bool:
    """Whether a first row without the usual names is a header. Its cells come nowhere else."""
    first = [column[0] for column in values]
    named = (column for column in values if column[0] and not re.match(MISSING, column[0]))
    if any(is_numeric(column[1:]) > is_numeric(column[:1]) for column in named):
        return True
    rest = pl.concat(column[1:] for column in values).drop_nulls()
    if not len(rest) or None in first or rest.is_in(first).any():
        return False
    if any(is_numeric(column[:1]) or is_numeric(column) for column in values):
        return False
    if any(_plain(name) in HEADINGS or _plain(name) in LABELS for name in first):
        return True
    if rest.is_duplicated().any():
        cause = "this row could be a header or an edge, as its cells come in no other row"
        raise CorpusError(cause, rows.place(0), NAME_THEM)
    report.warn(ISOLATED, rows.place(0))
    return False


def _by_contents(rows: Rows, values: Sequence[pl.Series], filled: Sequence[int]) -> Columns:
    """Without a header, a label stands after the two ends or, as in a triple, between them."""
    source, target, *others = filled
    if others and not (is_numeric(values[target]) or is_numeric(values[others[0]])):
        starts = values[source].drop_nulls().implode()
        second, third = (values[number].drop_nulls() for number in (target, others[0]))
        if third.is_in(starts).sum() > second.is_in(starts).sum():
            target, others[0] = others[0], target
        elif not second.is_in(starts).any() and second.n_unique() < third.n_unique():
            cause = "either the second or the third column could hold the targets"
            raise CorpusError(cause, rows.place(0), NAME_THEM)
    attributes: dict[str, int] = {}
    for number in others:
        name = "weight" if is_numeric(values[number]) else "label"
        attributes[f"column{number + 1}" if name in attributes else name] = number
    return Columns(source, target, attributes, has_header=False)
