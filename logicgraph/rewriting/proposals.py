"""From the matches of a rule to bundles of edits, one per match."""

from collections.abc import Iterator

import numpy as np

from logicgraph.engine.answers import Answers
from logicgraph.engine.documents import first_sentence
from logicgraph.errors import RewriteError
from logicgraph.graph import edits
from logicgraph.graph.arrangement import Side
from logicgraph.graph.arrays import Ids, Mask, find_rows, mask_of, over_subtrees, ranges
from logicgraph.graph.edits import Batch
from logicgraph.graph.parts import LABEL_PARTS, with_part
from logicgraph.graph.reaching import over_descendants
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import EDGE, TREE_NODES, Shard
from logicgraph.graph.spans import SPANS, members_of, outermost
from logicgraph.language import rules
from logicgraph.language.core import Constant, Variable
from logicgraph.language.rules import Rule
from logicgraph.rewriting.rewiring import Rewiring
from logicgraph.rewriting.trees import rooted, trees
from logicgraph.rewriting.writes import Writes


def readable(rule: Rule, matches: Answers) -> Mask:
    """The matches in which no action reads an absent value, unless after `try`."""
    present = np.ones(len(matches), bool)
    for action in rule.actions:
        for expression in () if action.only_with else rules.required(action):
            if not rules.reads(expression, *rule.blanks):
                present &= matches.values.of(expression) > 0
    return present


def propose(batch: Batch, rule: Rule, matches: Answers, sample: Mask | None = None) -> None:
    """Add a bundle per match. An action on a node that an optional part left out does nothing.

    With a `sample` of the shard's edges, `move edges` and `taking` leave all others out.
    """
    start, proposer = len(batch.edits), _Proposer(batch, rule, matches, sample)
    for action in rule.actions:
        proposer.add(action)
    batch.edits[start:] = proposer.writes.completed(batch.edits[start:])


class _Proposer:
    """Turns the actions of a rule into edits, each for all the matches at once."""

    def __init__(self, batch: Batch, rule: Rule, matches: Answers, sample: Mask | None) -> None:
        self.batch, self.shard, self.rule, self.matches = batch, batch.shard, rule, matches
        self.bundles = batch.new_bundles(len(matches))
        self.added: dict[Variable, Ids] = {}
        """The new object of each match, for each name that an earlier action has added."""
        self.added_edges: set[Variable] = set()
        self.spanned: dict[Variable, tuple[Ids, Ids]] = {}
        """The first and the last node of each token or entity that the rule has added or grown."""
        self.writes = Writes(matches, self.bundles)
        self.rewiring = Rewiring(batch, self.bundles, sample)
        self.types: dict[Variable, Ids] = {}
        self.rearranged = False
        """Whether earlier actions may have changed the tree that the pattern has seen."""

    def add(self, action: rules.Action) -> None:
        """Add the edits of one action to the batch."""
        objects = [self._objects(name) for name in rules.objects(action)]
        values = map(self.writes.values, action.only_with)
        bound = np.all([np.ones(len(self.bundles)), *objects, *values], axis=0)
        self._require_nodes(_used_as_nodes(action))
        if isinstance(action, rules.AddNode | rules.CopyNode):
            self.added[action.node] = self.batch.new_objects(len(bound)) * bound
        edge_filter = rules.edge_filter(action) or rules.EdgeFilter()
        exceptions = [self._objects(name) for name in edge_filter.exceptions]
        new: list[edits.Edit] = []
        match action:
            case rules.Set():
                new = self.writes.of(action, objects[0])
            case rules.CopyItems():
                new = self.writes.copies(action, objects[0], objects[1])
            case rules.Split():
                new = [edits.Split(self.bundles, self._ends(action.object, last=False))]
            case rules.Join():
                new = [edits.Join(self.bundles, objects[0])]
            case rules.Discard():
                new = [edits.Discard(self.bundles, objects[0])]
            case rules.Attach(dependent, head):
                self._require_one_head(dependent, objects[0] * bound)
                is_loose = self.rewiring.attach(objects[0] * bound, objects[1])
                if is_loose.any():
                    edge = rules.AddEdge(head, dependent, {})
                    new, bound = self._edge(edge, objects[1], objects[0], is_loose), is_loose
            case rules.Reverse():
                self._reverse(action, objects[0] * bound, exceptions)
            case rules.Remove():
                new = self._removals(action, objects[0])
            case rules.AddNode():
                new = self._node(action, objects)
            case rules.AddEdge():
                new = self._edge(action, objects[0], objects[1], bound)
            case rules.Move():
                new = [self.rewiring.move(action, objects[0] * bound, objects[1], exceptions)]
            case rules.MoveNode():
                self._require_outside(action, *objects)
                self._require_one_sentence(action)
                new = self._placed(edits.MoveNodes, action, *self._moving(action.node))
            case rules.CopyNode():
                new = self._copy(action, objects[0] * bound)
        if not bound.all():
            new = [edit.rows(bound[edit.bundles - self.bundles[0]]) for edit in new]
        self.batch.edits += new
        self.rearranged |= not isinstance(action, rules.Set | rules.CopyItems)

    def _objects(self, name: Variable) -> Ids:
        return self.added[name] if name in self.added else self.matches[name]

    def _require_nodes(self, names: list[Variable]) -> None:
        for name in names:
            is_edge = name not in self.added and (self.shard.kind[self.matches[name]] == EDGE).any()
            if is_edge or name in self.added_edges:
                cause = f"{name} is an edge, but rule {self.rule.name} uses it as a node"
                raise RewriteError(cause, self.rule.syntax.parts[0].place)

    def _require_outside(self, action: rules.MoveNode, nodes: Ids, anchors: Ids) -> None:
        if not self.rearranged:
            order = self.shard.order
            within = order.rank(nodes) + (not action.inside) <= order.rank(anchors)
            within &= (order.rank(anchors) <= order.last(nodes)) & (anchors > 0)
            within &= self.shard.has_type(nodes, "phrase")
            self._refuse(within, f"move {action.node} to a place inside itself")

    def _require_one_sentence(self, action: rules.MoveNode) -> None:
        if self.shard.sentences:
            origin, goal = self._sentences(action.node), self._sentences(action.anchor)
            is_bound = (self._objects(action.node) > 0) & (self._objects(action.anchor) > 0)
            what = f"move {action.node} into another sentence: join the two in an earlier rule"
            self._refuse(is_bound & (origin != goal), what)

    def _require_one_head(self, name: Variable, nodes: Ids) -> None:
        is_rooted = rooted(self.shard.sentences or self.shard)
        if not is_rooted.all():
            counts = self.rewiring.head_counts(nodes * ~is_rooted[self._sentences(name)])
            what = f"attach {name}, which has several heads: name the edge, and attach that"
            self._refuse(counts > 1, what)

    def _in_tree(self, name: Variable) -> Mask:
        """For each match, whether the object is in a graph that stands for a tree."""
        return trees(self.shard.sentences or self.shard)[self._sentences(name)]

    def _sentences(self, name: Variable) -> Ids:
        """The sentence of each match's node. A new one is in that of its anchor, or of its head."""
        first = first_sentence(self.matches)
        if not self.shard.sentences:
            return first
        if name not in self.rule.pattern.objects:
            neighbour = next(_neighbours(self.rule, name), None)
            return self._sentences(neighbour) if neighbour else first
        objects = self.matches[name]
        return np.where(objects > 0, self.shard.sentences.graph.take(objects), first)

    def _refuse(self, wrong: Mask, what: str) -> None:
        if wrong.any():
            shard, found = self.shard.sentences or self.shard, first_sentence(self.matches)[wrong]
            hint, place = f"in {shard.describe(int(found[0]))}", self.rule.syntax.parts[0].place
            graphs = origins(shard).take(found)
            raise RewriteError(f"rule {self.rule.name} cannot {what}", place, hint, graphs)

    def _types(self, name: Variable) -> Ids:
        return self.types.get(name, self.shard.column("type")[self._objects(name)])

    def _ends(self, name: Variable, last: bool) -> Ids:
        """The nodes of a name, with its first or its last word for a token or an entity."""
        if name in self.spanned:
            return self.spanned[name][last]
        return outermost(self.shard, self._objects(name), last)

    def _moving(self, name: Variable) -> tuple[Ids, Ids]:
        """What `move` moves, and the match of each: a node itself, but the words of a token."""
        nodes = self._objects(name)
        is_token = self.shard.has_type(nodes, "token")
        others = np.flatnonzero(~is_token)
        if not is_token.any():
            return nodes, others
        rows, words = members_of(self.shard, nodes * is_token)
        return np.concatenate([nodes[others], words]), np.concatenate([others, rows])

    def _described(self, objects: Ids, attributes: rules.Attributes) -> list[edits.Edit]:
        """The edits that give new objects their attributes."""
        actions = (rules.Set("", name, value) for name, value in attributes.items())
        return [edit for action in actions for edit in self.writes.of(action, objects)]

    def _reverse(self, action: rules.Reverse, edges: Ids, exceptions: list[Ids]) -> None:
        links, count = self.rewiring.links(edges), len(edges)
        self._refuse((edges > 0) & ~mask_of(links.rows, count), f"reverse the node {action.object}")
        from_root = mask_of(links.rows[self.shard.has_type(links.sources, "root")], count)
        self._refuse(from_root, f"reverse {action.object}, which starts at the root")
        self.rewiring.reverse(links, action.taking, exceptions, self._in_tree(action.object))

    def _removals(self, action: rules.Remove, objects: Ids) -> list[edits.Edit]:
        if action.how == "delete":
            return [edits.Delete(self.bundles, objects)]
        rows, in_tree = (self.bundles, objects), self._in_tree(action.object)
        of_trees, of_graphs = {
            "prune": (
                edits.Prune(*rows),
                edits.PruneInGraph(*rows, stays_connected=self.shard.layout.format == "amr"),
            ),
            "excise": (edits.Excise(*rows), edits.ExciseInGraph(*rows)),
        }[action.how]
        return [of_trees] if in_tree.all() else [of_trees.rows(in_tree), of_graphs.rows(~in_tree)]

    def _node(self, action: rules.AddNode, anchors: list[Ids]) -> list[edits.Edit]:
        """The edits that add a node, or wrap a phrase, and write its attributes."""
        nodes, new = self.added[action.node], list[edits.Edit]()
        self.types[action.node] = self.matches.values.of(action.attributes["type"])
        kind = action.attributes["type"]
        if action.anchor and action.last and isinstance(kind, Constant) and kind.text in SPANS:
            firsts, lasts = (
                self._ends(action.anchor, last=False),
                self._ends(action.last, last=True),
            )
            self.spanned[action.node] = firsts, lasts
            new.append(edits.Span(self.bundles, nodes, firsts, Side.BEFORE, lasts, kind.text))
        elif action.last:
            if not self.rearranged:
                apart = np.not_equal(*self.shard.parents[anchors]) & (nodes > 0)
                self._refuse(apart, f"wrap {action.anchor} to {action.last}: they are not sisters")
            new.append(edits.Wrap(self.bundles, nodes, anchors[0], Side.BEFORE, anchors[1]))
        elif action.anchor:
            new += self._placed(edits.AddNodes, action, nodes)
        else:
            ends = _last_nodes(self.shard.sentences or self.shard, self._sentences(action.node))
            new.append(edits.AddNodes(self.bundles, nodes, ends, Side.END))
        return new + self._described(nodes, action.attributes)

    def _placed(
        self,
        kind: type[edits.Placement],
        action: rules.AddNode | rules.MoveNode | rules.CopyNode,
        nodes: Ids,
        rows: Ids | slice = slice(None),
    ) -> list[edits.Edit]:
        """The edits that put nodes at an action's place. `rows` has the match of each node.

        First or last in a word means at that end of its subtree. A word that goes first or last in
        a token or an entity joins it.
        """
        assert action.anchor
        shard, anchors = self.shard, self._objects(action.anchor)
        beside = Side.AFTER if action.after else Side.BEFORE
        ends = self._ends(action.anchor, last=action.after)
        if not action.inside:
            # A node of another layer stands right beside its anchor, whatever that is.
            stays = ~np.isin(
                self._types(action.node), shard.symbols.find_all((*TREE_NODES, "token"))
            )
            return [kind(self.bundles[rows], nodes, np.where(stays, anchors, ends)[rows], beside)]
        is_phrase, is_span = (
            self._types(action.anchor) == shard.symbols.find("phrase"),
            ends != anchors,
        )
        if action.anchor not in self.added and not is_phrase.all():
            is_leaf = ~is_phrase & (shard.parents[anchors] > 0)
            self._refuse(is_leaf, f"put a node in {action.anchor}, which is no phrase")
            ranks = shard.order.rank(np.arange(shard.size))
            pick = np.maximum if action.after else np.minimum
            outer = over_subtrees(shard.heads, ranks, pick)[anchors]
            if not (in_tree := self._in_tree(action.anchor)).all():
                outer = np.where(in_tree, outer, over_descendants(shard, ranks, pick)[anchors])
            ends = np.where(is_span, ends, shard.nodes[outer])
        if is_span.any() and isinstance(action, rules.AddNode):
            grown = np.where(is_span & (nodes > 0), nodes, self._ends(action.anchor, action.after))
            other = self._ends(action.anchor, not action.after)
            self.spanned[action.anchor] = (other, grown) if action.after else (grown, other)
        inside = Side.LAST if action.after else Side.FIRST
        return [
            kind(self.bundles[rows], nodes, anchors[rows], inside).rows(is_phrase[rows]),
            kind(self.bundles[rows], nodes, ends[rows], beside).rows(~is_phrase[rows]),
            *(self._joining(action.anchor, nodes, rows) if is_span.any() else []),
        ]

    def _joining(self, span: Variable, nodes: Ids, rows: Ids | slice) -> list[edits.Edit]:
        """The edits that make nodes members of a token or an entity."""
        symbols, spans, span_types = self.shard.symbols, self._objects(span), self._types(span)
        types = np.zeros(len(nodes), np.int32)
        for kind, (edge_type, _) in SPANS.items():
            types[span_types[rows] == symbols.find(kind)] = symbols.add(edge_type)
        edges = self.batch.new_objects(len(nodes))
        edit = edits.AddEdges(self.bundles[rows], edges, spans[rows], nodes, types, 0 * types)
        return [edit.rows(types > 0)]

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

    def _edge(
        self, action: rules.AddEdge, sources: Ids, targets: Ids, bound: Mask
    ) -> list[edits.Edit]:
        """The edits that add an edge. Unless told, it is a `child` of a phrase, else a `dep`."""
        attributes, symbols = dict(action.attributes), self.shard.symbols
        if "type" in attributes:
            types = self.writes.values(attributes.pop("type"))
        else:
            above = self._types(action.source)
            types = np.where(
                above == symbols.find("phrase"), symbols.add("child"), symbols.add("dep")
            )
        labels = self.writes.values(attributes.pop("label", None))
        for part in LABEL_PARTS:
            if part in attributes:
                labels = with_part(symbols, labels, part, self.writes.values(attributes.pop(part)))
        edges = self.batch.new_objects(len(self.bundles))
        if action.edge:
            self.added[action.edge] = edges * bound
            self.added_edges.add(action.edge)
        return [
            edits.AddEdges(self.bundles, edges, sources, targets, types, labels),
            *self._described(edges, attributes),
        ]


def _used_as_nodes(action: rules.Action) -> list[Variable]:
    """The objects of an action that cannot be edges."""
    match action:
        case rules.Set() | rules.Remove(how="delete") | rules.Reverse():
            return []
        case rules.Join() | rules.Discard():
            return []
        case rules.Attach(_, head):
            return [head]
    return rules.objects(action)


def _neighbours(rule: Rule, name: Variable) -> Iterator[Variable]:
    """The anchor of a new node, and then the matched nodes that it gets an edge from or to."""
    for action in rule.actions:
        match action:
            case rules.AddNode(node, anchor=str(anchor)) | rules.CopyNode(_, node, anchor):
                yield from [anchor] if node == name else []
            case rules.AddEdge(source, target) if name in (source, target):
                yield from (end for end in (source, target) if end in rule.pattern.objects)


def _last_nodes(shard: Shard, graphs: Ids) -> Ids:
    return shard.nodes.take(shard.order.bounds.take(graphs + 1) - 1)
