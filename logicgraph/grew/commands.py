"""From Grew's commands to actions.

Commands run in sequence, and each sees what the others have done, while actions read the graph as
it was matched. So the commands are first run on symbols. The actions then make the end state.
"""

from dataclasses import replace
from functools import cached_property

from logicgraph.grew.bindings import Bindings
from logicgraph.grew.edge_edits import Edge
from logicgraph.grew.edges import Stage
from logicgraph.grew.features import EMPTY
from logicgraph.grew.labels import KINDS
from logicgraph.grew.node_edits import NodeEdits
from logicgraph.grew.regexes import read_regex, slicing
from logicgraph.grew.rewiring import Rewiring
from logicgraph.grew.scopes import Scope, measure, pointed
from logicgraph.grew.shifts import Route, Shifts
from logicgraph.grew.writing import Value, braces, computed
from logicgraph.language.syntax import Syntax

SIDES = {":<": "before", ":>": "after"}
DIRECTIONS = {
    "shift": ("outgoing", "incoming"),
    "shift_in": ("incoming",),
    "shift_out": ("outgoing",),
}


class Commands:
    """The effect of the commands of one rule on a match of its pattern."""

    def __init__(self, commands: Syntax, scope: Scope) -> None:
        self._syntax, self._scope, self._config = commands, scope, scope.context.config
        self._features = scope.context.features
        self._node_names = dict(scope.nodes)
        self._edge_names = {n: Edge(e.source, e.target, e, e) for n, e in scope.edges.items()}
        self._edges = [
            edge for edge in self._edge_names.values() if "_" not in (edge.source, edge.target)
        ]
        self._bindings = Bindings(scope.variables)
        self.nodes = NodeEdits(scope, self._bindings)
        self._shifts = Shifts()
        self.fields: dict[tuple[str, str], str] = {}
        """The variables for the fields of lexicons that are read."""
        self._lookups: list[str] = []
        """The conditions that find what the pattern has not matched, if it is there."""
        self._on_found: list[str] = []
        """The actions on what they find."""
        for command in commands.parts:
            self._run(command)
        for node, command in self.nodes.unordered.items():
            if node not in self.nodes.added:
                hint = "follow it with insert, to move the word"
                raise command.error("a word outside the order of words has no equivalent", hint)
        if "textform" not in self._features.used:  # else the file's last rules see to the tokens
            for node in self.nodes.respelled():
                self._keep_token(node)

    def _run(self, command: Syntax) -> None:
        match command.kind, command.parts:
            case "update", [name, _, *pieces]:
                self._update(name, pieces)
            case "del_feat", [name]:
                self._set(name, None)
            case "add_edge", [name, source, arrow, target]:
                self._add_edge(name, Edge(self._node(source), self._node(target)), arrow)
            case "del_edge", [name]:
                self._edge(name, name.text).is_deleted = True
            case "del_edge", [source, arrow, target]:
                self._delete_edge(self._node(source), arrow, self._node(target))
            case "add_node", [name, *place]:
                self._add_node(name, command)
                if place[0]:
                    self._insert(name, *place)
            case "insert", [name, side, anchor]:
                self._insert(name, side, anchor)
            case "unorder", [name]:
                self.nodes.unordered[self._node(name)] = command
            case "del_node", [name]:
                self.nodes.deleted.append(self._node(name))
                self.nodes.unordered.pop(self._node_names.pop(name.text), None)
            case "append_feats" | "prepend_feats", _:
                self._append(command)
            case kind, [old, selection, new]:
                self._shift(DIRECTIONS[kind], self._node(old), selection, self._node(new))

    def _node(self, name: Syntax, owner: str = "") -> str:
        if (owner or name.text) not in self._node_names:
            raise self._unknown(name, owner or name.text, "node or edge" if owner else "node")
        return self._node_names[owner or name.text]

    def _edge(self, syntax: Syntax, name: str) -> Edge:
        edge = self._edge_names.get(name)
        if edge is None or edge.is_deleted:
            raise self._unknown(syntax, name, "edge")
        return edge

    def _unknown(self, syntax: Syntax, name: str, kind: str) -> Exception:
        edge = self._edge_names.get(name)
        if (edge and edge.is_deleted) or (
            name in self._scope.nodes and name not in self._node_names
        ):
            return syntax.error(f"an earlier command has deleted {name}")
        return self._scope.unknown(syntax, name, kind)

    # Values

    def _value(self, syntax: Syntax) -> Value:
        if syntax.kind == "slice":
            return self._slice(syntax)
        owner, feature = pointed(syntax)
        if not feature:
            return Value.of(syntax.text)
        if owner in self._edge_names:
            value = self._edge_value(self._edge(syntax, owner), feature, syntax)
        elif owner in self._scope.context.lexicons and owner not in self._node_names:
            self._scope.context.lexicons[owner].require(feature, syntax)
            if (owner, feature) not in self.fields:
                name = feature if feature.islower() else f"{owner}{feature}"
                self.fields[owner, feature] = self._scope.variables.fresh(name)
            value = computed(self.fields[owner, feature])
        else:
            node = self._node(syntax, owner)
            value = self.nodes.value(node, self._features.attribute(feature, syntax))
        if value is None:
            raise syntax.error(f"{syntax.text} has no value at this point")
        return replace(value, is_optional=False)

    def _edge_value(self, edge: Edge, feature: str, syntax: Syntax) -> Value | None:
        if feature in ("length", "delta"):
            return measure(feature, edge.source, edge.target)
        if feature == "label":
            label, *parts = edge.label(self._config).values()
            if parts:
                changes = {n: v for n, v in edge.changes.items() if n in self._config.signs}
                return self._config.changed(str(label), changes)
            return label
        if feature in edge.changes:
            return edge.changes[feature]
        if "label" in edge.changes and feature in self._config.signs:
            raise syntax.error("reading a part of a label that was just computed has no equivalent")
        return self._scope.edge_value(edge.origin, feature) if edge.origin else None

    def _slice(self, syntax: Syntax) -> Value:
        whole, *bounds = syntax.parts
        if any("." in bound.text for bound in bounds):
            raise syntax.error("a slice is cut at whole numbers")
        start, stop = (int(bound.text) if bound else None for bound in bounds)
        value = self._value(whole)
        if value.constant is not None:
            return Value.of(value.constant[start:stop])
        if (pattern := slicing(start or 0, stop)) is None:
            raise syntax.error("a slice from the end to a place from the start has no equivalent")
        return computed(f"capture({self._bindings.simple(value)}, /{pattern}/)")

    # Features

    def _update(self, name: Syntax, pieces: list[Syntax]) -> None:
        (owner, feature), (other, read) = pointed(name), pointed(pieces[0])
        are_edges = owner in self._edge_names and other in self._edge_names
        if are_edges and feature == read == "label" and len(pieces) == 1:
            edge, model = self._edge(name, owner), self._edge(pieces[0], other)
            edge.origin, edge.changes = model.origin, dict(model.changes)
        else:
            self._set(name, self._bindings.joined(*map(self._value, pieces)))

    def _set(self, name: Syntax, value: Value | None) -> None:
        owner, feature = pointed(name)
        if not feature:
            raise name.error(f"expected a feature, such as {owner}.lemma")
        if owner in self._edge_names:
            self._set_on_edge(self._edge(name, owner), feature, value, name)
            return
        node = self._node(name, owner)
        if feature == "wordform" and value and value.constant == EMPTY:
            self.nodes.set(node, "type", Value.of("empty"))
        elif not (feature == "textform" and self._makes_empty(owner)):
            self.nodes.set(node, self._features.attribute(feature, name), value)

    def _makes_empty(self, node: str) -> bool:
        texts = ([part.text for part in command.parts] for command in self._syntax.parts)
        return [f"{node}.wordform", "=", EMPTY] in texts

    def _set_on_edge(self, edge: Edge, feature: str, value: Value | None, syntax: Syntax) -> None:
        constant = value and value.constant
        if feature in ("length", "delta"):
            raise syntax.error(f"the {feature} of an edge cannot be set")
        if feature == "kind" and feature in self._config.signs and value and constant not in KINDS:
            raise syntax.error("the kind of an edge can be set to deep or surf")
        if feature != "label":
            edge.changes[feature] = value
        elif constant:
            parts = self._config.split(constant).items()
            edge.origin, edge.changes = None, {name: Value.of(part) for name, part in parts}
        else:
            edge.origin, edge.changes = None, {"label": value} if value else {}

    def _append(self, command: Syntax) -> None:
        _, old, selection, new = command.parts
        source, target = self._node(old), self._node(new)
        if selection.parts and selection.parts[0].kind not in ("STR", "PCRE"):
            raise selection.error("features are chosen by a regular expression")
        chosen = read_regex(selection.parts[0]) if selection.parts else None
        mentions = map(pointed, self._syntax.walk())
        named = [
            feature for owner, feature in mentions if feature and owner in (old.text, new.text)
        ]
        self.nodes.append(command, source, target, chosen, named)

    def _keep_token(self, node: str) -> None:
        """In Grew, a multiword token keeps its form when one of its words gets another."""
        token = self._scope.variables.fresh("Token")
        self._lookups.append(f"optional {{ {token}[type=token] -[type=member]-> {node} }}")
        self._on_found.append(f"try {token}.form = {token}.form")

    # Nodes and edges

    def _add_node(self, name: Syntax, command: Syntax) -> None:
        if name.text in (*self._node_names, *self._scope.nodes, *self._edge_names):
            raise name.error(f"the name {name.text} is used twice")
        node = self._node_names[name.text] = self._scope.variables.node(name.text)
        self.nodes.added.append(node)
        self.nodes.unordered[node] = command

    def _insert(self, name: Syntax, side: Syntax, anchor: Syntax) -> None:
        if self._node(anchor) in self.nodes.unordered:
            raise anchor.error(f"{anchor.text} has no place in the order of words")
        if self.nodes.unordered.pop(self._node(name), None) is None:
            raise name.error(f"{name.text} has a place already", "unorder it first")
        self.nodes.places.append((self._node(name), f"{SIDES[side.text]} {self._node(anchor)}"))

    def _add_edge(self, name: Syntax, edge: Edge, arrow: Syntax) -> None:
        match arrow.parts:
            case [Syntax("among", [label])]:
                self._set_on_edge(edge, "label", Value.of(label.text), label)
            case [Syntax("parts", parts)]:
                for part in parts:
                    match part.parts:
                        case [feature, Syntax("EQUAL"), Syntax("among", [value])]:
                            is_read = pointed(value)[0] in (*self._edge_names, *self._node_names)
                            is_read |= pointed(value)[0] in self._scope.context.lexicons
                            given = self._value(value) if is_read else Value.of(value.text)
                            self._set_on_edge(edge, feature.text, given, part)
                        case _:
                            raise part.error("a new edge takes one value for each feature")
            case [test]:
                raise test.error("a new edge takes one label")
        self._edges.append(edge)
        if name.text in (*self._node_names, *self._edge_names):
            hint = f"to copy its label, add an edge f and write f.label = {name.text}.label"
            raise name.error(f"the name {name.text} is used twice", hint)
        if name:
            self._edge_names[name.text], edge.name = edge, name.text

    def _delete_edge(self, source: str, arrow: Syntax, target: str) -> None:
        """Delete the edge that has a label, which the pattern need not have named or matched."""
        if [len(part.parts) for part in arrow.parts if part.kind == "among"] != [1]:
            raise arrow.error("the edge to delete is given by one label")
        filters = tuple(self._scope.context.filters.read(arrow))
        for edge in self._edges:
            if edge.is_deleted or (edge.source, edge.target) != (source, target):
                continue
            label = edge.label(self._config)["label"]
            if edge.matched and edge.matched.name and not edge.changes:
                edge.is_deleted = edge.matched.filters == filters
            elif label and edge.types(self._config) == filters[0].types:
                edge.is_deleted = label.constant == filters[0].only_label
            if edge.is_deleted:
                return
        if source not in self.nodes.added and target not in self.nodes.added:
            name = self._scope.variables.edge()
            found = f"{name}: {source} {filters[0].arrow(False)} {target}"
            self._lookups.append(f"optional {braces([found])}")
            self._on_found.append(f"delete {name}")

    def _shift(self, directions: tuple[str, ...], old: str, selection: Syntax, new: str) -> None:
        for passed in self._scope.context.filters.read(selection):
            if passed.conditions(""):
                cause = "this expression may match enhanced edges, and then has no equivalent"
                raise selection.error(cause, "list the labels, or give --no-enhanced")
            for direction in directions if old != new else ():
                self._shifts.add(Route(direction, old, passed, new), old not in self.nodes.added)

    # The result

    def stage(self) -> Stage:
        """What the commands may bring into a graph."""
        stage = self.nodes.stage()
        for edge in self._edges:
            if not edge.is_deleted and (edge.changes or edge.origin is not edge.matched):
                stage |= edge.stage(self._config)
        return stage

    def conditions(self) -> list[str]:
        """What the pattern must bind for the actions."""
        return self._lookups + self._bindings.conditions(self.actions)

    @cached_property
    def actions(self) -> list[str]:
        edges = [e for e in self._edges if {e.source, e.target}.isdisjoint(self.nodes.deleted)]
        rewiring = Rewiring(edges, self._shifts.merged(), self._scope)
        nodes = self.nodes
        return nodes.placements() + rewiring.actions() + nodes.updates() + self._on_found
