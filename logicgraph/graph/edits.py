"""The kinds of edits, and batches of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Self, TypeVar

import numpy as np

from logicgraph.graph import parts
from logicgraph.graph.arrangement import Side
from logicgraph.graph.arrays import (
    Ids,
    Mask,
    concatenate,
)
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import Symbols


@dataclass(frozen=True)
class Edit:
    """One kind of change to many objects. `bundles` says which bundle each row belongs to."""

    bundles: Ids
    objects: Ids

    def rows(self, keep: Mask | Ids) -> Self:
        """The same edit of fewer objects."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        cut = {name: value[keep] for name, value in values.items() if isinstance(value, np.ndarray)}
        return replace(self, **cut)


@dataclass(frozen=True)
class Write(Edit):
    """Sets an attribute of the objects. The absent symbol unsets it."""

    name: str
    values: Ids


@dataclass(frozen=True)
class Clear(Write):
    """Unsets an item since all of FEATS or MISC is replaced. No rule has named it."""


@dataclass(frozen=True)
class Amend(Write, ABC):
    """Changes a part of an attribute's value, as the edits before it have left that."""

    @abstractmethod
    def amended(self, symbols: Symbols, old: Ids) -> Ids:
        """What each row makes of an old value."""

    def gathered(self, symbols: Symbols) -> "Amend":
        """The same edit, with the rows that add up for one object made into one."""
        return self


@dataclass(frozen=True)
class WritePart(Amend):
    """Sets one of the `LABEL_PARTS`."""

    part: str

    def amended(self, symbols: Symbols, old: Ids) -> Ids:
        return parts.with_part(symbols, old, self.part, self.values)


@dataclass(frozen=True)
class WriteMember(Amend):
    """Adds values to lists such as `Int,Rel`, or removes them."""

    removes: bool

    def amended(self, symbols: Symbols, old: Ids) -> Ids:
        changed = parts.without_members if self.removes else parts.with_members
        return changed(symbols, old, self.values)

    def gathered(self, symbols: Symbols) -> Amend:
        rows, values = parts.gathered(symbols, self.objects, self.values, parts.SEPARATOR)
        return replace(self.rows(rows), values=values)


@dataclass(frozen=True)
class Append(Amend):
    """Puts values after those that are there, or before them."""

    separator: str
    after: bool

    def amended(self, symbols: Symbols, old: Ids) -> Ids:
        firsts, seconds = (old, self.values) if self.after else (self.values, old)
        return parts.concatenated(symbols, firsts, seconds, self.separator)

    def gathered(self, symbols: Symbols) -> Amend:
        rows, values = parts.gathered(symbols, self.objects, self.values, self.separator)
        return replace(self.rows(rows), values=values)


@dataclass(frozen=True)
class OfSentences(Edit):
    """An edit of the sentences that the objects are in."""


@dataclass(frozen=True)
class WriteComment(OfSentences):
    """Sets a comment. The absent symbol unsets it."""

    name: str
    values: Ids


@dataclass(frozen=True)
class Split(OfSentences):
    """Makes each of the nodes begin a sentence."""


@dataclass(frozen=True)
class Join(OfSentences):
    """Makes each of the sentences continue the one before it in its document."""


@dataclass(frozen=True)
class Discard(OfSentences):
    """Leaves the sentences out."""


@dataclass(frozen=True)
class Delete(Edit):
    """Deletes nodes or edges. A node takes its edges along."""


@dataclass(frozen=True)
class Prune(Delete):
    """Deletes nodes with their descendants, and the phrases that are left without children."""


@dataclass(frozen=True)
class Excise(Delete):
    """Deletes nodes, whose children take their places."""


@dataclass(frozen=True)
class PruneInGraph(Delete):
    """Deletes nodes of graphs that are no trees, with what can only be reached through them."""

    stays_connected: bool
    """Whether what is left without any link to the top goes too."""


@dataclass(frozen=True)
class ExciseInGraph(Delete):
    """Deletes nodes of graphs that are no trees. Their dependents get each of their heads."""


@dataclass(frozen=True)
class Placement(Edit):
    """Puts nodes at a side of their anchors.

    In a phrase tree, the nodes get the parent of their place unless an edge names another.
    """

    anchors: Ids
    side: Side

    @property
    def after(self) -> bool:
        return self.side != Side.BEFORE


@dataclass(frozen=True)
class AddNodes(Placement):
    """Adds nodes. `objects` has their provisional numbers."""


@dataclass(frozen=True)
class Wrap(AddNodes):
    """Adds phrases around the sisters from `anchors` to `lasts`."""

    lasts: Ids


@dataclass(frozen=True)
class Span(AddNodes):
    """Adds tokens or entities, with an edge to each word from `anchors` to `lasts`."""

    lasts: Ids
    type: str


@dataclass(frozen=True)
class MoveNodes(Placement):
    """Moves nodes. A phrase takes its descendants along."""


@dataclass(frozen=True)
class Connect(Edit):
    """Gives edges their ends."""

    sources: Ids
    targets: Ids
    types: Ids
    labels: Ids


@dataclass(frozen=True)
class AddEdges(Connect):
    """Adds edges, unless equal ones are there. `objects` has their provisional numbers."""


@dataclass(frozen=True)
class MoveEdges(Connect):
    """Gives existing edges other ends."""


AnyEdit = TypeVar("AnyEdit", bound=Edit)


@dataclass
class Batch:
    """Edits in numbered bundles, each of which is applied whole or not at all.

    Objects to be added have provisional numbers, from the size of the shard up.
    """

    shard: Shard
    edits: list[Edit] = field(default_factory=list)
    bundle_count: int = 0
    added_count: int = 0

    def new_bundles(self, count: int) -> Ids:
        self.bundle_count += count
        return np.arange(self.bundle_count - count, self.bundle_count)

    def new_objects(self, count: int) -> Ids:
        self.added_count += count
        return self.shard.size + np.arange(self.added_count - count, self.added_count)

    def of(self, kind: type[AnyEdit]) -> list[AnyEdit]:
        return [edit for edit in self.edits if isinstance(edit, kind)]

    def additions(self) -> list[Edit]:
        return [*self.of(AddNodes), *self.of(AddEdges)]

    def only(self, bundles: Mask) -> "Batch":
        """The batch with only the edits of these bundles."""
        return replace(self, edits=[edit.rows(bundles[edit.bundles]) for edit in self.edits])


def merged(edits: Sequence[Edit], name: str) -> Ids:
    """One field of several edits, end to end."""
    return concatenate([getattr(edit, name) for edit in edits])
