"""A draft with its tests, as the text of a rule."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from logicgraph.language.core import Variable
from logicgraph.language.quoting import word
from logicgraph.learning.mining.notation import format_items, format_pattern, format_test
from logicgraph.learning.mining.patterns import fresh_variable, has_type
from logicgraph.learning.mining.sketches import ANY_LABEL, PatternEdge, PatternNode
from logicgraph.learning.plain.drafts import Draft
from logicgraph.learning.plain.features import Feature
from logicgraph.learning.plain.questions import FurtherChild, ObjectQuestion, Presence, Test
from logicgraph.learning.plain.scene import Scene

WIDTH = 96
INDENT = "    "
OF_WORDS = ("upos", "xpos", "lemma", "form")
"""The root has none of these, so a test of one says that a node is a word."""
OF_EVERY_WORD = ("upos", "form")
"""For these, `!=` says as much as `not`."""
STRING = r'"(?:\\.|[^"\\])*"'


def rule_text(name: str, conditions: Sequence[str], actions: str, comment: str = "") -> str:
    """A rule under its comment."""
    lines = [conditions[0]]
    for condition in conditions[1:]:
        if len(lines[-1]) + len(condition) + 2 * len(INDENT) > WIDTH:
            lines.append(condition)
        else:
            lines[-1] += f", {condition}"
    body = f",\n{INDENT}".join(_broken(line, r"(?<=\}) (?=or \{)") for line in lines)
    return f"{comment}rule {name}:\n{INDENT}{body}\n => {actions}.\n"


def _broken(line: str, spaces: str) -> str:
    """A line that is too long, broken at the spaces that a pattern finds outside strings."""
    if len(line) <= WIDTH:
        return line
    return re.sub(f"({STRING})|{spaces}", lambda found: found[1] or f"\n{INDENT}", line)


def in_block(keyword: str, text: str) -> str:
    indented = "\n".join(line and INDENT + line for line in text.split("\n"))
    return f"{keyword} {{\n{indented}}}\n"


@dataclass
class _Brackets:
    """The tests that were learned for one node or edge, and that stand in its brackets."""

    labels: list[str] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    present: set[str] = field(default_factory=set)
    """The attributes that they need."""
    lists_labels: bool = False
    """Whether one lists whole labels. These were seen at the pattern, and so pass its test."""

    def add(self, test: Test, question: ObjectQuestion, scene: Scene) -> None:
        name, values = question.attribute, question.values(scene, test)
        if test.is_negated and isinstance(question, Presence):
            self.items.append(f"!{word(name)}")
            return
        self.present.add(name)
        if name == "label" and not test.is_negated:
            self.labels.append(values)
            self.lists_labels |= question.name == "label"
        else:
            self.items.append(f"{word(name)}{'!=' if test.is_negated else '='}{values}")

    def text(self, condition: PatternNode | PatternEdge) -> str:
        """With the tests that the pattern has there, but for those that go without saying."""
        labels, implied = self.labels, []
        is_needless = self.lists_labels or (
            ANY_LABEL in condition.labels and "label" in self.present
        )
        if condition.labels and not is_needless:
            labels = [format_items(condition.labels, ()), *labels]
        if isinstance(condition, PatternEdge):
            implied.append(has_type("child"))
        elif labels:
            implied.append(has_type("phrase"))
        elif self.present.intersection(OF_WORDS):
            implied.append(has_type("word"))
        tests = [format_test(test) for test in condition.tests if test not in implied]
        # Only the first item can be a bare label.
        further = [f"label={values}" for values in labels[1:]]
        return ", ".join([*labels[:1], *further, *self.items, *tests])


def sides_of(draft: Draft, tests: Sequence[Test], scene: Scene) -> tuple[tuple[str, ...], str]:
    """The conditions and the actions. Tests of the pattern's objects stand in their brackets."""
    if draft.origin:
        return (draft.body, *_conditions(draft, tests, scene, {})), draft.actions
    edges = [c.variable for c in draft.pattern if isinstance(c, PatternEdge) and c.variable]
    brackets: dict[Variable, _Brackets] = defaultdict(_Brackets)
    outside, used = [], set(re.findall(r"\w+", draft.actions))
    for test in tests:
        if isinstance(question := test.question, ObjectQuestion) and _fits(test, question, edges):
            brackets[question.variable].add(test, question, scene)
        else:
            outside.append(test)
            used.update(question.variables if isinstance(question, Feature) else ())

    names, actions = {edge: edge for edge in edges if edge in used}, draft.actions
    if len(names) == 1 and "E" not in draft.rule.pattern.outputs:
        (edge,) = names  # the only edge that has a name needs no number
        names, actions = {edge: "E"}, _renamed(actions, edge, "E")
    actions = _broken(actions, r"(?<=,) (?=add |E\d*\.)")
    others = _conditions(draft, outside, scene, names)
    # `A < B` says all that `A << B` does.
    pattern = (c for c in _pattern(draft, brackets, names) if c.replace("<<", "<") not in others)
    return (*pattern, *others), actions


def _conditions(
    draft: Draft, tests: Sequence[Test], scene: Scene, edge_names: dict[Variable, Variable]
) -> list[str]:
    """Tests as conditions of their own, with the negated ones last."""
    conditions, taken = [], set(re.findall(r"\w+", draft.rule.syntax.written))
    has_several_children = sum(isinstance(test.question, FurtherChild) for test in tests) > 1
    for test in sorted(tests, key=lambda test: test.is_negated):
        question = test.question
        if isinstance(question, Feature):
            variables = tuple(edge_names.get(name, name) for name in question.variables)
            question = replace(question, variables=variables)
        spare = question.spare_letters and fresh_variable(question.spare_letters, taken)
        text = question.text(scene, test, spare)
        if spare:
            taken.add(spare)
            if test.is_negated:
                text = f"not {{ {text} }}"
            elif has_several_children and isinstance(question, FurtherChild):
                # Else the nodes of the other tests would have to differ from each of its matches.
                text = f"count {{ {text} }} > 0"
            conditions.append(text)
        elif isinstance(question, Feature) and test.is_negated:
            conditions += [f"not {call}" for call in question.calls(scene, test)]
        else:
            conditions.append(f"not {text}" if test.is_negated else text)
    return conditions


def _fits(test: Test, question: ObjectQuestion, edges: Sequence[Variable]) -> bool:
    """Whether a test can stand in brackets, where `!=` needs the attribute to be present."""
    is_present = question.variable in edges or question.attribute in OF_EVERY_WORD
    return is_present or not test.is_negated or isinstance(question, Presence)


def _renamed(actions: str, old: Variable, new: Variable) -> str:
    """
    >>> print(_renamed('E1.label = "E1:{E1.label}", delete E1', "E1", "E"))
    E.label = "E1:{E.label}", delete E
    """

    def replaced(found: re.Match[str]) -> str:
        return new if found[0] == old else re.sub(rf"(?<=[{{(]){old}(?=\.)", new, found[0])

    return re.sub(rf"{STRING}|(?<![=\[]){old}\b", replaced, actions)


def _pattern(
    draft: Draft, brackets: dict[Variable, _Brackets], edge_names: dict[Variable, Variable]
) -> Iterator[str]:
    """The conditions of the pattern. Each node has its tests where it is first named."""
    arrows = [condition for condition in draft.pattern if isinstance(condition, PatternEdge)]
    at_arrows = {end for edge in arrows for end in (edge.source, edge.target)}
    nodes = {c.variable: c for c in draft.pattern if isinstance(c, PatternNode)}
    named: set[Variable] = set()

    def node(variable: Variable) -> str:
        if variable in named:
            return variable
        named.add(variable)
        items = brackets.pop(variable, _Brackets()).text(nodes.get(variable, PatternNode(variable)))
        return f"{variable}[{items}]" if items or variable not in at_arrows else variable

    for condition in draft.pattern:
        if isinstance(condition, PatternEdge):
            variable = condition.variable or ""
            items = brackets.pop(variable, _Brackets()).text(condition)
            name = f"{edge_names[variable]}: " if variable in edge_names else ""
            arrow = f"-[{items}]->" if items else "->"
            yield f"{name}{node(condition.source)} {arrow} {node(condition.target)}"
        elif not isinstance(condition, PatternNode):
            yield format_pattern([condition])
        elif condition.variable not in at_arrows:
            yield node(condition.variable)
    yield from [node(variable) for variable in list(brackets)]
