"""Rules that have a pattern and actions, and as yet no tests."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import ModelError
from logicgraph.graph.arrays import Ids
from logicgraph.graph.symbols import Symbols
from logicgraph.language import core
from logicgraph.language.core import Predicate
from logicgraph.language.program import Program, compile_program
from logicgraph.language.quoting import literal, template
from logicgraph.language.rules import OPEN, Remove, Rule, Set, rules_in
from logicgraph.language.strata import called
from logicgraph.language.syntax import Source
from logicgraph.learning.examples import labels
from logicgraph.learning.mining.notation import format_actions, format_pattern
from logicgraph.learning.mining.patterns import has_type
from logicgraph.learning.mining.sketches import (
    ANY_LABEL,
    Conditions,
    HasValue,
    Negation,
    NewEdge,
    NewNode,
    PatternEdge,
    PatternNode,
    Sketch,
)
from logicgraph.rewriting.steps import find_occurrences

Block = Literal["", "repeat", "one by one"]
LEAST_EXAMPLES = 2
"""A word or a new label that occurs less often is not learned."""


class Focus(NamedTuple):
    """The attribute that says what a rule edits, which is always tested, and any likely values."""

    variable: core.Variable
    name: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Draft:
    """A rule before it has tests."""

    pattern: Conditions
    actions: str
    focus: Focus | None = None
    block: Block = ""
    """What the rule stands in, if its matches feed or exclude each other."""
    origin: Rule | None = None
    """The trained rule of the task that it stands for, whose body then is the pattern."""

    @property
    def body(self) -> str:
        """The conditions of its `origin`, as they are written."""
        return self.origin.syntax.parts[2].written if self.origin else ""

    @property
    def calls(self) -> list[Predicate]:
        """The predicates of the task that the pattern calls."""
        return list(called(self.origin.pattern.body)) if self.origin else []

    @cached_property
    def rule(self) -> Rule:
        """A rule that names every edge of the pattern, and matches the values in focus."""
        pattern = self.pattern
        if (focus := self.focus) and focus.values:
            has_value = HasValue(focus.name, focus.values)
            pattern = (*pattern, PatternNode(focus.variable, tests=(has_value,)))
        body = self.body or format_pattern(_on_edges(pattern))
        return rules_in(compiled(f"rule draft: {body} => {self.actions}.", self.calls).steps)[0]

    @property
    def removes(self) -> bool:
        """Whether it begins by deleting an object or by unsetting an attribute."""
        first = self.rule.actions[0]
        return isinstance(first, Remove) or (isinstance(first, Set) and first.value is None)

    @property
    def unlabelled_edges(self) -> list[core.Variable]:
        """The edges for which the pattern takes any label."""
        edges = (condition for condition in self.pattern if isinstance(condition, PatternEdge))
        return [edge.variable for edge in edges if edge.variable and {*edge.labels} <= {ANY_LABEL}]


def compiled(text: str, predicates: Iterable[Predicate]) -> Program:
    """A text that may call these predicates."""
    scope = {(predicate.name, len(predicate.sorts)): predicate for predicate in predicates}
    return compile_program(Source("<learned>", text), Program(predicates=scope))


def _on_edges(pattern: Conditions) -> Conditions:
    """The pattern in which a test of an edge's variable stands in its arrow."""
    edges = {edge.variable: edge for edge in pattern if isinstance(edge, PatternEdge)}
    tests = {c.variable: c for c in pattern if isinstance(c, PatternNode) and c.variable in edges}
    return tuple(
        replace(condition, tests=(*condition.tests, *tests[condition.variable].tests))
        if isinstance(condition, PatternEdge) and condition.variable in tests
        else condition
        for condition in pattern
        if condition not in tests.values()
    )


def mined(sketches: Iterable[Sketch], merge: Merge, task: Program, keeps_tree: bool) -> list[Draft]:
    """The drafts of some sketches. Those that differ only in the value to replace are one."""
    old_values: dict[tuple[Draft, str, str], list[str]] = defaultdict(list)
    drafts = []
    for sketch in sketches:
        if keeps_tree and _may_break_the_tree(sketch):
            continue
        pattern, focus = _without_old_value(sketch)
        whole = _within_groups(Draft(sketch.pattern, format_actions(sketch.actions)), sketch, task)
        is_open = any(isinstance(action, Set) and action.value == OPEN for action in sketch.actions)
        for draft in _closed(whole, merge) if is_open else [whole]:
            if focus:
                general = replace(draft, pattern=pattern)
                old_values[general, focus.variable, focus.name] += focus.values
            else:
                drafts.append(draft)
    return drafts + [
        replace(draft, focus=Focus(variable, name, tuple(sorted(set(values)))))
        for (draft, variable, name), values in old_values.items()
    ]


def written(rule: Rule, merge: Merge) -> list[Draft]:
    """The drafts of a trained rule of the task: one for each value, if it leaves one open."""
    if set(rule.blanks) - {OPEN}:
        cause = f"rule {rule.name} reads Confidence, which a plain rule does not have"
        raise ModelError(cause, rule.syntax.parts[0].place)
    draft = Draft((), rule.syntax.parts[3].written, origin=rule)
    return list(_closed(draft, merge)) if rule.blanks else [draft]


def _closed(draft: Draft, merge: Merge) -> Iterator[Draft]:
    """A draft for each value that the gold often has in the place of the `?`."""
    body = draft.body or format_pattern(draft.pattern)
    text, symbols = f"rule draft trained: {body} => {draft.actions}.", merge.left.symbols
    (rule,) = compiled(text, draft.calls).trained_rules
    wanted = labels(merge, find_occurrences(rule, Columnar(merge.left))[0], exact=True).wanted
    for value in sorted(symbols.strings(frequent(wanted, symbols))):
        yield replace(draft, actions=_filled(draft.actions, template(literal(value))))


def _filled(actions: str, value: str) -> str:
    """The actions with a value for the `?` that stands in no string."""
    return re.sub(r'"(?:\\.|[^"\\])*"|\?', lambda m: value if m[0] == "?" else m[0], actions)


def frequent(values: Ids, symbols: Symbols, least: int = LEAST_EXAMPLES) -> Ids:
    """The values that occur often enough, the most frequent first and then by the alphabet."""
    distinct, counts = np.unique(values[values > 0], return_counts=True)
    order = np.lexsort([symbols.alphabetical(distinct), -counts])
    return distinct[order[counts[order] >= least]]


def _without_old_value(sketch: Sketch) -> tuple[Conditions, Focus | None]:
    """The pattern of a change without its test of the value that is replaced, and that test."""
    action = sketch.actions[0]
    if not isinstance(action, Set):
        return sketch.pattern, None
    for place, old in enumerate(sketch.pattern):
        if isinstance(old, PatternNode | PatternEdge) and old.variable == action.object:
            tests = [t for t in old.tests if isinstance(t, HasValue) and t.name == action.name]
            if tests:
                values = tests[0].values
                new = replace(old, tests=tuple(test for test in old.tests if test != tests[0]))
            elif action.name == "label" and old.labels and isinstance(old.labels[0], str):
                values, new = (old.labels[0],), replace(old, labels=())
            elif isinstance(old, PatternEdge) and ANY_LABEL in old.labels:
                return sketch.pattern, Focus(action.object, "label", ())
            else:
                break
            pattern = (*sketch.pattern[:place], new, *sketch.pattern[place + 1 :])
            return pattern, Focus(action.object, action.name, values)
    return sketch.pattern, None


def _may_break_the_tree(sketch: Sketch) -> bool:
    """Whether it could leave a word with no head or with two. Those of `moves` cannot."""
    new_nodes = {action.variable for action in sketch.actions if isinstance(action, NewNode)}
    typed = {
        condition.variable
        for condition in sketch.pattern
        if isinstance(condition, PatternNode | PatternEdge)
        for test in condition.tests
        if isinstance(test, HasValue) and test.name == "type"
        if not {"dep", "word"} & set(test.values)
    }
    return any(
        (isinstance(action, Remove) and action.object not in typed)
        or (
            isinstance(action, NewEdge)
            and _type(action) == "dep"
            and action.target not in new_nodes
        )
        for action in sketch.actions
    )


def _type(edge: NewEdge) -> str:
    value = dict(edge.attributes).get("type")
    return value.text if isinstance(value, core.Constant) else "dep"


def _within_groups(draft: Draft, sketch: Sketch, task: Program) -> Draft:
    """If the task allows a node one edge of a type, the draft gives none to a node that has one."""
    new = sketch.actions[0]
    if not isinstance(new, NewEdge):
        return draft
    tests = (has_type(_type(new)),)
    for group in task.groups:
        member, *keys = group.query.outputs
        for edge in (atom for atom in group.query.body if isinstance(atom, core.Edge)):
            is_limited = keys in ([edge.source], [edge.target])
            if edge.edge == member and _type(new) in edge.types and is_limited:
                ends = (new.source, "_") if keys == [edge.source] else ("_", new.target)
                implied = Negation((PatternEdge(new.source, new.target, tests=tests),))
                pattern = [condition for condition in draft.pattern if condition != implied]
                pattern.append(Negation((PatternEdge(*ends, tests=tests),)))
                return replace(draft, pattern=tuple(pattern), block="one by one")
    return draft
