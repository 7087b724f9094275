"""What no result may contain: what the format cannot hold, and what a `forbid` matches."""

from collections.abc import Iterator, Sequence

import numpy as np

from logicgraph.engine.answers import Engine, Solver
from logicgraph.graph.arrays import Ids, equal_ranges, find_rows
from logicgraph.graph.shard import GONE, Fault, Shard
from logicgraph.language.core import Sort
from logicgraph.language.rules import Group, Named


def violations(shard: Shard, forbids: Sequence[Named], engine: Engine) -> Iterator[Fault]:
    """A fault for each forbid, with its matches, of which there may be none."""
    solver = engine(shard)
    for forbid in forbids:
        graphs, *witnesses = solver.answers(forbid.query).table()
        place = forbid.query.syntax.place
        cause = f"the result breaks forbid {forbid.name} ({place.path}:{place.line})"
        yield Fault(cause, graphs, tuple(witnesses))


def faults(shard: Shard, forbids: Sequence[Named], engine: Engine) -> Iterator[Fault]:
    """What the shard's format cannot hold, and then the violations of the forbids."""
    yield from shard.layout.faults(shard)
    yield from violations(shard, forbids, engine)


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
