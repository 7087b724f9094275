"""From the matches of a rule to bundles of edits, one per match."""

import numpy as np

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.selections import passing
from logicgraph.errors import RewriteError
from logicgraph.graph import edits
from logicgraph.graph.arrangement import Side
from logicgraph.graph.arrays import Ids, Mask, find_rows, join_rows, over_subtrees, ranges
from logicgraph.graph.edits import Batch
from logicgraph.graph.shard import EDGE, Shard
from logicgraph.language import rules
from logicgraph.language.core import Expression, Variable
from logicgraph.language.rules import Rule

REMOVALS = {"delete": edits.Delete, "prune": edits.Prune, "excise": edits.Excise}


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
    """Turns the actions of a rule into edits, each for all the matches at once."""

    def __init__(self, batch: Batch, rule: Rule, matches: Answers) -> None:
        self.batch, self.shard, self.rule, self.matches = batch, batch.shard, rule, matches
        self.bundles = batch.new_bundles(len(matches))
        self.added: dict[Variable, Ids] = {}
        """The new node of each match, for each name that an earlier action has added."""
        self.types: dict[Variable, Ids] = {}
        self.rearranged = False
        """Whether earlier actions may have changed the tree that the pattern has seen."""

    def add(self, action: rules.Action) -> None:
        """Add the edits of one action to the batch."""
        objects = [self._objects(name) for name in rules.objects(action)]
        bound = np.all([np.ones(len(self.bundles)), *objects], axis=0)
        deletes = isinstance(action, rules.Remove) and action.how == "delete"
        if not (deletes or isinstance(action, rules.Set)):
            self._require_nodes(rules.objects(action))
        if isinstance(action, rules.AddNode | rules.CopyNode):
            self.added[action.node] = self.batch.new_objects(len(bound)) * bound
        new: list[edits.Edit]
        match action:
            case rules.Set(_, name, value):
                new = [self._write(objects[0], name, value)]
            case rules.Remove(_, how):
                new = [REMOVALS[how](self.bundles, objects[0])]
            case rules.AddNode():
                new = self._node(action, objects)
            case rules.AddEdge():
                new = self._edge(action, *objects)
            case rules.Move():
                new = [self._move(action, objects[0] * bound, objects[1])]
            case rules.MoveNode():
                self._require_outside(action, *objects)
                new = self._placed(edits.MoveNodes, action, objects[0])
            case rules.CopyNode():
                new = self._copy(action, objects[0] * bound)
        if not bound.all():
            new = [edit.rows(bound[edit.bundles - self.bundles[0]]) for edit in new]
        self.batch.edits += new
        self.rearranged |= any(not isinstance(edit, edits.Write) for edit in new)

    def _objects(self, name: Variable) -> Ids:
        return self.added[name] if name in self.added else self.matches[name]

    def _require_nodes(self, names: list[Variable]) -> None:
        for name in names:
            if name not in self.added and (self.shard.kind[self.matches[name]] == EDGE).any():
                cause = f"{name} is an edge, but rule {self.rule.name} uses it as a node"
                raise RewriteError(cause, self.rule.syntax.parts[0].place)

    def _require_outside(self, action: rules.MoveNode, nodes: Ids, anchors: Ids) -> None:
        if not self.rearranged:
            order = self.shard.order
            within = order.rank(nodes) + (not action.inside) <= order.rank(anchors)
            within &= (order.rank(anchors) <= order.last(nodes)) & (anchors > 0)
            within &= self.shard.has_type(nodes, "phrase")
            self._refuse(within, f"move {action.node} to a place inside itself")

    def _refuse(self, wrong: Mask, what: str) -> None:
        if wrong.any():
            hint = f"in {self.shard.describe(int(self.matches[GRAPH][wrong][0]))}"
            place = self.rule.syntax.parts[0].place
            raise RewriteError(f"rule {self.rule.name} cannot {what}", place, hint)

    def _types(self, name: Variable) -> Ids:
        return self.types.get(name, self.shard.column("type")[self._objects(name)])

    def _values(self, value: Expression | None) -> Ids:
        if value is None:
            return np.zeros(len(self.bundles), np.int32)
        return self.matches.values.of(value)

    def _write(self, objects: Ids, name: str, value: Expression | None) -> edits.Write:
        return edits.Write(self.bundles, objects, name, self._values(value))

    def _node(self, action: rules.AddNode, anchors: list[Ids]) -> list[edits.Edit]:
        """The edits that add a node, or wrap a phrase, and write its attributes."""
        nodes, new = self.added[action.node], list[edits.Edit]()
        self.types[action.node] = self.matches.values.of(action.attributes["type"])
        if action.last:
            if not self.rearranged:
                apart = np.not_equal(*self.shard.parents[anchors]) & (nodes > 0)
                self._refuse(apart, f"wrap {action.anchor} to {action.last}: they are not sisters")
            new.append(edits.Wrap(self.bundles, nodes, anchors[0], Side.BEFORE, anchors[1]))
        elif action.anchor:
            new += self._placed(edits.AddNodes, action, nodes)
        else:
            ends = _last_nodes(self.shard, self.matches[GRAPH])
            new.append(edits.AddNodes(self.bundles, nodes, ends, Side.END))
        return new + [self._write(nodes, *item) for item in action.attributes.items()]

    def _placed(
        self,
        kind: type[edits.Placement],
        action: rules.AddNode | rules.MoveNode | rules.CopyNode,
        nodes: Ids,
        rows: Ids | slice = slice(None),
    ) -> list[edits.Edit]:
        """The edits that put nodes at an action's place. `rows` has the match of each node.

        First or last in a word means at that end of its subtree.
        """
        assert action.anchor
        shard, anchors = self.shard, self._objects(action.anchor)
        beside = Side.AFTER if action.after else Side.BEFORE
        if not action.inside:
            return [kind(self.bundles[rows], nodes, anchors[rows], beside)]
        is_phrase = self._types(action.anchor) == shard.symbols.find("phrase")
        ends = anchors
        if action.anchor not in self.added and not is_phrase.all():
            is_leaf = ~is_phrase & (shard.parents[anchors] > 0)
            self._refuse(is_leaf, f"put a node in {action.anchor}, which is no phrase")
            ranks = shard.order.rank(np.arange(shard.size))
            ranks = over_subtrees(shard.heads, ranks, np.maximum if action.after else np.minimum)
            ends = shard.nodes[ranks[anchors]]
        inside = Side.LAST if action.after else Side.FIRST
        return [
            kind(self.bundles[rows], nodes, anchors[rows], inside).rows(is_phrase[rows]),
            kind(self.bundles[rows], nodes, ends[rows], beside).rows(~is_phrase[rows]),
        ]

    def _copy(self, action: rules.CopyNode, tops: Ids) -> list[edits.Edit]:
        """The edits that copy subtrees.

        The edges that leave phrases and empty nodes are copied too, so a trace keeps its
        antecedent.
        """
        shard, order, outgoing = self.shard, self.shard.order, self.shard.adjacency().outgoing
        rows, ranks = ranges(
            order.rank(tops), (order.last(tops) - order.rank(tops) + 1) * (tops > 0)
        )
        nodes, copies = shard.nodes[ranks], self.batch.new_objects(len(rows))
        copies[nodes == tops[rows]] = self.added[action.node][tops > 0]
        self.types[action.node] = self._types(action.original)

        degrees = outgoing.degree(nodes) * ~shard.has_type(nodes, "word")
        sources, places = ranges(outgoing.start(nodes), degrees)
        edges, new_edges = outgoing.grouped[places], self.batch.new_objects(len(places))
        within = find_rows([rows[sources], shard.target[edges]], [rows, nodes])
        ends = copies[sources], np.where(within < 0, shard.target[edges], copies[within])
        kinds = shard.column("type")[edges], shard.column("label")[edges]
        bundles = self.bundles[np.concatenate([rows, rows[sources]])]
        old, new = np.concatenate([nodes, edges]), np.concatenate([copies, new_edges])
        writes = (
            edits.Write(bundles, new, n, column[old]) for n, column in shard.attributes.items()
        )
        return [
            *self._placed(edits.AddNodes, action, copies, rows),
            edits.AddEdges(bundles[len(nodes) :], new_edges, *ends, *kinds),
            *(write.rows(write.values > 0) for write in writes),
        ]

    def _edge(self, action: rules.AddEdge, sources: Ids, targets: Ids) -> list[edits.Edit]:
        """The edits that add an edge. Unless told, it is a `child` of a phrase, else a `dep`."""
        attributes, symbols = dict(action.attributes), self.shard.symbols
        if "type" in attributes:
            types = self._values(attributes.pop("type"))
        else:
            above = self._types(action.source)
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
        """The edit that moves edges to a new node. One between the two stays, or it would loop."""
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
