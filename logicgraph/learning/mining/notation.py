"""The one place where a sketch becomes rule text, and from that a rule that an engine can run."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from logicgraph.language import rules
from logicgraph.language.core import Constant, Query
from logicgraph.language.printing import Printer
from logicgraph.language.program import Program, compile_program
from logicgraph.language.quoting import word
from logicgraph.language.rules import Rule, rules_in
from logicgraph.language.syntax import Source
from logicgraph.learning.mining.sketches import (
    BLANK,
    AnyNode,
    AttributeTest,
    ComesBefore,
    Condition,
    Conditions,
    Dominates,
    Family,
    HasValue,
    LabelTest,
    Lacks,
    MinedAction,
    Negation,
    NewAttributes,
    NewEdge,
    NewNode,
    PatternEdge,
    PatternNode,
    Sketch,
    TaskTest,
)

SHOWN_BLANK = Constant("____")


def format_rule(sketch: Sketch, name: str, scorer: str | None = None) -> str:
    """A trained rule as it stands in a model's `rules.lg`."""
    left, right = format_sides(sketch)
    by = f" by {scorer}" if scorer else ""
    return f"rule {name} trained{by}:\n    {left}\n => {right}.\n"


def format_sides(sketch: Sketch) -> tuple[str, str]:
    """The left and the right side. An edge keeps its name only if the right side has that word."""
    right = format_actions(sketch.actions)
    words = set(re.findall(r"\w+", right))
    pattern = [
        replace(condition, variable=None)
        if isinstance(condition, PatternEdge) and condition.variable not in words
        else condition
        for condition in sketch.pattern
    ]
    return format_pattern(pattern), right


def format_pattern(pattern: Iterable[Condition]) -> str:
    """The conditions as the body of a rule or a query.

    >>> format_pattern([PatternEdge("H", "D", (Family("obl", ":"),)), PatternNode("D", ("a b",))])
    'H -[obl:*]-> D, D["a b"]'
    """
    return ", ".join(map(_format_condition, pattern))


def _format_condition(condition: Condition) -> str:
    match condition:
        case PatternNode(variable, labels, tests):
            return f"{variable}[{format_items(labels, tests)}]"
        case PatternEdge(source, target, labels, tests, variable):
            name = f"{variable}: " if variable else ""
            arrow = f"-[{format_items(labels, tests)}]->" if labels or tests else "->"
            return f"{name}{source} {arrow} {target}"
        case AnyNode(variable):
            return f"node({variable})"
        case Dominates(upper, lower):
            return f"{upper} ->> {lower}"
        case ComesBefore(first, second):
            return f"{first} << {second}"
        case Negation(conditions):
            body = format_pattern(conditions)
            return f"not {body}" if len(conditions) == 1 else f"not {{ {body} }}"


def format_items(labels: Sequence[LabelTest], tests: Sequence[AttributeTest]) -> str:
    label = ["|".join(sorted(map(_format_label, labels)))] if labels else []
    return ", ".join([*label, *map(format_test, tests)])


def _format_label(label: LabelTest) -> str:
    if isinstance(label, Family):
        return f"{word(label.stem)}{label.separator}*"
    return word(label) if isinstance(label, str) else "*"


def format_test(test: AttributeTest) -> str:
    match test:
        case HasValue(name, values):
            return f"{word(name)}={'|'.join(map(word, values))}"
        case Lacks(name):
            return f"!{word(name)}"
        case TaskTest(written):
            return written


def format_actions(actions: Iterable[MinedAction]) -> str:
    return ", ".join(map(_format_action, actions))


def _format_action(action: MinedAction) -> str:
    printed: rules.Action
    match action:
        case NewNode(variable, attributes, position, anchor):
            after, inside = position != "before", position == "last in"
            printed = rules.AddNode(variable, _with_blanks_shown(attributes), anchor, after, inside)
        case NewEdge(source, target, attributes):
            printed = rules.AddEdge(source, target, _with_blanks_shown(attributes))
        case _:
            printed = action
    return Printer().action(printed)


def _with_blanks_shown(attributes: NewAttributes) -> rules.Attributes:
    return {name: SHOWN_BLANK if value is BLANK else value for name, value in attributes}


def length(sketch: Sketch) -> int:
    """How long a sketch is when all its parts are written out, as Python writes them.

    Of equally useful rules, selection takes the shortest. So this measure decides which rules a
    model has, and in what order: any change to it changes the models that are learned.
    """
    change, pattern = sketch.effect.change, tuple(map(_format_condition, sketch.pattern))
    effect = change if isinstance(change, str) else _format_action(change)
    if sketch.effect.pattern:
        effect += f" at {tuple(map(_format_condition, sketch.effect.pattern))}"
    actions = tuple(map(_format_action, sketch.actions))
    return len(repr((pattern, actions, effect, sketch.is_narrow)))


def compile_rules(text: str) -> list[Rule]:
    return rules_in(compile_program(Source("<learned>", text)).steps)


def compile_sketch(sketch: Sketch) -> Rule:
    """A rule that has all the sketch's variables, those of edges included."""
    left, right = format_pattern(sketch.pattern), format_actions(sketch.actions)
    (rule,) = compile_rules(f"rule sketch trained: {left} => {right}.")
    return rule


def compile_pattern(pattern: Conditions) -> Query:
    return Program().query(format_pattern(pattern))
