"""From the matches of a rule to bundles of edits, one per match."""

import numpy as np

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.values import passing
from logicgraph.errors import RewriteError
from logicgraph.graph import edits
from logicgraph.graph.arrangement import Side
from logicgraph.graph.arrays import Ids, Mask, join_rows
from logicgraph.graph.edits import Batch
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language import rules
from logicgraph.language.core import Expression, Variable
from logicgraph.language.rules import Rule


def readable(rule: Rule, matches: Answers) -> Mask:
    """The matches in which no action reads an absent value."""
    present = np.ones(len(matches), bool)
    for action in rule.actions:
        for expression in rules.expressions(action):
            if not rules.reads(expression, *rule.blanks):
                present &= matches.values.of(expression) > 0
    return present


def propose(batch: Batch, rule: Rule, matches: Answers) -> None:
    """Add a bundle per match. An action on a node that an optional part left out does nothing."""
    proposer = _Proposer(batch, rule, matches)
    for action in rule.actions:
        proposer.add(action)


class _Proposer:
    def __init__(self, batch: Batch, rule: Rule, matches: Answers) -> None:
        self.batch, self.shard, self.rule, self.matches = batch, batch.shard, rule, matches
        self.bundles = batch.new_bundles(len(matches))
        self.added: dict[Variable, Ids] = {}
        self.types: dict[Variable, Ids] = {}

    def add(self, action: rules.Action) -> None:
        objects = [self._objects(name) for name in rules.objects(action)]
        bound = np.all([np.ones(len(self.bundles)), *objects], axis=0)
        if not isinstance(action, rules.Set | rules.Delete):
            self._require_nodes(rules.objects(action))
        new: list[edits.Edit]
        match action:
            case rules.Set(_, name, value):
                new = [self._write(objects[0], name, value)]
            case rules.Delete():
                new = [edits.Delete(self.bundles, objects[0])]
            case rules.AddNode(node, attributes, _, after):
                nodes = self.added[node] = self.batch.new_objects(len(bound)) * bound
                self.types[node] = self.matches.values.of(attributes["type"])
                anchors = objects[0] if objects else _last_nodes(self.shard, self.matches[GRAPH])
                side = (Side.AFTER if after else Side.BEFORE) if objects else Side.END
                new = [edits.AddNodes(self.bundles, nodes, anchors, side)]
                new += [self._write(nodes, *item) for item in attributes.items()]
            case rules.AddEdge():
                new = self._edge(action, *objects)
            case rules.Move():
                self.batch.edits.append(self._move(action, objects[0] * bound, objects[1]))
                return
        self.batch.edits += [edit.rows(bound) for edit in new]

    def _objects(self, name: Variable) -> Ids:
        return self.added[name] if name in self.added else self.matches[name]

    def _require_nodes(self, names: list[Variable]) -> None:
        for name in names:
            if name not in self.added and (self.shard.kind[self.matches[name]] == EDGE).any():
                cause = f"{name} is an edge, but rule {self.rule.name} uses it as a node"
                raise RewriteError(cause, self.rule.syntax.parts[0].place)

    def _values(self, value: Expression | None) -> Ids:
        if value is None:
            return np.zeros(len(self.bundles), np.int32)
        return self.matches.values.of(value)

    def _write(self, objects: Ids, name: str, value: Expression | None) -> edits.Write:
        return edits.Write(self.bundles, objects, name, self._values(value))

    def _edge(self, action: rules.AddEdge, sources: Ids, targets: Ids) -> list[edits.Edit]:
        attributes, symbols = dict(action.attributes), self.shard.symbols
        if "type" in attributes:
            types = self._values(attributes.pop("type"))
        else:
            above = self.types.get(action.source, self.shard.column("type")[sources])
            types = np.where(
                above == symbols.find("phrase"), symbols.add("child"), symbols.add("dep")
            )
        labels = self._values(attributes.pop("label", None))
        edges = self.batch.new_objects(len(self.bundles))
        return [
            edits.AddEdges(self.bundles, edges, sources, targets, types, labels),
            *(self._write(edges, *item) for item in attributes.items()),
        ]

    def _move(self, action: rules.Move, old: Ids, new: Ids) -> edits.Edit:
        """An edge between the two nodes stays, since it would become a loop."""
        shard = self.shard
        edges = passing(shard, shard.adjacency().edges, action.tests)
        ends = [
            end
            for end, moves in ((shard.source, action.outgoing), (shard.target, action.incoming))
            if moves
        ]
        rows, places = join_rows([old], [np.concatenate([end[edges] for end in ends])])
        edges, old, new = np.tile(edges, len(ends))[places], old[rows], new[rows]
        sources, targets = shard.source[edges], shard.target[edges]
        return edits.MoveEdges(
            self.bundles[rows],
            edges,
            np.where((sources == old) & action.outgoing, new, sources),
            np.where((targets == old) & action.incoming, new, targets),
            shard.column("type")[edges],
            shard.column("label")[edges],
        ).rows((sources != new) & (targets != new))


def _last_nodes(shard: Shard, graphs: Ids) -> Ids:
    return shard.nodes.take(shard.order.bounds.take(graphs + 1) - 1)
