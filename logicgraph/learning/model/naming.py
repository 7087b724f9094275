"""Refuses a learned rule that was renamed, or whose nodes were: weights belong to the names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, permutations

from logicgraph.errors import ModelError
from logicgraph.language.core import Edge, Has
from logicgraph.language.rules import AddEdge, AddNode, Remove, Rule, Set
from logicgraph.learning.encoding.table import ORDER_SIGNS, RULE, SHAPE, ContextFamily
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.model.records import RuleStatistics, nodes_of, outline_of

MARKED = re.compile(r"(?<!\S)\[([A-Z]\w*) \S*\](?!\S)")
"""A node in a rule's example, which is all that formats 1 and 2 tell of its variables."""
EDITED_ENDS = "H", "D"
"""A mined rule that has both of these nodes edits no edge but that from one to the other."""
ACTIONS = {"add": (AddNode, AddEdge), "delete": (Remove,), "set": (Set,), "unset": (Set,)}
"""What a mined rule does first, by the beginning of its name."""
MOST_RENAMINGS = 5040
"""All those of seven nodes."""


def check_names(
    rules: Sequence[Rule], records: Mapping[str, RuleStatistics], scorers: Mapping[str, Constraint]
) -> None:
    """Raise an error unless the rules have the names under which their weights were learned.

    A new name is that of an added rule only if no learned one is missing.
    """
    names = {rule.name for rule in rules}
    in_learned_order = (name for name in records if name in names)
    places = dict(
        zip((rule for rule in rules if rule.name in records), in_learned_order, strict=False)
    )
    scorer_of = {rule.name: scorers[str(rule.scorer)] for rule in rules}
    for rule in rules:
        if rule.name in records or not records.keys() <= names:
            _check_rule(rule, records)
        if rule.name in records and records[rule.name].outline != outline_of(rule):
            _check_remark(rule, {name: records[name] for name in records if name in names})
            _check_edited_edge(rule, records[rule.name])
            _check_shape(rule, records[rule.name], scorer_of[rule.name])
            _check_place(rule, places[rule], records[places[rule]], scorer_of[places[rule]])


def _check_rule(rule: Rule, records: Mapping[str, RuleStatistics]) -> None:
    place, learned_record = rule.syntax.parts[0].place, records.get(rule.name)
    nodes, outline = nodes_of(rule), outline_of(rule)
    twins = [name for name, record in records.items() if record.outline == outline]
    if learned_record is None or (twins and rule.name not in twins):
        hint = f"name it {twins[0]} again" if twins else "give it the name that it was learned with"
        raise ModelError(f"the model has no weights for this rule as {rule.name}", place, hint)
    learned = _learned_nodes(learned_record)
    is_replaced = set(learned) - set(nodes) and set(nodes) - set(learned)
    if is_replaced or (twins and nodes != learned):
        raise _renamed_nodes(rule, learned)


def _learned_nodes(record: RuleStatistics) -> tuple[str, ...]:
    return record.nodes if record.outline else tuple(MARKED.findall(record.example))


def _check_remark(rule: Rule, records: Mapping[str, RuleStatistics]) -> None:
    """The comment above a rule must not be that of another rule of the file."""
    place = rule.syntax.parts[0].place
    above = "".join(rule.syntax.source.text.split("\n")[place.line - 2 : place.line - 1]).strip()
    owners = [name for name, record in records.items() if above == f"% {record.headline}".strip()]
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


def _check_place(rule: Rule, name: str, record: RuleStatistics, scorer: Constraint) -> None:
    """Refuse a rule that stands where another was learned, and might be that one renamed."""
    is_same_kind = isinstance(rule.actions[0], ACTIONS.get(name.partition("_")[0], object))
    has_same_nodes = set(_learned_nodes(record)) <= set(nodes_of(rule))
    family = ContextFamily(RULE, name)
    contexts = filter(family.includes, scorer.vocabulary.contexts)
    labels = [context.removeprefix(family.name).split() for context in contexts]
    could_match = not labels or any(_could_match(rule, of_edges) for of_edges in labels)
    if name != rule.name and is_same_kind and has_same_nodes and could_match:
        cause = f"rule {rule.name} stands where {name} was learned, and may be that rule"
        hint = f"name it {name} again or, if it was only moved, put it back"
        raise ModelError(cause, rule.syntax.parts[0].place, hint)


def _could_match(rule: Rule, labels: Sequence[str]) -> bool:
    """Whether nothing plain keeps the edges of the pattern from having these labels."""
    label_of = dict(zip((edge.edge for edge in _edges(rule)), labels, strict=False))
    tests = (
        (label_of.get(atom.object, ""), atom.test)
        for atom in rule.pattern.body
        if isinstance(atom, Has) and atom.name == "label" and atom.object in label_of
    )
    return len(labels) == len(_edges(rule)) and all(
        test.negated
        or test.regexes
        or label in test.values
        or label.startswith(tuple(stem for stem, _ in test.stems))
        for label, test in tests
    )


def _check_shape(rule: Rule, record: RuleStatistics, scorer: Constraint) -> None:
    """Refuse edges that the scorer knows only when their nodes trade names."""
    nodes, slots = nodes_of(rule), set(scorer.vocabulary.keys)
    # A scorer keeps no shapes if all its occurrences had the same.
    shapes = {context.rstrip(f"{ORDER_SIGNS} ") for context in scorer.vocabulary.contexts}
    shapes = {context for context in shapes if context.startswith(SHAPE)}

    def is_known(names: Mapping[str, str]) -> bool:
        edges = _edge_slots(rule, names)
        if shapes:
            return ContextFamily(SHAPE, " ".join(edges)).name.rstrip() in shapes
        return slots.issuperset(edges)

    if set(nodes) != set(_learned_nodes(record)) or is_known({}):
        return
    # The edited edge has told whether its ends have their names.
    free = [name for name in nodes if name not in EDITED_ENDS or not {*EDITED_ENDS} <= {*nodes}]
    for order in islice(permutations(free), MOST_RENAMINGS):
        if is_known(names := dict(zip(free, order, strict=True))):
            raise _renamed_nodes(rule, [names.get(name, name) for name in nodes])


def _edge_slots(rule: Rule, names: Mapping[str, str]) -> list[str]:
    ends = ((edge.source, edge.target) for edge in _edges(rule))
    return ["->".join(names.get(end, end) for end in pair) for pair in ends]


def _renamed_nodes(rule: Rule, learned: Sequence[str]) -> ModelError:
    cause = f"rule {rule.name} has weights for the variables {', '.join(learned)}"
    cause += f", and now has {', '.join(nodes_of(rule))}"
    return ModelError(cause, rule.syntax.parts[0].place, "rename them back")


def _edges(rule: Rule) -> list[Edge]:
    return [atom for atom in rule.pattern.body if isinstance(atom, Edge)]
