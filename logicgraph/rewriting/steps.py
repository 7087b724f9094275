"""Runs the steps of a program on a shard."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from logicgraph.engine.answers import Engine, Solver
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import LimitError, RewriteError, RuleError
from logicgraph.graph.arrays import Ids, concatenate
from logicgraph.graph.edits import Applied, Batch, apply
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.rules import Choose, Declarations, Repeat, Rule, Step
from logicgraph.report import Tally
from logicgraph.rewriting.choose import Occurrences, Scoring, choose
from logicgraph.rewriting.conflicts import claims_of, winners
from logicgraph.rewriting.endless import RepeatWatch
from logicgraph.rewriting.proposals import propose, readable
from logicgraph.rewriting.spelling import as_read


@dataclass(frozen=True)
class Change:
    """What one rule, or one `choose`, did to a shard."""

    before: Shard
    applied: Applied
    occurrences: list[Occurrences]
    """The occurrences that were applied."""

    @property
    def after(self) -> Shard:
        return self.applied.shard

    @property
    def graphs(self) -> Ids:
        return np.unique(self.after.graph[self.applied.changed])

    def rules_at(self, graph: int) -> list[Rule]:
        """The rules that were applied in a graph, if it has changed."""
        if graph not in self.graphs:
            return []
        return [of_rule.rule for of_rule in self.occurrences if graph in of_rule.matches.table()[0]]


def find_occurrences(rule: Rule, solver: Solver) -> tuple[Occurrences, int]:
    """The matches that can be applied, in order, and the number of the others."""
    matches = as_read(solver.answers(rule.pattern).in_order())
    usable = readable(rule, matches)
    return Occurrences(rule, matches.rows(usable)), int((~usable).sum())


class StepRunner:
    """Runs steps on shards, and counts what each rule did.

    `constraints` scores the occurrences of trained rules.
    """

    def __init__(
        self,
        program: Declarations,
        engine: Engine = Columnar,
        constraints: Scoring | None = None,
    ) -> None:
        self.program, self.engine, self.constraints = program, engine, constraints
        self.tallies: dict[Rule, Tally] = defaultdict(Tally)
        self.fallbacks = 0

    def run(self, steps: Sequence[Step], shard: Shard) -> Shard:
        """The result of some steps, which is not checked for faults."""
        for change in self.changes(steps, shard):
            shard = change.after
        return shard

    def changes(self, steps: Sequence[Step], shard: Shard) -> Iterator[Change]:
        """Run the steps, and give each change as it is made."""
        for step in steps:
            changes: Iterable[Change]
            match step:
                case Repeat():
                    changes = self._repeat(step, shard)
                case Rule():
                    changes = [self._rule(step, shard)]
                case Choose():
                    changes = [self._choose(step, shard)]
            for change in changes:
                if len(change.applied.changed):
                    shard = change.after
                    yield change

    def _occurrences(self, rule: Rule, solver: Solver) -> Occurrences:
        occurrences, skipped = find_occurrences(rule, solver)
        self.tallies[rule].skipped += skipped
        return occurrences

    def _rule(self, rule: Rule, shard: Shard) -> Change:
        occurrences, batch = self._occurrences(rule, self.engine(shard)), Batch(shard)
        if not len(occurrences):
            return Change(shard, Applied.nothing(shard), [])
        propose(batch, rule, occurrences.matches)
        won = winners(list(claims_of(batch)), np.arange(len(occurrences)))
        self.tallies[rule].applied += int(won.sum())
        self.tallies[rule].dropped += int((~won).sum())
        applied = apply(batch.only(won))
        for fault in applied.impossible:
            cause = f"after its earlier actions, rule {rule.name} cannot {fault.cause}"
            hint = f"in {shard.describe(int(fault.graphs.min()))}"
            raise RewriteError(cause, rule.syntax.parts[0].place, hint)
        return Change(shard, applied, [occurrences.rows(won)])

    def _choose(self, step: Choose, shard: Shard) -> Change:
        """Score the occurrences of the step's rules, and apply the best legal set."""
        if not step.rules:
            return Change(shard, Applied.nothing(shard), [])
        if self.constraints is None:
            rule = step.rules[0]
            cause = f"rule {rule.name} is trained, and a rule file alone has no weights"
            raise RuleError(
                cause, rule.syntax.parts[0].place, "use learn, and then apply the model"
            )
        solver = self.engine(shard)
        found, scores = self.constraints.score([self._occurrences(r, solver) for r in step.rules])
        choice = choose(shard, found, scores, self.program, self.engine)
        self.fallbacks += choice.fallbacks
        applied = [
            of_rule.rows(chosen) for of_rule, chosen in zip(found, choice.chosen, strict=True)
        ]
        for of_rule in applied:
            self.tallies[of_rule.rule].applied += len(of_rule)
        return Change(shard, choice.applied, applied)

    def _repeat(self, step: Repeat, shard: Shard) -> Iterator[Change]:
        """Run the steps again and again, until a pass changes nothing."""
        watch, changes = RepeatWatch(shard), list[Change]()
        for passes in count(1):
            last_pass, changes = changes, []
            try:
                for change in self.changes(step.steps, shard):
                    changes.append(change)
                    yield change
            except LimitError as error:
                if not last_pass:
                    raise
                raise _endless(last_pass, int(last_pass[-1].graphs[0]), error.cause) from None
            if not changes:
                return
            shard, changing = changes[-1].after, concatenate([change.graphs for change in changes])
            if verdict := watch.verdict(shard, passes, changing):
                raise _endless(changes, *verdict)
            if shard.graph_count > 1 and passes > 1 and passes.bit_count() == 1:
                # A pass over one graph is cheap: see now whether one of them ever settles.
                self.scratch().run([step], select(shard, changing[:1]))

    def scratch(self) -> "StepRunner":
        """A runner like this one, for a run that must not be counted."""
        return StepRunner(self.program, self.engine, self.constraints)


def rule_names(rules: Sequence[Rule]) -> str:
    names = list(dict.fromkeys(rule.name for rule in rules))
    return ("rules " if len(names) > 1 else "rule ") + ", ".join(names)


def _endless(last_pass: Sequence[Change], graph: int, sign: str) -> RewriteError:
    rules = [rule for change in last_pass for rule in change.rules_at(graph)]
    cause = f"the repeat of {rule_names(rules)} does not end: {sign}"
    hint = f"in {last_pass[0].before.describe(graph)}"
    return RewriteError(cause, rules[0].syntax.parts[0].place, hint)
