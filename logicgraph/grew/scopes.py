"""The names of a rule: what each of Grew's stands for, and the variable that it becomes."""

import re
from dataclasses import dataclass, field, replace

from logicgraph.errors import did_you_mean
from logicgraph.grew.edges import ENHANCED, Filters, MatchedEdge, Stage, mark
from logicgraph.grew.features import Features
from logicgraph.grew.labels import Config
from logicgraph.grew.lexicons import Lexicon
from logicgraph.grew.writing import Value, computed, unused
from logicgraph.language.quoting import attribute
from logicgraph.language.syntax import Syntax


@dataclass(frozen=True)
class Context:
    """What the translation of a rule or a request depends on, besides its own text."""

    config: Config
    stage: Stage
    features: Features
    lexicons: dict[str, Lexicon] = field(default_factory=dict)
    mark_values: dict[str, set[str]] = field(default_factory=dict)
    """What the grammar's commands set each feature to, as they write it."""
    is_query: bool = False

    @property
    def filters(self) -> Filters:
        return Filters(self.config, self.stage)

    def may_be_on_root(self, feature: str) -> bool:
        """Whether a command may have given a feature to the root."""
        return self.features.used.get(feature, feature) in self.stage.on_root


class Variables:
    """Hands out the variables of one rule. A name that is a good variable stays as it is."""

    def __init__(self, syntax: Syntax) -> None:
        words = [part.text for part in syntax.walk() if part.kind == "ID"]
        self._taken = {piece for text in words for piece in text.split(".")}
        self._given: dict[str, str] = {}

    def node(self, name: str) -> str:
        if name not in self._given:
            is_good = re.fullmatch(r"[A-Z]\w*", name, re.ASCII)
            self._given[name] = name if is_good else self.fresh(name)
        return self._given[name]

    def edge(self, name: str = "") -> str:
        """An edge `dep` is `Dep`. One like `d1`, which would look like a node, is `E1` or `F1`."""
        if name not in self._given or not name:
            number = "".join(filter(str.isdigit, name))
            choices = [_capitalised(name)] if re.match(r"[efg]|\D\D", name) else []
            choices += [letter + number for letter in "EFG"]
            free = (choice for choice in choices if choice not in self._taken)
            self._given[name] = self.fresh(next(free, "Edge"))
        return self._given[name]

    def fresh(self, name: str) -> str:
        self._taken.add(variable := unused(_capitalised(name), self._taken))
        return variable


def _capitalised(name: str) -> str:
    name = re.sub(r"\W", "_", name.rstrip("$"))
    return name[0].upper() + name[1:] if re.match("[A-Za-z]", name) else f"N{name}"


@dataclass
class Scope:
    """What a `pattern` has named, with the names of a `with` or `without` inside it."""

    context: Context
    variables: Variables
    nodes: dict[str, str] = field(default_factory=dict)
    edges: dict[str, MatchedEdge] = field(default_factory=dict)
    """An edge without a name in Grew is here under a number."""
    anchors: set[str] = field(default_factory=set)
    """The variables of the nodes that may be the root."""
    entries: list[tuple[str, str, str, Value]] = field(default_factory=list)
    """What is asked of lexicons: that a field of one is `=` or `<>` a value."""

    def inner(self) -> "Scope":
        return replace(
            self,
            nodes=dict(self.nodes),
            edges=dict(self.edges),
            anchors=set(self.anchors),
            entries=list(self.entries),
        )

    def node(self, name: Syntax) -> str:
        if name.text not in self.nodes:
            raise self.unknown(name, name.text, "node")
        return self.nodes[name.text]

    def unknown(self, syntax: Syntax, name: str, kind: str) -> Exception:
        known = [*self.nodes, *self.edges, *self.context.lexicons]
        hint = "" if name in known else did_you_mean(name, known)
        return syntax.error(f"there is no {kind} named {name}", hint)

    def edge_value(self, edge: MatchedEdge, name: str) -> Value:
        """A feature of an edge, as it was matched."""
        config = self.context.config
        if name in config.signs:
            return config.read(edge.name, name)
        if name in ("length", "delta"):
            return measure(name, edge.source, edge.target)
        if name == ENHANCED and config.is_universal:
            return computed(f'replace(capture({edge.name}.type, /enhanced/), /.+/, "yes")')
        return computed(attribute(edge.name, mark(name)))


def measure(name: str, first: str, second: str) -> Value:
    if name == "length":
        return computed(f"distance({first}, {second})")
    return computed(f"position({second}) - position({first})")


def pointed(syntax: Syntax) -> tuple[str, str]:
    """The owner and the feature of a name such as `X.lemma`. Any other value has no feature."""
    owner, _, feature = syntax.text.partition(".")
    return (owner, feature) if syntax.kind in ("ID", "LABEL") else (syntax.text, "")
