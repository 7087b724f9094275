"""A rule as the merge of its left side and its right side."""

from collections import defaultdict
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from logicgraph.graph.shard import TREE_TYPES
from logicgraph.language import core, printing, rules
from logicgraph.view.pictures.figures import EDGE_NAME, NODE_NAME, Figure, Item

DRAWN_ACTIONS = ("set", "unset", "delete", "add")
UNSAID = ("type", EDGE_NAME)
Captions = dict[str, dict[str, str]]
"""For each object of one side of a rule, the text of each of its attributes."""


class _LeftSide(NamedTuple):
    tests: Captions
    ends: dict[str, tuple[str, str]]
    """The source and the target of each edge."""
    nodes: list[str]
    """The nodes, in the order that the pattern asks for."""
    notes: list[str]
    """The conditions that have no shape."""


def of_rule(rule: rules.Rule) -> list[Figure]:
    """The two sides of a rule. What has no shape, such as a `not` or a `move`, is a note below."""
    before, ends, order, conditions = _left_side(rule.pattern)
    after = {name: dict(attributes) for name, attributes in before.items()}
    for number, action in enumerate(rule.actions):
        match action:
            case rules.Set(name, attribute, value):
                after.get(name, {}).pop(attribute, None)
                after.get(name, {}).update(_captions({attribute: value} if value else {}))
            case rules.Remove(name):
                edges = [edge for edge in ends if name in ends[edge]]
                for deleted in name, *edges:
                    after.pop(deleted, None)
            case rules.AddEdge(source, target, attributes) if {source, target} <= set(after):
                after[str(number)] = {"type": "dep"} | _captions(attributes)
                ends[str(number)] = source, target
            case rules.AddNode(name, attributes, anchor):
                after[name] = _captions(attributes) | {NODE_NAME: name}
                order.insert(order.index(anchor) + action.after if anchor in order else 0, name)
    keys = {name: key for key, name in enumerate(dict.fromkeys([*order, *before, *after]))}
    items = {
        key: Item(before.get(name), after.get(name), tuple(keys[e] for e in ends.get(name, ())))
        for name, key in keys.items()
        if name in before or name in after
    }
    show = dict.fromkeys(name for item in items.values() for name in item.attributes)
    figure = Figure(f"rule {rule.name}", items, show=[name for name in show if name not in UNSAID])
    left, right = figure.sides("left side", "right side")
    left.notes = conditions
    # A picture quotes the rule file, so these actions keep their author's wording.
    actions = rule.syntax.parts[3].parts
    right.notes = [action.written for action in actions if action.kind not in DRAWN_ACTIONS]
    return [left, right]


def _left_side(query: core.Query) -> _LeftSide:
    tests: Captions = defaultdict(dict, {name: {} for name in query.objects})
    ends, rest, order = {}, [], TopologicalSorter[str]()
    for atom in (atom for atom in query.body if not printing.is_implied(atom)):
        match atom:
            case core.Edge(name, source, target, types):
                tests[name]["type"] = "dep" if types == TREE_TYPES else "|".join(types)
                tests[name].update({} if name.startswith("_") else {EDGE_NAME: name})
                ends[name] = source, target
            case core.Has(name, attribute, test) if attribute not in tests[name]:
                values = printing.values(test)
                tests[name][attribute] = f"not {values}" if printing.excludes(test) else values
            case _:
                rest.append(atom)
                if isinstance(atom, core.Precedes):
                    order.add(atom.second, atom.first)
    nodes = [n for n in [*tests, *(end for pair in ends.values() for end in pair)] if n not in ends]
    for name in nodes:
        tests[name][NODE_NAME] = "_" if name.startswith("_") else name
    with suppress(CycleError):  # such a rule never matches, but it can be looked at
        ordered = [name for name in order.static_order() if name in nodes]
        nodes = [*ordered, *nodes]
    conditions = [printing.Printer().body((atom,)) for atom in rest]
    return _LeftSide(dict(tests), ends, list(dict.fromkeys(nodes)), conditions)


def _captions(attributes: rules.Attributes) -> dict[str, str]:
    """The values that an action writes. A constant is drawn as in a corpus, without quotes."""
    printer = printing.Printer()
    return {
        name: value.text if isinstance(value, core.Constant) else printer.expression(value)
        for name, value in attributes.items()
    }
