"""Core Datalog: what every notation is lowered to, and all that an engine has to run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

from logicgraph.graph.parts import LABEL_PARTS
from logicgraph.language.relations import PredicateTable
from logicgraph.language.syntax import Syntax

Variable: TypeAlias = str
"""The user's variables start with a capital, those that lowering invents with `_`."""
Variables = frozenset[Variable]
META = "meta."
"""What stands before the name of a comment, as in `X.meta.text`."""
FIELDS = ("feats", "misc")
"""The names that stand for many attributes at once."""
TEXT_AFTER = "text.after"
"""The white space that `# text` has after a token."""


def is_derived(name: str) -> bool:
    """Whether an attribute follows from other facts, as `label.base` does."""
    return name in LABEL_PARTS or name in (*FIELDS, TEXT_AFTER) or name.startswith(META)


class Sort(Enum):
    """What a variable stands for. The values are the words that an error uses."""

    OBJECT = "a node or an edge"
    VALUE = "a value"


@dataclass(frozen=True)
class Constant:
    """A value that is written in the rule. Numbers are text too."""

    text: str


@dataclass(frozen=True)
class Get:
    """The value of an attribute, written `X.name`."""

    object: Variable
    name: str


@dataclass(frozen=True)
class Apply:
    """A call of one of `builtins.FUNCTIONS` or `OPERATORS`.

    It is absent if an argument is, unless the function is `default`.
    """

    function: str
    arguments: tuple["Expression", ...]


Term: TypeAlias = Variable | Constant
Expression: TypeAlias = Term | Get | Apply


@dataclass(frozen=True)
class ValueTest:
    """A value that is one of several or, if negated, is present and none of them."""

    values: tuple[str, ...] = ()
    stems: tuple[tuple[str, str], ...] = ()
    """A value, and the separator after which it may have subtypes."""
    regexes: tuple[str, ...] = ()
    negated: bool = False
    in_list: bool = False
    """Whether the attribute is a list, such as `Int,Rel`, that must have one of the `values`."""


PRESENT = ValueTest(negated=True)


@dataclass(frozen=True)
class Node:
    """`node(X)`: the object is a node."""

    node: Variable


@dataclass(frozen=True)
class Edge:
    """`E: A -> B`: an edge leads from the source to the target."""

    edge: Variable
    source: Variable
    target: Variable
    types: tuple[str, ...] = ()
    """The edge has one of these types; any type, if there are none."""


@dataclass(frozen=True)
class Has:
    """`X[name=...]`: the object has an attribute whose value passes a test."""

    object: Variable
    name: str
    test: ValueTest


@dataclass(frozen=True)
class Attr:
    """`attr(X, Name, Value)`, where the name or the value is a variable."""

    object: Variable
    name: Term
    value: Term


@dataclass(frozen=True)
class Meta:
    """`meta(X, Name, Value)`: the graph of the node has this comment."""

    object: Variable
    name: Term
    value: Term


@dataclass(frozen=True)
class Reach:
    """`A ->> B`: a path of one or more edges, which pass the tests and lack what is `absent`."""

    source: Variable
    target: Variable
    types: tuple[str, ...]
    tests: tuple[tuple[str, ValueTest], ...]
    absent: tuple[str, ...]


@dataclass(frozen=True)
class Precedes:
    """`A << B`, or `A < B` if `adjacent`: the first node ends before the second starts."""

    first: Variable
    second: Variable
    adjacent: bool


@dataclass(frozen=True)
class Distinct:
    """Two nodes are not the same. It holds where an optional part left one unbound."""

    first: Variable
    second: Variable


@dataclass(frozen=True)
class Compare:
    """A comparison, which fails where a side is absent. `=` can bind a side in `assignable`."""

    operator: str
    left: Expression
    right: Expression
    assignable: frozenset[Variable] = frozenset()


@dataclass(frozen=True)
class NotNegative(Compare):
    """The check of a factor in a recursion through `min` or `max`. A negative one is an error."""

    syntax: Syntax = field(kw_only=True, repr=False)


@dataclass(frozen=True)
class Call:
    """A call of a predicate that a rule file defines."""

    predicate: "Predicate"
    arguments: tuple[Term, ...]


@dataclass(frozen=True)
class Nested:
    """An atom made of bodies. It waits until `needs` are bound, and then binds `gives`."""

    bodies: tuple["Body", ...]
    needs: frozenset[Variable]
    gives: frozenset[Variable]


@dataclass(frozen=True)
class Not(Nested):
    """`not { ... }`: the body has no answer."""


@dataclass(frozen=True)
class Or(Nested):
    """The answers of every body. A variable that a body does not bind is unbound in its answers."""


@dataclass(frozen=True)
class Optional(Nested):
    """The answers of the body or, if it has none, one answer that leaves `gives` unbound."""


@dataclass(frozen=True)
class Aggregate(Nested):
    """Combines `value` over the distinct bindings of `over`, into the one variable of `gives`."""

    function: str
    value: Expression
    over: tuple[Variable, ...]
    separator: str = ""
    order: tuple[Variable, ...] = ()
    """For `concat`: the objects by whose places the values are sorted, before their own text."""


Simple: TypeAlias = Node | Edge | Has | Attr | Meta | Reach | Precedes | Distinct | Compare | Call
Atom: TypeAlias = Simple | Nested
Body: TypeAlias = tuple[Atom, ...]


@dataclass(frozen=True, eq=False)
class Query:
    """A body, of which the distinct bindings of `outputs` are wanted. A clause is one too."""

    body: Body
    outputs: tuple[Variable, ...]
    sorts: tuple[Sort, ...]
    syntax: Syntax = field(repr=False)
    search: "ChoiceProblem | None" = field(default=None, repr=False)
    """The choice problem of the query's file, which settles the `maybe`s that it reads."""
    tables: "Tables | None" = field(default=None, repr=False)
    """The table of each `all` that it reads, once they have been gathered from a corpus."""

    @property
    def objects(self) -> list[Variable]:
        """The outputs that are nodes or edges."""
        outputs = zip(self.outputs, self.sorts, strict=True)
        return [name for name, sort in outputs if sort == Sort.OBJECT]


@dataclass(eq=False)
class Predicate:
    """A relation that a rule file defines, by stated facts and by clauses."""

    name: str
    sorts: tuple[Sort, ...]
    syntax: Syntax = field(repr=False)
    facts: list[tuple[str, ...]] = field(default_factory=list, repr=False)
    clauses: list[Query] = field(default_factory=list, repr=False)
    stratum: tuple["Predicate", ...] = field(default=(), repr=False)
    """The predicates that are computed together with this one, itself included."""
    in_graph: bool = True
    """False if it never looks at a graph, as a lexicon does not: then it holds in all alike."""
    search: "ChoiceProblem | None" = field(default=None, repr=False)
    """The problem that settles a `maybe`, whose facts and clauses give the candidates."""
    bounds: list["Bound"] = field(default_factory=list, repr=False)
    table: PredicateTable | None = field(default=None, repr=False)
    """All its rows, if they are given as columns. It then has neither facts nor clauses."""
    gathering: "Gathering | None" = field(default=None, repr=False)
    """How its rows are found, if it is the table of an `all`. No engine then runs its clause."""
    optimum: "Optimum | None" = None

    def __str__(self) -> str:
        return f"{self.name}/{len(self.sorts)}"


Tables: TypeAlias = Mapping[Predicate, PredicateTable]


@dataclass(frozen=True, eq=False)
class Gathering:
    """What an `all` asks of the corpus: a row for each binding of `columns`, with its aggregate."""

    written: Nested
    """The aggregate or the `not`, as it would be without `all`."""
    matches: Query
    columns: tuple[Variable, ...]
    value: Expression
    inputs: tuple[Expression, ...]
    """What it takes from outside. Where these are the same, so is its result."""
    has_key: bool
    """Whether a column must equal one of the `inputs`, so that few rows are looked at."""
    distinct: tuple[Variable, ...]
    """If given, matches that agree in these and in the columns are one, in whatever graphs."""

    @property
    def function(self) -> str:
        return self.written.function if isinstance(self.written, Aggregate) else "not"


@dataclass(frozen=True)
class Optimum:
    """Of the rows of a predicate that differ in one place alone, it keeps the `min` or `max`."""

    function: str
    place: int


@dataclass(frozen=True)
class Bound:
    """How many rows of a `maybe` are chosen, for each key that has a candidate."""

    least: int
    most: int | None
    key: tuple[int, ...]
    """The places of the arguments that make up the key."""


@dataclass(frozen=True)
class Objective:
    """A `maximize` or `minimize`: each match of the query counts with its weight."""

    query: Query
    weight: Term
    maximize: bool


@dataclass(eq=False)
class ChoiceProblem:
    """A file's `maybe`s, and the constraints and objectives that settle one model per graph."""

    choices: list[Predicate] = field(default_factory=list)
    constraints: list[Query] = field(default_factory=list)
    objectives: list[Objective] = field(default_factory=list)

    @property
    def body(self) -> Body:
        """The atoms of all its queries."""
        clauses = (clause for choice in self.choices for clause in choice.clauses)
        queries = (*clauses, *self.constraints, *(goal.query for goal in self.objectives))
        return tuple(atom for query in queries for atom in query.body)


def table_of(predicate: Predicate, tables: Tables | None) -> PredicateTable | None:
    """The rows of a predicate that no engine computes, as they are given or have been gathered."""
    if not predicate.gathering:
        return predicate.table
    if tables is None or predicate not in tables:
        hint = "it can stand in a query, a check and a rewrite"
        raise predicate.syntax.error("all {…} cannot be used here", hint)
    return tables[predicate]


def gathering_of(atom: Nested) -> Gathering | None:
    """What the atom looks up, if it was written with `all`."""
    first = atom.bodies[0][0] if atom.bodies[0] else None
    return first.predicate.gathering if isinstance(first, Call) else None


def atoms(body: Body) -> Iterator[Atom]:
    """Every atom, the nested ones too."""
    for atom in body:
        yield atom
        if isinstance(atom, Nested):
            for inner in atom.bodies:
                yield from atoms(inner)


def subexpressions(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Apply):
        for argument in expression.arguments:
            yield from subexpressions(argument)


def default_in(*expressions: Expression) -> Apply | None:
    """An outermost call of `default` in the expressions, if they have one."""
    parts = (part for expression in expressions for part in subexpressions(expression))
    return next((p for p in parts if isinstance(p, Apply) and p.function == "default"), None)


def variables_in(*expressions: Expression) -> frozenset[Variable]:
    parts = [part for expression in expressions for part in subexpressions(expression)]
    return frozenset(
        part.object if isinstance(part, Get) else part
        for part in parts
        if isinstance(part, Get | Variable)
    )


def variables(atom: Atom) -> frozenset[Variable]:
    """The variables that the atom shares with the body that it is in."""
    match atom:
        case Node(only) | Has(only):
            return frozenset([only])
        case Edge(edge, source, target):
            return frozenset([edge, source, target])
        case Reach(first, second) | Precedes(first, second) | Distinct(first, second):
            return frozenset([first, second])
        case Attr(owner, name, value) | Meta(owner, name, value):
            return variables_in(owner, name, value)
        case Compare(_, left, right):
            return variables_in(left, right)
        case Call(_, arguments):
            return variables_in(*arguments)
    return atom.needs | atom.gives


def objects_in(body: Body, known: Variables) -> Variables:
    """The variables that are nodes or edges: those `known` to be, and those that atoms tell of."""
    names, equations = known, []
    for atom in atoms(body):
        match atom:
            case Attr(owner) | Meta(owner):
                names |= {owner}
            case Call(predicate, arguments):
                typed = zip(arguments, predicate.sorts, strict=True)
                names |= variables_in(*(term for term, sort in typed if sort == Sort.OBJECT))
            case Compare("=", str(left), str(right)):
                equations.append({left, right})
            case _ if not isinstance(atom, Compare | Nested):
                names |= variables(atom)
    for _ in equations:
        names = names.union(*(sides for sides in equations if sides & names))
    return names


def is_ready(atom: Atom, bound: frozenset[Variable]) -> bool:
    """Whether the atom can be evaluated, after which all its variables are bound."""
    match atom:
        case Distinct():
            return variables(atom) <= bound
        case Compare(_, left, right, assignable):
            return any(
                variables_in(known) <= bound and (side in assignable or variables_in(side) <= bound)
                for side, known in ((left, right), (right, left))
            )
        case Or(bodies, needs):
            return needs <= bound and not any(stuck(body, bound)[0] for body in bodies)
        case Nested(_, needs):
            return needs <= bound
    return True


def stuck(body: Body, bound: frozenset[Variable]) -> tuple[Body, frozenset[Variable]]:
    """The atoms that can never be evaluated, and the variables that the others bind."""
    while ready := [atom for atom in body if is_ready(atom, bound)]:
        bound = bound.union(*map(variables, ready))
        body = tuple(atom for atom in body if atom not in ready)
    return body, bound
