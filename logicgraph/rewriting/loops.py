"""Runs the passes of a `repeat`, on ever fewer graphs, until they have settled or never will."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from logicgraph.errors import LimitError, RewriteError
from logicgraph.graph.arrays import Mask
from logicgraph.graph.documents import sentences_in
from logicgraph.graph.narrowing import Narrowing
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import GONE, Shard
from logicgraph.graph.slicing import select
from logicgraph.language.rules import Repeat
from logicgraph.rewriting.change import Change, rule_names
from logicgraph.rewriting.endless import RepeatWatch, Verdict

Pass: TypeAlias = Callable[[Shard, Mask], Iterator[Change]]
"""Runs the steps of a loop once, in some graphs of a shard."""

NARROW_SHARE, FEW_OBJECTS = 0.65, 2000
"""A shard is narrowed if no more than this share of its objects is needed, unless it is small."""
MANY_PASSES = 64


@dataclass(frozen=True)
class Loop:
    """A `repeat`, and how to run it."""

    step: Repeat
    run_pass: Pass
    may_narrow: bool
    probe: Callable[[Shard], object] | None
    """Runs the whole loop on a shard of one graph, where it is cheap to see that it does not end.

    Without it, the loop goes on until it knows all the graphs in which it does not.
    """
    unfinished: Callable[[], Mask] | None = None
    """The graphs that may need another pass, if more is known than that the last changed them."""

    def changes(self, shard: Shard, active: Mask) -> Iterator[Change]:
        """Make passes over each active graph, until one does not change it."""
        start, watch = shard, RepeatWatch(self.step, shard)
        narrowings: tuple[Narrowing, ...] = ()
        verdicts: list[Verdict] = []
        while active.any():
            if self.may_narrow and _is_mostly_idle(shard, active):
                narrowings = (Narrowing(shard, active), *narrowings)
                shard = narrowings[0].part
            changed, symbol_count, change = np.zeros_like(active), len(shard.symbols), None
            try:
                for change in self.run_pass(shard, active):
                    changed = change.added_to(changed)
                    watch.note(change)
                    yield replace(change, narrowings=change.narrowings + narrowings)
            except LimitError as error:
                if not watch.passes:
                    raise
                verdicts.append(watch.past_limit(shard, active, error.cause))
                break
            if not change:
                break
            shard, active = change.after, changed
            if self.unfinished:
                active &= self.unfinished()
            for verdict in watch.verdicts(shard, active):
                verdicts.append(verdict)
                active &= ~np.isin(origins(shard), verdict.sentences)
            if verdicts and self.probe:
                break
            # New values in pass after pass could fill the memory before any other sign shows.
            is_suspect = len(shard.symbols) > symbol_count or watch.passes >= MANY_PASSES
            if (
                is_suspect and active.any() and watch.passes > 1 and watch.passes.bit_count() == 1
            ):  # 2, 4, 8, …
                self._try_alone(shard, int(active.argmax()))
        if verdicts:
            raise _endless(verdicts, watch, start)

    def _try_alone(self, shard: Shard, graph: int) -> None:
        if self.probe and shard.graph_count > 1:
            try:
                self.probe(select(shard, np.array([graph])))
            except RewriteError as error:
                error.graphs = sentences_in(
                    shard, np.array([graph] if error.graphs else [], int)
                ).tolist()
                raise


def _is_mostly_idle(shard: Shard, active: Mask) -> bool:
    if shard.size <= FEW_OBJECTS or shard.graph_count == 1:
        return False
    needed = np.count_nonzero(active.take(shard.graph) & (shard.kind != GONE))
    return bool(needed <= NARROW_SHARE * shard.size)


def _endless(verdicts: Sequence[Verdict], watch: RepeatWatch, shard: Shard) -> RewriteError:
    """The error for all the sentences of a shard in which a repeat has been found not to end."""
    first = min(verdicts, key=lambda verdict: int(verdict.sentences.min()))
    sentence = int(first.sentences.min())
    rules = watch.rules_at(sentence)
    cause = f"the repeat of {rule_names(rules)} does not end: {first.sign}"
    graphs = np.concatenate([verdict.sentences for verdict in verdicts])
    graphs = sentences_in(shard, graphs) if shard.sentences else graphs
    hint = f"in {shard.describe(sentence)}"
    return RewriteError(cause, rules[0].syntax.parts[0].place, hint, graphs)
