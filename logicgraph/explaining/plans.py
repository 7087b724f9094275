"""The steps that the columnar engine takes for a query, with the rows that go through each."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from logicgraph.engine.columnar.bindings import Bindings
from logicgraph.engine.columnar.fixpoint import Relation
from logicgraph.engine.columnar.lookups import Lookup
from logicgraph.engine.columnar.planner import Arrow
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.graph.shard import Shard
from logicgraph.language import core
from logicgraph.language.core import Atom, Body, Predicate, Query, Variables
from logicgraph.language.printing import Printer
from logicgraph.language.strata import dependencies


@dataclass(eq=False)
class Plan:
    """A query, a predicate, a clause, a body or an atom, and the plans of its parts."""

    text: str
    rows_in: int = 0
    rows_out: int = 0
    _parts: dict[Hashable, "Plan"] = field(default_factory=dict, repr=False)

    @property
    def parts(self) -> list["Plan"]:
        """The plans below this one. A sole body that always ran in one order is left out."""
        parts = list(self._parts.values())
        return parts[0].parts if [part.text for part in parts] == [ORDER] else parts

    def part(self, key: Hashable, text: str) -> "Plan":
        """The plan below this one that has the key, which is added if it is new."""
        return self._parts.setdefault(key, Plan(text))

    def count(self, rows_in: int, rows_out: int) -> None:
        self.rows_in += rows_in
        self.rows_out += rows_out

    def __str__(self) -> str:
        return "\n".join([f"{'rows in':>11} {'rows out':>11}  step", *self._lines("")])

    def _lines(self, indent: str) -> Iterator[str]:
        yield f"{self.rows_in:11,} {self.rows_out:11,}  {indent}{self.text}"
        for part in self.parts:
            yield from part._lines(indent + "  ")


ORDER, BRANCH = "in this order", "branch"


def measure(query: Query, shard: Shard, plan: Plan) -> None:
    """Run the query on the shard, and add its counts to the plan."""
    main = plan.part(query, "pattern")
    engine = _Counting(shard, plan, main)
    matches = len(engine.answers(query))
    for whole in plan, main:
        whole.count(shard.graph_count, matches)
    for predicate in dependencies(query.body):
        if query.tables and predicate in query.tables:
            place = predicate.syntax.place
            text = f"the table of the all at {place.path}:{place.line}:{place.column}"
            whole = plan.part(predicate, text)
            whole.count(shard.graph_count, len(query.tables[predicate]) - whole.rows_out)
        elif predicate in engine.relations:
            facts = len(engine.relations[predicate][0])
            text = f"{predicate}, chosen by clingo" if predicate.search else str(predicate)
            plan.part(predicate, text).count(shard.graph_count, facts)


class _Counting(Columnar):
    """The columnar engine, counting the rows that go through each step.

    Shards and rounds may differ in their plans. Only counts from the same order are added up.
    """

    def __init__(self, shard: Shard, whole: Plan, current: Plan) -> None:
        super().__init__(shard)
        self._whole, self._current, self._is_or = whole, current, False
        self._atoms: dict[int, Plan] = {}

    @contextmanager
    def _inside(self, plan: Plan, is_or: bool = False) -> Iterator[None]:
        outer = self._current, self._is_or, self._atoms
        self._current, self._is_or = plan, is_or
        try:
            yield
        finally:
            self._current, self._is_or, self._atoms = outer

    def _derive(self, predicate: Predicate, clause: Query) -> Relation:
        place, later = clause.syntax.place, clause not in predicate.clauses
        text = f"clause at {place.path}:{place.line}{', later rounds' if later else ''}"
        plan = self._whole.part(predicate, str(predicate)).part((clause.syntax, later), text)
        with self._inside(plan):
            relation = super()._derive(predicate, clause)
        plan.count(self.shard.graph_count, len(relation[0]))
        return relation

    def solve(self, body: Body, table: Bindings, wanted: Variables) -> Bindings:
        steps = self._plan(body, table, wanted)
        texts = tuple(_text(step.atom) for step in steps)
        plan = self._current.part(texts, BRANCH if self._is_or else ORDER)
        self._atoms = {id(step.atom): plan.part(n, texts[n]) for n, step in enumerate(steps)}
        result = self._run(steps, table, wanted)
        plan.count(table.count, result.count)
        return result

    def _step(self, atom: Atom, table: Bindings) -> Bindings:
        plan = self._atoms[id(atom)]
        with self._inside(plan, isinstance(atom, core.Or)):
            result = super()._step(atom, table)
        plan.count(table.count, result.count)
        return result


def _text(atom: Atom) -> str:
    if isinstance(atom, core.Nested):
        return Printer().nested(atom, ["{…}"] * len(atom.bodies))
    if isinstance(atom, Lookup):
        return f"look up {atom.node} by its {'values' if atom.keys else 'place'}"
    if isinstance(atom, Arrow):
        parts: Body = (atom, *(core.Has(atom.edge, name, test) for name, test in atom.tests))
        return ", ".join(map(Printer().atom, parts))
    reads_new = isinstance(atom, core.Call) and atom.predicate not in atom.predicate.stratum
    return Printer().atom(atom) + (", new rows only" if reads_new else "")
