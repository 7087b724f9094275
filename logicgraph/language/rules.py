"""What a rule file holds beside its predicates: actions, rules, and the statements of tasks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from logicgraph.graph.scope import Scope
from logicgraph.language.core import (
    FIELDS,
    Expression,
    Get,
    Query,
    ValueTest,
    Variable,
    variables_in,
)
from logicgraph.language.syntax import Source, Syntax

Attributes: TypeAlias = dict[str, Expression]
OPEN, CONFIDENCE = "?", "Confidence"
"""The variables of a trained rule's actions that its constraint binds."""


@dataclass(frozen=True)
class _Action:
    """What all actions have."""

    only_with: tuple[Expression, ...] = field(default=(), kw_only=True, repr=False)
    """After `try`: the values without which the action does nothing, while the others go ahead."""


@dataclass(frozen=True)
class Set(_Action):
    """The action `X.name = VALUE`, `unset X.name`, or another that writes to an attribute.

    The name may be one that `core.is_derived`.
    """

    object: Variable
    name: str
    value: Expression | None
    """None unsets the attribute."""
    how: str = "set"
    """Or the keyword of `add V to X.name` or `remove V from X.name`."""

    @property
    def original(self) -> Variable | None:
        """The A of `X.feats = A.feats` or `X.misc = A.misc`."""
        if self.name in FIELDS and isinstance(self.value, Get) and self.value.name == self.name:
            return self.value.object
        return None


@dataclass(frozen=True)
class CopyItems(_Action):
    """The action `copy feats of A to B`, or `copy misc`."""

    original: Variable
    object: Variable
    field: str
    names: str = ""
    """A regular expression that the names of the items must match."""
    separator: str | None = None
    """If given, a value joins one that is there, and does not replace it."""
    after: bool = True


@dataclass(frozen=True)
class AddNode(_Action):
    """The action `add N[…]`, or `wrap`."""

    node: Variable
    attributes: Attributes
    anchor: Variable | None
    """Without one, the node goes to the end of its graph."""
    after: bool
    inside: bool = False
    """Whether it goes first or last in the anchor, rather than before or after it."""
    last: Variable | None = None
    """If given, a phrase is wrapped around the sisters from the anchor to this one, and a token
    or an entity gets an edge to each word from the anchor to this one."""


@dataclass(frozen=True)
class MoveNode(_Action):
    """The action `move X after Y`, and the like. The place is given as for `AddNode`."""

    node: Variable
    anchor: Variable
    after: bool
    inside: bool


@dataclass(frozen=True)
class CopyNode(_Action):
    """The action `copy X as N after Y`, and the like. The place is given as for `AddNode`."""

    original: Variable
    node: Variable
    anchor: Variable
    after: bool
    inside: bool


@dataclass(frozen=True)
class AddEdge(_Action):
    """The action `add H -[…]-> D`."""

    source: Variable
    target: Variable
    attributes: Attributes
    edge: Variable | None = None
    """The name by which later actions know the edge."""


@dataclass(frozen=True)
class Remove(_Action):
    """An action that removes a node or an edge."""

    object: Variable
    how: str = "delete"
    """The action's keyword: `delete`, `prune` or `excise`."""


@dataclass(frozen=True)
class EdgeFilter:
    """Which of a node's edges an action takes."""

    tests: tuple[tuple[str, ValueTest], ...] = ()
    absent: tuple[str, ...] = ()
    """The attributes that they must lack."""
    exceptions: tuple[Variable, ...] = ()
    """Edges that are left, and nodes whose edges are."""


@dataclass(frozen=True)
class Move(_Action):
    """The action `move edges of OLD to NEW`."""

    old: Variable
    new: Variable
    incoming: bool
    outgoing: bool
    edges: EdgeFilter


@dataclass(frozen=True)
class Attach(_Action):
    """The action `attach X to H`, where X is an edge, or a node with an edge of the tree."""

    object: Variable
    head: Variable


@dataclass(frozen=True)
class Reverse(_Action):
    """The action `reverse E`."""

    object: Variable
    taking: EdgeFilter | None = None
    """The dependents of the old head that go to the new one."""


@dataclass(frozen=True)
class Split(_Action):
    """The action `split before W`."""

    object: Variable


@dataclass(frozen=True)
class Join(_Action):
    """The action `join before W`."""

    object: Variable


@dataclass(frozen=True)
class Discard(_Action):
    """The action `discard X`."""

    object: Variable


Action: TypeAlias = (
    Set
    | CopyItems
    | AddNode
    | AddEdge
    | Remove
    | Move
    | Attach
    | Reverse
    | MoveNode
    | CopyNode
    | Split
    | Join
    | Discard
)


@dataclass(frozen=True, eq=False)
class Rule:
    """A pattern, and the actions that are taken at each of its matches."""

    name: str
    pattern: Query
    actions: tuple[Action, ...]
    scorer: str | None = None
    """The name of the trained scorer that is the rule's constraint."""
    blanks: tuple[Variable, ...] = ()
    """Those of `OPEN` and `CONFIDENCE` that the actions read."""

    @property
    def syntax(self) -> Syntax:
        return self.pattern.syntax

    def __str__(self) -> str:
        place = self.syntax.place
        return f"rule {self.name} ({place.path}:{place.line})"


@dataclass(frozen=True, eq=False)
class Repeat:
    """Steps that run until they change nothing."""

    steps: tuple["Step", ...]


@dataclass(frozen=True, eq=False)
class Once:
    """Steps of which each graph takes one: the first match, of the first rule, that changes it."""

    steps: tuple["Step", ...]


@dataclass(frozen=True, eq=False)
class If:
    """Steps for the graphs in which a trial of others does not fail, and steps for the rest.

    A `Once` fails where it changes nothing. `try { S }` is `if { S } then { S }`.
    """

    test: tuple["Step", ...]
    then: tuple["Step", ...]
    otherwise: tuple["Step", ...] = ()


@dataclass(frozen=True, eq=False)
class Choose:
    """Trained rules whose occurrences compete."""

    rules: tuple[Rule, ...]


Step: TypeAlias = Rule | Repeat | Once | If | Choose


@dataclass(frozen=True, eq=False)
class Named:
    """A `forbid`, a `metric` or a `feature`."""

    name: str
    query: Query


@dataclass(frozen=True, eq=False)
class Group:
    """At most or exactly one member per key. The member is the query's first output."""

    query: Query
    exactly: bool


@dataclass(frozen=True, eq=False)
class Learnable:
    """Objects that learned rules may change."""

    query: Query
    attributes: tuple[str, ...]
    """If given, only these may be set, and the objects may be neither added nor deleted."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """The kind of classifier that a task asks for, for the scorer of some trained rules."""

    scorer: str
    kind: str
    options: dict[str, str]
    syntax: Syntax


@dataclass(frozen=True, eq=False)
class About:
    """An `about` statement: the types of nodes and edges that a task works on."""

    layers: frozenset[str]
    files: frozenset[Source]
    """The files that it speaks for: the one that it stands in, and all that this imports."""
    syntax: Syntax


@dataclass
class Declarations:
    """The statements of a file and of its imports, by kind and in the order of writing."""

    abouts: list[About] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    forbids: list[Named] = field(default_factory=list)
    inputs: list[Step] = field(default_factory=list)
    outputs: list[Step] = field(default_factory=list)
    golds: list[Step] = field(default_factory=list)
    classifiers: list[Classifier] = field(default_factory=list)
    learnables: list[Learnable] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    metrics: list[Named] = field(default_factory=list)
    features: list[Named] = field(default_factory=list)
    scopes: list[Syntax] = field(default_factory=list)
    """The names in `scope` statements."""

    @property
    def in_documents(self) -> bool:
        """Whether the file, or one that it imports, says `scope document.`"""
        return any(name.text == Scope.DOCUMENT for name in self.scopes)

    def add_scope(self, name: Syntax) -> None:
        Scope.named(name.text, name.place)
        self.scopes.append(name)

    @property
    def trained_rules(self) -> list[Rule]:
        """The trained rules among the input rules and the steps."""
        return trained_in([*self.inputs, *self.steps])


def rules_in(steps: Iterable[Step]) -> list[Rule]:
    """The rules of some steps, also those inside blocks."""
    rules = []
    for step in steps:
        match step:
            case Repeat(inner) | Once(inner):
                rules += rules_in(inner)
            case If(test, then, otherwise):
                rules += rules_in(dict.fromkeys([*test, *then, *otherwise]))
            case Choose(competing):
                rules += competing
            case Rule():
                rules.append(step)
    return rules


def trained_in(steps: Iterable[Step]) -> list[Rule]:
    return [rule for rule in rules_in(steps) if rule.scorer]


def place_words(action: AddNode | MoveNode | CopyNode) -> str:
    """What stands before the anchor in a rule file."""
    return (("before", "after"), ("first in", "last in"))[action.inside][action.after]


def expressions(action: Action) -> list[Expression]:
    """The values that an action reads."""
    if isinstance(action, AddNode | AddEdge):
        return list(action.attributes.values())
    return [action.value] if isinstance(action, Set) and action.value is not None else []


def required(action: Action) -> list[Expression]:
    """The values that an action cannot do without. A word may well have no features to copy."""
    return [] if isinstance(action, Set) and action.original else expressions(action)


def reads(value: Expression | None, *names: Variable) -> bool:
    """Whether a value depends on one of the variables."""
    return value is not None and not variables_in(value).isdisjoint(names)


def objects(action: Action) -> list[Variable]:
    """The objects, matched or added before, that an action works on."""
    match action:
        case AddNode(anchor=anchor, last=last):
            return [name for name in (anchor, last) if name]
        case (
            AddEdge(first, second)
            | Move(first, second)
            | Attach(first, second)
            | CopyItems(first, second)
            | MoveNode(first, second)
            | CopyNode(first, _, second)
        ):
            return [first, second]
    return [action.object]


def edge_filter(action: Action) -> EdgeFilter | None:
    """The filter of a `move edges` or of a `reverse … taking`."""
    if isinstance(action, Reverse):
        return action.taking
    return action.edges if isinstance(action, Move) else None


def added(action: Action) -> Variable | None:
    """The name of the node or the edge that an action adds."""
    if isinstance(action, AddNode | CopyNode):
        return action.node
    return action.edge if isinstance(action, AddEdge) else None
