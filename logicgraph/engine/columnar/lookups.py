"""Finds a node of a long graph by what relates it to bound ones, without trying every node.

In a document, `A.entity = B.entity`, `A << B` or `distance(A, B) < 5` would else be tested for all
pairs. A `Lookup` gives the candidates that have the right *keys* and lie within some *windows*. It
may give too many, since the atoms that it was made from are still tested after it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from logicgraph.engine.selections import Tests
from logicgraph.graph.arrays import Ids
from logicgraph.graph.order import Order
from logicgraph.language import core
from logicgraph.language.core import Apply, Atom, Constant, Expression, Get, Variable, Variables


@dataclass(frozen=True)
class Place:
    """Where a node stands, as a method of `Order` tells."""

    scale: Callable[[Order, Ids], Ids]
    node: Variable


Term = tuple[int, "Expression | Place | Barrier"]
"""A sign and a number."""


class Window(NamedTuple):
    """The `measure` of the node is at most the sum of `limit` or, unless `is_upper`, at least."""

    measure: Expression | Place
    limit: tuple[Term, ...]
    is_upper: bool


@dataclass(frozen=True)
class Lookup(core.Node):
    """Binds `node` to each object that may satisfy some atoms."""

    tests: Tests = ()
    keys: tuple[tuple[Expression, Expression], ...] = ()
    """Pairs of a value of the node and one of the bound variables."""
    windows: tuple[Window, ...] = ()
    enough: int | None = None
    """If only the existence of the node matters: among so many candidates, one will do."""


@dataclass(frozen=True)
class Barrier:
    """The place beyond which a node would have one of `between` between itself and a bound one."""

    between: Lookup
    is_upper: bool


def lookups(atoms: Sequence[Atom], bound: Variables, wanted: Variables | None) -> Iterator[Lookup]:
    """One for each unbound object that the atoms relate to the bound variables."""
    given = Variables().union(*(atom.gives for atom in atoms if isinstance(atom, core.Nested)))
    names = (name for atom in atoms for name in _objects(atom))
    for node in sorted(set(names) - bound - given):
        lookup = _lookup(node, atoms, bound)
        negations = (atom for atom in atoms if isinstance(atom, core.Not))
        barriers = (window for atom in negations for window in _barriers(lookup, atom, bound))
        lookup = replace(lookup, windows=(*lookup.windows, *barriers))
        if lookup.keys or lookup.windows:
            is_wanted = wanted is None or node in wanted
            yield lookup if is_wanted else replace(lookup, enough=_enough(node, atoms, bound))


def _objects(atom: Atom) -> Iterator[Variable]:
    """Variables of the atom that must be bound to an object for it to hold."""
    match atom:
        case core.Precedes(first, second) | core.Edge(_, first, second):
            yield from (first, second)
        case core.Has(owner) | core.Node(owner) | core.Attr(owner):
            yield owner
        case core.Compare(_, left, right):
            yield from (side.object for side in (left, right) if isinstance(side, Get))


def _lookup(node: Variable, atoms: Sequence[Atom], bound: Variables) -> Lookup:
    ready = [a for a in atoms if node in core.variables(a) and core.variables(a) <= bound | {node}]
    tests = tuple((atom.name, atom.test) for atom in ready if isinstance(atom, core.Has))
    keys = tuple(key for atom in ready if (key := _key(node, atom)))
    windows = (w for atom in ready if not _key(node, atom) for w in _windows(node, atom))
    return Lookup(node, tests, keys, tuple(windows))


def _key(node: Variable, atom: Atom) -> tuple[Expression, Expression] | None:
    match atom:
        case core.Attr(owner, Constant(name), str(value)) if owner == node:
            return Get(node, name), value
        case core.Compare("=", left, right):
            for side, other in (left, right), (right, left):
                is_of_node = side != node and core.variables_in(side) == {node}
                read = core.variables_in(other)
                if is_of_node and read and node not in read:
                    return side, other
    return None


def _windows(node: Variable, atom: Atom) -> Iterator[Window]:
    match atom:
        case core.Precedes(first, second, adjacent=False) if first != second:
            end, start = Place(Order.rightmost, first), Place(Order.leftmost, second)
            if second == node:
                yield Window(start, ((1, end), (1, Constant("1"))), is_upper=False)
            else:
                yield Window(end, ((1, start), (-1, Constant("1"))), is_upper=True)
        case core.Compare(operator, left, right) if core.variables(atom) != {node}:
            are_equal = operator == "=" and (_is_sum(left) or _is_sum(right))
            if are_equal or operator in ("<", "<="):
                yield from _at_most(node, left, right)
            if are_equal or operator in (">", ">="):
                yield from _at_most(node, right, left)


def _is_sum(side: Expression) -> bool:
    """Whether a side of `=` is a number that a window can be made of."""
    return isinstance(side, Apply) and side.function in ("+", "-", "abs", "distance")


def _at_most(node: Variable, small: Expression, large: Expression) -> Iterator[Window]:
    """The windows that follow if one expression is no greater than another."""
    match small:
        case Apply("distance", [str(first), str(second)]):
            places = [Place(Order.running_position, name) for name in (first, second)]
            sums: list[list[Term]] = [[(s, places[0]), (-s, places[1])] for s in (1, -1)]
        case Apply("abs", [inner]):
            sums = [list(_terms(inner, sign)) for sign in (1, -1)]
        case _:
            sums = [list(_terms(small, 1))]
    for terms in ([*terms, *_terms(large, -1)] for terms in sums):  # their sum is at most 0
        unknown = [term for term in terms if node in _variables(term)]
        if len(unknown) == 1 and _variables(unknown[0]) == {node} and len(terms) > 1:
            sign, measure = unknown[0]
            assert not isinstance(measure, Barrier)
            limit = tuple((-sign * s, number) for s, number in terms if (s, number) != unknown[0])
            yield Window(measure, limit, is_upper=sign > 0)


def _terms(expression: Expression, sign: int) -> Iterator[Term]:
    match expression:
        case Apply("+" | "-" as operator, [left, right]):
            yield from _terms(left, sign)
            yield from _terms(right, sign if operator == "+" else -sign)
        case _:
            yield sign, expression


def _variables(term: Term) -> Variables:
    number = term[1]
    assert not isinstance(number, Barrier)
    return Variables([number.node]) if isinstance(number, Place) else core.variables_in(number)


def _enough(node: Variable, atoms: Sequence[Atom], bound: Variables) -> int | None:
    """How many candidates hold one that satisfies the atoms, if a lookup leaves only `Distinct`."""
    about = [atom for atom in atoms if node in core.variables(atom)]
    others = [atom for atom in about if not isinstance(atom, core.Distinct)]
    for atom in others:
        is_ordering = isinstance(atom, core.Precedes) and any(_windows(node, atom))
        is_exact = isinstance(atom, core.Has | core.Node) or is_ordering or _key(node, atom)
        if not (is_exact and core.variables(atom) <= bound | {node}):
            return None
    return 1 + len(about) - len(others)


def _barriers(lookup: Lookup, negation: core.Not, bound: Variables) -> Iterator[Window]:
    """The window that `not { A << C, C << B, … }` puts on B if A is bound, or on A if B is."""
    node, (body,) = lookup.node, negation.bodies
    for atom in (atom for atom in body if isinstance(atom, core.Precedes) and not atom.adjacent):
        is_upper = atom.second == node
        inner = atom.first if is_upper else atom.second
        if node not in (atom.first, atom.second) or inner in negation.needs:
            continue
        rest = [_with_keys(other, lookup) for other in body if other is not atom]
        if not all(inner in core.variables(other) for other in rest):
            continue
        between, enough = _lookup(inner, rest, bound), _enough(inner, rest, bound)
        if enough and [window.is_upper for window in between.windows] == [not is_upper]:
            barrier = Barrier(replace(between, enough=enough), is_upper)
            place = Place(Order.leftmost if is_upper else Order.rightmost, node)
            yield Window(place, ((1, barrier),), is_upper)


def _with_keys(atom: Atom, lookup: Lookup) -> Atom:
    """A comparison with the values of a lookup's node in terms of the bound variables."""
    if not isinstance(atom, core.Compare) or atom.operator != "=":
        return atom
    left, right = (dict(lookup.keys).get(side, side) for side in (atom.left, atom.right))
    return replace(atom, left=left, right=right)
