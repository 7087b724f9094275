"""What the commands of a rule do to the edges between its nodes, and the actions that do it."""

from dataclasses import dataclass, field

from logicgraph.grew.edges import ANY_BASE, DEP, ENHANCED, MatchedEdge, Stage, mark
from logicgraph.grew.labels import PARTS, Config
from logicgraph.grew.writing import Value, brackets, computed, key
from logicgraph.language.quoting import attribute

Attributes = dict[str, Value | None]
"""Values by name. None is an absent one."""


@dataclass(eq=False)
class Edge:
    """An edge as the commands so far have left it."""

    source: str
    target: str
    matched: MatchedEdge | None = None
    """The edge of the graph that it is, unless it is new."""
    origin: MatchedEdge | None = None
    """The edge whose features it has, but for the `changes`."""
    changes: Attributes = field(default_factory=dict)
    """By Grew's names. `label` is among them if it was computed as a whole."""
    is_deleted: bool = False
    name: str = ""
    """The name that a command has given to a new one."""

    def types(self, config: Config) -> tuple[str, ...]:
        if ENHANCED in self.changes and config.is_universal:
            return (ENHANCED,) if self.changes[ENHANCED] else (DEP,)
        return self.origin.types if self.origin else (DEP,)

    def marks(self, config: Config) -> Attributes:
        """The marks that it may have, and those that it has lost."""
        marks: Attributes = {}
        for name in self.origin.marks if self.origin else ():
            assert self.origin
            is_optional = not self.origin.surely(name, has=True)
            marks[name] = computed(attribute(self.origin.name, mark(name)), is_optional)
        known = ("label", *config.signs, *[ENHANCED] * config.is_universal)
        return marks | {name: value for name, value in self.changes.items() if name not in known}

    def label(self, config: Config) -> Attributes:
        """The `label`, and then the parts of it that are different."""
        parts = {name: value for name, value in self.changes.items() if name in config.signs}
        whole = self.changes.get("label") or (self.origin and computed(f"{self.origin.name}.label"))
        if not whole or len(parts) == len(config.signs):
            return {"label": config.joined(parts) if any(parts.values()) else self._tag(config)}
        if config.has_named_parts:
            return {"label": whole} | {PARTS[name]: value for name, value in parts.items()}
        return {"label": config.changed(str(whole), parts) if parts else whole}

    def _tag(self, config: Config) -> Value | None:
        """A label such as `side=left` for an edge that has only marks.

        Without one, it would be the equal of any other such edge between its nodes.
        """
        marks = {name: value and value.constant for name, value in self.marks(config).items()}
        text = ",".join(f"{name}={value}" for name, value in sorted(marks.items()) if value)
        return Value.of(text) if text else None

    def stage(self, config: Config) -> Stage:
        """What it may bring into the graph."""
        if base := self.changes.get(config.base):
            bases = {base.constant or ANY_BASE}
        else:
            bases = self.origin.bases if self.origin and "label" not in self.changes else {ANY_BASE}
        marks = [name for name, value in self.marks(config).items() if value]
        if self.changes.keys().isdisjoint(("label", config.base)):  # its old marks are no news
            marks = [name for name in marks if name in self.changes]
        pairs = frozenset((name, base) for name in marks for base in bases)
        return Stage(has_enhanced=ENHANCED in self.types(config), marks=pairs)


def successors(edges: list[Edge], config: Config) -> dict[Edge, Edge]:
    """For each deleted edge, a new one into the same node, which it can become instead."""
    found: dict[Edge, Edge] = {}
    for new in (edge for edge in edges if not edge.matched and not edge.is_deleted):
        candidates = [
            old
            for old in edges
            if old.matched and old.is_deleted and old not in found and old.target == new.target
            if old.matched.types == new.types(config)
            if len(old.matched.types) == 1 or new.origin is old.matched
        ]
        candidates.sort(key=lambda old: (new.origin is not old.matched, new.source != old.source))
        if candidates:
            found[candidates[0]] = new
    return found


def updates(old: MatchedEdge, new: Edge, config: Config) -> list[str]:
    """The actions that give a matched edge the features of another."""
    attributes = new.label(config) | _type(new, config, old.types)
    marks = dict.fromkeys(old.marks) | new.marks(config)
    attributes |= {mark(name): value for name, value in marks.items()}
    label = attributes["label"]
    if label and label.constant and {f.only_label for f in old.filters} == {label.constant}:
        del attributes["label"]
    actions = []
    for name, value in attributes.items():
        if value is None or str(value) != attribute(old.name, name):
            is_stale = value and value.is_optional and name in map(mark, old.marks)
            actions += [assignment(old.name, name, None)] if is_stale else []
            actions.append(assignment(old.name, name, value))
    return actions


def addition(edge: Edge, name: str, config: Config) -> list[str]:
    """The actions that add an edge. It gets the name only if they need one."""
    marks = {mark(name): value for name, value in edge.marks(config).items() if value}
    attributes = edge.label(config) | _type(edge, config, (DEP,)) | marks
    given = {n: v for n, v in attributes.items() if v and not v.is_optional}
    later = {n: v for n, v in attributes.items() if n not in given and (v or n != "label")}
    items = [f"{key(n)}={value.in_brackets()}".removeprefix("label=") for n, value in given.items()]
    arrow = f"-{brackets(items)}->" if items else "->"
    added = f"add {f'{name}: ' if later else ''}{edge.source} {arrow} {edge.target}"
    return [added, *(assignment(name, *item) for item in later.items())]


def assignment(owner: str, name: str, value: Value | None) -> str:
    if value is None:
        return f"unset {attribute(owner, name)}"
    return f"{'try ' if value.is_optional else ''}{attribute(owner, name)} = {value}"


def _type(edge: Edge, config: Config, present: tuple[str, ...]) -> Attributes:
    types = edge.types(config)
    if len(types) > 1 and edge.origin:
        return {"type": computed(f"{edge.origin.name}.type")}
    return {} if types == present else {"type": Value.of(*types)}
