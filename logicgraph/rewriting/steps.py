"""Runs the steps of a program on a shard."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logicgraph.engine.answers import GRAPH, Engine, Solver
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import LimitError, RewriteError, RuleError
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.edits import Applied, apply
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.rules import Choose, Declarations, Once, Repeat, Rule, Step
from logicgraph.report import Tally
from logicgraph.rewriting.choose import Occurrences, Scoring, choose
from logicgraph.rewriting.conflicts import claims_of, winners
from logicgraph.rewriting.endless import RepeatWatch, Verdict
from logicgraph.rewriting.firsts import apply_firsts, batch_of
from logicgraph.rewriting.proposals import readable
from logicgraph.rewriting.spelling import as_read

SUSPICIOUS_PASSES = 64


@dataclass(frozen=True)
class Change:
    """What one rule, or one `choose`, did to a shard."""

    applied: Applied
    occurrences: list[Occurrences]
    """The occurrences that were applied."""

    @property
    def after(self) -> Shard:
        return self.applied.shard

    @cached_property
    def graphs(self) -> Ids:
        shard = self.applied.shard
        return np.flatnonzero(mask_of(shard.graph.take(self.applied.changed), shard.graph_count))

    def rules_at(self, graph: int) -> list[Rule]:
        """The rules that were applied in a graph, or in the one that they split it from."""
        if graph not in self.graphs:
            return []
        if len(self.occurrences) == 1:
            return [self.occurrences[0].rule]
        return [of_rule.rule for of_rule in self.occurrences if graph in of_rule.matches[GRAPH]]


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


class StepRunner:
    """Runs steps on shards, and counts what each rule did.

    `constraints` scores the occurrences of trained rules. No match is applied or counted in the
    graphs that are `frozen`. A runner that has such a mask, even an empty one, sees a `repeat`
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
        last = deque(self.changes(steps, shard), maxlen=1)
        return last[0].after if last else shard

    def changes(self, steps: Sequence[Step], shard: Shard) -> Iterator[Change]:
        """Run the steps, and give each change as it is made."""
        if self.frozen is None:
            return self._in_turn(steps, shard, np.ones(shard.graph_count, bool))
        return self._in_turn(steps, shard, ~self.frozen.take(origins(shard)))

    def scratch(self) -> "StepRunner":
        """A runner like this one, for a run that must not be counted."""
        return StepRunner(self.program, self.engine, self.constraints, self.frozen)

    def _in_turn(self, steps: Sequence[Step], shard: Shard, active: Mask) -> Iterator[Change]:
        change = None
        for step in steps:
            if change:
                shard = change.after
            for change in self._step(step, shard, _widened(active, shard, True)):
                yield change

    def _step(self, step: Step, shard: Shard, active: Mask) -> Iterator[Change]:
        match step:
            case Rule():
                return self._rule(step, shard, active)
            case Choose():
                return self._choose(step, shard, active)
            case Once():
                return self._once(step, shard, active)
            case Repeat():
                return self._repeat(step, shard, active)

    def _occurrences(self, rule: Rule, solver: Solver, active: Mask) -> Occurrences:
        occurrences, skipped = find_occurrences(rule, solver, active)
        self.tallies[rule].skipped += len(skipped)
        return occurrences

    def _rule(self, rule: Rule, shard: Shard, active: Mask) -> Iterator[Change]:
        """Apply all the matches of a rule at once, but for those that lose a conflict."""
        occurrences = self._occurrences(rule, self.engine(shard), active)
        if len(occurrences):
            batch = batch_of(occurrences)
            won = winners(list(claims_of(batch)), np.arange(len(occurrences)))
            self.tallies[rule].dropped += int((~won).sum())
            yield from self._counted(occurrences.rows(won), apply(batch.only(won)))

    def _counted(self, occurrences: Occurrences, applied: Applied) -> Iterator[Change]:
        """The change that a rule has made, if it has made one, and was allowed to."""
        rule, shard = occurrences.rule, occurrences.matches.shard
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
        solver = self.engine(shard)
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
            waiting, change = _widened(unchanged, shard, False), None
            if isinstance(inner, Rule):
                found, graphs = find_occurrences(inner, self.engine(shard), waiting)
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

    def _repeat(self, step: Repeat, shard: Shard, active: Mask) -> Iterator[Change]:
        """Run the steps again and again in each graph, until a pass does not change it."""
        watch, start, verdicts = RepeatWatch(step, shard), shard, list[Verdict]()
        while active.any():
            changed, symbol_count, change = np.zeros_like(active), len(shard.symbols), None
            try:
                for change in self._in_turn(step.steps, shard, active):
                    changed = _widened(changed, change.applied.shard, True)
                    changed[change.graphs] = True
                    watch.note(change.occurrences[0].rule, change.applied.shard, change.graphs)
                    yield change
            except LimitError as error:
                if not watch.passes:
                    raise
                verdicts.append(watch.past_limit(shard, active, error.cause))
                break
            if not change:
                break
            shard, active = change.after, changed
            for verdict in watch.verdicts(shard, active):
                verdicts.append(verdict)
                active &= ~np.isin(origins(shard), verdict.sentences)
            if self.frozen is None:
                if verdicts:
                    break
                is_suspicious = (
                    watch.passes >= SUSPICIOUS_PASSES or len(shard.symbols) > symbol_count
                )
                if is_suspicious and watch.passes > 1 and watch.passes.bit_count() == 1:
                    self._probe(step, shard, int(active.argmax()))
        if verdicts:
            raise _endless(verdicts, watch, start)

    def _probe(self, step: Repeat, shard: Shard, graph: int) -> None:
        """See now whether a graph ever settles. A pass over it alone is cheap."""
        if shard.graph_count > 1:
            try:
                self.scratch().run([step], select(shard, np.array([graph])))
            except RewriteError as error:
                error.graphs = [int(origins(shard)[graph])] if error.graphs else []
                raise


def rule_names(rules: Sequence[Rule]) -> str:
    names = list(dict.fromkeys(rule.name for rule in rules))
    return ("rules " if len(names) > 1 else "rule ") + ", ".join(names)


def _widened(graphs: Mask, shard: Shard, value: bool) -> Mask:
    """A copy of a mask, with this value for the graphs that have been split off since."""
    return np.concatenate([graphs, np.full(shard.graph_count - len(graphs), value)])


def _endless(verdicts: Sequence[Verdict], watch: RepeatWatch, shard: Shard) -> RewriteError:
    """The error for all the sentences of a shard in which a repeat has been found not to end."""
    first = min(verdicts, key=lambda verdict: int(verdict.sentences.min()))
    sentence = int(first.sentences.min())
    rules = watch.rules_at(sentence)
    cause = f"the repeat of {rule_names(rules)} does not end: {first.sign}"
    graphs = np.concatenate([verdict.sentences for verdict in verdicts])
    return RewriteError(
        cause, rules[0].syntax.parts[0].place, f"in {shard.describe(sentence)}", graphs
    )
