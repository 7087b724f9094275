"""From Grew's commands to actions.

Commands run in sequence, and each sees what the others have done, while actions read the graph as
it was matched. So the commands are first run on symbols. The actions then make the end state.
"""

import re
from dataclasses import replace
from functools import cached_property

from logicgraph.formats.conllu.fields import PLAIN_ATTRIBUTES
from logicgraph.grew.edge_edits import Attributes, Edge, assignment
from logicgraph.grew.edges import Stage
from logicgraph.grew.features import EMPTY, FORMS
from logicgraph.grew.labels import KINDS
from logicgraph.grew.regexes import Regex, read_regex, slicing
from logicgraph.grew.rewiring import Rewiring
from logicgraph.grew.scopes import Scope, measure, pointed
from logicgraph.grew.shifts import Route, Shifts
from logicgraph.grew.writing import Expression, Value, braces, brackets, computed, key
from logicgraph.language.quoting import attribute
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
        self._nodes = dict(scope.nodes)
        self._named = {n: Edge(e.source, e.target, e, e) for n, e in scope.edges.items()}
        self._edges = [
            edge for edge in self._named.values() if "_" not in (edge.source, edge.target)
        ]
        self._values: dict[str, Attributes] = {}
        self._cleared: set[tuple[str, str]] = set()
        """The attributes that are unset before they are set to a value that may be absent."""
        self._added: list[str] = []
        self._deleted: list[str] = []
        self._places: list[tuple[str, str]] = []
        self._copies: dict[str, list[str]] = {}
        """The actions that copy all features, by the node that gets them."""
        self._removals: list[str] = []
        self._shifts = Shifts()
        self.unordered: dict[str, Syntax] = {}
        """The new nodes that have no place, with their commands."""
        self.fields: dict[tuple[str, str], str] = {}
        """The variables for the fields of lexicons that are read."""
        self._bindings: dict[str, str] = {}
        self._lookups: list[str] = []
        for command in commands.parts:
            self._run(command)
        for node, command in self.unordered.items():
            if node not in self._added:
                hint = "follow it with insert, to move the word"
                raise command.error("a word outside the order of words has no equivalent", hint)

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
                self.unordered[self._node(name)] = command
            case "del_node", [name]:
                self._deleted.append(self._node(name))
                self.unordered.pop(self._nodes.pop(name.text), None)
            case "append_feats" | "prepend_feats", _:
                self._append(command)
            case kind, [old, selection, new]:
                self._shift(command, DIRECTIONS[kind], self._node(old), selection, self._node(new))

    def _node(self, name: Syntax, owner: str = "") -> str:
        if (owner or name.text) not in self._nodes:
            raise self._unknown(name, owner or name.text, "node or edge" if owner else "node")
        return self._nodes[owner or name.text]

    def _edge(self, syntax: Syntax, name: str) -> Edge:
        edge = self._named.get(name)
        if edge is None or edge.is_deleted:
            raise self._unknown(syntax, name, "edge")
        return edge

    def _unknown(self, syntax: Syntax, name: str, kind: str) -> Exception:
        edge = self._named.get(name)
        if (edge and edge.is_deleted) or (name in self._scope.nodes and name not in self._nodes):
            return syntax.error(f"an earlier command has deleted {name}")
        return self._scope.unknown(syntax, name, kind)

    # Values

    def _value(self, syntax: Syntax) -> Value:
        if syntax.kind == "slice":
            return self._slice(syntax)
        owner, feature = pointed(syntax)
        if not feature:
            return Value.of(syntax.text)
        if owner in self._named:
            value = self._edge_value(self._edge(syntax, owner), feature, syntax)
        elif owner in self._scope.context.lexicons and owner not in self._nodes:
            self._scope.context.lexicons[owner].require(feature, syntax)
            if (owner, feature) not in self.fields:
                name = feature if feature.islower() else f"{owner}{feature}"
                self.fields[owner, feature] = self._scope.variables.fresh(name)
            value = computed(self.fields[owner, feature])
        else:
            value = self._node_value(self._node(syntax, owner), self._attribute(feature, syntax))
        if value is None:
            raise syntax.error(f"{syntax.text} has no value at this point")
        return replace(value, is_optional=False)

    def _attribute(self, feature: str, syntax: Syntax) -> str:
        return self._scope.context.features.attribute(feature, syntax)

    def _node_value(self, node: str, name: str) -> Value | None:
        matched = None if node in self._added else computed(attribute(node, name))
        return self._values.get(node, {}).get(name, matched)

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
        return computed(f"capture({self._simple(value)}, /{pattern}/)")

    def _simple(self, value: Value) -> Value:
        """The value, or a variable bound to it if it could not stand in a template."""
        if value.constant is not None or not any(sign in str(value) for sign in '"{'):
            return value
        variable = self._scope.variables.fresh("Value")
        # A variable cannot be bound to an absent value, so the empty one stands in for that.
        self._bindings[variable] = f'default({value}, "")' if value.is_optional else str(value)
        return computed(f"capture({variable}, /.+/)" if value.is_optional else variable)

    def _joined(self, *values: Value) -> Value:
        if len(Value.of(*values).pieces) < 2:
            return Value.of(*values)
        return Value.of(*(self._simple(value) if _has_string(value) else value for value in values))

    # Features

    def _update(self, name: Syntax, pieces: list[Syntax]) -> None:
        (owner, feature), (other, read) = pointed(name), pointed(pieces[0])
        are_edges = owner in self._named and other in self._named
        if are_edges and feature == read == "label" and len(pieces) == 1:
            edge, model = self._edge(name, owner), self._edge(pieces[0], other)
            edge.origin, edge.changes = model.origin, dict(model.changes)
        else:
            self._set(name, self._joined(*map(self._value, pieces)))

    def _set(self, name: Syntax, value: Value | None) -> None:
        owner, feature = pointed(name)
        if not feature:
            raise name.error(f"expected a feature, such as {owner}.lemma")
        if owner in self._named:
            self._set_on_edge(self._edge(name, owner), feature, value, name)
            return
        values = self._values.setdefault(self._node(name, owner), {})
        if feature == "wordform" and value and value.constant == EMPTY:
            values["type"] = Value.of("empty")
        elif not (feature == "textform" and self._makes_empty(owner)):
            values[self._attribute(feature, name)] = value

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
        """Copy features. Those that the rule names are worked out one by one."""
        separator, old, selection, new = command.parts
        source, target = self._node(old), self._node(new)
        if selection.parts and selection.parts[0].kind not in ("STR", "PCRE"):
            raise selection.error("features are chosen by a regular expression")
        chosen = read_regex(selection.parts[0]) if selection.parts else None
        is_prepended = command.kind == "prepend_feats"
        features = chosen.words() if chosen else None
        if features is None:
            mentions = map(pointed, self._syntax.walk())
            features = [f for owner, f in mentions if f and owner in (old.text, new.text)]
            features += [name for name in FORMS if name in self._scope.context.features.used]
            features = [name for name in features if not chosen or chosen.matches(name)]
            if source not in self._added:
                self._copy_all(command, source, target, chosen)
        for feature in dict.fromkeys(features):
            if feature in PLAIN_ATTRIBUTES or (feature in FORMS and target not in self._copies):
                continue
            name = self._attribute(feature, selection)
            present = self._node_value(target, name)
            given = None if feature in FORMS else self._node_value(source, name)
            if present is None or given is None:
                self._cleared.add((target, name))
                value = present or given
            else:
                first, second = (given, present) if is_prepended else (present, given)
                value = computed(
                    f"default({self._joined(first, Value.of(separator.text), second)}, {given})"
                )
                if name in self._values.get(target, {}):
                    value = computed(f"default({value}, {present})")
            self._values.setdefault(target, {})[name] = value and replace(value, is_optional=True)

    def _copy_all(self, command: Syntax, source: str, target: str, chosen: Regex | None) -> None:
        if source in self._copies or target in self._copies:
            hint = 'name them, as in =[re"Gender\\|Number"]=>, or use two rules'
            raise command.error("joining all features of three nodes has no equivalent", hint)
        side = "before" if command.kind == "prepend_feats" else "after"
        joint = "" if target in self._added else f" {side} {Value.of(command.parts[0].text)}"
        self._copies[target] = [
            f"copy {column}{f' {chosen}' if chosen else ''} of {source} to {target}{joint}"
            for column in ("feats", "misc")
        ]

    # Nodes and edges

    def _add_node(self, name: Syntax, command: Syntax) -> None:
        if name.text in (*self._nodes, *self._scope.nodes, *self._named):
            raise name.error(f"the name {name.text} is used twice")
        node = self._nodes[name.text] = self._scope.variables.node(name.text)
        self._added.append(node)
        self.unordered[node] = command

    def _insert(self, name: Syntax, side: Syntax, anchor: Syntax) -> None:
        if self._node(anchor) in self.unordered:
            raise anchor.error(f"{anchor.text} has no place in the order of words")
        if self.unordered.pop(self._node(name), None) is None:
            raise name.error(f"{name.text} has a place already", "unorder it first")
        self._places.append((self._node(name), f"{SIDES[side.text]} {self._node(anchor)}"))

    def _add_edge(self, name: Syntax, edge: Edge, arrow: Syntax) -> None:
        match arrow.parts:
            case [Syntax("among", [label])]:
                self._set_on_edge(edge, "label", Value.of(label.text), label)
            case [Syntax("parts", parts)]:
                for part in parts:
                    match part.parts:
                        case [feature, Syntax("EQUAL"), Syntax("among", [value])]:
                            is_read = pointed(value)[0] in (*self._named, *self._nodes)
                            is_read |= pointed(value)[0] in self._scope.context.lexicons
                            given = self._value(value) if is_read else Value.of(value.text)
                            self._set_on_edge(edge, feature.text, given, part)
                        case _:
                            raise part.error("a new edge takes one value for each feature")
            case [test]:
                raise test.error("a new edge takes one label")
        self._edges.append(edge)
        if name.text in (*self._nodes, *self._named):
            hint = f"to copy its label, add an edge f and write f.label = {name.text}.label"
            raise name.error(f"the name {name.text} is used twice", hint)
        if name:
            self._named[name.text], edge.name = edge, name.text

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
        if source not in self._added and target not in self._added:
            name = self._scope.variables.edge()
            found = f"{name}: {source} {filters[0].arrow(False)} {target}"
            self._lookups.append(f"optional {braces([found])}")
            self._removals.append(f"delete {name}")

    def _shift(
        self, command: Syntax, directions: tuple[str, ...], old: str, selection: Syntax, new: str
    ) -> None:
        for passed in self._scope.context.filters.read(selection):
            if passed.conditions(""):
                cause = "this expression may match enhanced edges, and then has no equivalent"
                raise selection.error(cause, "list the labels, or give --no-enhanced")
            for direction in directions if old != new else ():
                self._shifts.add(
                    Route(direction, old, passed, new), old not in self._added, command
                )

    # The result

    def stage(self) -> Stage:
        """What the commands may bring into a graph."""
        stage = Stage(has_empty=any("type" in values for values in self._values.values()))
        for edge in self._edges:
            if not edge.is_deleted and (edge.changes or edge.origin is not edge.matched):
                stage |= edge.stage(self._config)
        return stage

    def on_root(self) -> set[str]:
        """The attributes that may be given to the root."""
        owners = self._scope.anchors & self._values.keys()
        return {name for node in owners for name, value in self._values[node].items() if value}

    def conditions(self) -> list[str]:
        """What the pattern must bind for the actions."""
        texts, bindings = list(self.actions), list[str]()
        for variable, value in reversed(self._bindings.items()):
            if any(re.search(rf"\b{variable}\b", text) for text in texts):
                texts.append(value)
                bindings.insert(0, f"{variable} = {value}")
        return self._lookups + bindings

    @cached_property
    def actions(self) -> list[str]:
        edges = [e for e in self._edges if {e.source, e.target}.isdisjoint(self._deleted)]
        rewiring = Rewiring(edges, self._shifts.merged(), self._scope)
        actions = self._node_actions() + rewiring.actions() + self._removals
        for node in self._nodes.values():
            actions += self._copies.get(node, [])
            for name, value in self._values.get(node, {}).items():
                if self._is_given_at_birth(node, value):
                    continue
                may_be_there = node in self._copies or node not in self._added
                if value and value.is_optional and (node, name) in self._cleared and may_be_there:
                    actions.append(assignment(node, name, None))
                if value or may_be_there:
                    actions.append(assignment(node, name, value))
        return actions + [f"delete {node}" for node in self._deleted]

    def _is_given_at_birth(self, node: str, value: Value | None) -> bool:
        is_plain = node in self._added and node not in self._copies
        return is_plain and value is not None and not value.is_optional

    def _node_actions(self) -> list[str]:
        actions, unborn = [], list(self._added)
        placed = {node for node, _ in self._places}
        for node, place in [*self._places, *((n, "") for n in self._added if n not in placed)]:
            if node in unborn:
                unborn.remove(node)
                items = [
                    f"{key(name)}={value.in_brackets()}"
                    for name, value in self._values.get(node, {}).items()
                    if value and self._is_given_at_birth(node, value)
                ]
                actions.append(f"add {node}{brackets(items)} {place}".rstrip())
            else:
                actions.append(f"move {node} {place}")
        return actions


def _has_string(value: Value) -> bool:
    """Whether a function in it takes a string, which a template would have to escape."""
    return any(isinstance(p, Expression) and re.search('[( ]"', p.text) for p in value.pieces)
