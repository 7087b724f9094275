"""Finds with clingo the best set of bundles that breaks no `forbid` and no group.

The shard is fed with every bundle's additions in it. Each table that the task reads is then
derived from the bundles that are taken. This is exact but for word order around added and deleted
words, and for changed types, so the caller checks the result.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from logicgraph.engine.answers import Solver
from logicgraph.engine.asp.running import MOST_WEIGHT, WEIGHT_SCALE, run
from logicgraph.engine.asp.text import AspWriter, atom, columns, rule
from logicgraph.engine.flat import tables
from logicgraph.engine.flat.clauses import Relation
from logicgraph.engine.flat.numbering import NumberedGraphs, Numbering
from logicgraph.engine.flat.scalars import Scalars
from logicgraph.engine.flat.tables import FactTable, FixedTable, Rows, rows_of
from logicgraph.engine.flat.translation import FlatProgram
from logicgraph.engine.values import accepted, among
from logicgraph.errors import LimitError
from logicgraph.graph import edits
from logicgraph.graph.applying import Applied
from logicgraph.graph.arrays import Floats, Ids, Mask, ending_in, find_rows, repeat_numbers
from logicgraph.graph.column import Column
from logicgraph.graph.edits import Batch, merged
from logicgraph.language.core import Query, Sort
from logicgraph.language.rules import Declarations
from logicgraph.parallel import map_ahead
from logicgraph.rewriting.conflicts import Claims, contested

MOST_CONFLICTS = 10_000
CHOICE = """
{ take'(G,B) } :- bundle'(G,B,_).
:~ bundle'(G,B,W), W > 0, not take'(G,B). [W,B]
:~ bundle'(G,B,W), W < 0, take'(G,B). [-W,B]
claimed'(G,K,V) :- claims'(G,B,K,V), take'(G,B).
:- claims'(G,_,K,_), 2 { claimed'(G,K,V) }.
added'(G,X) :- adds'(G,B,X), take'(G,B).
absent'(G,X) :- new'(G,X), not added'(G,X).
absent'(G,X) :- deletes'(G,B,X), take'(G,B), not added'(G,X).
absent'(G,E) :- end'(G,E,N), absent'(G,N).
#show take'/2.
"""


class Repair:
    """The search for the best legal set of a batch's bundles, one graph at a time."""

    def __init__(
        self, batch: Batch, everything: Applied, claims: Sequence[Claims], graphs: Ids
    ) -> None:
        """`everything` holds the batch's additions. `graphs` has the graph of each bundle."""
        self._batch, self._claims, self._graphs = batch, claims, graphs
        self._shard, self._numbers = everything.shard, everything.numbers
        self._places = repeat_numbers([graphs])
        """The number of each bundle within its graph, by which the ASP program knows it."""
        self._facts: dict[str, Rows] = {}

    def best(self, scores: Floats, task: Declarations, before: Solver) -> tuple[Mask, Ids]:
        """The bundles to take, and the graphs in which the search was given up."""
        flat, constants = FlatProgram(), Scalars()
        writer = AspWriter(constants.number)
        rules = [CHOICE, *self._constraints(flat, task, before), *writer.program(flat)]
        for table, relation in flat.tables.items():
            rules += self._table(table, relation)
        self._bundles(scores)

        program, graphs = "\n".join(rules), np.unique(self._graphs)

        def search(batch: NumberedGraphs) -> tuple[int, list[int] | None]:
            with suppress(LimitError):
                outcome = run(program, batch, writer.recursions, MOST_CONFLICTS)
                if outcome.certain and outcome.model is not None:
                    return batch.graphs[0], [place for _, place in outcome.rows("take'")]
            return batch.graphs[0], None

        batches = Numbering(self._shard).batches(self._facts, graphs, 1, constants)
        found = dict(map_ahead(search, batches, ahead=100))
        taken = [(graph, place) for graph, places in found.items() for place in places or ()]
        failed = [graph for graph, places in found.items() if places is None]
        pairs = np.array(taken, int).reshape(-1, 2).T
        return find_rows([self._graphs, self._places], list(pairs)) >= 0, np.array(failed, int)

    def _constraints(self, flat: FlatProgram, task: Declarations, before: Solver) -> Iterator[str]:
        """The constraints for the task's forbids and groups. What was wrong before is tolerated."""

        def versions(query: Query) -> tuple[str, str]:
            name = flat.query(query).name
            graphs, *outputs = before.answers(query).table()
            self._facts[f"was'{name}"] = Rows(graphs, tuple(outputs), query.sorts)
            return name, f"was'{name}"

        for forbid in task.forbids:
            now, was = versions(forbid.query)
            terms = "G", *columns(len(forbid.query.outputs))
            yield rule("", atom(now, *terms), f"not {atom(was, *terms)}")
        for group in task.groups:
            now, was = versions(group.query)
            key = columns(len(group.query.outputs) - 1)
            crowded = f"2 {{ {atom(now, 'G', 'N', *key)} }}"
            yield rule("", atom(now, "G", "M", *key), f"not {atom(was, 'G', 'M', *key)}", crowded)
            if group.exactly:
                sorts = zip(key, group.query.sorts[1:], strict=True)
                stays = [f"not absent'(G,{name})" for name, sort in sorts if sort == Sort.OBJECT]
                yield rule(
                    "", atom(was, "G", "_", *key), f"not {atom(now, 'G', '_', *key)}", *stays
                )

    def _add(self, name: str, bundles: Ids, *others: tuple[Ids, Sort | None]) -> None:
        """Add facts whose first arguments are a bundle's graph and the bundle."""
        cells, sorts = zip((self._places[bundles], None), *others, strict=True)
        self._facts[name] = Rows(self._graphs[bundles], cells, sorts)

    def _bundles(self, scores: Floats) -> None:
        """Add the facts that `CHOICE` reads: what each bundle weighs, claims, adds and deletes."""
        batch, shard = self._batch, self._shard
        weights = np.clip(np.abs(scores) * WEIGHT_SCALE, 1, MOST_WEIGHT).round().astype(int)
        self._add(
            "bundle'", np.arange(len(scores)), (np.where(scores > 0, weights, -weights), None)
        )

        # Keys and values hold symbols, so each is named after the first bundle that claims it.
        bundles, keys, values = contested(self._claims)
        kinds = self._places[bundles[find_rows([keys, values], [keys, values])]]
        first = np.flatnonzero(find_rows([keys], [keys]) == np.arange(len(keys)))
        first = first[np.argsort(bundles[first], kind="stable")]
        names = repeat_numbers([self._graphs[bundles[first]]])[find_rows([keys], [keys[first]])]
        self._add("claims'", bundles, (names, None), (kinds, None))

        for name, of_kind in ("adds'", batch.additions()), ("deletes'", batch.of(edits.Delete)):
            objects = self._numbers[merged(of_kind, "objects")]
            self._add(name, merged(of_kind, "bundles"), (objects, Sort.OBJECT))
        edges = shard.adjacency().edges
        ends = np.concatenate([shard.source[edges], shard.target[edges]])
        doomed = np.isin(ends, self._numbers[merged(batch.of(edits.Delete), "objects")])
        doomed |= ends >= batch.shard.size
        self._facts["end'"] = tables.of_objects(shard, np.tile(edges, 2)[doomed], ends[doomed])
        # The edge from a phrase to a new node is in no bundle: it comes and goes with that node.
        added = np.unique(self._numbers[self._numbers >= batch.shard.size])
        self._facts["new'"] = tables.of_objects(shard, added)

    def _table(self, table: FactTable, relation: Relation) -> Iterator[str]:
        """The rules that derive a table from the bundles that are taken. Its facts are added.

        A row holds unless its object is absent, or a bundle has put another in its place.
        """
        name, rows = relation.name, rows_of(self._shard, table)
        if table is FixedTable.GRAPHS or isinstance(table, tables.CommentTable):
            self._facts[name] = rows
            return
        self._facts[f"old'{name}"] = rows
        terms = columns(relation.arity - 1)
        head, there = atom(name, "G", *terms), [f"not absent'(G,{terms[0]})"]
        key = terms[:2] if isinstance(table, tables.AttributeTable) else terms[:1]
        changed = atom(f"changed'{name}", "G", *key)
        yield rule(head, atom(f"old'{name}", "G", *terms), f"not {changed}", *there)
        if isinstance(table, tables.PassingTable):
            bundles, objects, _, values = self._written(table.name)
            written = {table.name: Column(ending_in(values, 0))}
            passing = accepted(replace(self._shard, attributes=written), table.name, table.test)
            self._add(f"writes'{name}", bundles, (objects, Sort.OBJECT))
            yield rule(changed, atom(f"writes'{name}", "G", "B", *terms), "take'(G,B)")
            passes = among(values, passing)
            bundles, cells = bundles[passes], [objects[passes]]
        elif isinstance(table, tables.AttributeTable):
            bundles, *cells = self._written(table.name)
            there.append(f"{terms[-1]} != 0")
        elif isinstance(table, tables.EdgeTable):
            bundles, *cells = self._moved(table.types)
        else:
            return
        self._add(f"new'{name}", bundles, *zip(cells, rows.sorts, strict=True))
        taken = atom(f"new'{name}", "G", "B", *terms), "take'(G,B)"
        yield rule(changed, *taken)
        yield rule(head, *taken, *there)

    def _written(self, name: str | None) -> list[Ids]:
        """The bundle, the object, the name and the value of each write to an old object."""
        writes = [
            write.rows(write.objects < self._batch.shard.size)
            for write in self._batch.of(edits.Write)
            if name in (write.name, None)
        ]
        symbols = self._shard.symbols.add_all(write.name for write in writes)
        names = np.repeat(symbols, [len(write.objects) for write in writes])
        bundles, objects, values = (merged(writes, c) for c in ("bundles", "objects", "values"))
        return [bundles, objects, names, values]

    def _moved(self, types: tuple[str, ...]) -> list[Ids]:
        """The bundle, the edge and the new ends of each move of an edge of these types."""
        contains = self._shard.adjacency(types).contains
        moves = [move.rows(contains[move.objects]) for move in self._batch.of(edits.MoveEdges)]
        ends = (
            self._numbers[merged(moves, column)] for column in ("objects", "sources", "targets")
        )
        return [merged(moves, "bundles"), *ends]
