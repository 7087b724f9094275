"""A draft with its tests, as the text of a rule."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from logicgraph.language.core import Variable
from logicgraph.learning.mining.notation import format_items, format_pattern
from logicgraph.learning.mining.patterns import fresh_variable
from logicgraph.learning.mining.sketches import Condition, PatternEdge, PatternNode
from logicgraph.learning.plain.drafts import Draft
from logicgraph.learning.plain.repertoire import FAMILY, OTHER, Presence, Scene, Test, Value, item

WIDTH = 96
INDENT = "    "
ALWAYS_THERE = ("label", FAMILY, "upos", "form")
"""For these, `!=` says as much as `not`."""
IS_WORD = "type=word"
IMPLIED = ("type=child", "type=phrase")
"""A bare arrow is one of the tree, and a node with a label is a phrase."""


def rule_text(name: str, draft: Draft, conditions: Sequence[str], comment: str = "") -> str:
    """The rule under its comment, inside its block if it has one."""
    actions = draft.actions
    body = _wrapped(conditions)
    if not draft.origin and len(edges := set(re.findall(r"\b(E\d+): ", body))) == 1:
        # The only edge that has a name needs no number. A quoted constant keeps its letters.
        numbered = rf"(?<![\w=|\"\[]){edges.pop()}(?=[.:,]|$)"
        body, actions = (re.sub(numbered, "E", side) for side in (body, actions))
    if len(actions) > WIDTH and not draft.origin:
        actions = re.sub(r", (?=add |E\d*\.label)", f",\n{INDENT}", actions)
    text = f"{comment}rule {name}:\n{INDENT}{body}\n => {actions}.\n"
    return f"{draft.block} {{\n{indented(text)}}}\n" if draft.block else text


def indented(text: str) -> str:
    return "\n".join(line and INDENT + line for line in text.split("\n"))


def _wrapped(conditions: Sequence[str]) -> str:
    lines = [conditions[0]]
    for condition in conditions[1:]:
        if len(lines[-1]) + len(condition) + 2 * len(INDENT) > WIDTH:
            lines.append(condition)
        else:
            lines[-1] += f", {condition}"
    return f",\n{INDENT}".join(lines)


def conditions_of(draft: Draft, tests: Sequence[Test], scene: Scene) -> list[str]:
    """The pattern, with the tests of its own nodes and edges in their brackets, and the rest."""
    items: dict[Variable, list[str]] = defaultdict(list)
    rest, taken = [], set(re.findall(r"\w+", draft.rule.syntax.written))
    edges = {c.variable for c in draft.pattern if isinstance(c, PatternEdge)}
    for test in tests:
        question = test.question
        values = "|".join(scene.spelled(question.name, test.values)) if question.name else ""
        if isinstance(question, Value | Presence) and not draft.origin:
            inline = _item(test, values, question.variable in edges)
            if inline is not None:
                items[question.variable].append(inline)
                continue
        text = question.text(scene.spelled("label", [test.key])[0] if test.key else "", values)
        is_compound = OTHER in text
        if is_compound:
            taken.add(other := fresh_variable("XYZW", taken))
            text = text.replace(OTHER, other)
        if test.is_negated:
            text = f"not {{ {text} }}" if is_compound else f"not {text}"
        rest.append(text)
    pattern = [draft.body] if draft.origin else _pattern(draft, items)
    return [*pattern, *sorted(rest, key=lambda text: text.startswith("not "))]


def _item(test: Test, values: str, is_of_edge: bool) -> str | None:
    """The test as it stands in the brackets of its object, if it can stand there."""
    question = test.question
    if isinstance(question, Presence):
        name = item(question.attribute, "*")
        return f"!{name.removesuffix('=*').replace('*', 'label')}" if test.is_negated else name
    if not test.is_negated:
        return item(question.name, values)
    if is_of_edge or question.name in ALWAYS_THERE[2:]:
        name = "label" if question.name == FAMILY else question.name
        return f"label!={values}" if name == "label" else item(name, values).replace("=", "!=", 1)
    return None


def _pattern(draft: Draft, added: dict[Variable, list[str]]) -> Iterator[str]:
    """Each node has its tests where it is first named, and an edge a name if an action uses it."""
    used = set(re.findall(r"\w+", draft.actions))
    arrows = [condition for condition in draft.pattern if isinstance(condition, PatternEdge)]
    at_arrows = {end for edge in arrows for end in (edge.source, edge.target)}
    nodes = {c.variable: c for c in draft.pattern if isinstance(c, PatternNode)}
    named: set[Variable] = set()

    def node(variable: Variable) -> str:
        if variable in named:
            return variable
        named.add(variable)
        items = _joined(nodes.get(variable), added.pop(variable, []))
        return f"{variable}[{items}]" if items or variable not in at_arrows else variable

    condition: Condition
    for condition in draft.pattern:
        if isinstance(condition, PatternEdge):
            variable = condition.variable or ""
            items = _joined(condition, added.pop(variable, []))
            name, arrow = f"{variable}: " * (variable in used), f"-[{items}]->" if items else "->"
            yield f"{name}{node(condition.source)} {arrow} {node(condition.target)}"
        elif not isinstance(condition, PatternNode):
            yield format_pattern([condition])
        elif condition.variable not in at_arrows:
            yield node(condition.variable)
    yield from [node(variable) for variable in list(added)]


def _joined(condition: PatternNode | PatternEdge | None, added: list[str]) -> str:
    """The items of a condition and further ones. Only the first can be a bare label."""
    labels = [text for text in added if not re.match(r'!|(\w[\w:@-]*|"[^"]*")!?=', text)]
    others = [text for text in added if text not in labels]
    own = replace(condition, labels=()) if condition else PatternNode("")
    if condition and (label := format_items(condition.labels, ())) and (label != "*" or not labels):
        labels.insert(0, label)
    tests = [format_items((), [test]) for test in own.tests]
    if isinstance(own, PatternEdge) or labels:
        tests = [test for test in tests if test not in IMPLIED]
    if isinstance(own, PatternNode) and any(
        re.match("(upos|xpos|lemma|form)!?=", t) for t in others
    ):
        tests = [test for test in tests if test != IS_WORD]  # the root has none of these
    return ", ".join([*labels[:1], *(f"label={text}" for text in labels[1:]), *others, *tests])
