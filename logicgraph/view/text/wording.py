"""Single nodes, edges, values and edits as text: `sang/2 -[nsubj]-> Mira/1`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from logicgraph.engine.derived import column_of
from logicgraph.formats.node_ids import has_named_nodes
from logicgraph.graph.applying import Applied
from logicgraph.graph.edits import Discard, Join, OfSentences, Split, WriteComment
from logicgraph.graph.shard import EDGE, GONE, TREE_TYPES, Shard
from logicgraph.language import printing, rules
from logicgraph.language.core import META, Constant, ValueTest
from logicgraph.view.names import Names

PRINTER = printing.Printer()
OF_SENTENCES: dict[type, Callable[[str], rules.Action]] = {
    Split: rules.Split,
    Join: rules.Join,
    Discard: rules.Discard,
}


@dataclass(frozen=True)
class Wording:
    """Puts the objects of one shard into words, one at a time."""

    shard: Shard
    names: Names
    """The names in the shard before any edits. A node that has none there is new."""

    def of(self, number: int, is_object: bool = True) -> str:
        """The node or edge with this number or, unless `is_object`, the value with this symbol."""
        if not number:
            return "unbound"
        if not is_object:
            return printing.constant(self.shard.symbols[number] or "")
        if self.shard.kind[number] == EDGE:
            return f"({self.edge(number)})"
        caption = Names(self.shard).captions(np.array([number]), brief=True)[0]
        ids = self.names.node_ids
        node_id = ids[number] if number < len(ids) else "new"
        if caption == node_id and has_named_nodes(self.shard):
            return str(caption)
        return f"{caption or self._get(number, 'type')}/{node_id}"

    def edge(self, edge: int) -> str:
        source, target = map(self.of, self._ends(edge))
        return f"{source} {PRINTER.arrow(self._edge_attributes(edge))} {target}"

    def item(self, number: int, name: str) -> str:
        """One attribute of an object, as it stands in brackets."""
        return printing.item(name, ValueTest((self._get(number, name) or "",)))

    def edits(self, applied: Applied) -> Iterator[str]:
        """The actions that lead from this shard to an edited one, with objects for variables."""
        if applied.within_sentences:
            yield from self.edits(applied.within_sentences)
            after = Wording(applied.within_sentences.shard, self.names)
            yield from (text for edit in applied.of_sentences for text in after._of_sentences(edit))
            return
        after = Wording(applied.shard, self.names)
        for number in applied.changed.tolist():
            if number >= self.shard.size:
                yield PRINTER.action(after._addition(number))
            elif applied.shard.kind[number] == GONE:
                yield PRINTER.action(rules.Remove(self.of(number)))
            elif differences := list(self._differences(after, number)):
                yield from differences
            else:
                yield PRINTER.action(rules.MoveNode(self.of(number), *after._place(number)))

    def _of_sentences(self, edit: OfSentences) -> Iterator[str]:
        for row, named in enumerate(map(self.of, edit.objects.tolist())):
            if isinstance(edit, WriteComment):
                text = self.shard.symbols[edit.values[row]]
                value = None if text is None else Constant(text)
                yield PRINTER.action(rules.Set(named, META + edit.name, value))
            else:
                yield PRINTER.action(OF_SENTENCES[type(edit)](named))

    def _addition(self, number: int) -> rules.Action:
        if self.shard.kind[number] == EDGE:
            source, target = map(self.of, self._ends(number))
            return rules.AddEdge(source, target, self._edge_attributes(number))
        attributes: rules.Attributes = {
            name: Constant(value)
            for name in sorted(self.shard.attributes)
            if (value := self._get(number, name)) is not None
        }
        return rules.AddNode(self.of(number), attributes, *self._place(number))

    def _edge_attributes(self, edge: int) -> rules.Attributes:
        """What an edge's arrow shows: its label, and its type unless it is in the tree."""
        attributes: rules.Attributes = {}
        if label := self._get(edge, "label"):
            attributes["label"] = Constant(label)
        if (edge_type := self._get(edge, "type")) not in TREE_TYPES:
            attributes["type"] = Constant(edge_type or "")
        return attributes

    def _place(self, node: int) -> tuple[str, bool, bool]:
        """Where a node stands, as the `anchor`, `after` and `inside` of an action."""
        shard, rank = self.shard, self.shard.order.rank(np.array(node))
        earlier, parent = shard.nodes[:rank], int(shard.parents[node])
        sisters = earlier[shard.parents[earlier] == parent]
        if len(sisters):
            return self.of(int(sisters[-1])), True, False
        return self.of(parent) if parent else "", False, True

    def _differences(self, after: "Wording", number: int) -> Iterator[str]:
        if after._ends(number) != self._ends(number):
            # Several actions give an edge other ends, so both versions are shown.
            yield f"move {self.of(number)} to {after.of(number)}"
        for name in sorted(after.shard.attributes):
            text = after._get(number, name)
            if text != self._get(number, name):
                value = None if text is None else Constant(text)
                yield PRINTER.action(rules.Set(self.of(number), name, value))

    def _ends(self, edge: int) -> tuple[int, int]:
        return int(self.shard.source[edge]), int(self.shard.target[edge])

    def _get(self, number: int, name: str) -> str | None:
        return self.shard.symbols[column_of(self.shard, name)[np.array(number)].item()]
