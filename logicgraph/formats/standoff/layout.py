"""What a folder of stand-off files holds beside the facts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from logicgraph.errors import Place
from logicgraph.formats.base import FileLayout
from logicgraph.formats.standoff.annotations import is_offsets
from logicgraph.formats.standoff.documents import TEXT, Document
from logicgraph.graph.arrays import Ids, Mask, pack, repeat_numbers
from logicgraph.graph.shard import Fault, Shard

NODES, EDGES = ("entity", "event"), ("relation", "trigger", "argument")
LINKS = ("constituent", "mention")
"""The edges from an entity into the parse."""
ATTRIBUTE_PREFIX, EQUIV, EQUIV_LABEL = "ann.", "equiv", "Equiv"
HELD = {
    "entity": ("label", "id", "offsets"),
    "event": ("label", "id"),
    "relation": ("label", "id", "roles"),
    "argument": ("label",),
}
NAME = r"[^\s:]+"


def equivalence_name(label: str) -> str:
    """The attribute whose value is the same in equivalent entities."""
    return EQUIV if label == EQUIV_LABEL else f"{EQUIV}.{label}"


@dataclass(frozen=True)
class StandoffLayout(FileLayout):
    documents: Sequence[Document]
    objects: Sequence[Mapping[str, int]]
    """For each document, by id."""
    word_starts: Ids
    word_ends: Ids
    """In characters, by node. Both are 0 for a word that is not in the text."""
    original: Shard = field(repr=False)
    format = "standoff"

    def place(self, graph: int) -> Place:
        return Place(self.documents[graph].files[TEXT].path, 1)

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        names = pl.Series([document.name for document in self.documents], dtype=pl.String)
        return {"sent_id": names, "newdoc id": names}

    def faults(self, shard: Shard) -> Iterator[Fault]:
        for cause, objects in (*self._changes(shard), *self._flaws(shard)):
            yield Fault(cause, shard.graph[objects], (objects,))

    def _changes(self, shard: Shard) -> Iterator[tuple[str, Ids]]:
        """What has no place in an annotation file."""
        old, every = self.original, np.arange(shard.size)
        moved = _differ(shard.source, old.source) | _differ(shard.target, old.target)
        moved = (moved & (shard.kind > 0)) | _differ(shard.kind, old.kind)
        annotating = np.where(
            shard.source > 0, shard.has_type(every, *EDGES, *LINKS), shard.has_type(every, *NODES)
        )
        yield (
            "stand-off files hold entities, events and relations; their parses cannot change",
            np.flatnonzero(moved & ~annotating),
        )
        live, added = shard.objects, shard.objects >= old.size
        for name in shard.attributes.keys() - {"type"}:
            holders = [kind for kind, names in HELD.items() if name in names]
            if name.startswith(ATTRIBUTE_PREFIX):
                holders = [*NODES, "relation"]
            elif name.partition(".")[0] == EQUIV:
                holders = list(NODES)
            changed = live[shard.column(name)[live] != old.column(name)[live]]
            cause = f"stand-off files have no place for a change of the attribute {name} here"
            yield cause, changed[~shard.has_type(changed, *holders)]
        ours, theirs = shard.words, old.words
        if len(ours) == len(theirs):
            yield "words cannot be moved", ours[ours != theirs]
        kept = live[~added]
        yield (
            "a type cannot be changed",
            kept[shard.column("type")[kept] != old.column("type")[kept]],
        )

    def _flaws(self, shard: Shard) -> Iterator[tuple[str, Ids]]:
        """What would not be read back."""
        live = shard.objects
        of = {kind: live[shard.has_type(live, kind)] for kind in (*NODES, *EDGES, "mention")}

        def unlike(name: str, objects: Ids, shape: str, optional: bool = True) -> Ids:
            fits = shard.strings(name, objects).str.contains(f"^(?:{shape})$").fill_null(optional)
            return objects.compress(~fits.to_numpy())

        for kind in HELD:
            shape = r"\S+" if kind in ("entity", "relation") else NAME
            yield f"each {kind} needs a label of one word", unlike("label", of[kind], shape, False)
        for kind, letter in ("entity", "T"), ("event", "E"), ("relation", "R"):
            named = of[kind][shard.column("id")[of[kind]] > 0]
            again = repeat_numbers([pack([shard.graph[named], shard.column("id")[named]])]) > 0
            wrong = np.append(named[again], unlike("id", named, f"{letter}{NAME}"))
            yield f"the id of each {kind} must be its own, and like {letter}1", wrong
        yield (
            'roles are two words, as in "Arg1 Arg2"',
            unlike("roles", of["relation"], f"{NAME} {NAME}"),
        )
        for name in shard.attributes:
            if name.startswith((ATTRIBUTE_PREFIX, f"{EQUIV}.")):
                shape = r"[^\t\r\n]*" if len(name.split()) == 1 else "[^\\s\\S]"
                yield (
                    f"{name} must be one word, with a value of one line",
                    unlike(name, live, shape),
                )
        for kind, sources in ("relation", NODES), ("trigger", NODES[1:]), ("argument", NODES[1:]):
            edges = of[kind]
            fit = shard.has_type(shard.source[edges], *sources)
            fit &= shard.has_type(shard.target[edges], *NODES)
            yield (
                f"a {kind} edge goes from an {' or '.join(sources)} to an entity or event",
                edges[~fit],
            )
        triggers = np.bincount(shard.source[of["trigger"]], minlength=shard.size)
        yield "an event has one trigger", of["event"][triggers[of["event"]] != 1]
        offsets = self.offsets(shard, of["entity"])
        texts = (self.documents[graph].text for graph in shard.graph[of["entity"]])
        placed = np.fromiter(map(is_offsets, offsets, texts), bool)
        yield (
            "an entity needs offsets in the text, or mention edges to words",
            of["entity"][~placed],
        )

    def offsets(self, shard: Shard, entities: Ids) -> list[str]:
        """Those of an entity that has none reach from its first word to its last."""
        edges = shard.adjacency(("mention",)).edges
        edges = edges[self.word_ends.take(shard.target[edges], mode="clip") > 0]
        owners, words = shard.source[edges], shard.target[edges]
        starts, ends = np.full(shard.size, np.iinfo(np.int32).max), np.zeros(shard.size, int)
        np.minimum.at(starts, owners, self.word_starts[words])
        np.maximum.at(ends, owners, self.word_ends[words])
        given = zip(entities, shard.strings("offsets", entities), strict=True)
        return [offsets or f"{starts[some]} {ends[some]}" for some, offsets in given]


def _differ(new: Ids, old: Ids) -> Mask:
    return np.asarray(new != np.pad(old, (0, len(new) - len(old))))
