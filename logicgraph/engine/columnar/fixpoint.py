"""Semi-naive evaluation of one stratum."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import TypeAlias

import numpy as np

from logicgraph.engine.limits import check_depth, check_size, endless
from logicgraph.graph.arrays import Ids, distinct_rows, find_rows, mask_of
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import compose
from logicgraph.language.core import (
    Apply,
    Atom,
    Body,
    Call,
    Compare,
    Or,
    Predicate,
    Query,
    Sort,
    Variable,
    atoms,
)

Relation: TypeAlias = list[Ids]
"""The graph of each row, and then a column per argument. No row occurs twice."""

SPARE_ROUNDS = 1000
SPARE_VALUES = 200_000
VALUES_PER_OBJECT = 20
PROBED_ROUNDS = (2, 8, 32, 128, 512)
"""Few, since a probe of one graph can take as long as the rounds themselves."""


def fixpoint(
    stratum: Sequence[Predicate],
    shard: Shard,
    relations: dict[Predicate, Relation],
    derive: Callable[[Predicate, Query], Relation],
    probe: Callable[[Predicate, Ids], object],
) -> None:
    """Compute the predicates into `relations`.

    After the first round, a clause can only give something new through a row that the last round
    found. So each recursive call in turn reads those rows alone, under a name of their own. A graph
    in which a round finds nothing is finished, and its rows are set aside.

    Only a recursion that computes values can go on for ever. That takes long to show on many
    graphs, so now and then `probe` computes one unfinished graph alone.
    """
    deltas, later = _later_rounds(tuple(stratum))
    clauses = {predicate: predicate.clauses for predicate in stratum}
    finished: dict[Predicate, list[Relation]] = {predicate: [] for predicate in stratum}
    relations |= {predicate: stated(predicate, shard) for predicate in stratum}
    computes, most_values = _computes(stratum), len(shard.symbols) + SPARE_VALUES
    most_values += VALUES_PER_OBJECT * shard.size
    most_rounds = SPARE_ROUNDS + len(stratum) * np.bincount(shard.graph).max() if computes else 0

    for round_number in count():
        derived = {p: [derive(p, clause) for clause in clauses[p]] for p in stratum}
        for predicate in stratum:
            known = relations[predicate]
            no_rows = rows_of(known, slice(0))
            found = union([no_rows, *derived[predicate]])
            found = rows_of(found, distinct_rows(found))
            relations[deltas[predicate]] = new = rows_of(found, find_rows(found, known) < 0)
            relations[predicate] = union([known, new])
            check_size(len(relations[predicate][0]), len(known))
            check_depth(predicate, round_number, len(known[0]))
        graphs = np.concatenate([relations[new][0] for new in deltas.values()])
        if not len(graphs) or not any(later.values()):
            break
        if computes and (round_number > most_rounds or len(shard.symbols) > most_values):
            raise endless(stratum[0])
        if computes and shard.graph_count > 1 and round_number in PROBED_ROUNDS:
            probe(stratum[0], graphs[:1])
        going = mask_of(graphs, max(shard.graph_count, 1))
        for predicate in stratum:
            rows = going[relations[predicate][0]]
            finished[predicate].append(rows_of(relations[predicate], ~rows))
            relations[predicate] = rows_of(relations[predicate], rows)
        clauses = later
    for predicate in stratum:
        relations[predicate] = union([*finished[predicate], relations[predicate]])
        del relations[deltas[predicate]]


@lru_cache(maxsize=1024)
def _later_rounds(
    stratum: tuple[Predicate, ...],
) -> tuple[dict[Predicate, Predicate], dict[Predicate, list[Query]]]:
    """The name of each predicate's new rows, and the clauses that read them."""
    deltas = {predicate: replace(predicate) for predicate in stratum}
    return deltas, {
        predicate: [
            replace(c, body=body) for c in predicate.clauses for body in variants(c.body, deltas)
        ]
        for predicate in stratum
    }


def _computes(stratum: Sequence[Predicate]) -> bool:
    """Whether the stratum computes values, and so might never run out of new rows."""
    return any(
        isinstance(side, Apply)
        for predicate in stratum
        for clause in predicate.clauses
        for atom in atoms(clause.body)
        if isinstance(atom, Compare) and atom.assignable and Sort.VALUE in predicate.sorts
        for side in (atom.left, atom.right)
    )


def variants(
    body: Body, deltas: Mapping[Predicate, Predicate], more: tuple[Variable, ...] = ()
) -> Iterator[Body]:
    """The body once for each recursive call, in which that call reads only the new rows.

    These may have `more` columns than the predicate.
    """
    for place, atom in enumerate(body):
        changed: list[Atom] = []
        if isinstance(atom, Call) and atom.predicate in deltas:
            changed.append(Call(deltas[atom.predicate], (*atom.arguments, *more)))
        elif isinstance(atom, Or):
            branches = (new for branch in atom.bodies for new in variants(branch, deltas, more))
            changed += (Or((new,), atom.needs, atom.gives.union(more)) for new in branches)
        yield from ((*body[:place], new, *body[place + 1 :]) for new in changed)


def stated(predicate: Predicate, shard: Shard) -> Relation:
    """The stated facts of a predicate: once for each graph, if it looks at graphs."""
    facts = list(dict.fromkeys(predicate.facts))
    if (text := "\n".join(map("\n".join, facts))) != compose(text):
        facts = list(dict.fromkeys(tuple(map(compose, fact)) for fact in facts))
    copies = shard.graph_count if predicate.in_graph else 1
    columns = [
        shard.symbols.add_all(fact[n] for fact in facts) for n in range(len(predicate.sorts))
    ]
    return [np.repeat(np.arange(copies), len(facts)), *(np.tile(c, copies) for c in columns)]


def rows_of(relation: Relation, rows: Ids | slice) -> Relation:
    return [column[rows] for column in relation]


def union(relations: Sequence[Relation]) -> Relation:
    return [np.concatenate(columns, dtype=np.int32) for columns in zip(*relations, strict=True)]
