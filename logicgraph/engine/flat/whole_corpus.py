"""A flat program for the facts of a whole corpus at once, which so computes its own `all`s."""

from collections.abc import Sequence
from dataclasses import replace

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.flat.clauses import Clause, Compute, Condition, Relation, Total
from logicgraph.engine.flat.translation import FlatProgram
from logicgraph.language.core import Aggregate, Apply, Gathering, Predicate
from logicgraph.language.corpus_wide import refuse_ambiguous_sum
from logicgraph.language.strata import looks_at_graph

NAME = "all"
"""The relations that range over all graphs are called so, with a prime and a number."""


class WholeCorpusProgram(FlatProgram):
    """The table of an `all` is a relation like any other, but for having no graph."""

    def _define(self, stratum: Sequence[Predicate]) -> None:
        if gathering := stratum[0].gathering:
            self.predicates[stratum[0]] = self._table(stratum[0], gathering)
        else:
            super()._define(stratum)

    def _table(self, predicate: Predicate, gathering: Gathering) -> Relation:
        refuse_ambiguous_sum(gathering)
        (clause,), matches, written = predicate.clauses, gathering.matches, gathering.written
        *keys, amount = clause.outputs
        outputs, sorts = (*matches.outputs, amount), (*matches.sorts, clause.sorts[-1])
        found = self.query(replace(clause, outputs=outputs, sorts=sorts), "matches")
        body: list[Condition] = [found(GRAPH, *outputs)]
        if not isinstance(written, Aggregate) or written.function in ("min", "max"):
            return self._derived([*keys, amount], body)  # the lookup finds the best
        if written.function == "sum":
            body.append(Compute("_number", Apply("exact", (amount,))))
            amount = "_number"
        by_graph = looks_at_graph(matches.body) and not gathering.distinct
        order = [GRAPH, *written.order] if by_graph else []
        names = [*keys, *order, *(n for n in matches.outputs if n not in (*keys, *order)), amount]
        rows = self._derived(names, body)(*names)
        each_key = self._derived(keys, [rows])(*keys)
        table = self.helper(NAME, len(keys) + 1)
        table.total = Total(written.function, each_key, rows, written.separator, len(order))
        self.strata.append([table])
        return table

    def _derived(self, names: list[str], body: list[Condition]) -> Relation:
        relation = self.helper(NAME, len(names))
        relation.clauses.append(Clause(relation(*names), tuple(body)))
        self.strata.append([relation])
        return relation
