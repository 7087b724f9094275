"""From an action that sets an attribute to edits, whatever the attribute's name stands for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from logicgraph.engine.answers import Answers
from logicgraph.engine.derived import WITH_ITEMS, derives, is_item, items_of, spellings
from logicgraph.formats.conllu.fields import NOTHING, attribute_name, item_of
from logicgraph.graph import edits
from logicgraph.graph.arrays import Ids, factorize
from logicgraph.graph.parts import LABEL_PARTS
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import compose
from logicgraph.language import rules
from logicgraph.language.core import FIELDS, META, Expression


@dataclass(frozen=True)
class _ClearOthers(edits.Edit):
    """Stands for the unsetting of all but some items, until all the edits of a rule are known."""

    field: str
    items: dict[str, Ids]
    """The new value of each item, for each match of the rule."""


class Writes:
    """Makes the edits that write to attributes, for all the matches of a rule."""

    def __init__(self, matches: Answers, bundles: Ids) -> None:
        self._shard = matches.shard.sentences or matches.shard
        self._matches, self._bundles = matches, bundles

    def values(self, value: Expression | None) -> Ids:
        if value is None:
            return np.zeros(len(self._bundles), np.int32)
        return self._matches.values.of(value)

    def of(self, action: rules.Set, objects: Ids) -> list[edits.Edit]:
        """The edits of an action on these objects, one for each match."""
        name, rows = action.name, (self._bundles, objects)
        if name in FIELDS and derives(self._shard, name):
            return self._whole_field(action, objects)
        values = self.values(action.value)
        if name in LABEL_PARTS and derives(self._shard, name):
            return [edits.WritePart(*rows, "label", values, name)]
        if derives(self._shard, name):
            comment = spellings(name.removeprefix(META), self._shard.meta)[0]
            return [edits.WriteComment(*rows, comment, values)]
        if action.how in ("add", "remove"):
            return self._as_spelled(edits.WriteMember(*rows, name, values, action.how == "remove"))
        return self._as_spelled(edits.Write(*rows, name, values))

    def copies(self, action: rules.CopyItems, originals: Ids, objects: Ids) -> list[edits.Edit]:
        """The edits that give the objects the items of the originals, beside their own."""
        found, separator = [], action.separator
        for name, values in items_of(self._shard, originals, action.field).items():
            if pl.Series([compose(item_of(name)[1])]).str.contains(action.names).item():
                write = edits.Write(self._bundles, objects, name, values)
                if separator is not None:
                    write = edits.Append(
                        self._bundles, objects, name, values, separator, action.after
                    )
                found += self._as_spelled(write.rows(values > 0))
        return found

    def _as_spelled(self, write: edits.Write) -> list[edits.Edit]:
        """The edit, with the name spelled as each object has it, or else as the shard first has."""
        usual, *others = spellings(write.name, self._shard.attributes)
        found: list[edits.Edit] = []
        for name in others:
            has_it = self._shard.column(name)[write.objects] > 0
            found.append(replace(write.rows(has_it), name=name))
            write = write.rows(~has_it)
        return [*found, replace(write, name=usual)]

    def _whole_field(self, action: rules.Set, objects: Ids) -> list[edits.Edit]:
        """The edits that replace all items of `feats` or `misc`."""
        shard, field = self._shard, action.name
        if action.original:
            originals = self._matches[action.original]
            items, is_due = items_of(shard, originals, field), originals > 0
        else:
            items, is_due = _parsed(shard, self.values(action.value), field), objects > 0
        has_items = shard.has_type(objects, *WITH_ITEMS) | (objects >= shard.size)
        writes = (edits.Write(self._bundles, objects, *item) for item in items.items())
        return [
            _ClearOthers(self._bundles, objects, field, items).rows(is_due & has_items),
            *(write.rows(write.values > 0) for write in writes),
        ]

    def completed(self, made: list[edits.Edit]) -> list[edits.Edit]:
        """All the edits of the rule, with an edit for each item that has to be cleared.

        An item that any action writes is cleared too. So what an earlier action has set goes, and
        what another match sets is a conflict, whether or not some word has that item already.
        """
        written = [edit.name for edit in made if isinstance(edit, edits.Write)]
        complete: list[edits.Edit] = []
        for edit in made:
            complete += self._clears(edit, written) if isinstance(edit, _ClearOthers) else [edit]
        return complete

    def _clears(self, edit: _ClearOthers, written: list[str]) -> Iterator[edits.Edit]:
        shard, absent = self._shard, self.values(None)
        names = [*items_of(shard, edit.objects, edit.field)]
        names += (name for name in written if is_item(shard, name, edit.field))
        rows = np.searchsorted(self._bundles, edit.bundles)
        for name in dict.fromkeys(names):
            clear = edits.Clear(edit.bundles, edit.objects, name, absent[rows])
            yield clear.rows(edit.items.get(name, absent)[rows] == 0)


def _parsed(shard: Shard, cells: Ids, field: str) -> dict[str, Ids]:
    """The values of each item in texts such as `Case=Nom|Number=Sing`."""
    distinct, kinds = factorize(cells)
    found: dict[str, list[str | None]] = {}
    for kind, cell in enumerate(shard.symbols.strings(distinct)):
        for item in (cell or NOTHING).split("|"):
            name, _, value = item.partition("=")
            if name and item != NOTHING:
                attribute = attribute_name(field.upper(), name)
                found.setdefault(attribute, [None] * len(distinct))[kind] = value
    return {name: shard.symbols.add_all(values)[kinds] for name, values in found.items()}
