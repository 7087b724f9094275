"""Refuses a learned rule that was renamed, or whose nodes were: weights belong to the names."""

import re
from collections.abc import Mapping, Sequence

from logicgraph.errors import ModelError
from logicgraph.language.rules import Rule
from logicgraph.learning.model.records import RuleStatistics, nodes_of, outline_of

MARKED = re.compile(r"(?<!\S)\[([A-Z]\w*) \S*\](?!\S)")
"""A node in a rule's example, which is all that formats 1 and 2 tell of its variables."""


def check_names(rules: Sequence[Rule], records: Mapping[str, RuleStatistics]) -> None:
    """Raise an error unless the rules have the names under which their weights were learned.

    A new name is that of an added rule only if no learned one is missing.
    """
    is_complete = records.keys() <= {rule.name for rule in rules}
    for rule in rules:
        if rule.name in records or not is_complete:
            _check_rule(rule, records)


def _check_rule(rule: Rule, records: Mapping[str, RuleStatistics]) -> None:
    place, own = rule.syntax.parts[0].place, records.get(rule.name)
    nodes, outline = nodes_of(rule), outline_of(rule)
    twins = [name for name, record in records.items() if record.outline == outline]
    if own is None or (twins and rule.name not in twins):
        hint = f"name it {twins[0]} again" if twins else "give it the name that it was learned with"
        raise ModelError(f"the model has no weights for this rule as {rule.name}", place, hint)
    learned = own.nodes if own.outline else tuple(MARKED.findall(own.example))
    is_replaced = set(learned) - set(nodes) and set(nodes) - set(learned)
    if is_replaced or (twins and nodes != learned):
        cause = f"rule {rule.name} has weights for the variables {', '.join(learned)}"
        raise ModelError(f"{cause}, and now has {', '.join(nodes)}", place, "rename them back")
