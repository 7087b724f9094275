"""Refuses a learned rule that was renamed, or whose nodes were: weights belong to the names."""

import re
from collections.abc import Iterator, Mapping, Sequence

from logicgraph.errors import ModelError
from logicgraph.language.core import Edge
from logicgraph.language.rules import AddEdge, Remove, Rule, Set
from logicgraph.learning.encoding.table import SHAPE, ContextFamily
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.model.records import RuleStatistics, nodes_of, outline_of

MARKED = re.compile(r"(?<!\S)\[([A-Z]\w*) \S*\](?!\S)")
"""A node in a rule's example, which is all that formats 1 and 2 tell of its variables."""
EDITED_ENDS = "H", "D"
"""A mined rule that has both of these nodes edits no edge but that from one to the other."""


def check_names(
    rules: Sequence[Rule], records: Mapping[str, RuleStatistics], scorers: Mapping[str, Constraint]
) -> None:
    """Raise an error unless the rules have the names under which their weights were learned.

    A new name is that of an added rule only if no learned one is missing.
    """
    names = {rule.name for rule in rules}
    for rule in rules:
        if rule.name in records or not records.keys() <= names:
            _check_rule(rule, records)
        if rule.name in records and records[rule.name].outline != outline_of(rule):
            _check_remark(rule, {name: records[name] for name in records if name in names})
            _check_edited_edge(rule, records[rule.name])
            _check_shape(rule, records[rule.name], scorers[str(rule.scorer)])


def _check_rule(rule: Rule, records: Mapping[str, RuleStatistics]) -> None:
    place, own = rule.syntax.parts[0].place, records.get(rule.name)
    nodes, outline = nodes_of(rule), outline_of(rule)
    twins = [name for name, record in records.items() if record.outline == outline]
    if own is None or (twins and rule.name not in twins):
        hint = f"name it {twins[0]} again" if twins else "give it the name that it was learned with"
        raise ModelError(f"the model has no weights for this rule as {rule.name}", place, hint)
    learned = _learned_nodes(own)
    is_replaced = set(learned) - set(nodes) and set(nodes) - set(learned)
    if is_replaced or (twins and nodes != learned):
        raise _renamed_nodes(rule, learned)


def _learned_nodes(record: RuleStatistics) -> tuple[str, ...]:
    return record.nodes if record.outline else tuple(MARKED.findall(record.example))


def _check_remark(rule: Rule, records: Mapping[str, RuleStatistics]) -> None:
    """The comment above a rule must not be that of another rule of the file."""
    place = rule.syntax.parts[0].place
    above = "".join(rule.syntax.source.text.split("\n")[place.line - 2 : place.line - 1]).strip()
    owners = [name for name, record in records.items() if above == f"% {record.remark}".strip()]
    if owners and rule.name not in owners:
        cause = f"rule {rule.name} stands under the comment of {owners[0]}"
        hint = f"name it {owners[0]} again or, if it was not renamed, delete the comment"
        raise ModelError(cause, place, hint)


def _check_edited_edge(rule: Rule, record: RuleStatistics) -> None:
    learned = set(_learned_nodes(record))
    if not set(EDITED_ENDS) <= learned & set(nodes_of(rule)):
        return
    edited = list(_edited_edges(rule))
    if edited and EDITED_ENDS not in edited and learned.issuperset(edited[0]):
        cause = f"rule {rule.name} has weights for an edit of {' -> '.join(EDITED_ENDS)}"
        cause += f", and now edits {' -> '.join(edited[0])}"
        hint = "if variables were swapped, rename them back; another edit needs a rule of its own"
        raise ModelError(cause, rule.syntax.parts[0].place, hint)


def _edited_edges(rule: Rule) -> Iterator[tuple[str, str]]:
    ends = {edge.edge: (edge.source, edge.target) for edge in _edges(rule)}
    for action in rule.actions:
        if isinstance(action, AddEdge):
            yield action.source, action.target
        elif isinstance(action, Set | Remove) and action.object in ends:
            yield ends[action.object]


def _check_shape(rule: Rule, record: RuleStatistics, scorer: Constraint) -> None:
    """Refuse edges that the scorer knows only when the nodes have their learned names, in order."""
    nodes, learned, slots = nodes_of(rule), record.nodes, set(scorer.vocabulary.keys)
    if sorted(nodes) != sorted(learned) or slots.issuperset(_edge_slots(rule, {})):
        return
    restored = _edge_slots(rule, dict(zip(nodes, learned, strict=True)))
    # A scorer keeps no shapes if all its occurrences had the same.
    shapes = [context for context in scorer.vocabulary.contexts if context.startswith(SHAPE)]
    has_shape = not shapes or any(map(ContextFamily(SHAPE, " ".join(restored)).includes, shapes))
    if has_shape and slots.issuperset(restored):
        raise _renamed_nodes(rule, learned)


def _edge_slots(rule: Rule, names: Mapping[str, str]) -> list[str]:
    ends = ((edge.source, edge.target) for edge in _edges(rule))
    return ["->".join(names.get(end, end) for end in pair) for pair in ends]


def _renamed_nodes(rule: Rule, learned: Sequence[str]) -> ModelError:
    cause = f"rule {rule.name} has weights for the variables {', '.join(learned)}"
    cause += f", and now has {', '.join(nodes_of(rule))}"
    return ModelError(cause, rule.syntax.parts[0].place, "rename them back")


def _edges(rule: Rule) -> list[Edge]:
    return [atom for atom in rule.pattern.body if isinstance(atom, Edge)]
