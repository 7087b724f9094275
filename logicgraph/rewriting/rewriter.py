"""Rewrites a shard with a program, and refuses a result that is illegal."""

from collections.abc import Iterator

from logicgraph.errors import RewriteError
from logicgraph.graph.shard import Fault, Shard
from logicgraph.language.rules import rules_in
from logicgraph.rewriting import enhanced
from logicgraph.rewriting.legality import culprits, faults, new_faults
from logicgraph.rewriting.misnomers import refuse_misnomers
from logicgraph.rewriting.steps import StepRunner, rule_names


class Rewriter(StepRunner):
    """Runs all the steps of a program, and checks their result."""

    def rewrite(self, shard: Shard) -> Shard:
        """The result of the program's steps, which must be legal."""
        if self.constraints is None:  # a model writes whatever names its gold had
            refuse_misnomers(rules_in(self.program.steps), shard)
        result = self.run(self.program.steps, shard)
        if result is not shard:
            result = enhanced.followed(shard, result)
            for fault in self._new_faults(result, shard):
                raise self._blame(shard, result, fault)
        return result

    def _new_faults(self, after: Shard, before: Shard) -> Iterator[Fault]:
        forbids = self.program.forbids
        yield from new_faults(*(faults(shard, forbids, self.engine) for shard in (after, before)))
        if self.constraints is None:  # a model's task says what its graphs must be like
            yield from (fault for fault in enhanced.faults(before, after) if len(fault.graphs))

    def _blame(self, shard: Shard, result: Shard, fault: Fault) -> RewriteError:
        """Run the steps again, to find the last that brought the fault into its graph."""
        graph, rules, present = int(fault.graphs.min()), [], False
        for change in self.scratch().changes(self.program.steps, shard):
            if graph in change.graphs:
                found = self._new_faults(enhanced.followed(shard, change.after), shard)
                was_present = present
                present = any(f.cause == fault.cause and graph in f.graphs for f in found)
                if present and not was_present:
                    rules = change.rules_at(graph)
        cause = f"after {rule_names(rules)}, {fault.cause}"
        hint = f"in {shard.describe(graph)}"
        if named := culprits(fault, self.program.forbids, shard, result):
            hint += f"\nat {', '.join(named)}"
        return RewriteError(cause, rules[0].syntax.parts[0].place, hint)
