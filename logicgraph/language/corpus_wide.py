"""Turns an `all` into a table of values, and an ordinary aggregate that looks it up.

    N = count all { Y[lemma="{X.lemma}"], length(Y.form) > Least }

A pass over the corpus counts the matches of `Y[]` for each lemma and length. What is left is

    L = X.lemma, N = sum(Count) { table(L, Length, Count), Length > Least }

So the columns of the table are the shared values that the body can bind, and its side of each
comparison with a shared value that it cannot.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from logicgraph.errors import RuleError
from logicgraph.language import core
from logicgraph.language.core import (
    Aggregate,
    Apply,
    Atom,
    Body,
    Compare,
    Constant,
    Expression,
    Gathering,
    Nested,
    Or,
    Predicate,
    Query,
    Sort,
    Variable,
    Variables,
    variables_in,
)
from logicgraph.language.strata import dependencies, looks_at_graph
from logicgraph.language.syntax import Syntax

if TYPE_CHECKING:
    from logicgraph.language.lowering import Lowering

NOTHING: Variables = frozenset()


def as_lookup(lowering: "Lowering", syntax: Syntax, written: Nested) -> Nested:
    """The atom that reads the table of an aggregate or a `not`, which is to range over `all`."""
    lowering.check((written,), written.needs, NOTHING)
    return _Splitter(lowering, syntax, written).lookup()


def refuse_ambiguous_sum(gathering: Gathering) -> None:
    """Refuse a sum over distinct values whose numbers may well be meant once for each sentence.

    It can be told only when all predicates are defined.
    """
    body = gathering.matches.body
    if gathering.function != "sum" or not gathering.distinct or not looks_at_graph(body):
        return
    below = [p for p in dependencies(body, within_graph=True) if not p.gathering]
    atoms = (atom for p in below for clause in p.clauses for atom in core.atoms(clause.body))
    totals = (a for a in atoms if isinstance(a, Aggregate) and looks_at_graph(a.bodies[0]))
    if gathering.distinct == (gathering.value,) or any(totals):
        raise gathering.matches.syntax.error(
            "this sum has no node, and so would add a number that two sentences share only once",
            "match a node too: with _ -[root]-> _, each sentence counts",
        )


class _Holders:
    """Gives a new variable to each largest expression that reads only some variables."""

    def __init__(self, lowering: "Lowering", readable: Variables) -> None:
        self._lowering, self._readable = lowering, readable
        self.names: dict[Expression, Variable] = {}

    def definitions(self) -> Body:
        held = self.names.items()
        return tuple(Compare("=", name, value, frozenset([name])) for value, name in held)

    def in_expression(self, expression: Expression) -> Expression:
        if isinstance(expression, Variable) or not (read := variables_in(expression)):
            return expression
        if read <= self._readable:
            if expression not in self.names:
                self.names[expression] = self._lowering.fresh_value()
            return self.names[expression]
        if isinstance(expression, Apply):
            arguments = tuple(map(self.in_expression, expression.arguments))
            return replace(expression, arguments=arguments)
        return expression

    def in_atom(self, atom: Atom) -> Atom:
        if isinstance(atom, Compare):
            left, right = map(self.in_expression, (atom.left, atom.right))
            return replace(atom, left=left, right=right)
        if not isinstance(atom, Nested):
            return atom
        bodies = tuple(tuple(map(self.in_atom, body)) for body in atom.bodies)
        used = _variables(part for body in bodies for part in body)
        if isinstance(atom, Aggregate):
            atom = replace(atom, value=self.in_expression(atom.value))
            used |= variables_in(atom.value)
        return replace(atom, bodies=bodies, needs=used & atom.needs.union(self.names.values()))


class _Splitter:
    """Splits one `all` into what is matched in the corpus, and what is left for the lookup."""

    def __init__(self, lowering: "Lowering", syntax: Syntax, written: Nested) -> None:
        self._lowering, self._syntax, self._written = lowering, syntax, written
        self._outer = _Holders(lowering, written.needs)
        atom = self._outer.in_atom(written)
        assert isinstance(atom, Nested)
        self._atom, self._shared = atom, atom.needs
        self._value = atom.value if isinstance(atom, Aggregate) else Constant("1")

    def lookup(self) -> Nested:
        matched, left_over, columns = self._split()
        table = self._table(matched, columns)
        amount = self._lowering.fresh_value()
        body = (core.Call(table, (*columns, amount)), *self._outer.definitions(), *left_over)
        if not isinstance(written := self._written, Aggregate):
            return replace(written, bodies=(body,))
        function = "sum" if written.function == "count" else written.function
        over = (*(name for name in columns if name not in written.needs), amount)
        return replace(
            written, bodies=(body,), function=function, value=amount, over=over, order=()
        )

    def _split(self) -> tuple[Body, Body, tuple[Variable, ...]]:
        """The atoms that need nothing from outside, the others, and the variables between them."""
        for name in sorted(self._shared & self._lowering.named_objects()):
            raise self._mention(name).error(
                f"{name} is matched outside all {{…}} too, which shares values and never nodes",
                f"use another name inside, and compare values: Other.lemma = {name}.lemma",
            )
        body = _binding(self._atom.bodies[0], self._shared)
        stuck, bound = core.stuck(body, NOTHING)
        for atom in stuck:
            is_plain = isinstance(atom, Compare) and not core.default_in(atom.left, atom.right)
            if not is_plain or getattr(self._atom, "function", "") == "concat":
                raise self._unbound(core.variables(atom) - bound)
        if not variables_in(self._value) <= bound:
            raise self._unbound(variables_in(self._value) - bound)
        inner = _Holders(self._lowering, bound)
        left_over = tuple(map(inner.in_atom, stuck))
        matched = (*(atom for atom in body if atom not in stuck), *inner.definitions())
        between = (self._shared | _variables(left_over)) & bound.union(inner.names.values())
        if between & self._objects(matched) or _variables(left_over) & self._objects(matched):
            raise self._unbound(_variables(stuck) - bound)
        return matched, left_over, tuple(sorted(between))

    def _table(self, matched: Body, columns: tuple[Variable, ...]) -> Predicate:
        """The predicate that stands for the table. Its clause tells what the table depends on."""
        atom, objects = self._atom, self._objects(matched)
        counted: list[Variable] = []
        if isinstance(atom, Aggregate) and atom.function not in ("min", "max"):
            counted = [name for name in atom.over if name in _variables(matched)]
        outputs = dict.fromkeys([*columns, *counted, *sorted(variables_in(self._value))])
        matches = self._query(matched, outputs, objects)
        inputs = (*sorted(self._shared & self._written.needs), *self._outer.names)
        has_key = not self._shared.isdisjoint(columns)
        # `L = "a", p(L)` must count as `p("a")` does, which has no values to tell apart.
        equations = tuple(part for part in matched if isinstance(part, Compare))
        fixed = core.stuck(equations, self._shared)[1]
        distinct = () if objects or fixed.issuperset(counted) else tuple(counted)
        gathering = Gathering(
            self._written, matches, columns, self._value, inputs, has_key, distinct
        )

        amount = self._lowering.fresh_value()
        amounts = Compare("=", amount, self._value, frozenset([amount]))
        clause = self._query((*matched, amounts), [*columns, amount], objects)
        table = Predicate("all", clause.sorts, self._syntax, [], [clause], gathering=gathering)
        table.stratum, table.in_graph = (table,), False
        return table

    def _objects(self, body: Body) -> Variables:
        """The nodes and edges of the body, at any depth."""
        every = _variables(core.atoms(body))
        return core.objects_in(body, self._lowering.named_objects() & every)

    def _query(self, body: Body, outputs: Iterable[Variable], objects: Variables) -> Query:
        sorts = tuple(Sort.OBJECT if name in objects else Sort.VALUE for name in outputs)
        return Query(body, tuple(outputs), sorts, self._syntax, self._lowering.search)

    def _mention(self, name: Variable) -> Syntax:
        mentions = (part for part in self._syntax.walk() if part.kind == "VARIABLE")
        return next((part for part in mentions if part.text == name), self._syntax)

    def _unbound(self, names: Variables) -> RuleError:
        """The error for a shared value that the body neither binds nor plainly compares."""
        held = {name: min(variables_in(value)) for value, name in self._outer.names.items()}
        name = min(names & self._shared or self._shared)
        name = held.get(name, name)
        return self._mention(name).error(
            f"all {{…}} cannot use {name} from outside in this way",
            "inside, a shared value must be equal to something, as in Y.lemma = L; or, except in "
            "concat, be compared outside any not, or, optional and default, as in Y.lemma != L",
        )


def _binding(body: Body, shared: Variables) -> Body:
    """The body in which equations, and each `or` whose branches all can, bind shared values."""

    def changed(atom: Atom) -> Atom:
        if isinstance(atom, Compare) and atom.operator == "=":
            sides = {side for side in (atom.left, atom.right) if isinstance(side, Variable)}
            atom = replace(atom, assignable=atom.assignable | (shared & sides))
        elif isinstance(atom, Or):
            branches = tuple(_binding(branch, shared) for branch in atom.bodies)
            bound = (core.stuck(branch, atom.needs - shared)[1] for branch in branches)
            given = shared.intersection(*bound)
            atom = Or(branches, atom.needs - given, atom.gives | given)
        return atom

    return tuple(map(changed, body))


def _variables(atoms: Iterable[Atom]) -> Variables:
    return NOTHING.union(*map(core.variables, atoms))
