"""Rewrites a shard with a program, so that the result is legal or the rewrite is refused.

unfold -> run the steps -> bring up to date what follows -> look for new faults -> regroup
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from logicgraph.errors import RewriteError
from logicgraph.formats import following, layers
from logicgraph.formats.conllu import values
from logicgraph.graph import sentences
from logicgraph.graph.arrays import mask_of
from logicgraph.graph.shard import Fault, Shard
from logicgraph.language.rules import Rule, rules_in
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


class Rewriter(StepRunner):
    """Runs all the steps of a program, and checks their result."""

    losses: Mapping[str, Cases] = MappingProxyType({})
    """What the latest result has lost though no rule names it, by kind."""

    @cached_property
    def types(self) -> frozenset[str]:
        """The types of nodes and edges that the program names."""
        return types_used(self.program)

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
            new = [refusal for refusal in found if not self.frozen[refusal.graphs[0]]]
            if not new:  # the edits of other sentences have done the harm
                raise found[0]
            refusals += new
            self.frozen[[refusal.graphs[0] for refusal in new]] = True

    def _attempt(self, shard: Shard, most_refusals: int | None) -> tuple[Shard, list[RewriteError]]:
        """The result, or the shard itself and an error for each of the first faulty graphs."""
        start, self.losses = layers.unfolded(shard, self.types), {}
        if self.constraints is None:  # a model writes whatever names its gold had
            refuse_misnomers(rules_in(self.program.steps), start)
        edited = self.run(self.program.steps, start)
        if edited is start:
            return shard, []
        result, faults, losses = self._outcome(start, edited)
        if not faults:
            self.losses = {
                loss.cause: Cases(len(loss.graphs), str(shard.layout.place(int(loss.graphs.min()))))
                for loss in losses
                if len(loss.graphs)
            }
            return sentences.regrouped(result), []
        by_graph = {graph: fault for fault in faults[::-1] for graph in fault.graphs.tolist()}
        by_graph = {graph: by_graph[graph] for graph in sorted(by_graph)[:most_refusals]}
        return shard, list(self._refusals(start, edited, by_graph))

    def _outcome(self, start: Shard, edited: Shard) -> Outcome:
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
        return Outcome(result, list(new_faults(found, faults_in(start, start))), losses)

    def _refusals(
        self, start: Shard, edited: Shard, faults: dict[int, Fault]
    ) -> Iterator[RewriteError]:
        """For each graph, an error that names its fault, the words, and the rules to blame."""
        suspects = [rule for rule, tally in self.tallies.items() if tally.applied]
        blamed = self._blamed(start, faults) if len(suspects) > 1 else {}
        for graph, fault in faults.items():
            rules, hint = blamed.get(graph, suspects), f"in {start.describe(graph)}"
            if named := culprits(fault, graph, self.program.forbids, start, edited):
                hint += f"\nat {', '.join(named)}"
            cause = f"after {rule_names(rules)}, {fault.cause}"
            yield RewriteError(cause, rules[0].syntax.parts[0].place, hint, [graph])

    def _blamed(self, start: Shard, faults: dict[int, Fault]) -> dict[int, list[Rule]]:
        """Run the steps again, to find for each graph the last that brought its fault about."""
        runner = self.scratch()
        runner.frozen = ~mask_of(np.array(list(faults)), start.graph_count)
        blamed, is_faulty = dict[int, list[Rule]](), dict.fromkeys(faults, False)
        for change in runner.changes(self.program.steps, start):
            found = self._outcome(start, change.after).faults
            present = {(fault.cause, graph) for fault in found for graph in fault.graphs.tolist()}
            for part in change.graphs.tolist():
                graph = int(sentences.origins(change.after)[part])
                was_faulty, is_faulty[graph] = (
                    is_faulty[graph],
                    (faults[graph].cause, graph) in present,
                )
                if is_faulty[graph] and not was_faulty:
                    blamed[graph] = change.rules_at(part)
        return blamed


def _for_one_graph(error: RewriteError, graph: int, shard: Shard) -> RewriteError:
    return RewriteError(error.cause, error.place, f"in {shard.describe(graph)}", [graph])
