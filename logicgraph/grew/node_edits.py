"""What the commands of a rule do to its nodes, and the actions that do it."""

from dataclasses import replace

from logicgraph.formats.conllu.fields import PLAIN_ATTRIBUTES
from logicgraph.grew.bindings import Bindings
from logicgraph.grew.edge_edits import Attributes, assignment
from logicgraph.grew.edges import Stage
from logicgraph.grew.features import FORMS
from logicgraph.grew.regexes import Regex
from logicgraph.grew.scopes import Scope
from logicgraph.grew.writing import Value, brackets, computed, key
from logicgraph.language.quoting import attribute
from logicgraph.language.syntax import Syntax


class NodeEdits:
    """The nodes as the commands so far have left them. Each goes by its variable."""

    def __init__(self, scope: Scope, bindings: Bindings) -> None:
        self._scope, self._bindings = scope, bindings
        self.added: list[str] = []
        self.deleted: list[str] = []
        self.places: list[tuple[str, str]] = []
        """Each node that is put somewhere, with a place such as `after X`."""
        self.unordered: dict[str, Syntax] = {}
        """The nodes that have no place, with their commands."""
        self._values: dict[str, Attributes] = {}
        self._cleared: set[tuple[str, str]] = set()
        """The attributes that are unset before they are set to a value that may be absent."""
        self._copies: dict[str, list[str]] = {}
        """The actions that copy all features, by the node that gets them."""

    def value(self, node: str, name: str) -> Value | None:
        matched = None if node in self.added else computed(attribute(node, name))
        return self._values.get(node, {}).get(name, matched)

    def set(self, node: str, name: str, value: Value | None) -> None:
        self._values.setdefault(node, {})[name] = value

    def append(
        self, command: Syntax, source: str, target: str, chosen: Regex | None, named: list[str]
    ) -> None:
        """Copy features. Those that are listed, or `named` in the rule, are worked out singly."""
        known = self._scope.context.features
        features = chosen.words() if chosen else None
        if features is None:
            features = [*named, *(name for name in FORMS if name in known.used)]
            features = [name for name in features if not chosen or chosen.matches(name)]
            if source not in self.added:
                self._copy_all(command, source, target, chosen)
        for feature in dict.fromkeys(features):
            if feature in PLAIN_ATTRIBUTES or (feature in FORMS and target not in self._copies):
                continue
            name = known.attribute(feature, command)
            given = None if feature in FORMS else self.value(source, name)
            self._append_value(command, target, name, given)

    def _append_value(self, command: Syntax, node: str, name: str, given: Value | None) -> None:
        present = self.value(node, name)
        if present is None or given is None:
            self._cleared.add((node, name))
            value = present or given
        else:
            pieces = [present, Value.of(command.parts[0].text), given]
            joined = self._bindings.joined(*pieces[:: -1 if command.kind == "prepend_feats" else 1])
            value = computed(f"default({joined}, {given})")
            if name in self._values.get(node, {}):
                value = computed(f"default({value}, {present})")
        self.set(node, name, value and replace(value, is_optional=True))

    def _copy_all(self, command: Syntax, source: str, target: str, chosen: Regex | None) -> None:
        if source in self._copies or target in self._copies:
            hint = 'name them, as in =[re"Gender\\|Number"]=>, or use two rules'
            raise command.error("joining all features of three nodes has no equivalent", hint)
        side = "before" if command.kind == "prepend_feats" else "after"
        joint = "" if target in self.added else f" {side} {Value.of(command.parts[0].text)}"
        self._copies[target] = [
            f"copy {column}{f' {chosen}' if chosen else ''} of {source} to {target}{joint}"
            for column in ("feats", "misc")
        ]

    def respelled(self) -> list[str]:
        """The matched nodes that stay, and get a new form."""
        kept = (node for node in self._scope.nodes.values() if node not in self.deleted)
        return [node for node in kept if "form" in self._values.get(node, {})]

    def stage(self) -> Stage:
        """What the edits may bring into a graph."""
        owners = self._scope.anchors & self._values.keys()
        on_root = (name for node in owners for name, value in self._values[node].items() if value)
        has_empty = any("type" in values for values in self._values.values())
        return Stage(has_empty=has_empty, on_root=frozenset(on_root))

    def placements(self) -> list[str]:
        """The actions that add and move nodes."""
        actions, unborn = [], list(self.added)
        placed = {node for node, _ in self.places}
        for node, place in [*self.places, *((n, "") for n in self.added if n not in placed)]:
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

    def updates(self) -> list[str]:
        """The actions that change the attributes of nodes, and then those that delete nodes."""
        actions = []
        for node in (
            n for n in (*self._scope.nodes.values(), *self.added) if n not in self.deleted
        ):
            actions += self._copies.get(node, [])
            may_be_there = node in self._copies or node not in self.added
            for name, value in self._values.get(node, {}).items():
                if self._is_given_at_birth(node, value):
                    continue
                if value and value.is_optional and (node, name) in self._cleared and may_be_there:
                    actions.append(assignment(node, name, None))
                if value or may_be_there:
                    actions.append(assignment(node, name, value))
        return actions + [f"delete {node}" for node in self.deleted]

    def _is_given_at_birth(self, node: str, value: Value | None) -> bool:
        is_plain = node in self.added and node not in self._copies
        return is_plain and value is not None and not value.is_optional
