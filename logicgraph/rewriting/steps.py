"""Runs the steps of a program on a shard."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logicgraph.engine.answers import GRAPH, Answers, Engine, Solver
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import RewriteError, RuleError
from logicgraph.graph.applying import Applied, apply
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.documents import documents_in
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import Shard
from logicgraph.language.core import Query
from logicgraph.language.rules import (
    Choose,
    Declarations,
    If,
    Join,
    Once,
    Repeat,
    Rule,
    Split,
    Step,
    rules_in,
)
from logicgraph.report import Tally
from logicgraph.rewriting.agenda import Agenda
from logicgraph.rewriting.change import Change, padded, result_of
from logicgraph.rewriting.choose import Occurrences, Scoring, choose
from logicgraph.rewriting.contenders import winning
from logicgraph.rewriting.firsts import apply_firsts
from logicgraph.rewriting.loops import Loop
from logicgraph.rewriting.proposals import readable
from logicgraph.rewriting.spelling import as_read

TURNS = 2
"""How often in a row a pass of `one by one` tries a rule. The second try mostly finds no more."""


def find_occurrences(
    rule: Rule, solver: Solver, active: Mask | None = None
) -> tuple[Occurrences, Ids]:
    """The matches that can be applied, in order, and the graph of each that is skipped."""
    matches = solver.answers(rule.pattern)
    if active is not None and not active.all():
        matches = matches.rows(active.take(matches[GRAPH]))
    if not len(matches):
        return Occurrences(rule, matches), matches[GRAPH]
    matches = as_read(matches.in_order())
    usable = readable(rule, matches)
    return Occurrences(rule, matches.rows(usable)), matches[GRAPH][~usable]


@dataclass(frozen=True)
class _Outside(Solver):
    """Finds only the matches that have none of some objects."""

    solver: Solver
    is_barred: Mask

    def answers(self, query: Query) -> Answers:
        found = self.solver.answers(query)
        has_barred = np.zeros(len(found), bool)
        for objects in map(found.__getitem__, query.objects):
            has_barred |= self.is_barred.take(objects) & (objects > 0)
        return found.rows(~has_barred)


class StepRunner:
    """Runs steps on shards, and counts what each rule did.

    `constraints` scores the occurrences of trained rules. No match is applied or counted in the
    sentences that are `frozen`. A runner that has such a mask, even an empty one, sees a `repeat`
    through, so that its error can name all the graphs in which it does not end.

    Each step runs in some `active` graphs. The parts that it splits off are active too.
    """

    def __init__(
        self,
        program: Declarations,
        engine: Engine = Columnar,
        constraints: Scoring | None = None,
        frozen: Mask | None = None,
    ) -> None:
        self.program, self.engine, self.constraints = program, engine, constraints
        self.frozen = frozen
        self.tallies: dict[Rule, Tally] = defaultdict(Tally)
        self.fallbacks = 0

    def run(self, steps: Sequence[Step], shard: Shard) -> Shard:
        """The result of some steps, which is not checked for faults."""
        return result_of(self.changes(steps, shard), shard)[0]

    def changes(self, steps: Sequence[Step], shard: Shard) -> Iterator[Change]:
        """Run the steps, and give each change as it is made."""
        if self.frozen is None:
            return self._in_turn(steps, shard, np.ones(shard.graph_count, bool))
        active = ~self.frozen.take(origins(shard.sentences or shard))
        if shard.sentences:
            active = mask_of(documents_in(shard)[active], shard.graph_count)
        return self._in_turn(steps, shard, active)

    def scratch(self) -> "StepRunner":
        """A runner like this one, for a run that must not be counted."""
        return StepRunner(self.program, self.engine, self.constraints, self.frozen)

    def _in_turn(self, steps: Sequence[Step], shard: Shard, active: Mask) -> Iterator[Change]:
        change = None
        for step in steps:
            if change:
                shard = change.after
            for change in self._step(step, shard, padded(active, shard, True)):
                yield change

    def _step(self, step: Step, shard: Shard, active: Mask) -> Iterator[Change]:
        match step:
            case Rule():
                return self._rule(step, shard, active)
            case Choose():
                return self._choose(step, shard, active)
            case Once():
                return self._once(step, shard, active)
            case If():
                return self._if(step, shard, active)
            case Repeat():
                return self._repeat(step, shard, active)

    def _solver(self, shard: Shard) -> Solver:
        solver = self.engine(shard)
        if self.frozen is None or not shard.sentences:
            return solver
        return _Outside(solver, self.frozen.take(origins(shard.sentences))[shard.sentences.graph])

    def _occurrences(self, rule: Rule, solver: Solver, active: Mask) -> Occurrences:
        occurrences, skipped = find_occurrences(rule, solver, active)
        self.tallies[rule].skipped += len(skipped)
        return occurrences

    def _rule(self, rule: Rule, shard: Shard, active: Mask) -> Iterator[Change]:
        """Apply all the matches of a rule at once, but for those that lose a conflict."""
        occurrences = self._occurrences(rule, self._solver(shard), active)
        if len(occurrences):
            won, batch = winning(occurrences)
            self.tallies[rule].dropped += len(occurrences) - len(won)
            yield from self._counted(won, apply(batch))

    def _counted(self, occurrences: Occurrences, applied: Applied) -> Iterator[Change]:
        """The change that a rule has made, if it has made one, and was allowed to."""
        rule, whole = occurrences.rule, occurrences.matches.shard
        shard = whole.sentences or whole
        self.tallies[rule].applied += len(occurrences)
        for fault in applied.impossible:
            cause = f"after its earlier actions, rule {rule.name} cannot {fault.cause}"
            hint = f"in {shard.describe(int(fault.graphs.min()))}"
            graphs = origins(shard).take(fault.graphs)
            raise RewriteError(cause, rule.syntax.parts[0].place, hint, graphs)
        if len(applied.changed):
            yield Change(applied, [occurrences])

    def _choose(self, step: Choose, shard: Shard, active: Mask) -> Iterator[Change]:
        """Score the occurrences of the step's rules, and apply the best legal set."""
        if not step.rules:
            return
        if self.constraints is None:
            rule = step.rules[0]
            cause = f"rule {rule.name} is trained, and a rule file alone has no weights"
            raise RuleError(
                cause, rule.syntax.parts[0].place, "use learn, and then apply the model"
            )
        solver = self._solver(shard)
        matched = [self._occurrences(rule, solver, active) for rule in step.rules]
        found, scores = self.constraints.score(matched)
        choice = choose(shard, found, scores, self.program, self.engine)
        self.fallbacks += choice.fallbacks
        applied = [
            of_rule.rows(chosen) for of_rule, chosen in zip(found, choice.chosen, strict=True)
        ]
        for of_rule in applied:
            self.tallies[of_rule.rule].applied += len(of_rule)
        if len(choice.applied.changed):
            yield Change(choice.applied, applied)

    def _once(self, step: Once, shard: Shard, active: Mask) -> Iterator[Change]:
        """Let each graph take the first step that changes it: one match of a rule, or a block.

        Skipped matches are counted where nothing changes, so a loop counts those that it leaves.
        """
        unchanged, skipped = active.copy(), list[tuple[Rule, Ids]]()
        for inner in step.steps:
            if not unchanged.any():
                return
            waiting, change = padded(unchanged, shard, False), None
            if isinstance(inner, Rule):
                found, graphs = find_occurrences(inner, self._solver(shard), waiting)
                skipped.append((inner, graphs))
                changes = self._counted(*apply_firsts(found))
            else:
                changes = self._step(inner, shard, waiting)
            for change in changes:
                unchanged[change.graphs[change.graphs < len(unchanged)]] = False
                yield change
            shard = change.after if change else shard
        for rule, graphs in skipped:
            self.tallies[rule].skipped += int(unchanged.take(graphs).sum())

    def _if(self, step: If, shard: Shard, active: Mask) -> Iterator[Change]:
        """Run the test on the side, and then in each graph the branch that it calls for."""
        holds, change = self._holds(step.test, shard, active), None
        for change in self._in_turn(step.then, shard, holds):
            yield change
        shard = change.after if change else shard
        yield from self._in_turn(step.otherwise, shard, padded(active & ~holds, shard, False))

    def _holds(self, test: Sequence[Step], shard: Shard, active: Mask) -> Mask:
        """The graphs in which the steps do not fail or, if they split one, not in all its parts."""
        decisive = [place for place, step in enumerate(test, 1) if isinstance(step, Once | If)]
        after, going = self.scratch()._until_failure(
            test[: max(decisive, default=0)], shard, active
        )
        if after.graph_count == shard.graph_count:
            return going
        nodes = shard.nodes[going.take(after.graph.take(shard.nodes))]
        return mask_of(shard.graph.take(nodes), shard.graph_count)

    def _until_failure(
        self, steps: Sequence[Step], shard: Shard, active: Mask
    ) -> tuple[Shard, Mask]:
        """Run steps in each graph until one fails. The result, and the graphs in which none has."""
        for step in steps:
            if isinstance(step, If):
                holds = self._holds(step.test, shard, active)
                shard, going = self._until_failure(step.then, shard, holds)
                others = padded(active & ~holds, shard, False)
                shard, others = self._until_failure(step.otherwise, shard, others)
                active = padded(going, shard, False) | others
            else:
                shard, changed = result_of(self._in_turn([step], shard, active), shard)
                active = changed if isinstance(step, Once) else padded(active, shard, True)
        return shard, active

    def _repeat(self, step: Repeat, shard: Shard, active: Mask) -> Iterator[Change]:
        """Run the steps again and again in each graph, until a pass does not change it."""
        actions = (action for rule in rules_in([step]) for action in rule.actions)
        keeps_graphs = not any(isinstance(action, Split | Join) for action in actions)
        # Those who watch a model at work know the objects by their numbers in the whole shard.
        may_narrow = keeps_graphs and self.constraints is None
        probe = partial(self.scratch().run, [step]) if self.frozen is None else None
        loop = Loop(step, partial(self._in_turn, step.steps), may_narrow, probe)
        if keeps_graphs and (block := _one_by_one(step)):
            agenda = Agenda(block, shard.graph_count)
            loop = replace(
                loop, run_pass=partial(self._sweep, agenda), unfinished=agenda.unfinished
            )
        return loop.changes(shard, active)

    def _sweep(self, agenda: Agenda, shard: Shard, active: Mask) -> Iterator[Change]:
        """A pass of `one by one`, in which a graph goes on until an earlier rule is due again."""
        solver = self._solver(shard)
        for place, rule in enumerate(agenda.rules):
            for _ in range(TURNS):
                if not (due := active & agenda.due(place)).any():
                    break
                found, skipped = find_occurrences(rule, solver, due)
                self.tallies[rule].skipped += agenda.note_matches(place, due, found, skipped)
                for change in self._counted(*agenda.apply(place, found)):
                    solver = self._solver(change.after)
                    yield change


def _one_by_one(step: Repeat) -> tuple[Rule, ...]:
    """The rules of a `one by one` that holds nothing else. Any other `repeat` has none."""
    match step.steps:
        case [Once(steps)] if all(isinstance(inner, Rule) for inner in steps):
            return tuple(rules_in(steps))
    return ()
