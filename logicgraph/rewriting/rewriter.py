"""Rewrites a shard with a program, so that the result is legal or the rewrite is refused.

unfold -> run the steps -> bring up to date what follows -> look for new faults -> regroup
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from logicgraph.engine.documents import documents_of, is_in_documents
from logicgraph.errors import RewriteError, RuleError
from logicgraph.formats import crossings, following, joins, layers
from logicgraph.formats.conllu import values
from logicgraph.formats.documents import document_numbers
from logicgraph.graph import sentences
from logicgraph.graph.arrays import Ids, Mask
from logicgraph.graph.documents import documents_in
from logicgraph.graph.shard import Fault, Shard
from logicgraph.language.rules import Join, Rule, rules_in
from logicgraph.language.types import types_used
from logicgraph.report import Cases
from logicgraph.rewriting import enhanced
from logicgraph.rewriting.change import rule_names
from logicgraph.rewriting.legality import culprits, new_faults, violations
from logicgraph.rewriting.misnomers import refuse_misnomers
from logicgraph.rewriting.steps import StepRunner


class Outcome(NamedTuple):
    """What some steps have made of a shard, with all that follows from it."""

    shard: Shard
    faults: list[Fault]
    """Those that the input did not have. They name the graphs of the input."""
    losses: Iterator[Fault]
    """What is gone though no rule names it, in the same way."""
    heirs: Ids
    """For each graph of the input, the first of those that it is joined with, or else itself."""


class Rewriter(StepRunner):
    """Runs all the steps of a program, and checks their result."""

    losses: Mapping[str, Cases] = MappingProxyType({})
    """What the latest result has lost though no rule names it, by kind."""

    @cached_property
    def types(self) -> frozenset[str]:
        """The types of nodes and edges that the program names."""
        return types_used(self.program)

    @property
    def in_documents(self) -> bool:
        return is_in_documents(self.engine)

    def graphs_of(self, shard: Shard) -> Shard:
        """The graphs that the steps are run on: the sentences of a shard, or its documents."""
        if self.in_documents:
            return documents_of(shard)
        for rule in rules_in(self.program.steps):
            if any(isinstance(action, Join) for action in rule.actions):
                cause = f"rule {rule.name} joins sentences, and so needs the scope document"
                hint = "begin the rule file with: scope document."
                raise RuleError(cause, rule.syntax.parts[0].place, hint)
        return shard

    def rewrite(self, shard: Shard) -> Shard:
        """The result of the program's steps, which must be legal."""
        result, refusals = self._attempt(shard, most_refusals=1)
        if refusals:
            raise refusals[0]
        return result

    def rewrite_where_legal(self, shard: Shard) -> tuple[Shard, list[RewriteError]]:
        """Like `rewrite`, but a graph whose result is illegal stays as it was, and has an error."""
        self.frozen, refusals = np.zeros(shard.graph_count, bool), list[RewriteError]()
        while True:
            self.tallies.clear()
            try:
                result, found = self._attempt(shard, most_refusals=None)
            except RewriteError as error:
                if not error.graphs:
                    raise
                found = [_for_one_graph(error, graph, shard) for graph in error.graphs]
            if not found:
                return result, sorted(refusals, key=lambda refusal: refusal.graphs)
            new = [refusal for refusal in found if not self.frozen[refusal.graphs].all()]
            if not new and self.in_documents:
                new = _for_their_documents(found, self.frozen, shard)
            if not new:  # the edits of other sentences have done the harm
                raise found[0]
            refusals += new
            self.frozen[[graph for refusal in new for graph in refusal.graphs]] = True

    def _attempt(self, shard: Shard, most_refusals: int | None) -> tuple[Shard, list[RewriteError]]:
        """The result, or the shard itself and an error for each of the first faulty graphs."""
        start, self.losses = layers.unfolded(shard, self.types), {}
        if self.constraints is None:  # a model writes whatever names its gold had
            refuse_misnomers(rules_in(self.program.steps), start)
        graphs = self.graphs_of(start)
        edited = self.run(self.program.steps, graphs)
        if edited is graphs:
            return shard, []
        result, faults, losses, heirs = self._outcome(start, edited)
        if not faults:
            self.losses = {
                loss.cause: Cases(len(loss.graphs), str(shard.layout.place(int(loss.graphs.min()))))
                for loss in losses
                if len(loss.graphs)
            }
            return sentences.regrouped(result), []
        by_graph = {graph: fault for fault in faults[::-1] for graph in fault.graphs.tolist()}
        by_graph = {graph: by_graph[graph] for graph in sorted(by_graph)[:most_refusals]}
        return shard, list(self._refusals(start, edited.sentences or edited, by_graph, heirs))

    def _outcome(self, start: Shard, edited: Shard) -> Outcome:
        """`start` has sentences, and `edited` the graphs that the steps were run on."""
        if not edited.sentences:
            return self._followed(start, joins.rebased(start, edited))
        unheld = [fault for fault in crossings.faults(edited.sentences) if len(fault.graphs)]
        if unheld:  # nothing can follow from such a result
            sources, heirs = sentences.origins(edited.sentences), np.arange(start.graph_count)
            unheld = [*edited.sentences.refusals, *unheld]
            faults = [fault._replace(graphs=sources.take(fault.graphs)) for fault in unheld]
            return Outcome(start, faults, iter(()), heirs)
        folded = crossings.folded(start, edited.sentences, documents_in(edited))
        return self._followed(start, joins.rebased(start, folded))

    def _followed(self, read: Shard, rebased: joins.Rebased) -> Outcome:
        start, edited, heirs, lost_in_joins = rebased
        with_deps = enhanced.followed(start, edited)
        result, unmended, losses = following.followed(start, with_deps)
        against_ud: list[Fault] = []
        if self.constraints is None:  # a model writes the values and the DEPS that its gold had
            against_ud += values.faults(start, result)
            against_ud += enhanced.faults(start, with_deps, self.frozen)
        # A forbid must see the layers that it names, and the result no longer has them.
        judged = with_deps if layers.are_named(self.types) else result

        def by_input(fault: Fault) -> Fault:
            fault = sentences.undiscarded(result, fault)
            return fault._replace(graphs=sentences.origins(result).take(fault.graphs))

        def faults_in(held: Shard, judged: Shard) -> Iterator[Fault]:
            yield from sentences.faults(held)
            yield from violations(judged, self.program.forbids, self.engine)

        found = map(by_input, [*unmended, *faults_in(result, judged), *against_ud])
        # A loss without witnesses is of whole graphs of the input, which may be discarded ones.
        losses = (by_input(loss) if loss.witnesses else loss for loss in losses)
        earlier = (old._replace(graphs=heirs.take(old.graphs)) for old in faults_in(read, read))
        faults = list(new_faults(found, earlier))
        return Outcome(result, faults, chain(losses, [lost_in_joins]), heirs)

    def _refusals(
        self, start: Shard, edited: Shard, faults: dict[int, Fault], heirs: Ids
    ) -> Iterator[RewriteError]:
        """For each graph, an error that names its fault, the words, and the rules to blame."""
        suspects = [rule for rule, tally in self.tallies.items() if tally.applied]
        blamed = self._blamed(start, faults) if len(suspects) > 1 else {}
        for graph, fault in faults.items():
            rules, hint = blamed.get(graph, suspects), f"in {start.describe(graph)}"
            if named := culprits(fault, graph, self.program.forbids, start, edited):
                hint += f"\nat {', '.join(named)}"
            joined = np.flatnonzero(heirs == graph) if self.in_documents else [graph]
            cause = f"after {rule_names(rules)}, {fault.cause}"
            yield RewriteError(cause, rules[0].syntax.parts[0].place, hint, joined)

    def _blamed(self, start: Shard, faults: dict[int, Fault]) -> dict[int, list[Rule]]:
        """Run the steps again, to find for each graph the last that brought its fault about."""
        runner, graphs = self.scratch(), self.graphs_of(start)
        units = documents_in(graphs) if graphs.sentences else np.arange(start.graph_count)
        runner.frozen = ~np.isin(units, units.take(list(faults)))
        runner.frozen |= False if self.frozen is None else self.frozen
        blamed, is_faulty = dict[int, list[Rule]](), dict.fromkeys(faults, False)
        for change in runner.changes(self.program.steps, graphs):
            found = self._outcome(start, change.after).faults
            present = {(fault.cause, graph) for fault in found for graph in fault.graphs.tolist()}
            sources = sentences.origins(change.after).take(change.graphs)
            parts = dict(zip(sources.tolist(), change.graphs.tolist(), strict=True))
            for graph in (graph for graph in faults if units[graph] in parts):
                was_faulty = is_faulty[graph]
                is_faulty[graph] = (faults[graph].cause, graph) in present
                if is_faulty[graph] and not was_faulty:
                    blamed[graph] = change.rules_at(parts[units[graph]])
        return blamed


def _for_their_documents(
    refusals: list[RewriteError], frozen: Mask, shard: Shard
) -> list[RewriteError]:
    """An error for each sentence that shares a document with a refused one, and is not frozen."""
    documents = document_numbers(shard)
    causes = {documents[refusal.graphs[0]]: refusal for refusal in refusals}
    left = np.flatnonzero(np.isin(documents, list(causes)) & ~frozen).tolist()
    return [_for_one_graph(causes[documents[graph]], graph, shard) for graph in left]


def _for_one_graph(error: RewriteError, graph: int, shard: Shard) -> RewriteError:
    return RewriteError(error.cause, error.place, f"in {shard.describe(graph)}", [graph])
