"""Grew's conditions on a whole sentence: on its structure, and on its comments."""

from logicgraph.errors import did_you_mean
from logicgraph.grew.features import Test
from logicgraph.grew.scopes import Scope
from logicgraph.grew.writing import braces, brackets, either, listed
from logicgraph.language.syntax import Syntax

PROPERTIES = ("cyclic", "forest", "tree", "projective")


def on_comment(clause: Syntax, name: str) -> list[str]:
    if clause.kind == "relation" and not (
        clause.parts[1].kind in ("EQUAL", "UNEQUAL") and clause.parts[2].kind == "values"
    ):
        raise clause.error("a comment is compared with = or <>, and with constants")
    return [f"_{brackets(['type=root', Test.read(clause, name).item(f'meta.{name}')])}"]


def on_structure(syntax: Syntax, name: str, scope: Scope) -> list[str]:
    """A condition such as `is_not_tree`. Its nodes may be any, also those of the pattern."""
    wanted = name.removeprefix("is_not_").removeprefix("is_")
    if wanted not in PROPERTIES or wanted == name:
        known = [f"is_{negation}{word}" for word in PROPERTIES for negation in ("", "not_")]
        raise syntax.error(f"unknown global condition {name}", did_you_mean(name, known))
    is_negated = name.startswith("is_not_")
    if wanted == "projective":
        crossing = braces(_crossing(scope))
        return [f"count {crossing} > 0" if is_negated else f"not {crossing}"]
    node, types = scope.variables.fresh("Node"), f"type={'|'.join(scope.context.stage.types)}"
    anywhere = [f"{node} ?= {other}" for other in scope.nodes.values()]
    flaws = [[f"{node} -[{types}]->> {node}", *anywhere]]
    if wanted == "cyclic":
        return [f"not {braces(flaws[0])}" if is_negated else f"count {braces(flaws[0])} > 0"]
    edges = f"count {{ {scope.variables.edge()}: _ -[{types}]-> {node} }}"
    flaws.append([f"{node}[type=word|empty]", f"{edges} > 1", *anywhere])
    if wanted == "tree":  # in a forest, each node that has no head is the top of a tree
        flaws.append([f"{node}[type=word|empty]", f"not _ -[{types}]-> {node}", *anywhere])
    sound = [f"not {braces(flaw)}" for flaw in flaws]
    return [f"not {braces(sound)}"] if is_negated else sound


def _crossing(scope: Scope) -> list[str]:
    """Two edges cross. `edge` and `position` let their ends be nodes of the pattern too."""
    a, b, c, d = (scope.variables.fresh(name) for name in "ABCD")
    types = "|".join(scope.context.stage.types)
    conditions = []
    for left, right in (a, c), (b, d):
        edge = scope.variables.edge()
        ends = [[f"edge({edge}, {x}, {y})"] for x, y in ((left, right), (right, left))]
        conditions.append(listed([*either(ends), f"{edge}.type = /^({types})$/"]))
    return [*conditions, " < ".join(f"position({node})" for node in (a, b, c, d))]
