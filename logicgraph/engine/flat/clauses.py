"""Flat clauses: one level of negation, and nothing of a graph but what its tables say."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.flat.tables import FactTable
from logicgraph.language.core import Constant, Expression, Predicate, Variable, variables_in

Term: TypeAlias = Variable | Constant | None
"""None is what an optional part leaves in a variable that it does not bind."""


@dataclass(eq=False)
class Relation:
    """A predicate of a flat program: a table, a total, or facts and clauses.

    Its first column is the graph, unless it holds in all graphs alike. Calling it makes a literal.
    """

    name: str
    arity: int
    table: FactTable | None = None
    facts: list["Literal"] = field(default_factory=list, repr=False)
    clauses: list["Clause"] = field(default_factory=list, repr=False)
    total: "Total | None" = None

    def __call__(self, *terms: Term) -> "Literal":
        return Literal(self, terms)


@dataclass(frozen=True)
class Literal:
    """A relation with its arguments. `~literal` is its negation."""

    relation: Relation
    terms: tuple[Term, ...]
    negated: bool = False

    def __invert__(self) -> "Literal":
        return Literal(self.relation, self.terms, not self.negated)


@dataclass(frozen=True)
class Test:
    """`=`, `!=` or `<` on the integers that stand for things. `=` can bind a side."""

    operator: str
    left: Term
    right: Term


@dataclass(frozen=True)
class Compute:
    """A condition that binds a variable to an expression's value, and fails if that is absent."""

    result: Variable
    expression: Expression
    recursion: Predicate | None = None
    """The predicate that might go on making values here for ever."""


@dataclass(frozen=True)
class Holds:
    """A comparison of values, written as an expression."""

    expression: Expression


@dataclass(frozen=True)
class Unless:
    """A negated body: given `needs`, no values make it true. It holds no `Unless` itself."""

    needs: tuple[Variable, ...]
    body: tuple["Condition", ...]


Condition: TypeAlias = Literal | Test | Compute | Holds | Unless


@dataclass(frozen=True)
class Clause:
    """The head holds wherever all the conditions of the body do."""

    head: Literal
    body: tuple[Condition, ...]


@dataclass(frozen=True)
class Total:
    """An aggregate per key: the `count` of its rows, or the `sum` or `concat` of their ends."""

    function: str
    keys: Literal
    rows: Literal
    separator: str = ""
    ordered: int = 0
    """For `concat`: so many columns after the keys sort the rows, before their text does."""


def variables(condition: Condition) -> frozenset[Variable]:
    """The variables that a condition shares with the clause that it is in."""
    terms: Iterable[Term]
    match condition:
        case Compute(result, expression):
            return variables_in(result, expression)
        case Holds(expression):
            return variables_in(expression)
        case Unless(needs):
            terms = needs
        case Test(_, left, right):
            terms = left, right
        case Literal():
            terms = condition.terms
    return frozenset(term for term in terms if isinstance(term, Variable))


def is_positive(condition: Condition) -> bool:
    return isinstance(condition, Literal) and not condition.negated


def schedule(
    body: Iterable[Condition],
    bound: frozenset[Variable] = frozenset(),
    size: Callable[[Relation], int] = lambda _: 0,
) -> tuple[list[Condition], frozenset[Variable]]:
    """The conditions that can be evaluated, in a good order, and the variables then bound.

    Tests come as early as they can, then joins on a bound variable, and small relations first.
    """
    waiting, order = list(body), list[Condition]()

    def is_ready(condition: Condition) -> bool:
        free = variables(condition) - bound
        match condition:
            case Compute(result):
                return free <= {result}
            case Test("=", left, right):
                return left not in free or right not in free
        return is_positive(condition) or not free

    def cost(condition: Condition) -> tuple[int, int]:
        if not isinstance(condition, Literal) or variables(condition) <= bound:
            return 0, 0
        is_connected = variables(condition) & (bound - {GRAPH})
        return (1 if is_connected else 2), size(condition.relation)

    while ready := list(filter(is_ready, waiting)):
        order.append(best := min(ready, key=cost))
        waiting.remove(best)
        bound |= variables(best)
    return order, bound
