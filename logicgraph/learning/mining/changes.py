"""Candidate rules that change an attribute of a common object (Jijkoun 5.4.1)."""

from collections.abc import Iterable, Iterator, Mapping

from logicgraph.language.core import Get, Variable
from logicgraph.language.rules import OPEN, Set
from logicgraph.learning.mining.mismatches import Mismatches
from logicgraph.learning.mining.patterns import PatternBuilder, any_edge, has_type
from logicgraph.learning.mining.respellings import respelling
from logicgraph.learning.mining.sketches import (
    ANY_LABEL,
    DEPENDENT,
    HEAD,
    AttributeTest,
    Candidates,
    Condition,
    Effect,
    HasValue,
    LabelTest,
    Lacks,
    PatternNode,
    Sketch,
)
from logicgraph.learning.mining.templates import FARTHEST, concatenation, templates


def changes(mismatches: Mismatches, generalise: bool) -> Iterator[Candidates]:
    """The pattern is the object with its old value, and the action sets the new one."""
    for item, name, weight in mismatches.changed_attributes():
        graph = int(mismatches.merge.left.graph[item])
        if generalise:
            yield Candidates(list(_general_sketches(mismatches, item, name)), weight, graph=graph)
        else:  # One rule changes all that differs on the object, and is met once for each of that.
            values = mismatches.new_values(item)
            builder = _builder(mismatches, item, values)
            actions = assignments(builder.variables[item], values)
            sketches = builder.sketches(actions, Effect(actions[0]))
            yield Candidates(sketches, weight / len(values), graph=graph)


def assignments(variable: Variable, values: Mapping[str, str | None]) -> tuple[Set, ...]:
    """The actions that give an object these values. None unsets."""
    return tuple(
        Set(variable, name, None if value is None else concatenation([value]))
        for name, value in values.items()
    )


def _general_sketches(mismatches: Mismatches, item: int, name: str) -> Iterator[Sketch]:
    partner = int(mismatches.merge.right_of[item])
    old, new = mismatches.left.value(item, name), mismatches.right.value(partner, name)
    builder = _builder(mismatches, item, [name])
    variable = builder.variables[item]

    is_tag = mismatches.right.is_tag(partner, name)
    respelled = list(_respellings(mismatches, item, name, new, is_tag)) if new else []
    yield from respelled
    if is_tag:
        # The constraint chooses the tag. Which tags it can choose from depends on the pattern.
        action = Set(variable, name, OPEN if new else None)
        for pattern in builder.patterns():
            yield Sketch(pattern, (action,), Effect(action, pattern if new else ()))
        return

    keep_rule = _keep_value(builder, item, name) if old is not None else None
    (action,) = assignments(variable, {name: new})
    yield from builder.sketches((action,), Effect(action), keep_rule=keep_rule)
    if new and not respelled:
        for template in templates(builder, name, new, FARTHEST):
            action = Set(variable, name, template.value)
            labels: dict[int, list[LabelTest | None]] = {
                edge: [ANY_LABEL] for edge in template.edges_read
            }
            labels[item] = [mismatches.left.label(item), ANY_LABEL]
            yield from template.builder.sketches((action,), Effect(action), labels, keep_rule)


def _respellings(
    mismatches: Mismatches, item: int, name: str, new: str, is_tag: bool
) -> Iterator[Sketch]:
    """Rules that make the value of the word's form or of the old value, whatever those are."""
    left = mismatches.left
    form, old = left.value(item, "form"), left.value(item, name)
    if left.type(item) != "word" or form is None:
        return
    sources = {"form": form}
    if old and not is_tag and (old.lower() != form.lower() or new.lower() == old.lower()):
        sources[name] = old
    for source_name, text in sources.items():
        if change := respelling(text, new, is_form=source_name == "form"):
            builder, source = PatternBuilder(left, {item: "X"}), Get("X", source_name)
            tests = mismatches.permissions.required_tests(item, name) + change.tests(source)
            builder.tests[item] = tests if old else tuple(dict.fromkeys([*tests, Lacks(name)]))
            action = Set("X", name, change.of(source))
            keep_rule = _keep_value(builder, item, name) if old else None
            yield from builder.sketches((action,), Effect(action), keep_rule=keep_rule)


def _builder(mismatches: Mismatches, item: int, names: Iterable[str]) -> PatternBuilder:
    """The node, or the edge with its ends, tested for the values that are to be changed."""
    left = mismatches.left
    if left.is_edge(item):
        ends = {left.source[item]: HEAD, left.target[item]: DEPENDENT}
        builder = PatternBuilder(left, ends, [item])
    else:
        builder = PatternBuilder(left, {item: "X"})
    tests: list[AttributeTest] = []
    for name in names:
        tests += mismatches.permissions.required_tests(item, name)
        if name != "label":  # the builder tests the label anyway
            old = left.value(item, name)
            tests.append(Lacks(name) if old is None else HasValue(name, (old,)))
    builder.tests[item] = tuple(dict.fromkeys(tests))
    return builder


def _keep_value(builder: PatternBuilder, item: int, name: str) -> Sketch:
    """The keep rule that sets the attribute to what it is, at any object of this type."""
    variable, item_type = builder.variables[item], builder.left.type(item)
    condition: Condition = PatternNode(variable, tests=(has_type(item_type),))
    if builder.left.is_edge(item):
        condition = any_edge(item_type)
    action = Set(variable, name, Get(variable, name))
    return Sketch((condition,), (action,), Effect(f"keep {name}"), is_keep_rule=True)
