"""Single nodes, edges, values and edits as text: `sang/2 -[nsubj]-> Mira/1`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from logicgraph.graph.edits import Applied
from logicgraph.graph.shard import EDGE, GONE, Shard
from logicgraph.language import printing
from logicgraph.language.core import ValueTest
from logicgraph.language.quoting import attribute


@dataclass(frozen=True)
class Wording:
    shard: Shard
    node_ids: pl.Series
    """Indexed by object. A node beyond them is new."""

    def of(self, number: int, is_object: bool = True) -> str:
        if not number:
            return "unbound"
        if not is_object:
            return printing.constant(self.shard.symbols[number] or "")
        if self.shard.kind[number] == EDGE:
            return f"({self.edge(number)})"
        name = self._get(number, "form") or self._get(number, "label") or self._get(number, "type")
        return f"{name}/{self.node_ids[number] if number < len(self.node_ids) else 'new'}"

    def edge(self, edge: int) -> str:
        source, target = map(self.of, self._ends(edge))
        label = [self.item(edge, "label")] if self._get(edge, "label") else []
        return f"{source} {printing.arrow(label, (self._get(edge, 'type') or '',))} {target}"

    def item(self, number: int, name: str) -> str:
        return printing.item(name, ValueTest((self._get(number, name) or "",)))

    def edits(self, applied: Applied) -> Iterator[str]:
        """The actions that lead from this shard to an edited one."""
        after = Wording(applied.shard, self.node_ids)
        for number in applied.changed.tolist():
            if number >= self.shard.size:
                yield f"add {after._addition(number)}"
            elif applied.shard.kind[number] == GONE:
                yield f"delete {self.of(number)}"
            else:
                yield from self._differences(after, number)

    def _addition(self, number: int) -> str:
        shard = self.shard
        if shard.kind[number] == EDGE:
            return self.edge(number)
        names = [name for name in sorted(shard.attributes) if self._get(number, name) is not None]
        items = ", ".join(self.item(number, name) for name in names)
        previous = shard.nodes[shard.order.rank(np.array(number)) - 1]
        return f"{self.of(number)}[{items}] after {self.of(int(previous))}"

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
