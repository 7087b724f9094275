"""FrameNet's XML of full texts and lexical units. Its words are its text, split at white space."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress, groupby
from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.files import File, stem
from logicgraph.formats.base import FileLayout, FolderCodec, FolderFile, sources_of
from logicgraph.formats.faults import (
    at,
    in_graphs,
    lacking_or_matching,
    matching,
    of_types,
    refuse,
    unheld,
)
from logicgraph.formats.pieces import (
    Piece,
    Text,
    packed,
)
from logicgraph.formats.roles import faults, layer
from logicgraph.formats.roles.fulltext import (
    CLOSING,
    OPENING,
    AnnotationSet,
    Edit,
    FullText,
    Label,
    Sentence,
    new_document,
    renumbered,
    rewritten,
)
from logicgraph.graph.arrays import Ids
from logicgraph.graph.build import Builder, blank
from logicgraph.graph.changes import Changes
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import GONE, Fault, Shard
from logicgraph.report import Report

SHARD_BYTES = 64 * 2**20
"""More than in other formats, as most of the bytes are markup."""
OF_PREDICATES = {"frame": "frameName", "lemma": "luName", "status": "status"}
OF_EDGES = ("label", "rank", "kind")
NO_LETTER = r"^$|[\s\x00-\x1f\x{FFFE}\x{FFFF}]"
"""What would part a word, or is illegal in XML."""
EDGE_TYPES = ("target", "cotarget", "role", "part", "unfilled")


@dataclass(frozen=True)
class FrameLayout(FileLayout):
    """The XML that was read, with the part of it that each graph and predicate is from."""

    format: ClassVar[str] = "framenet"

    documents: Sequence[FullText] = field(repr=False)
    sentences: Sequence[Sentence] = field(repr=False)
    sets: Mapping[int, AnnotationSet] = field(repr=False)
    """By the node of their predicate."""
    original: Shard = field(repr=False)
    discarded: Sequence[Sentence] = field(default=(), repr=False)

    def place(self, graph: int) -> Place:
        return self.sentences[graph].place

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        rows = [(Path(stem(s.place.path)).name, s.id, s.text) for s in self.sentences]
        schema = dict.fromkeys(["document", "sent_id", "text"], pl.String)
        return pl.DataFrame(rows, schema, orient="row").to_dict()

    def extras(self, shard: Shard) -> Mapping[str, int]:
        return {"label of GF, PT or another layer": sum(s.other_labels for s in self.sentences)}

    def refusal(self, edit: SentenceEdit) -> str:
        if edit is SentenceEdit.SPLIT:
            return "a FrameNet sentence cannot be split, since its labels count its characters"
        return "" if edit is SentenceEdit.DISCARD else super().refusal(edit)

    def regrouped(self, regrouping: Regrouping) -> "FrameLayout":
        original, left_out = regrouping.original(self.original), regrouping.numbers < 0
        return replace(
            self,
            sentences=list(compress(self.sentences, ~left_out)),
            sets={node: frame for node, frame in self.sets.items() if original.kind[node] != GONE},
            original=original,
            discarded=[*self.discarded, *compress(self.sentences, left_out)],
        )

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from of_types(shard, "FrameNet", ("word", "predicate"), EDGE_TYPES)
        changed = layer.changed_syntax(Changes(self.original, shard), "form")
        yield in_graphs(changed, "the words of a FrameNet sentence cannot change")
        yield from check(shard)
        yield from unheld(shard, shard.words, ("type", "form"), "FrameNet")
        held = ("type", "form", "start", "end", *OF_PREDICATES, *OF_EDGES)
        yield from unheld(shard, shard.objects, held, "FrameNet")


def cut(files: Iterable[File]) -> Iterator[Piece]:
    return packed("framenet", ([Text.of(file)] for file in files), SHARD_BYTES)


def parse(piece: Piece, report: Report) -> Shard | None:
    documents = [FullText(text.path, text.data) for text in piece.texts]
    return _FrameReader(documents, report).shard() if any(d.sentences for d in documents) else None


class _FrameReader:
    """Turns the annotation sets of frame documents into predicates, and their labels into edges."""

    def __init__(self, documents: Sequence[FullText], report: Report) -> None:
        self.documents, self.report = documents, report
        self.sentences = [sentence for document in documents for sentence in document.sentences]
        self.sets: list[AnnotationSet] = []
        self.graphs: list[int] = []
        self.edges: list[tuple[int, str, str | None, str | None, str | None, int, int]] = []
        """The place in `sets`, the type, the values of `OF_EDGES`, and the start and the end."""
        for graph, sentence in enumerate(self.sentences):
            for frame in sentence.sets:
                if frame.targets:
                    self._add(sentence, frame)
                    self.graphs.append(graph)
                else:
                    self._warn("frames that have no target and are left out", frame.place)

    def _warn(self, warning: str, place: Place) -> None:
        self.report.warn(warning + ": {count}, the first at {first}", place)

    def _add(self, sentence: Sentence, frame: AnnotationSet) -> None:
        number = len(self.sets)
        self.sets.append(frame)
        words = sorted({w for label in frame.targets for w in range(*self._span(sentence, label))})
        for word in words:
            type = "target" if word == words[0] else "cotarget"
            self.edges.append((number, type, None, None, None, word, word + 1))
        for label in frame.elements:
            type = "role" if label.span else "unfilled"
            rank = None if label.rank == "1" else label.rank
            span = self._span(sentence, label) if label.span else (0, 0)
            self.edges.append((number, type, label.name, rank, label.kind, *span))

    def _span(self, sentence: Sentence, label: Label) -> tuple[int, int]:
        """The start and the end of a label in words. Its `span` includes its last character."""
        assert label.span
        (first, last), (starts, ends) = label.span, sentence.words
        start, end = sentence.stretch(label.span)
        if last >= len(sentence.text) or first > last or start >= end:
            cause = f"the characters {first} to {last} are no words of the sentence"
            raise CorpusError(f"{cause}, which has {len(sentence.text)}", label.place)
        if starts[start] < first or ends[end - 1] > last:
            self._warn("labels that cut a word and are widened to it", label.place)
        return start, end

    def shard(self) -> Shard:
        builder = Builder(blank(len(self.sentences)))
        forms = [re.findall(r"\S+", sentence.text) for sentence in self.sentences]
        graphs = np.repeat(np.arange(len(forms)), list(map(len, forms)))
        builder.add_nodes(graphs, form=list(chain.from_iterable(forms)), type="word")
        attributes = {
            name: pl.Series([frame.attributes.get(key) for frame in self.sets], dtype=pl.String)
            for name, key in OF_PREDICATES.items()
        }
        nodes = builder.add_nodes(np.array(self.graphs, int), **attributes, type="predicate")
        shard = self._with_edges(builder.shard(), nodes)
        sets = dict(zip(nodes.tolist(), self.sets, strict=True))
        return replace(shard, layout=FrameLayout(self.documents, self.sentences, sets, shard))

    def _with_edges(self, shard: Shard, nodes: Ids) -> Shard:
        schema = {
            "predicate": int,
            **dict.fromkeys(["type", *OF_EDGES], str),
            "start": int,
            "end": int,
        }
        edges = pl.DataFrame(self.edges, schema, orient="row")
        edges = edges.with_columns(predicate=nodes[edges["predicate"].to_numpy()])
        for type in "target", "cotarget":
            ends = layer.columns(edges.filter(type=type), "predicate", "start")
            shard = layer.add_word_edges(shard, *ends, type)
        unfilled = edges.filter(type="unfilled")
        predicates, builder = unfilled["predicate"].to_numpy(), Builder(shard)
        builder.add_edges(predicates, predicates, **unfilled[["type", *OF_EDGES]].to_dict())
        return layer.add_roles(builder.shard(), edges.filter(type="role").drop("type", "kind"))


def check(shard: Shard) -> Iterator[Fault]:
    yield from faults.of_layer(shard)
    predicates = layer.layer_nodes(shard, ("predicate",))
    wrong = lacking_or_matching(shard, "frame", predicates, "^$")
    yield at(shard, wrong, "a predicate has no frame")
    objects = np.append(predicates, layer.layer_edges(shard))
    for name in *OF_PREDICATES, *OF_EDGES:
        wrong = matching(shard, name, objects, r"[\x00-\x1f]")
        yield at(shard, wrong, f"a {name} holds a control character")


def write_files(shard: Shard) -> Iterator[FolderFile]:
    layout = shard.layout
    if not isinstance(layout, FrameLayout):
        yield from _new_files(shard)
        return
    edits, discarded = _edits(shard, layout), defaultdict(list)
    for sentence in layout.discarded:
        discarded[sentence.place.path].append(sentence)
    for document in layout.documents:
        data = rewritten(document, edits.get(document.path, []), discarded[document.path])
        yield FolderFile(document.path, Path(document.path).name, data)


def _new_files(shard: Shard) -> Iterator[FolderFile]:
    """A full text for each file that was read in another format."""
    refuse(shard, check(shard), "FrameNet")
    sentences = _new_sentences(shard)
    for node, frame in _sets(shard, sentences, layer.layer_nodes(shard)).items():
        sentences[shard.graph[node]].sets.append(frame)
    for path, of_file in groupby(sentences, lambda sentence: sentence.place.path):
        name = Path(stem(path)).name.strip("<>")
        yield FolderFile(path, f"{name}.xml", new_document(of_file))


def _new_sentences(shard: Shard) -> list[Sentence]:
    """Their text has a space between any two words, as FrameNet's own has, and none inside one."""
    forms = shard.strings("form", shard.words).fill_null("_").str.replace_all(NO_LETTER, "_")
    words = np.split(forms.to_numpy(), np.cumsum(layer.word_counts(shard))[:-1])
    return [
        Sentence(name, Place(path, 1), 0, " ".join(of_sentence))
        for name, path, of_sentence in zip(
            shard.comment("sent_id"), sources_of(shard), words, strict=True
        )
    ]


def losses(shard: Shard) -> dict[str, int]:
    if not isinstance(shard.layout, FrameLayout):
        return {}
    edits = chain.from_iterable(_edits(shard, shard.layout).values())
    return {"GF or PT label of removed roles": sum(edit.lost_syntax() for edit in edits)}


def _edits(shard: Shard, layout: FrameLayout) -> dict[str, list[Edit]]:
    """The annotation sets that have changed, by the path of their file."""
    stale = layer.changed_predicates(Changes(layout.original, shard), (*OF_PREDICATES, *OF_EDGES))
    edits: dict[str, list[Edit]] = {}
    new = _sets(shard, layout.sentences, np.flatnonzero(stale))
    for node in sorted(new.keys() | {node for node in layout.sets if stale[node]}):
        sentence = layout.sentences[shard.graph[node]]
        edit = Edit(sentence, layout.sets.get(node), new.get(node))
        edits.setdefault(sentence.place.path, []).append(edit)
    return edits


def _sets(shard: Shard, sentences: Sequence[Sentence], nodes: Ids) -> dict[int, AnnotationSet]:
    """What the facts say of those nodes that are predicates."""
    wanted, sets = pl.col("predicate").is_in(nodes.tolist()), {}
    for row in layer.predicate_table(shard, *OF_PREDICATES).filter(wanted).iter_rows(named=True):
        attributes = {name: row[key] for key, name in OF_PREDICATES.items() if row[key]}
        sets[row["predicate"]] = AnnotationSet(attributes, sentences[row["graph"]].place)

    def span(predicate: int, start: int, end: int) -> tuple[int, int]:
        starts, ends = sentences[shard.graph[predicate]].words
        return starts[start], ends[end - 1]

    wanted = pl.col("predicate").is_in(list(sets))
    for predicate, start, end in layer.target_stretches(shard).filter(wanted).iter_rows():
        frame = sets[predicate]
        frame.targets.append(Label("Target", frame.place, span(predicate, start, end)))
    edges = layer.edge_table(shard, ("role", "unfilled"), "rank", "kind").filter(wanted)
    for row in edges.sort("start", "end", "label").iter_rows(named=True):
        frame = sets[row["predicate"]]
        words = span(row["predicate"], row["start"], row["end"]) if row["type"] == "role" else None
        kind = None if words else row["kind"] or "INI"
        frame.elements.append(
            Label(row["label"] or "", frame.place, words, kind, row["rank"] or "1")
        )
    return sets


CODEC = FolderCodec(
    cut=cut,
    parse=parse,
    check=check,
    write=write_files,
    losses=losses,
    enclosure=(OPENING, CLOSING),
    renumbered=renumbered,
)
