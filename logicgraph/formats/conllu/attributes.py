"""The attributes of words. A field is not looked into before something asks for what it holds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from logicgraph.formats.conllu.fields import NOTHING, PLAIN_ATTRIBUTES, item_of
from logicgraph.formats.conllu.lines import FieldTable
from logicgraph.graph.arrays import Ids, scatter
from logicgraph.graph.column import Column, column_values
from logicgraph.graph.symbols import ABSENT, Symbols


@dataclass(frozen=True)
class Fields:
    """The fields of the words and empty nodes."""

    symbols: Symbols
    table: FieldTable
    nodes: Ids
    empty_rows: Ids

    def values(self, field: str, rows: Ids | None = None) -> Ids:
        """The symbol in each row, or in some. `_` is no value, but for the form of a word."""
        cells = self.table.field(field)
        values = (cells if rows is None else cells.gather(rows)).encode(self.symbols)
        absent = np.flatnonzero(values == self.symbols.find(NOTHING))
        if field == "FORM":
            absent = absent[np.isin(absent if rows is None else rows[absent], self.empty_rows)]
        values[absent] = ABSENT
        return values

    def plain(self) -> dict[str, Column]:
        """The attributes that have a column to themselves."""
        columns = self.table.columns
        fields = {name: name.upper() for name in PLAIN_ATTRIBUTES} | columns.others
        held = ((name, field) for name, field in fields.items() if field in columns.names)
        return {
            name: Column(partial(self._plain, field), partial(self._plain_of, field))
            for name, field in held
        }

    def _plain(self, field: str) -> Ids:
        return column_values(self.nodes, self.values(field))

    def _plain_of(self, field: str, objects: Ids) -> Ids:
        numbers = Column(column_values(self.nodes, np.arange(1, len(self.nodes) + 1)))[objects]
        held = np.flatnonzero(numbers)  # the other objects have no row
        return scatter(held, self.values(field, numbers[held] - 1), len(objects))

    def items(self, field: str) -> dict[str, Column]:
        """A column for each name in FEATS or MISC. Each distinct cell is split once."""
        distinct, kinds = self.table.field(field).kinds()
        found: dict[str, dict[int, str]] = defaultdict(dict)
        for kind, text in enumerate(distinct.strings()):
            for item in text.strip(" ").split("|"):
                name, _, value = item.partition("=")
                if name and item != NOTHING:
                    found[name].setdefault(kind, value)
        return {
            self.table.columns.item_attribute(field, name): Column(
                partial(self._item, values, kinds)
            )
            for name, values in sorted(found.items())
        }

    def _item(self, values: dict[int, str], kinds: Ids) -> Ids:
        symbols = self.symbols.add_all(values.values())
        per_kind = scatter(np.fromiter(values, np.intp), symbols, len(kinds))
        return column_values(self.nodes, per_kind.take(kinds))


class LazyAttributes(Mapping[str, Column]):
    """The attributes of a shard. FEATS and MISC are split only when a name may be in them."""

    def __init__(self, fields: Fields, **known: Column) -> None:
        self._fields = fields
        self._known = known | fields.plain()
        self._read: dict[str, dict[str, Column]] = {}

    def _items(self, field: str) -> dict[str, Column]:
        if field not in self._read:
            self._read.setdefault(field, self._fields.items(field))
        return self._read[field]

    def __getitem__(self, name: str) -> Column:
        return self._known[name] if name in self._known else self._items(item_of(name)[0])[name]

    def __iter__(self) -> Iterator[str]:
        return chain(self._known, self._items("FEATS"), self._items("MISC"))

    def __len__(self) -> int:
        return sum(1 for _ in self)
