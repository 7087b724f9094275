"""What a conversion leaves out, found by reading back what was written.

The `Inventory` of a shard is compared with that of its bytes, read again. So no format declares
what it drops, and the counts cannot drift from what the writers do. A value that comes back
changed is lost, and one that comes back under another name, or in two parts, is not.

Two things cannot be seen in that way, and a format counts them itself, by a noun in the singular,
as in `{"prefix of a role": 2}`:

- What a writer loses of an edit to graphs that stay in its format, since these are not read back.
  Give the codec a function `losses=`, from the shard to such counts.
- What its files hold that is no fact. Give the layout a method `extras`.

All counts of a run are merged into one `ConversionWarning`.
"""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from logicgraph.errors import ConversionWarning, CorpusError, FileError
from logicgraph.files import File, format_suffix
from logicgraph.formats import TEXT_NAMES, Format
from logicgraph.formats.base import FileCodec, FileLayout, FolderCodec, layout_as_read, no_faults
from logicgraph.formats.conllu.comments import parsed
from logicgraph.formats.conllu.fields import ESCAPED_BAR
from logicgraph.formats.conllu.remainder import remainder_of
from logicgraph.formats.coreference.brackets import ENTITY
from logicgraph.formats.documents import CROSSING_TYPE
from logicgraph.formats.pieces import Piece, Text
from logicgraph.formats.roles import prefixes
from logicgraph.formats.roles.layer import edge_table
from logicgraph.graph.arrays import NO_IDS
from logicgraph.graph.shard import EDGE, GONE, Shard
from logicgraph.graph.slicing import select
from logicgraph.report import Report

NOUNS = {
    "word": "word",
    "phrase": "phrase",
    "empty": "empty node",
    "predicate": "predicate",
    "role": "role",
    "entity": "entity",
    "dep": "dependency",
    "enhanced": "enhanced dependency",
    "crossing": "cross-sentence edge",
}
"""What the objects of a type are called. The others are an "X node" or an "X edge"."""
OWNERS = {"child": "phrase", "target": "predicate", "cotarget": "predicate", "mention": "entity"}
"""Edges that go without saying when their nodes are left out."""
SCAFFOLDING = ("root", "part", ("role", "start"), ("role", "end"))
"""Types and attributes that only fit the annotation to one kind of syntax."""
MOVED = {"projective": ("word", "misc.PHEAD")}
"""Edges that may come back as an attribute."""
POSITIONS = ("document", "part", "tree", "newdoc id", "global.Entity")
"""The names in `meta` that say where a graph stands, and are no comments."""
HEADER = "global.columns"
"""The comment that describes a file, and none of its sentences."""
SPAN = "span of a role"
"""A role has several words, of which a format may keep only the head."""
SMALL = 5_000
"""The number of objects up to which no sample is worth taking."""


class Attribute(NamedTuple):
    """An attribute of the objects of one type."""

    type: str
    name: str


@dataclass
class Inventory:
    """How much of everything some graphs have."""

    objects: Counter[str] = field(default_factory=Counter)
    """By type."""
    edge_types: set[str] = field(default_factory=set)
    values: dict[Attribute, Counter[str]] = field(default_factory=dict)
    comments: Counter[tuple[str, str]] = field(default_factory=Counter)
    spans: int = 0
    extras: Counter[str] = field(default_factory=Counter)
    """What else is no fact, by its noun."""

    @classmethod
    def of(cls, shards: Iterable[Shard], with_positions: bool = True) -> Self:
        inventory = cls()
        for shard in shards:
            inventory._add_facts(shard)
            if inventory.objects["role"]:
                roles = edge_table(shard, ("role",))
                inventory.spans += int((roles["end"] - roles["start"] > 1).sum())
            inventory.comments.update(_comments(shard, with_positions))
            inventory.extras.update(_extras(shard), sentence=shard.graph_count)
        return inventory

    def _add_facts(self, shard: Shard) -> None:
        types = np.where(shard.kind == GONE, -1, shard.column("type")[np.arange(shard.size)])
        kinds = {}
        for symbol in np.flatnonzero(np.bincount(types[shard.objects])):
            objects = np.flatnonzero(types == symbol)
            kind = kinds[symbol] = shard.strings("type", objects[:1]).item() or "untyped"
            self.objects[kind] += len(objects)
            if shard.kind[objects[0]] == EDGE:
                self.edge_types.add(kind)
        for name, column in shard.attributes.items():
            having = np.flatnonzero(column.values) if name != "type" else NO_IDS
            for symbol, kind in kinds.items():
                counts = np.bincount(column[having[types[having] == symbol]])
                if len(found := np.flatnonzero(counts)):
                    values = zip(shard.symbols.decode(found), counts[found].tolist(), strict=True)
                    self.values.setdefault(Attribute(kind, name), Counter()).update(dict(values))

    def without(self, kept: "Inventory") -> Counter[str]:
        """What is here and not among the kept, by noun."""
        objects, lost = self.objects - kept.objects, Counter[str]()
        for kind, count in objects.items():
            if kind in MOVED:
                count -= kept.values.get(Attribute(*MOVED[kind]), Counter()).total()
            if kind == "crossing":  # two loops stand for one edge, and one of them has its type
                types = self.values.get(Attribute(kind, CROSSING_TYPE), Counter())
                count = min(count, types.total())
            if kind not in SCAFFOLDING and OWNERS.get(kind) not in objects:
                lost[self._noun(kind)] += count
        for attribute, count in self._lost_values(kept):
            if attribute.type not in SCAFFOLDING and attribute not in SCAFFOLDING:
                lost[self._noun_of_value(attribute)] += max(0, count - objects[attribute.type])
        lost[SPAN] = max(0, self.spans - kept.spans - objects["role"])
        lost["comment"] = (self.comments - kept.comments).total()
        return lost + (self.extras - kept.extras)

    def _lost_values(self, kept: "Inventory") -> Iterator[tuple[Attribute, int]]:
        """How many values of each attribute are under no name among the kept."""
        gained = {kind: Counter[str]() for kind in self.objects | kept.objects}
        for attribute, values in kept.values.items():
            for value, count in _less(values, self.values.get(attribute)).items():
                gained[attribute.type][value.replace(ESCAPED_BAR, "|")] += count  # as MISC has it
        for attribute in sorted(self.values, key=lambda a: (not a.name.islower(), a)):
            missing = _less(self.values[attribute], kept.values.get(attribute))
            if "" in missing:  # an item without a value, such as a PDEPREL, may become a value
                missing[attribute.name.removeprefix("misc.")] += missing.pop("")
            renamed = missing & gained[attribute.type]
            gained[attribute.type].subtract(renamed)
            missing -= renamed
            if self._holds_mentions(attribute):
                missing = Counter({cell: n * cell.count("(") for cell, n in missing.items()})
            yield attribute, missing.total() - _parted(missing, gained[attribute.type])

    def _holds_mentions(self, attribute: Attribute) -> bool:
        return attribute.name == ENTITY and any("(" in cell for cell in self.values[attribute])

    def _noun(self, kind: str) -> str:
        return NOUNS.get(kind, f"{kind} {'edge' if kind in self.edge_types else 'node'}")

    def _noun_of_value(self, attribute: Attribute) -> str:
        kind, name = attribute
        if self._holds_mentions(attribute):
            return "coreference mention"
        if name.startswith("misc."):
            return "MISC item"
        if kind in ("word", "empty"):
            is_bare = self.values[attribute].keys() == {""}  # as in CoNLL-X's `sg|def`
            if is_bare or name.startswith("feats.") or (name[:1].isupper() and not name.isupper()):
                return "feature"
            if name in ("form", "lemma", "upos", "xpos"):
                return f"{name} tag" if name.endswith("pos") else name
        return f"{name} value of {_plural(self._noun(kind))}"


def _less(values: Counter[str], others: Counter[str] | None) -> Counter[str]:
    """The difference, quickly for the usual cases that all are there or none."""
    if not others:
        return values.copy()
    return Counter() if values.items() == others.items() else values - others


def _parted(missing: Counter[str], gained: Counter[str]) -> int:
    """How many values have come back as two, which are taken from the gained.

    >>> _parted(Counter({"ARG2-to": 3}), Counter({"ARG2": 3, "to": 2}))
    2
    """
    total = 0
    for value, count in missing.items():
        head, _, tail = value.rpartition("-")
        if head and (found := min(count, gained[head], gained[tail])) > 0:
            gained.subtract({head: found, tail: found})
            total += found
    return total


def _extras(shard: Shard) -> Counter[str]:
    """What the files of a shard hold beside the facts and the comments."""
    layout = layout_as_read(shard)
    extras = Counter(layout.extras(shard) if isinstance(layout, FileLayout) else {})
    extras["multiword token"] = len(remainder_of(shard).tokens)
    return extras


def _comments(shard: Shard, with_positions: bool) -> Iterator[tuple[str, str]]:
    """The name and the value of each comment. `meta` has only the first of each name."""
    remainder = remainder_of(shard)
    parts = parsed(remainder.comments).select("name", "value")
    yield from parts.filter(pl.col("name") != HEADER).iter_rows()
    others = np.setdiff1d(np.arange(shard.graph_count), remainder.sentences)
    for name in shard.meta if len(others) else ():
        if name != HEADER and (with_positions or name not in POSITIONS):
            values = shard.meta[name].gather(others)
            if name in TEXT_NAMES.values():  # the sentence counts once, as `text`
                values = values.filter(values.ne_missing(shard.comment("text").gather(others)))
            yield from ((name, value) for value in values.drop_nulls())


def left_out(shard: Shard, format: Format, written: Sequence[Text]) -> Counter[str]:
    """What the files that were written of a shard lack of it, by noun."""
    if not format.is_readable:  # facts for another program, which gets them all
        return _extras(shard)
    codec = format.codec
    # A format that refuses no facts probably keeps them all, which a sample can confirm.
    if isinstance(codec, FileCodec) and codec.check is no_faults and shard.size > SMALL:
        sample = _sample(shard)
        kept = Inventory.of(_read_back(format, [Text("", codec.write(sample))]))
        if not Inventory.of([sample], with_positions=False).without(kept):
            return Counter({noun: n for noun, n in _extras(shard).items() if not kept.extras[noun]})
    try:
        again = list(_read_back(format, written))
    except CorpusError as error:
        cause = f"cannot be written as {format.name}, as it could not be read again: {error.cause}"
        raise FileError(f"{shard.layout.place(0).path}: {cause}") from None
    lost = Inventory.of([shard], with_positions=False).without(Inventory.of(again))
    # Among the values alone, a prefix that one role gains would make up for one that another loses.
    if format.name == "propbank" and again and (count := prefixes.count_changed(shard, *again)):
        lost[prefixes.CHANGED] = count
        lost["label value of roles"] -= count
    return +lost


def _sample(shard: Shard) -> Shard:
    """A few graphs that have every type, each attribute of each type, and a multiword token."""
    objects, types = shard.objects, shard.column("type")
    examples = [objects[:1], remainder_of(shard).tokens["first node"].head(1).to_numpy()]
    for column in shard.attributes.values():
        having = objects[column[objects] > 0]
        examples.append(having[np.unique(types[having], return_index=True)[1]])
    return select(shard, np.unique(shard.graph[np.concatenate(examples)]))


def _read_back(format: Format, written: Sequence[Text]) -> Iterator[Shard]:
    codec = format.codec
    if isinstance(codec, FolderCodec):
        # Its `cut` would look on the disk for the files of a document, one with each suffix.
        by_suffix: dict[str, list[Text]] = {}
        for text in written:
            by_suffix.setdefault(format_suffix(text.path), []).append(text)
        texts = [text for document in zip(*by_suffix.values(), strict=True) for text in document]
        pieces: Iterable[Piece] = [Piece(format.name, texts)]
    else:
        pieces = codec.cut(File(format.name, io.BytesIO(text.data)) for text in written)
    return filter(None, (piece.shard(Report()) for piece in pieces))


@dataclass
class Losses:
    """The check of a run that writes: it adds up what each format has left out."""

    counts: dict[str, Counter[str]] = field(default_factory=dict)

    def see(self, shard: tuple[str, Mapping[str, int]]) -> None:
        """Take the name of the format that a shard was written in, and what that left out."""
        format, counts = shard
        self.counts.setdefault(format, Counter()).update(counts)

    def fresh(self) -> Self:
        return type(self)()

    def merge(self, other: Self) -> None:
        for losses in other.counts.items():
            self.see(losses)

    def warnings(self) -> Iterator[Warning]:
        for format, counts in self.counts.items():
            ranked = sorted((+counts).items(), key=lambda item: (-item[1], item[0]))
            items = [f"{count:,} {_plural(noun) if count > 1 else noun}" for noun, count in ranked]
            if items:
                listed = " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
                yield ConversionWarning(f"writing {format} left out {listed}")


def _plural(noun: str) -> str:
    """The plural of a noun, in which what follows "of" stays as it is.

    >>> _plural("enhanced dependency"), _plural("prefix of a role")
    ('enhanced dependencies', 'prefixes of a role')
    """
    head, of, rest = noun.partition(" of ")
    if head.endswith("y") and not head.endswith("ey"):
        return f"{head[:-1]}ies{of}{rest}"
    return f"{head}{'es' if head.endswith(('s', 'x')) else 's'}{of}{rest}"
