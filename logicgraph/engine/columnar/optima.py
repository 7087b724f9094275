"""Evaluates a recursion through `min` or `max`: Bellman and Ford's algorithm, semi-naively.

Each key has one row, with its best cost so far, and a round reads only the rows that have got
better. A row remembers from which other it came. If these links form a cycle, it is one that
improves its own costs, and would do so for ever.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count

import numpy as np

from logicgraph.engine.columnar.fixpoint import Relation, rows_of, stated, union, variants
from logicgraph.engine.limits import check_depth, check_size
from logicgraph.errors import RuleError
from logicgraph.graph.arrays import NO_IDS, Floats, Ids, on_cycles, run_starts
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Predicate, Query, Sort

PARENT = "_parent"
"""The variable for the number of the improved row that a clause reads."""
PATIENCE = 2
"""Rows on a cycle must have got better so often. A link may be there that carries no cost."""


class _Best:
    """The best row of a predicate for each key. One without a cost keeps all its rows."""

    def __init__(self, predicate: Predicate, shard: Shard) -> None:
        self.predicate, self._symbols = predicate, shard.symbols
        self.rows: Relation = [NO_IDS] * (1 + len(predicate.sorts))
        self.turns, self.parents, self.improvements = NO_IDS, NO_IDS, NO_IDS
        """For each row: when it got its cost, from which row, and how often that has happened."""
        self._costs: Floats = np.zeros(0)
        self._keys, self._places = self._keys_of(self.rows), NO_IDS
        """The keys in sorted order, and the row of each."""

    def offer(self, found: Relation, parents: Ids, turn: int) -> Ids:
        """Take those of the rows that are new or better, and return their places."""
        keys, costs = self._keys_of(found), self._costs_of(found)
        order = np.lexsort([costs, *self._key_columns(found)[::-1]])
        order = order[~np.isnan(costs.take(order))]
        order = order[run_starts(keys.take(order))]
        places = self._placed(keys.take(order))
        is_better = costs.take(order) < self._costs.take(places)
        places, order = places[is_better], order[is_better]
        for column, new in zip(self.rows, found, strict=True):
            column[places] = new.take(order)
        self._costs[places], self.parents[places] = costs.take(order), parents.take(order)
        self.turns[places] = turn
        self.improvements[places] += 1
        if optimum := self.predicate.optimum:  # a number is written in one way
            numbers = costs.take(order) * (1 if optimum.function == "min" else -1)
            self.rows[1 + optimum.place][places] = self._symbols.from_numbers(numbers)
        return places

    def _placed(self, keys: Ids) -> Ids:
        """The row of each of some sorted keys. A new key gets one, of infinite cost."""
        slots = np.searchsorted(self._keys, keys)
        is_new = slots == np.searchsorted(self._keys, keys, "right")
        if added := int(np.count_nonzero(is_new)):
            fresh = np.arange(added, dtype=np.int32) + len(self._costs)
            self._keys = np.insert(self._keys, slots[is_new], keys[is_new])
            self._places = np.insert(self._places, slots[is_new], fresh)
            self._costs = np.append(self._costs, np.full(added, np.inf))
            columns = [self.turns, self.parents, self.improvements, *self.rows]
            grown = [np.append(column, np.zeros(added, np.int32)) for column in columns]
            self.turns, self.parents, self.improvements, *self.rows = grown
        return self._places.take(np.searchsorted(self._keys, keys))

    def _key_columns(self, rows: Relation) -> list[Ids]:
        optimum = self.predicate.optimum
        return [c for place, c in enumerate(rows, -1) if not optimum or place != optimum.place]

    def _keys_of(self, rows: Relation) -> Ids:
        """Each key as one string of bytes. Big-endian, they sort as the columns do."""
        cells = np.stack(self._key_columns(rows), axis=1).astype(">i4")
        return cells.view(f"S{cells.itemsize * cells.shape[1]}").ravel()

    def _costs_of(self, rows: Relation) -> Floats:
        """Numbers of which the least is the best."""
        if not (optimum := self.predicate.optimum):
            return np.zeros(len(rows[0]))
        numbers = self._symbols.to_numbers(rows[1 + optimum.place])
        return numbers if optimum.function == "min" else -numbers


def best_fixpoint(
    stratum: Sequence[Predicate],
    shard: Shard,
    relations: dict[Predicate, Relation],
    derive: Callable[[Predicate, Query], Relation],
) -> dict[Predicate, Ids]:
    """Compute the predicates into `relations`, and return the turn in which each row was found.

    Row `n` of the predicate at place `p` of the stratum has the number `1 + n * len(stratum) + p`.
    """
    deltas, later = _later_rounds(tuple(stratum))
    every, turns = [_Best(predicate, shard) for predicate in stratum], count(1)
    for best in every:
        facts = stated(best.predicate, shard)
        best.offer(facts, np.zeros_like(facts[0]), 0)
        relations[best.predicate] = best.rows
    for round_number in count():
        for place, best in enumerate(every):
            predicate, nothing = best.predicate, [NO_IDS] * (len(best.rows) + 1)
            if round_number:
                derived = [derive(predicate, clause) for clause in later[predicate]]
            else:
                plain = (derive(predicate, clause) for clause in predicate.clauses)
                derived = [[*rows, np.zeros_like(rows[0])] for rows in plain]
            *found, parents = union([nothing, *derived])
            better = best.offer(found, parents, next(turns))
            relations[predicate] = best.rows
            numbers = 1 + better * len(stratum) + place
            relations[deltas[predicate]] = [*rows_of(best.rows, better), numbers]
            check_size(len(best.turns), len(best.rows))
            check_depth(predicate, round_number, len(best.turns))
        if not any(len(relations[delta][0]) for delta in deltas.values()):
            break
        if round_number.bit_count() == 1:  # 1, 2, 4, ...
            _refuse_cycles(every, shard)
    for delta in deltas.values():
        del relations[delta]
    return {best.predicate: best.turns for best in every}


@lru_cache(maxsize=256)
def _later_rounds(
    stratum: tuple[Predicate, ...],
) -> tuple[dict[Predicate, Predicate], dict[Predicate, list[Query]]]:
    """The name of each predicate's improved rows, and the clauses that read them."""
    deltas = {p: replace(p, sorts=(*p.sorts, Sort.VALUE)) for p in stratum}
    return deltas, {
        predicate: [
            replace(clause, body=body, outputs=(*clause.outputs, PARENT))
            for clause in predicate.clauses
            for body in variants(clause.body, deltas, (PARENT,))
        ]
        for predicate in stratum
    }


def _refuse_cycles(every: Sequence[_Best], shard: Shard) -> None:
    """Raise an error if some rows keep making each other better."""
    parents = np.zeros((max(len(best.turns) for best in every), len(every)), np.int32)
    for place, best in enumerate(every):
        parents[: len(best.turns), place] = best.parents * (best.improvements > PATIENCE)
    for number in on_cycles(np.append(0, parents))[:1]:
        row, place = divmod(int(number) - 1, len(every))
        raise _cycle_error(every[place], row, shard)


def _cycle_error(best: _Best, row: int, shard: Shard) -> RuleError:
    predicate, optimum = best.predicate, best.predicate.optimum
    assert optimum  # no other row gets better
    graph, *cells = (int(column[row]) for column in best.rows)
    names = [
        "…" if place == optimum.place else _name(cell, sort, shard)
        for place, (cell, sort) in enumerate(zip(cells, predicate.sorts, strict=True))
    ]
    if optimum.function == "min":
        cause = f"{predicate} has no least value: a negative cycle lowers it for ever"
    else:
        cause = f"{predicate} has no greatest value: a cycle raises it for ever"
    where = f", in {shard.describe(graph)}" if predicate.in_graph else ""
    hint = f"the cycle goes through {predicate.name}({', '.join(names)}){where}"
    return predicate.syntax.parts[0].error(cause, hint)


def _name(cell: int, sort: Sort, shard: Shard) -> str:
    if sort == Sort.OBJECT:
        cell = int(shard.column("form")[np.array([cell])][0])
    return shard.symbols[cell] or "_"
