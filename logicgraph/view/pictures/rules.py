"""A rule as the merge of its left side and its right side."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from logicgraph.graph.shard import TREE_TYPES
from logicgraph.language import core, printing, rules
from logicgraph.language.syntax import Syntax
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
            case rules.Attach() | rules.Reverse():
                for edge, new_ends in _rewired(action, {e: ends[e] for e in ends if e in after}):
                    # An edge with other ends is drawn as a new one, which takes over its name.
                    old = f"{edge} before {number}"
                    ends[old], ends[edge] = ends[edge], new_ends
                    before |= {old: before.pop(edge)} if edge in before else {}
            case rules.Set(name, attribute, value, "set") if not core.is_derived(attribute):
                after.get(name, {}).pop(attribute, None)
                after.get(name, {}).update(_captions({attribute: value} if value else {}))
            case rules.Remove(name):
                edges = [edge for edge in ends if name in ends[edge]]
                for deleted in name, *edges:
                    after.pop(deleted, None)
            case rules.AddEdge(source, target, attributes, name) if {source, target} <= set(after):
                after[name or str(number)] = {"type": "dep"} | _captions(attributes)
                ends[name or str(number)] = source, target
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
    right.notes = [action.written for action in actions if _needs_note(action)]
    return [left, right]


def _needs_note(action: Syntax) -> bool:
    if action.kind in ("set", "unset"):
        return core.is_derived(".".join(name.text for name in action.parts[0].parts[1:]))
    return action.kind not in DRAWN_ACTIONS


def _rewired(
    action: rules.Attach | rules.Reverse, ends: dict[str, tuple[str, str]]
) -> Iterator[tuple[str, tuple[str, str]]]:
    """The drawn edges to which an action gives other ends, with those."""
    for edge, (source, target) in ends.items():
        if isinstance(action, rules.Attach):
            if action.object in (edge, target):
                yield edge, (action.head, target)
        elif edge == action.object:
            yield edge, (target, source)
        elif action.object in ends and target == ends[action.object][0]:
            yield edge, (source, ends[action.object][1])


def _left_side(query: core.Query) -> _LeftSide:
    tests: Captions = defaultdict(dict, {name: {} for name in query.objects})
    ends, rest, order = {}, [], TopologicalSorter[str]()
    for atom in (atom for atom in query.body if not printing.is_implied(atom)):
        match atom:
            case core.Edge(name, source, target, types):
                tests[name]["type"] = "dep" if types == TREE_TYPES else "|".join(types)
                tests[name].update({} if name.startswith("_") else {EDGE_NAME: name})
                ends[name] = source, target
            case core.Has(name, attribute, test) if not (attribute in tests[name] or test.in_list):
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
