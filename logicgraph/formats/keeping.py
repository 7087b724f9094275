"""Some graphs of a shard, to be written as they stood in their file.

Unlike `discard`, this hands on no comment into the text. What the other graphs have put in force,
such as the name of a document, is noted in `Shard.omitted`, and their count in `Shard.skipped`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from logicgraph.formats.base import layout_as_read
from logicgraph.formats.conllu.comments import HEADER_NAME
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.documents import (
    DOCUMENT_ID,
    LASTING,
    NAMELESS_DOCUMENT,
    document_numbers,
    in_force,
    meta_column,
    openings,
    sentence_numbers,
)
from logicgraph.graph.arrays import Ids, run_starts
from logicgraph.graph.regrouping import Regrouped, Regrouping
from logicgraph.graph.sentences import with_meta
from logicgraph.graph.shard import Shard

DECLARATION = "global.Entity"
_RENUMBERED = ("kind", "graph", "nodes")


def keep(shard: Shard, graphs: Ids) -> Shard:
    """The shard with only these graphs. There may be none.

    They must be in ascending order if the shard has the layout of a file.
    """
    omitted = {names[0]: _omitted(shard, names[0], graphs) for names in LASTING}
    omitted = {name: values for name, values in omitted.items() if values.count()}
    picking = _Picking(shard if shard.is_part else replace(shard, omitted={}), graphs)
    part = replace(picking.part, layout=picking.layout(), omitted=omitted, skipped=None)
    if shard.comments:
        comments = {name: old.gather(graphs) for name, old in shard.comments.items()}
        part = replace(part, comments=comments)
    if not len(graphs):
        return part
    if sentence_numbers not in shard.indexes:
        shard.indexes[sentence_numbers] = sentence_numbers(shard)
    return replace(part, skipped=shard.indexes[sentence_numbers][graphs] - sentence_numbers(part))


def picked_by(part: Shard) -> Regrouping | None:
    """How `keep` made a part that has no layout of a file, unless edits have touched it since."""
    picking = part.layout.regrouping if isinstance(part.layout, Regrouped) else None
    if not isinstance(picking, _Picking) or part.comments:
        return None
    names = (*_RENUMBERED, "source", "target", "attributes")
    return picking if all(getattr(part, n) is getattr(picking.part, n) for n in names) else None


class Declared(NamedTuple):
    """The `# global.Entity` of some written graphs, and the documents that their chains are in."""

    lacking: str | None
    """What holds in the first, if it has no such comment."""
    last: str | None
    unmarked: "Document | None"
    """That of the first, if it has chains but no `# newdoc`."""
    last_document: "Document"

    def comments_after(self, before: "Declared | None") -> dict[str, str]:
        """What the first graph needs, if these are the graphs before it in the output."""
        needed = {}
        if self.unmarked and not (before and self.unmarked.continues(before.last_document)):
            name = self.unmarked.name
            needed[DOCUMENT_ID if name else NAMELESS_DOCUMENT] = name or ""
        if self.lacking and self.lacking != (before and before.last):
            needed[DECLARATION] = self.lacking
        return needed


class Document(NamedTuple):
    """The document of a graph."""

    file: str
    name: str | None
    is_new: bool
    """Whether it begins after the graph before, which is all that tells nameless ones apart."""

    def continues(self, other: "Document") -> bool:
        is_alike = (self.file, self.name) == (other.file, other.name)
        return is_alike and (bool(self.name) or not self.is_new)


def has_chains_in_document(part: Shard) -> pl.Series:
    """For each graph, whether it is written with the `# newdoc` that holds for it.

    Chains are numbered within a document, so that under another they would run into its own.
    """
    return in_force(part, DECLARATION).is_not_null() & in_force(part, DOCUMENT_ID).is_not_null()


def with_headers(part: Shard, runs: Sequence[range]) -> tuple[Shard, list[Declared]]:
    """The part with the comments that it cannot be read without, if each run is written apart.

    Whether a run has to begin with a declaration depends on what stands before it in the output.
    """
    layout, firsts = layout_as_read(part), [run.start for run in runs]
    if isinstance(layout, ConlluLayout) and layout.columns.is_declared:
        header = part.comment(HEADER_NAME)[0] or " ".join(layout.columns.names)
        part = with_meta(part, HEADER_NAME, np.array([0]), pl.Series([header]))
    values = in_force(part, DECLARATION)
    lacking = values.clone().scatter(part.comment(DECLARATION).is_not_null().arg_true(), None)
    changes = (lacking.is_not_null() & lacking.ne_missing(values.shift())).arg_true().to_numpy()
    changes = np.setdiff1d(changes, firsts)
    part, documents = _with_newdocs(part, runs)
    declared = [
        Declared(lacking[run[0]], values[run[-1]], *ends)
        for run, ends in zip(runs, documents, strict=True)
    ]
    return with_meta(part, DECLARATION, changes, values.gather(changes)), declared


def _with_newdocs(
    part: Shard, runs: Sequence[range]
) -> tuple[Shard, list[tuple[Document | None, Document]]]:
    """The part with the `# newdoc`s that chains need within each run, and the ends of the runs."""
    files, names = meta_column(part, "file"), in_force(part, DOCUMENT_ID)
    is_new = openings(part, DOCUMENT_ID).is_not_null()
    is_marked = openings(replace(part, omitted=None), DOCUMENT_ID).is_not_null()
    lacks = (has_chains_in_document(part) & ~is_marked).to_numpy()

    def document(graph: int) -> Document:
        return Document(files[graph], names[graph], is_new[graph])

    ends = [(document(run[0]) if lacks[run[0]] else None, document(run[-1])) for run in runs]
    starts = np.flatnonzero(lacks & run_starts(document_numbers(part)))
    starts = np.setdiff1d(starts, [run.start for run in runs])
    is_named = (names.gather(starts) != "").to_numpy()
    for comment, graphs in (DOCUMENT_ID, starts[is_named]), (NAMELESS_DOCUMENT, starts[~is_named]):
        part = with_meta(part, comment, graphs, names.gather(graphs))
    return part, ends


class _Picking(Regrouping):
    """A regrouping in which each graph keeps its own comments, and gets no others."""

    @cached_property
    def part(self) -> Shard:
        return self.renumbered()

    def original(self, original: Shard) -> Shard:
        """If no edit has touched the objects, both share their columns, which tells a writer so."""
        shard, part = self.shard, self.part
        if any(getattr(shard, name) is not getattr(original, name) for name in _RENUMBERED):
            return super().original(original)
        columns = {name: getattr(part, name) for name in _RENUMBERED}
        return replace(original, graph_count=part.graph_count, adjacencies={}, **columns)

    def comments(self, table: pl.DataFrame, files: Ids | None = None) -> pl.DataFrame:
        numbers = np.append(self.numbers, [-1])[table["graph"].to_numpy()]
        return table.with_columns(graph=pl.Series(numbers, dtype=pl.Int32)).filter(numbers >= 0)


def _omitted(shard: Shard, name: str, graphs: Ids) -> pl.Series:
    """For each of the graphs, the value of a lasting comment that goes with those before it."""
    values, files, stretches, is_stated = _lasting(shard, name)[graphs]
    has_begun = stretches != stretches.shift(fill_value=0)
    if name == DOCUMENT_ID:  # a step back may lead to before the first document of a file
        values.scatter((values.is_null() & (files == files.shift())).arg_true(), "")
    return values.scatter((is_stated | ~has_begun).arg_true(), None)


def _lasting(shard: Shard, name: str) -> pl.DataFrame:
    """For each graph, the value of a lasting comment, and what tells where that begins to hold."""
    if (key := (_lasting, name)) not in shard.indexes:
        values, files = in_force(shard, name), meta_column(shard, "file")
        earlier = values.shift(fill_value=shard.context.get(name))
        begins = openings(shard, name).is_not_null() | values.ne_missing(earlier)
        begins |= (files != files.shift()).fill_null(False)
        is_stated = openings(replace(shard, omitted=None), name).is_not_null()
        shard.indexes[key] = pl.DataFrame(
            {"value": values, "file": files, "stretch": begins.cum_sum(), "is_stated": is_stated}
        )
    table: pl.DataFrame = shard.indexes[key]
    return table
