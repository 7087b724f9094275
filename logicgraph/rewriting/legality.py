"""What no result may contain: what the format cannot hold, and what a `forbid` matches."""

from collections.abc import Iterator, Sequence

import numpy as np

from logicgraph.engine.answers import Engine, Solver
from logicgraph.graph import sentences
from logicgraph.graph.arrays import Ids, equal_ranges, find_rows
from logicgraph.graph.shard import GONE, Fault, Shard
from logicgraph.language.core import Sort
from logicgraph.language.rules import Group, Named


def violations(shard: Shard, forbids: Sequence[Named], engine: Engine) -> Iterator[Fault]:
    """A fault for each forbid, with its matches, of which there may be none."""
    solver = engine(shard)
    for forbid in forbids:
        graphs, *witnesses = solver.answers(forbid.query).table()
        yield Fault(_breaking(forbid), graphs, tuple(witnesses))


def _breaking(forbid: Named) -> str:
    place = forbid.query.syntax.place
    return f"the result breaks forbid {forbid.name} ({place.path}:{place.line})"


def culprits(
    fault: Fault, graph: int, forbids: Sequence[Named], before: Shard, after: Shard
) -> list[str]:
    """The nodes and edges of the fault's first instance in a graph of `before`, by name."""
    row, witnesses = int((fault.graphs == graph).argmax()), fault.witnesses
    for query in (forbid.query for forbid in forbids if _breaking(forbid) == fault.cause):
        columns = zip(fault.witnesses, query.sorts, strict=True)
        witnesses = tuple(column for column, sort in columns if sort == Sort.OBJECT)
    objects = dict.fromkeys(int(column[row]) for column in witnesses)
    return [
        _name(number, before, after)
        for number in objects
        if 0 < number < after.size and sentences.origins(after)[after.graph[number]] == graph
    ]


def _name(number: int, before: Shard, after: Shard) -> str:
    """A node as it was read, so that it can be found in the file, or an edge by its target."""
    if target := int(after.target[number]):
        source, name = int(after.source[number]), _name(target, before, after)
        if (other := int(after.graph[source])) == after.graph[target]:
            return f"the edge to {name}"
        return f"the edge to {name} from {_name(source, before, after)} of {after.describe(other)}"
    shard, node = before if number < before.size else after, np.array([number])
    kind, form, label = (shard.strings(name, node)[0] for name in ("type", "form", "label"))
    text = f' "{form or label}"' if form or label else ""
    kind = "empty node" if kind == "empty" else kind
    if shard is after:
        return f"the new {kind}{text}"
    return f"word {shard.order.position(node)[0]}{text}" if kind == "word" else f"the {kind}{text}"


def new_faults(after: Iterator[Fault], before: Iterator[Fault]) -> Iterator[Fault]:
    """The faults that were not there before. `before` is read only if there are any at all."""
    found = [fault for fault in after if len(fault.graphs)]
    earlier = {fault.cause: fault for fault in before} if found else {}
    for fault in found:
        if old := earlier.get(fault.cause):
            new = find_rows([fault.graphs, *fault.witnesses], [old.graphs, *old.witnesses]) < 0
            fault = Fault(fault.cause, fault.graphs[new], tuple(w[new] for w in fault.witnesses))
        if len(fault.graphs):
            yield fault


def graphs_breaking(group: Group, after: Solver, before: Solver) -> Ids:
    """The graphs in which a new member shares its key, or an `exactly one` has lost its member."""
    answers = after.answers(group.query)
    now, was = answers.table(), before.answers(group.query).table()
    keys, old_keys = ([graphs, *key] for graphs, _, *key in (now, was))
    crowded = (equal_ranges(keys, keys)[2] > 1) & (find_rows(now, was) < 0)
    emptied = (find_rows(old_keys, keys) < 0) & group.exactly
    for column, sort in zip(was[2:], group.query.sorts[1:], strict=True):
        if sort == Sort.OBJECT:
            emptied &= answers.shard.kind[column] != GONE
    return np.concatenate([now[0][crowded], was[0][emptied]])
