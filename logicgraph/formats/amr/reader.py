"""From PENMAN text to facts."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

import polars as pl

from logicgraph.errors import Place
from logicgraph.files import File
from logicgraph.formats import TEXT_NAMES
from logicgraph.formats.amr import alignments
from logicgraph.formats.amr.spacing import Style
from logicgraph.formats.amr.text import (
    JAMR_LINE,
    Stretch,
    between_graphs,
    preamble_of,
    stretches_of,
    unquoted,
)
from logicgraph.formats.amr.trees import Parts, form_of, meaning, new_variables
from logicgraph.formats.faults import of_types, unheld
from logicgraph.formats.pieces import Piece, stretches
from logicgraph.formats.records import (
    TOP,
    YES,
    Record,
    RecordLayout,
    Synonyms,
    having_comment,
    text_of,
)
from logicgraph.graph.arrays import Ids
from logicgraph.graph.build import RowBuilder, blank
from logicgraph.graph.shard import Fault, Shard
from logicgraph.report import Report

SHARD_BYTES, STYLE_BYTES = 2 * 2**20, 2**15
SYNONYMS = Synonyms({"sent_id": "id", "text": TEXT_NAMES["amr"]})
LIKE_A_VARIABLE = re.compile(r"[a-z][0-9]*|[a-z]{2}[0-9]+")
JAMR_COMMENT = "comment line of JAMR"
UNDEFINED = "variables that no node defines are read as constants: {count}, the first at {first}"


@dataclass(frozen=True, kw_only=True)
class AmrLayout(RecordLayout):
    style: Style

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from super().faults(shard)
        yield from of_types(shard, "amr", ["word"], ["dep"])
        yield from unheld(shard, shard.adjacency().edges, ["type", "label"], "an edge of amr")
        for name in (name for name in shard.comments if name.split() != [name]):
            yield having_comment(shard, name, f'in amr, no comment can be named "{name}"')

    def extras(self, shard: Shard) -> Mapping[str, int]:
        aligned = (parts_of(record) for record in self.records if "~" in record.text)
        return {
            "alignment": sum(len(alignments.listed(parts)) for parts in aligned),
            JAMR_COMMENT: sum(len(JAMR_LINE.findall(record.text)) for record in self.records),
        }

    def added_ids(self, shard: Shard, added: Ids) -> pl.Series:
        """The variables that new nodes will have in the file."""
        forms, names = shard.strings("form", added).fill_null(""), list[str]()
        for graph, rows in groupby(zip(shard.graph[added], forms, strict=True), itemgetter(0)):
            names += new_variables(
                (form for _, form in rows), parts_of(self.records[graph]).atoms()
            )
        return pl.Series(names, dtype=pl.String)


def stretch_of(record: Record) -> Stretch:
    return next(stretches_of(record.text, Place("", 1)))


def parts_of(record: Record) -> Parts:
    return Parts.of(stretch_of(record))


def cut(files: Iterable[File]) -> Iterator[Piece]:
    for file in files:
        style = None
        for text in stretches(file, between_graphs, SHARD_BYTES):
            style = style or Style.of(text.data[:STYLE_BYTES].decode(errors="replace"))
            yield Piece("amr", [text], {"style": list(style)})


def parse(piece: Piece, report: Report) -> Shard:
    (file,), text = piece.texts, text_of(piece.texts[0])
    preamble = preamble_of(text) if file.line == 1 else ""
    first = Place(file.path, file.line + preamble.count("\n"))
    graphs = list(stretches_of(text[len(preamble) :], first))
    builder = RowBuilder(blank(len(graphs)))
    records, ids = [], list[str | None]([None])
    for graph, stretch in enumerate(graphs):
        parts, first_node = Parts.of(stretch), builder.size
        _add_graph(builder, graph, parts, stretch, report)
        ids += [*parts.concepts, *[None] * (builder.size - first_node - len(parts.concepts))]
        text, meta = stretch.lead + stretch.body + stretch.tail, SYNONYMS.added(stretch.meta())
        records.append(Record(text, meta, first_node, first_node + len(parts.concepts)))
    shard = builder.shard()
    layout = AmrLayout(
        "amr",
        [stretch.place for stretch in graphs],
        None,
        [record.meta for record in records],
        path=file.path,
        preamble=preamble,
        records=records,
        ids=pl.Series(ids, dtype=pl.String),
        original=shard,
        style=Style(*piece.settings["style"]),
    )
    return replace(shard, layout=layout)


def _add_graph(
    builder: RowBuilder, graph: int, parts: Parts, stretch: Stretch, report: Report
) -> None:
    builder.values[TOP][builder.size] = YES
    nodes = {
        variable: builder.add_node(graph, {"type": "word", "form": form_of(concept)})
        for variable, concept in parts.concepts.items()
    }
    for name, branch in parts.constants():
        builder.values[name][nodes[branch.parent]] = unquoted(branch.value)
        if LIKE_A_VARIABLE.fullmatch(branch.value):
            found = re.search(rf":{re.escape(branch.role)}\S*\s+{branch.value}\b", stretch.body)
            report.warn(UNDEFINED, stretch.place_of(found.start() if found else 0))
    for branch in parts.edges():
        label, is_inverted = meaning(branch.role)
        ends = nodes[branch.parent], nodes[branch.value]
        source, target = ends[::-1] if is_inverted else ends
        builder.add_edge(source, target, {"type": "dep", "label": label or None})
