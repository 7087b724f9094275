"""Single nodes, edges, values and edits as text: `sang/2 -[nsubj]-> Mira/1`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logicgraph.graph.edits import Applied
from logicgraph.graph.shard import EDGE, GONE, Shard
from logicgraph.language import printing
from logicgraph.language.core import ValueTest
from logicgraph.language.quoting import attribute
from logicgraph.view.names import Names


@dataclass(frozen=True)
class Wording:
    shard: Shard
    names: Names
    """Of the shard before any edits. A node beyond it is new."""

    def of(self, number: int, is_object: bool = True) -> str:
        if not number:
            return "unbound"
        if not is_object:
            return printing.constant(self.shard.symbols[number] or "")
        if self.shard.kind[number] == EDGE:
            return f"({self.edge(number)})"
        caption = Names(self.shard).captions(np.array([number]), brief=True)[0]
        ids = self.names.node_ids
        return (
            f"{caption or self._get(number, 'type')}/{ids[number] if number < len(ids) else 'new'}"
        )

    def edge(self, edge: int) -> str:
        source, target = map(self.of, self._ends(edge))
        label = [self.item(edge, "label")] if self._get(edge, "label") else []
        return f"{source} {printing.arrow(label, (self._get(edge, 'type') or '',))} {target}"

    def item(self, number: int, name: str) -> str:
        return printing.item(name, ValueTest((self._get(number, name) or "",)))

    def edits(self, applied: Applied) -> Iterator[str]:
        """The actions that lead from this shard to an edited one."""
        after = Wording(applied.shard, self.names)
        for number in applied.changed.tolist():
            if number >= self.shard.size:
                yield f"add {after._addition(number)}"
            elif applied.shard.kind[number] == GONE:
                yield f"delete {self.of(number)}"
            elif differences := list(self._differences(after, number)):
                yield from differences
            else:
                yield f"move {self.of(number)} {after._place(number)}"

    def _addition(self, number: int) -> str:
        shard = self.shard
        if shard.kind[number] == EDGE:
            return self.edge(number)
        names = [name for name in sorted(shard.attributes) if self._get(number, name) is not None]
        items = ", ".join(self.item(number, name) for name in names)
        return f"{self.of(number)}[{items}] {self._place(number)}"

    def _place(self, node: int) -> str:
        shard, rank = self.shard, self.shard.order.rank(np.array(node))
        earlier, parent = shard.nodes[:rank], int(shard.parents[node])
        sisters = earlier[shard.parents[earlier] == parent]
        if len(sisters):
            return f"after {self.of(int(sisters[-1]))}"
        return f"first in {self.of(parent)}" if parent else "first"

    def _differences(self, after: "Wording", number: int) -> Iterator[str]:
        if after._ends(number) != self._ends(number):
            yield f"move {self.of(number)} to {after.of(number)}"
        for name in sorted(after.shard.attributes):
            target, value = attribute(self.of(number), name), after._get(number, name)
            if value != self._get(number, name):
                yield (
                    f"unset {target}" if value is None else f"{target} = {printing.constant(value)}"
                )

    def _ends(self, edge: int) -> tuple[int, int]:
        return int(self.shard.source[edge]), int(self.shard.target[edge])

    def _get(self, number: int, name: str) -> str | None:
        return self.shard.symbols[self.shard.column(name)[np.array(number)].item()]
