"""Counts how often the gold has the very edit that a rule shows.

The labels that train a constraint will not do for that. They are of occurrences, several of which
may make one edit. And they ask of a mined rule only that it add something in the right place, since
a later step sets the values.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.engine.answers import GRAPH
from logicgraph.graph.arrays import Ids, Mask, distinct_rows
from logicgraph.graph.shard import EDGE, NODE
from logicgraph.language import rules
from logicgraph.language.rules import CONFIDENCE, OPEN, AddEdge, AddNode
from logicgraph.learning.examples import has_place, labels
from logicgraph.learning.model.records import (
    NO_VALUE,
    Provisional,
    RuleStatistics,
    nodes_of,
    outline_of,
)
from logicgraph.rewriting.choose import Occurrences

EXAMPLE_MARGIN = 3
"""Words shown on either side of the occurrence."""
EXAMPLES_TRIED = 20


def record(
    merge: Merge, found: Occurrences, positive: Mask, applied: Occurrences, placed: Mask
) -> RuleStatistics:
    """The statistics of a rule, from all its occurrences and those that were applied.

    `positive` and `placed` mark, in the one and the other, those that training takes to be right.
    """
    examples = found.rows(positive)
    examples = examples.rows(_distinct_edits(examples))
    wanted = _wanted(merge, examples)
    once = _distinct_edits(applied)
    applied, placed = applied.rows(once), placed[once]
    written = applied.matches[OPEN] if OPEN in found.rule.blanks else np.ones(len(applied), int)
    is_correct = _wanted(merge, applied) == written

    values, is_typical, is_shown = {}, wanted > 0, is_correct
    if OPEN in found.rule.blanks and is_typical.any():
        values = _counted(merge, wanted[wanted > 0])
        commonest = merge.left.symbols.find(next(iter(values)))
        is_typical, is_shown = wanted == commonest, is_correct & (written == commonest)
    shown = applied.rows(is_shown) if is_shown.any() else examples.rows(is_typical)

    provisional = None
    if not wanted.all():
        gold_values = dict(_provisional_values(merge, examples, wanted > 0))
        provisional = Provisional(len(examples), int((placed | is_correct).sum()), gold_values)
    return RuleStatistics(
        count=int(np.count_nonzero(wanted)),
        applied=len(applied),
        correct=int(is_correct.sum()),
        example=_example(shown) if len(shown) else "",
        nodes=nodes_of(found.rule),
        outline=outline_of(found.rule),
        occurrences=len(found),
        values=values,
        provisional=provisional,
    )


def _wanted(merge: Merge, occurrences: Occurrences) -> Ids:
    """`Labels.wanted`, where every value that the rule shows must be the gold's."""
    return labels(merge, occurrences, exact=True).wanted if len(occurrences) else np.zeros(0, int)


def _distinct_edits(occurrences: Occurrences) -> Ids:
    """The first row of each edit, which is known by the objects and values of its actions."""
    matches, rule = occurrences.matches, occurrences.rule
    if not len(matches):
        return np.zeros(0, int)
    unknown = {CONFIDENCE, OPEN}.intersection(rule.blanks) - ({OPEN} & matches.columns.keys())
    columns = [matches[GRAPH]]
    for action in rule.actions:
        if not isinstance(action, AddNode) or has_place(action):
            columns += [matches[name] for name in rules.objects(action) if name in matches.columns]
        values = (value for value in rules.expressions(action) if not rules.reads(value, *unknown))
        columns += map(matches.values.of, values)
    return np.sort(distinct_rows(columns))


def _provisional_values(
    merge: Merge, examples: Occurrences, is_right: Mask
) -> Iterator[tuple[str, dict[str, int]]]:
    """Each attribute of a new node or edge that the gold has otherwise, with the gold's values."""
    rule = examples.rule
    additions = [action for action in rule.actions if isinstance(action, AddNode | AddEdge)]
    for action in additions:
        for name, value in action.attributes.items():
            if name == "type" or rules.reads(value, *rule.blanks):
                continue
            shown = examples.matches.values.of(value)
            gold = np.where(is_right, shown, _gold_values(merge, examples, action, name))
            if (gold != shown).any():
                owner = f" of {_name_of(action)}" if len(additions) > 1 else ""
                yield name + owner, _counted(merge, gold)


def _gold_values(merge: Merge, examples: Occurrences, asked: AddNode | AddEdge, name: str) -> Ids:
    """One attribute of what the gold has in the place of an addition: the rule asks with a `?`."""

    def asking(action: rules.Action) -> rules.Action:
        if not isinstance(action, AddNode | AddEdge):
            return action
        given = {key: value for key, value in action.attributes.items() if value != OPEN}
        return replace(action, attributes=given | {name: OPEN} if action is asked else given)

    rule = replace(examples.rule, actions=tuple(map(asking, examples.rule.actions)))
    return labels(merge, replace(examples, rule=rule), exact=False).wanted


def _name_of(action: AddNode | AddEdge) -> str:
    return action.node if isinstance(action, AddNode) else f"{action.source} -> {action.target}"


def _counted(merge: Merge, symbols: Ids) -> dict[str, int]:
    """How often each value occurs: the most frequent first, and then in alphabetical order."""
    counts = Counter(merge.left.symbols.decode(symbols).fill_null(NO_VALUE))
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _example(occurrences: Occurrences) -> str:
    """The words around the most compact of the first occurrences, those matched as `[H word]`."""
    matches = occurrences.matches.rows(np.arange(min(len(occurrences), EXAMPLES_TRIED)))
    shard, objects = matches.shard, occurrences.rule.pattern.objects

    def of_kind(kind: int) -> dict[str, Ids]:
        named = (name for name in objects if not name.startswith("_"))
        return {name: matches[name] for name in named if (shard.kind[matches[name]] == kind).all()}

    nodes = of_kind(NODE) or {name: shard.target[edges] for name, edges in of_kind(EDGE).items()}
    if not nodes:
        return shard.text(int(matches[GRAPH][0]))
    ranks = {name: shard.order.rank(column) for name, column in nodes.items()}
    widths = np.ptp(list(ranks.values()), axis=0)
    row = int(widths.argmin())
    names = {int(rank[row]): name for name, rank in ranks.items()}
    start, stop = shard.order.bounds[matches[GRAPH][row] :][:2]
    shown = range(
        max(start, min(names) - EXAMPLE_MARGIN), min(stop, max(names) + EXAMPLE_MARGIN + 1)
    )
    columns = (shard.strings(name, shard.nodes[shown]) for name in ("form", "label", "type"))
    words = []
    for rank, form, label, kind in zip(shown, *columns, strict=True):
        if rank in names:
            words.append(f"[{names[rank]} {form or f'({label or kind})'}]")
        else:
            words.append(form or "")
    return " ".join(" ".join(words).split())
