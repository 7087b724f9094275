"""From core Datalog to flat clauses.

Each nested atom but a plain `not` becomes a relation of its own. Its body may be unsafe alone, so
it starts from a *context*: the values that the atoms before it give to the names that it needs.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from graphlib import TopologicalSorter
from itertools import count, filterfalse
from typing import TypeGuard

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.flat import tables
from logicgraph.engine.flat.clauses import (
    Clause,
    Compute,
    Condition,
    Holds,
    Literal,
    Relation,
    Term,
    Test,
    Total,
    Unless,
    is_positive,
    schedule,
    variables,
)
from logicgraph.engine.flat.deferring import is_deferred
from logicgraph.engine.flat.tables import FactTable, FixedTable
from logicgraph.engine.values import NODE_FUNCTIONS, ORDERINGS
from logicgraph.language import core
from logicgraph.language.builtins import READING_TEXT
from logicgraph.language.core import (
    Apply,
    Constant,
    Expression,
    Predicate,
    Query,
    Variable,
    Variables,
)
from logicgraph.language.externals import functions_in
from logicgraph.language.strata import called

TAKEN = frozenset(["not", "node", "edge", "attr", "meta", "comment", "sentence", "in", "span"]) | {
    "first_member",
    "last_descendant",
}
"""The names that a file of facts, or clingo itself, has a use for."""


class FlatProgram:
    """A flat program, to which queries are added with all that they call."""

    def __init__(
        self,
        given: Iterable[Predicate] = (),
        in_documents: bool = False,
        gathered: core.Tables | None = None,
        solved: Mapping[Predicate, list[tuple[str, ...]]] | None = None,
    ) -> None:
        """`given` predicates are read from tables. `solved` ones have just these facts."""
        self._gathered, self._solved = gathered, solved or {}
        self.in_documents = in_documents
        """Whether its graphs are documents, whose sentences have comments of their own."""
        self.strata: list[list[Relation]] = []
        """The relations in the order of evaluation. A stratum calls only itself and those before
        it. Within one, a relation that is negated or totalled is complete for its context once
        the relations before it have had their turn."""
        self.tables: dict[FactTable, Relation] = {}
        self.predicates = {p: self.table(p, 1 + len(p.sorts)) for p in given}
        self._closures: dict[object, Relation] = {}
        self._names = set(TAKEN)

    def relations(self) -> list[Relation]:
        return [relation for stratum in self.strata for relation in stratum]

    def query(self, query: Query, name: str = "answer") -> Relation:
        """Add a query, and return the relation of its graph and its outputs."""
        self.require(called(query.body))
        relation = self._named(name, 1 + len(query.outputs))
        relation.clauses.append(_Translation(self, (GRAPH,), []).clause(relation, query))
        self.strata.append([relation])
        return relation

    def require(self, predicates: Iterable[Predicate]) -> None:
        """Add the predicates and all that they call, each stratum after those below it."""
        below: dict[tuple[Predicate, ...], list[tuple[Predicate, ...]]] = {}
        waiting = list(predicates)
        while waiting:
            predicate = waiting.pop()
            if predicate not in self.predicates and (stratum := predicate.stratum) not in below:
                calls = [
                    callee
                    for member in stratum
                    for clause in self._clauses(member)
                    for callee in called(clause.body)
                    if callee not in stratum and callee not in self.predicates
                ]
                below[stratum] = [callee.stratum for callee in calls]
                waiting += calls
        for stratum in TopologicalSorter(below).static_order():
            self._define(stratum)

    def _clauses(self, predicate: Predicate) -> list[Query]:
        if predicate.gathering or predicate in self._solved:
            return []
        if predicate.optimum:
            raise predicate.syntax.parts[0].error(
                f"{predicate} is recursive through {predicate.optimum.function}, "
                "which has no equivalent in ASP",
                "it cannot be compiled, nor both read a maybe and take part in choosing it",
            )
        return predicate.clauses

    def _define(self, stratum: Sequence[Predicate]) -> None:
        """Add a relation for each predicate of one stratum, with its facts and clauses."""
        members = [self._named(p.name, p.in_graph + len(p.sorts)) for p in stratum]
        self.predicates |= zip(stratum, members, strict=True)
        for predicate, relation in zip(stratum, members.copy(), strict=True):
            graph = (GRAPH,) if predicate.in_graph else ()
            table = core.table_of(predicate, self._gathered)
            facts = self._solved.get(predicate, predicate.facts) if table is None else table.texts()
            for fact in dict.fromkeys(facts):
                head = relation(*graph, *map(Constant, fact))
                if graph:
                    relation.clauses.append(
                        Clause(head, (self.table(FixedTable.GRAPHS, 1)(GRAPH),))
                    )
                else:
                    relation.facts.append(head)
            for clause in self._clauses(predicate):
                recursion = None if set(called(clause.body)).isdisjoint(stratum) else predicate
                translation = _Translation(self, graph, members, recursion)
                relation.clauses.append(translation.clause(relation, clause))
        self.strata.append(members)

    def _named(self, name: str, arity: int) -> Relation:
        """A new relation with a name that clingo accepts, as near to the given one as is free."""
        name = re.sub(r"[^A-Za-z0-9_]", "_", name)
        name = name if name[0].islower() else f"p{name}"
        while name in self._names:
            name += "_"
        self._names.add(name)
        return Relation(name, arity)

    def helper(self, kind: str, arity: int) -> Relation:
        """A new auxiliary relation. Its name has a prime, as no name of the user's does."""
        name = f"{kind}'{len(self._names) - len(TAKEN)}"
        self._names.add(name)
        return Relation(name, arity)

    def table(self, table: FactTable, arity: int) -> Relation:
        """The relation that stands for a table of facts, which the program reads from now on."""
        if table not in self.tables:
            name = tables.name_of(table)
            self.tables[table] = Relation(f"{name}''{len(self.tables)}", arity, table)
        return self.tables[table]

    def closure(self, atom: core.Reach) -> Relation:
        """The relation of the two ends of each path that a `->>` can take."""
        key = atom.types, atom.tests, atom.absent
        if key not in self._closures:
            step = [self.table(tables.EdgeTable(atom.types), 4)(GRAPH, "E", "A", "B")]
            step += [self.table(tables.PassingTable(*test), 2)(GRAPH, "E") for test in atom.tests]
            for name in atom.absent:
                step.append(~self.table(tables.PassingTable(name, core.PRESENT), 2)(GRAPH, "E"))
            reach = self._closures[key] = self.helper("reach", 3)
            reach.clauses.append(Clause(reach(GRAPH, "A", "B"), tuple(step)))
            reach.clauses.append(Clause(reach(GRAPH, "A", "C"), (*step, reach(GRAPH, "B", "C"))))
            self.strata.append([reach])
        return self._closures[key]


class _Translation:
    """Translates one clause or query, and adds the auxiliary relations that it needs.

    `graph` is the graph's variable, or empty for a clause that holds in all graphs alike. `stratum`
    has the relations that are being defined, and `recursion` is the clause's predicate if the
    clause calls one of them.
    """

    def __init__(
        self,
        flat: FlatProgram,
        graph: tuple[Variable, ...],
        stratum: list[Relation],
        recursion: Predicate | None = None,
    ) -> None:
        self.flat, self.graph, self.stratum, self.recursion = flat, graph, stratum, recursion
        self.maybe_unbound: set[Variable] = set()
        """The variables that an `or` or an `optional` may have left unbound."""
        self._numbers = count(1)

    def clause(self, relation: Relation, query: Query) -> Clause:
        return self._clause(relation(*self.graph, *query.outputs), self._body(query.body))

    def _clause(self, head: Literal, body: Sequence[Condition]) -> Clause:
        """A clause in which something is sure to bind the graph."""
        if self.graph and not any(is_positive(c) and GRAPH in variables(c) for c in body):
            body = [self._read(FixedTable.GRAPHS), *body]
        return Clause(head, tuple(dict.fromkeys(body)))

    def _fresh(self) -> Variable:
        return f"_v{next(self._numbers)}"

    def _read(self, table: FactTable, *terms: Term) -> Literal:
        """A literal that reads a table of facts."""
        return self.flat.table(table, 1 + len(terms))(GRAPH, *terms)

    def _is_recursive(self, condition: Condition) -> bool:
        return isinstance(condition, Literal) and condition.relation in self.stratum

    def _helper(
        self, kind: str, names: Sequence[Variable], *bodies: Sequence[Condition]
    ) -> Literal:
        """A new relation, in which a name that a body does not bind is unbound."""
        relation = self.flat.helper(kind, len(self.graph) + len(names))
        for body in bodies:
            bound = Variables().union(*map(variables, body))
            head = relation(*self.graph, *(name if name in bound else None for name in names))
            relation.clauses.append(self._clause(head, body))
        self._place(relation, [condition for body in bodies for condition in body])
        return relation(*self.graph, *names)

    def _place(self, relation: Relation, read: Iterable[Condition]) -> None:
        """Put a new relation in the current stratum if it reads that, and else in one before."""
        if any(map(self._is_recursive, read)):
            self.stratum.append(relation)
        else:
            self.flat.strata.append([relation])

    def _body(
        self, body: core.Body, context: Sequence[Condition] = (), given: Variables = frozenset()
    ) -> list[Condition]:
        """The conditions for a body. Nested atoms come last, so that they have a context."""
        conditions, waiting, bound = list(context), list(body), given
        while waiting:
            ready = [atom for atom in waiting if core.is_ready(atom, bound)]
            calls = [atom for atom in waiting if _calls_function(atom)]
            results = Variables().union(*(atom.assignable for atom in calls)) - bound
            atom = min(ready, key=partial(_lateness, results))
            waiting.remove(atom)
            atom = _without_default(atom, bound)
            if isinstance(atom, core.Nested):
                conditions += self._nested(atom, conditions, bound)
            elif _calls_function(atom):
                conditions = self._after_all(conditions, self._compare(atom))
            else:
                conditions += self._simple(atom)
            bound |= core.variables(atom)
        return conditions

    def _after_all(self, before: list[Condition], call: list[Condition]) -> list[Condition]:
        """A call that gets its arguments from one relation, so that clingo cannot make it early."""
        before = [*before, *filter(is_positive, call)]
        names = sorted(schedule(before)[1] - {GRAPH})
        return [self._helper("arguments", names, before), *filterfalse(is_positive, call)]

    def _simple(self, atom: core.Simple) -> Iterator[Condition]:
        """The conditions for an atom that is not nested."""
        match atom:
            case core.Node(node):
                yield self._read(FixedTable.NODES, node)
            case core.Edge(edge, source, target, types):
                yield self._read(tables.EdgeTable(types), edge, source, target)
            case core.Has(owner, name, test):
                yield self._read(tables.PassingTable(name, test), owner)
            case core.Attr(owner, key, value):
                yield self._read(tables.AttributeTable(_text(key)), owner, key, value)
            case core.Meta(owner, key, value) if self.flat.in_documents:
                yield self._read(tables.CommentTable(_text(key), by_node=True), owner, key, value)
            case core.Meta(owner, key, value):
                yield self._read(FixedTable.NODES, owner)
                yield self._read(tables.CommentTable(_text(key)), key, value)
            case core.Reach(source, target):
                yield self.flat.closure(atom)(GRAPH, source, target)
            case core.Precedes(first, second, adjacent):
                last, end, following = self._fresh(), self._fresh(), self._fresh()
                yield self._read(FixedTable.LASTS, first, last)
                yield self._read(FixedTable.SPANS, last, self._fresh(), end)
                yield self._read(
                    FixedTable.SPANS, second, end if adjacent else self._fresh(), self._fresh()
                )
                yield self._read(FixedTable.FIRSTS, second, following)
                yield Test("<", last, following)  # nodes are numbered as they are written
            case core.Distinct(first, second) if {first, second} <= self.maybe_unbound:
                same = self._helper("same", ["X", "X"], [self._read(FixedTable.OBJECTS, "X")])
                yield ~same.relation(GRAPH, first, second)
            case core.Distinct(first, second):
                yield Test("!=", first, second)
            case core.Call(predicate, arguments):
                relation = self.flat.predicates[predicate]
                graph = [GRAPH] if predicate.in_graph or relation.table else []
                yield relation(*graph, *arguments)
            case core.Compare():
                yield from self._compare(atom)

    def _compare(self, atom: core.Compare) -> list[Condition]:
        conditions: list[Condition] = []
        sides = tuple(self._over_values(side, conditions) for side in (atom.left, atom.right))
        if atom.operator in ORDERINGS:
            return [*conditions, Holds(Apply(atom.operator, sides))]
        left, right = (self._term(side, conditions) for side in sides)
        present = [Test("!=", side, None) for side in (left, right) if side in self.maybe_unbound]
        return [*conditions, Test(atom.operator, left, right), *present]

    def _over_values(self, expression: Expression, conditions: list[Condition]) -> Expression:
        """The expression over values alone. What it reads of the graph joins the conditions."""
        match expression:
            case core.Get(owner, name):
                value = self._fresh()
                conditions.append(
                    self._read(tables.AttributeTable(name), owner, Constant(name), value)
                )
                return value
            case Apply(function, [Variable() as owner]) if function in READING_TEXT:
                number = self._fresh()
                conditions.append(self._read(FixedTable.SHARD_NUMBERS, owner, number))
                return Apply(function, (Apply("integer", (number,)),))
            case Apply(function) if function in NODE_FUNCTIONS:
                return self._of_nodes(expression, conditions)
            case Apply(function, arguments):
                return Apply(function, tuple(self._over_values(a, conditions) for a in arguments))
        return expression

    def _of_nodes(
        self, call: Apply, conditions: list[Condition], in_sentence: bool = True
    ) -> Expression:
        """A function of nodes, in terms of the tables that say where nodes stand."""
        match call:
            case Apply("distance", nodes):
                calls = (Apply("position", (node,)) for node in nodes)
                positions = tuple(self._of_nodes(c, conditions, in_sentence=False) for c in calls)
                return Apply("abs", (Apply("-", positions),))
            case Apply("start" | "position" | "end" as function, [Variable() as node]):
                start, end = self._fresh(), self._fresh()
                if function == "end":
                    phrase, node = node, self._fresh()
                    conditions.append(self._read(FixedTable.LASTS, phrase, node))
                is_apart = in_sentence and self.flat.in_documents
                table = FixedTable.POSITIONS if is_apart else FixedTable.SPANS
                conditions.append(self._read(table, node, start, end))
                return Apply("integer", (start if function == "start" else end,))
        raise NotImplementedError(f"{call.function} has no translation to flat clauses")

    def _term(self, expression: Expression, conditions: list[Condition]) -> core.Term:
        """A variable or a constant for the expression. What computes it joins the conditions."""
        if isinstance(expression, Variable | Constant):
            return expression
        conditions.append(Compute(result := self._fresh(), expression, self.recursion))
        return result

    def _nested(
        self, atom: core.Nested, before: Sequence[Condition], bound: Variables
    ) -> list[Condition]:
        """The conditions for a nested atom, given the conditions `before` it and what they bind."""
        given = core.variables(atom) & bound
        keys = sorted(given)
        if isinstance(atom, core.Not) and _simple_atoms(atom.bodies[0]) == atom.bodies[0]:
            return [Unless((*self.graph, *keys), tuple(self._body(atom.bodies[0], (), given)))]
        context, known = self._context(atom, before, given)
        bodies = [self._body(body, context, known) for body in atom.bodies]
        new = sorted(atom.gives - bound)
        if isinstance(atom, core.Not):
            return [*filter(self._is_recursive, context), ~self._helper("some", keys, *bodies)]
        if isinstance(atom, core.Aggregate):
            return [self._aggregate(atom, keys, context, bodies[0])]
        self.maybe_unbound.update(new)
        if isinstance(atom, core.Or):
            return [self._helper("either", [*keys, *new], *bodies)]
        # An optional part gives its answers, and a row of unbound names for each key without one.
        found = self._helper("found", [*keys, *new], *bodies)
        missing = [*context, ~self._helper("some", keys, [found])]
        return [self._helper("optional", [*keys, *new], [found], missing)]

    def _context(
        self, atom: core.Nested, before: Sequence[Condition], given: Variables
    ) -> tuple[list[Condition], Variables]:
        """Where a nested body starts, and what that binds.

        Recursion is kept out of it if that can be done, so that the program stays stratified.
        """
        conditions, bound = schedule(c for c in before if not self._is_recursive(c))
        if isinstance(atom, core.Not) and not given <= bound:
            binds_itself = core.stuck(_simple_atoms(atom.bodies[0]), given & bound)[1]
            given = given & bound if given <= binds_itself else given
        if not given <= bound:
            conditions = list(before)
        return [self._helper("context", sorted(given), conditions)] if given else [], given

    def _aggregate(
        self,
        atom: core.Aggregate,
        keys: list[Variable],
        context: list[Condition],
        body: list[Condition],
    ) -> Literal:
        """The literal that gives an aggregate's result for each binding of the `keys`."""
        (result,) = atom.gives
        over = sorted(core.variables_in(atom.value).union(atom.over) - set(keys))
        over = [*atom.order, *(name for name in over if name not in atom.order)]
        number, rival = self._fresh(), self._fresh()
        value, computing = core.Compare("=", number, atom.value), list[Condition]()
        if atom.function == "concat":
            computing = self._compare(value)
        elif atom.function != "count":
            exact = Apply("exact", (self._over_values(atom.value, computing),))
            computing.append(Compute(number, exact))
        body = self._after_all(body, computing) if _defers(value) else body + computing
        if atom.function in ("min", "max"):
            # The best number is the one that no rival beats.
            numbers = self._helper("numbers", [*keys, number], body)
            better = Holds(Apply("<" if atom.function == "min" else ">", (rival, number)))
            rivals = numbers.relation(*self.graph, *keys, rival)
            beaten = self._helper("beaten", [*keys, number], [numbers, rivals, better])
            # Adding 0 turns an exact number into one that is written like any other.
            formatted = Compute(result, Apply("+", (number, Constant("0"))))
            return self._helper(atom.function, [*keys, result], [numbers, ~beaten, formatted])
        summed = [] if atom.function == "count" else [number]
        rows = self._helper("rows", [*keys, *over, *summed], body)
        total = self.flat.helper(atom.function, len(self.graph) + len(keys) + 1)
        each_key = self._helper("keys", keys, context)
        total.total = Total(atom.function, each_key, rows, atom.separator, len(atom.order))
        self._place(total, [total.total.keys, rows])
        return total(*self.graph, *keys, result)


def _defers(atom: core.Atom) -> bool:
    """Whether an atom has, at any depth, a call that is made in batches."""
    return any(map(is_deferred, functions_in((atom,))))


def _calls_function(atom: core.Atom) -> TypeGuard[core.Compare]:
    return isinstance(atom, core.Compare) and _defers(atom)


def _lateness(results: Variables, atom: core.Atom) -> tuple[bool, bool, bool]:
    """A deferred call comes after the tests, but before the atoms that read its `results`."""
    is_call = _defers(atom)
    reads_result = not (is_call or results.isdisjoint(core.variables(atom)))
    return reads_result, is_call, isinstance(atom, core.Nested)


def _without_default(atom: core.Atom, bound: Variables) -> core.Atom:
    """A comparison that calls `default(V, W)`, as two: with V, or with W where V is absent."""
    if not isinstance(atom, core.Compare) or not (call := core.default_in(atom.left, atom.right)):
        return atom
    value = call.arguments[0]
    with_value, with_other = (
        replace(atom, left=_put(new, call, atom.left), right=_put(new, call, atom.right))
        for new in call.arguments
    )
    is_absent = core.Not(
        ((core.Compare("=", value, value),),), core.variables_in(value), Variables()
    )
    names = core.variables(atom)
    return core.Or(((with_value,), (is_absent, with_other)), names & bound, names - bound)


def _put(new: Expression, old: Expression, expression: Expression) -> Expression:
    """The expression with one part in place of another."""
    if expression == old or not isinstance(expression, Apply):
        return new if expression == old else expression
    return Apply(expression.function, tuple(_put(new, old, part) for part in expression.arguments))


def _simple_atoms(body: core.Body) -> core.Body:
    atoms = (_without_default(atom, Variables()) for atom in body)
    return tuple(
        atom for atom in atoms if not isinstance(atom, core.Nested) and not _calls_function(atom)
    )


def _text(term: core.Term) -> str | None:
    return term.text if isinstance(term, Constant) else None
