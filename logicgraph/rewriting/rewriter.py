"""Rewrites a shard with a program, so that the result is legal or the rewrite is refused.

unfold -> run the steps -> bring up to date what follows -> look for new faults -> regroup
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from logicgraph.errors import RewriteError
from logicgraph.formats import following, layers
from logicgraph.graph import sentences
from logicgraph.graph.arrays import Ids, concatenate
from logicgraph.graph.shard import Fault, Shard
from logicgraph.language.rules import Rule, rules_in
from logicgraph.language.types import types_used
from logicgraph.rewriting import enhanced
from logicgraph.rewriting.legality import culprits, new_faults, violations
from logicgraph.rewriting.misnomers import refuse_misnomers
from logicgraph.rewriting.steps import StepRunner, rule_names


class Outcome(NamedTuple):
    """What some steps have made of a shard, with all that follows from it."""

    shard: Shard
    faults: list[Fault]
    """Those that the input did not have. They name the graphs of the input."""


class Rewriter(StepRunner):
    """Runs all the steps of a program, and checks their result."""

    @cached_property
    def types(self) -> frozenset[str]:
        """The types of nodes and edges that the program names."""
        return types_used(self.program)

    def rewrite(self, shard: Shard) -> Shard:
        """The result of the program's steps, which must be legal."""
        start = layers.unfolded(shard, self.types)
        if self.constraints is None:  # a model writes whatever names its gold had
            refuse_misnomers(rules_in(self.program.steps), start)
        edited = self.run(self.program.steps, start)
        if edited is start:
            return shard
        result, faults = self._outcome(start, edited)
        if faults:
            first = concatenate([fault.graphs for fault in faults]).min(keepdims=True)
            raise next(self._refusals(start, edited, faults, first))
        return sentences.regrouped(result)

    def _outcome(self, start: Shard, edited: Shard) -> Outcome:
        with_deps = enhanced.followed(start, edited)
        result, brought = following.followed(start, with_deps)
        if self.constraints is None:  # the task of a model says what its DEPS must be like
            brought += enhanced.faults(start, with_deps)
        # A forbid must see the layers that it names, and the result no longer has them.
        judged = with_deps if layers.are_named(self.types) else result

        def by_input(fault: Fault) -> Fault:
            fault = sentences.undiscarded(result, fault)
            return fault._replace(graphs=sentences.origins(result).take(fault.graphs))

        def faults_in(held: Shard, judged: Shard) -> Iterator[Fault]:
            yield from sentences.faults(held)
            yield from violations(judged, self.program.forbids, self.engine)

        found = map(by_input, [*brought, *faults_in(result, judged)])
        return Outcome(result, list(new_faults(found, faults_in(start, start))))

    def _refusals(
        self, start: Shard, edited: Shard, faults: list[Fault], graphs: Ids
    ) -> Iterator[RewriteError]:
        """For each of the graphs, an error that tells of its first fault."""
        first_faults = {
            graph: next(fault for fault in faults if graph in fault.graphs)
            for graph in graphs.tolist()
        }
        blamed = self._blamed(start, {graph: f.cause for graph, f in first_faults.items()})
        for graph, fault in first_faults.items():
            hint = f"in {start.describe(graph)}"
            if named := culprits(fault, graph, self.program.forbids, start, edited):
                hint += f"\nat {', '.join(named)}"
            cause = f"after {rule_names(blamed[graph])}, {fault.cause}"
            yield RewriteError(cause, blamed[graph][0].syntax.parts[0].place, hint)

    def _blamed(self, start: Shard, causes: dict[int, str]) -> dict[int, list[Rule]]:
        """Run the steps again, to find for each graph the last that brought its fault about."""
        blamed: dict[int, list[Rule]] = {}
        faulty = set[int]()
        for change in self.scratch().changes(self.program.steps, start):
            origins = sentences.origins(change.after)
            parts = {int(origins[part]): int(part) for part in change.graphs[::-1]}
            if not (graphs := parts.keys() & causes.keys()):
                continue
            faults = self._outcome(start, change.after).faults
            for graph in graphs:
                if not any(f.cause == causes[graph] and graph in f.graphs for f in faults):
                    faulty.discard(graph)
                elif graph not in faulty:
                    faulty.add(graph)
                    blamed[graph] = change.rules_at(parts[graph])
        return blamed
