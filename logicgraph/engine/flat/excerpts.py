"""Gives a flat engine, for each graph, only those rows of a large table that it may look up."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import permutations

import numpy as np

from logicgraph.engine.values import Values
from logicgraph.graph.arrays import Ids, distinct_rows, equal_ranges, ranges
from logicgraph.graph.shard import Shard
from logicgraph.language import core
from logicgraph.language.core import Apply, Body, Call, Expression, Get, Predicate, Query, Variable
from logicgraph.language.externals import Callee
from logicgraph.language.relations import PredicateTable
from logicgraph.language.strata import dependencies

FEW_ROWS = 200
"""A table with no more is given whole."""
ROWS_PER_OBJECT = 10
"""So is one whose excerpts would repeat so many of its rows."""

Keys = dict[int, Expression]
"""For some places of a call, what stands there, as an expression over one and the same object."""


def excerpts(shard: Shard, query: Query) -> dict[Predicate, list[Ids]]:
    """The graphs and rows of each large table whose every call has a key from the graph."""
    below = [p for p in dependencies(query.body, within_graph=True) if not p.gathering]
    calls: dict[Predicate, list[Keys]] = defaultdict(list)
    for body in (query.body, *(clause.body for p in below for clause in p.clauses)):
        for call, keys in _calls(body, {}):
            calls[call.predicate].append(keys)
    found = {}
    for predicate, every in calls.items():
        table = core.table_of(predicate, query.tables)
        if table is not None and len(table) > FEW_ROWS and all(every):
            parts = [_excerpt(shard, table, keys) for keys in every]
            if all(parts):
                found[predicate] = list(map(np.concatenate, zip(*parts, strict=True)))
    return found


def _calls(body: Body, outer: Mapping[Variable, Expression]) -> Iterator[tuple[Call, Keys]]:
    """Each call in a body with its keys, given what some variables are equal to."""
    equal = dict(outer)
    equations = [a for a in body if isinstance(a, core.Compare) and a.operator == "="]
    for equation in equations * 2:  # twice, as one may define what an earlier one reads
        for side, other in permutations((equation.left, equation.right)):
            if isinstance(side, Variable) and _is_key(value := _filled(other, equal)):
                equal.setdefault(side, value)
    for atom in body:
        if isinstance(atom, Call):
            terms = enumerate(atom.arguments)
            keys = {n: equal[t] for n, t in terms if isinstance(t, Variable) and t in equal}
            owners = [core.variables_in(key) for key in keys.values()]
            yield atom, {n: key for n, key in keys.items() if core.variables_in(key) == owners[0]}
        elif isinstance(atom, core.Nested):
            for inner in atom.bodies:
                yield from _calls(inner, equal)


def _filled(expression: Expression, equal: Mapping[Variable, Expression]) -> Expression:
    if isinstance(expression, Apply):
        return Apply(expression.function, tuple(_filled(a, equal) for a in expression.arguments))
    return equal.get(expression, expression) if isinstance(expression, Variable) else expression


def _is_key(expression: Expression) -> bool:
    """Whether it reads only attributes of one object, and can be computed for any."""
    parts = list(core.subexpressions(expression))
    functions = [part.function for part in parts if isinstance(part, Apply)]
    return (
        len({part.object for part in parts if isinstance(part, Get)}) == 1
        and not any(isinstance(part, Variable) for part in parts)
        and not any(isinstance(name, Callee) or name == "default" for name in functions)
    )


def _excerpt(shard: Shard, table: PredicateTable, keys: Keys) -> list[Ids]:
    """The rows for the keys of each graph's objects. It has no columns if they are too many."""
    objects = shard.objects
    values = Values(shard, dict.fromkeys(core.variables_in(*keys.values()), objects), len(objects))
    asked = [shard.graph.take(objects), *map(values.composed, keys.values())]
    graphs, *probes = (column.take(distinct_rows(asked)) for column in asked)
    columns = table.rows(shard.symbols, dict(zip(keys, probes, strict=True)))
    order, starts, lengths = equal_ranges(probes, [columns[place] for place in keys])
    if lengths.sum() > ROWS_PER_OBJECT * len(objects):
        return []
    owners, places = ranges(starts, lengths)
    return [graphs.take(owners), *(column.take(order.take(places)) for column in columns)]
