"""Labels occurrences: a rule is right where its right-hand side holds in the right graph."""

import numpy as np

from logicgraph.compare.merge import Merge
from logicgraph.engine.answers import GRAPH
from logicgraph.engine.columnar.bindings import Bindings
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import RuleError
from logicgraph.graph.arrays import Ids, Mask, mask_of
from logicgraph.graph.shard import TREE_TYPES
from logicgraph.language import core, rules
from logicgraph.language.rules import OPEN
from logicgraph.rewriting.choose import Occurrences

ROW = "#occurrence"


def labels(merge: Merge, occurrences: Occurrences, exact: bool) -> tuple[Ids, Mask]:
    """Where the rule is right, and where it is moot: it edits what should not be there at all.

    Right is 1 or, if the rule leaves a value open, the value that the gold has there.
    Unless `exact`, what is added need only have the right place and type.
    """
    matches, count = occurrences.matches, len(occurrences)
    right, moot = np.ones(count, bool), np.zeros(count, bool)
    known: dict[str, Ids] = {GRAPH: matches[GRAPH], ROW: np.arange(count)}
    body: list[core.Atom] = []
    added: list[str] = []
    wanted: Ids = np.ones(count, np.int32)

    def has(owner: str, name: str, value: core.Expression) -> None:
        if value == OPEN:
            body.append(core.Attr(owner, core.Constant(name), OPEN))
        elif not rules.reads(value, *occurrences.rule.blanks):
            known[f"#{len(known)}"] = matches.values.of(value)
            body.append(core.Attr(owner, core.Constant(name), f"#{len(known) - 1}"))

    for action in (actions := occurrences.rule.actions):
        for name in rules.objects(action):
            if name not in added:
                known[name] = merge.right_of[matches[name]]
                if not isinstance(action, rules.Delete):
                    moot |= (known[name] == 0) & (matches[name] > 0)
        match action:
            case rules.Set(owner, name, value) if owner in added:
                if value is not None:
                    has(owner, name, value)
            case rules.Set(owner, name, value) if value == OPEN:
                wanted = merge.right.column(name)[known[owner]]
                right &= wanted != merge.left.column(name)[matches[owner]]
            case rules.Set(owner, name, value):
                if not rules.reads(value, *occurrences.rule.blanks):
                    written = 0 if value is None else matches.values.of(value)
                    right &= merge.right.column(name)[known[owner]] == written
            case rules.Delete(doomed):
                right &= known.get(doomed, 1) == 0
            case rules.AddNode(node, attributes, anchor, after):
                added.append(node)
                body.append(core.Node(node))
                if anchor and not any(_joins(other, anchor, node, added) for other in actions):
                    body.append(core.Precedes(*((anchor, node) if after else (node, anchor)), True))
                for name in attributes if exact else sorted(attributes.keys() & {"type"}):
                    has(node, name, attributes[name])
            case rules.AddEdge(source, target, attributes):
                added.append(f"#edge{len(added)}")
                body.append(
                    core.Edge(added[-1], source, target, () if "type" in attributes else TREE_TYPES)
                )
                for name in attributes if exact else attributes.keys() & {"type"}:
                    has(added[-1], name, attributes[name])
            case _:
                cause = "a trained rule can only set, add and delete"
                raise RuleError(cause, occurrences.rule.syntax.parts[0].place)

    if body:
        is_open = any(OPEN in core.variables(atom) for atom in body)
        found = Columnar(merge.right).solve(
            tuple(body), Bindings(count, known), frozenset([ROW, *added, *[OPEN] * is_open])
        )
        for name in added:
            if not name.startswith("#"):
                found = found.where(merge.left_of[found[name]] == 0)
        right &= mask_of(found[ROW], count)
        if is_open:  # of several values, the first in the alphabet
            order = np.argsort(merge.right.symbols.alphabetical(found[OPEN]))[::-1]
            wanted[found[ROW][order]] = found[OPEN][order]
    return wanted * (right & ~moot), moot


def _joins(action: rules.Action, above: str, below: str, added: list[str]) -> bool:
    """A new node that is placed after its new parent stands in it, which is not to follow it."""
    is_child = isinstance(action, rules.AddEdge) and (action.source, action.target) == (
        above,
        below,
    )
    return is_child and above in added
