"""Rules that take away the edges which a task's groups and `forbid`s do not allow.

Trained rules compete, and so never add such an edge. Plain rules run one after the other, and a
repair follows them. Edges of a tree cannot just go; `moves` keeps those legal.
"""

import re
from collections.abc import Iterable

from logicgraph.graph.shard import TREE_TYPES
from logicgraph.language import core
from logicgraph.language.core import Query
from logicgraph.language.program import Program
from logicgraph.language.quoting import word
from logicgraph.language.rules import AddEdge, Named, Rule, Set, Step
from logicgraph.language.strata import called
from logicgraph.learning.mining.patterns import fresh_variable
from logicgraph.learning.plain.drafts import compiled
from logicgraph.learning.plain.writing import in_block, rule_text


def repairs_after(learned: Iterable[Rule], task: Program) -> list[Step]:
    """The repairs for the layers in which some learned rules add or change edges."""
    layers, steps = _layers_edited(learned), []
    for group in (group.query for group in task.groups):
        for edge, layer in _edges_in(group, layers):
            if edge.edge == group.outputs[0]:
                name = f"one_{layer}_edge_per_{'_and_'.join(group.outputs[1:])}"
                remark = "The task allows no two such edges, so the second goes."
                steps.append(_repair(name, remark, group, *_two_members(group)))
    for forbid in task.forbids:
        for edge, layer in _edges_in(forbid.query, layers)[-1:]:
            conditions, doomed = [_on_one_line(forbid.query.syntax.parts[-1].written)], edge.edge
            if doomed not in forbid.query.outputs:
                doomed = fresh_variable("EFG", _variables(forbid.query))
                arrow = f"-[type={word(layer)}]->"
                conditions.append(f"{doomed}: {edge.source} {arrow} {edge.target}")
            name, remark = f"avoid_{forbid.name}", "The task forbids this, so an edge of it goes."
            steps.append(_repair(name, remark, forbid.query, conditions, doomed))
    return steps


def unrepaired_forbids(learned: Iterable[Rule], task: Program) -> list[Named]:
    """The task's forbids that the repairs after these rules do not see to."""
    layers = _layers_edited(learned)
    return [forbid for forbid in task.forbids if not _edges_in(forbid.query, layers)]


def _layers_edited(rules: Iterable[Rule]) -> set[str]:
    """A layer of the tree counts only if edges are added between old nodes, so that it is none."""
    layers = set()
    for rule in rules:
        edges = {atom.edge: atom for atom in rule.pattern.body if isinstance(atom, core.Edge)}
        for action in rule.actions:
            match action:
                case AddEdge(source, target, attributes):
                    kind = attributes.get("type")
                    layer = kind.text if isinstance(kind, core.Constant) else "dep"
                    if layer not in TREE_TYPES or {source, target} <= {*rule.pattern.objects}:
                        layers.add(layer)
                case Set(edge) if edge in edges:
                    layers.update(set(edges[edge].types).difference(TREE_TYPES))
    return layers


def _edges_in(constraint: Query, layers: set[str]) -> list[tuple[core.Edge, str]]:
    """The edges that a constraint needs and a rule can name, each with its layer among these."""
    named = _variables(constraint)
    edges = (atom for atom in constraint.body if isinstance(atom, core.Edge))
    return [
        (edge, min(layers.intersection(edge.types)))
        for edge in edges
        if layers.intersection(edge.types)
        if edge.edge in named or {edge.source, edge.target} <= named
    ]


def _on_one_line(body: str) -> str:
    """A body without its line breaks, unless a comment may need one."""
    return body if "%" in body else " ".join(line.strip() for line in body.split("\n"))


def _variables(constraint: Query) -> set[str]:
    return {part.text for part in constraint.syntax.walk() if part.kind == "VARIABLE"}


def _two_members(group: Query) -> tuple[list[str], str]:
    """The conditions that two members of a group have the same key, and the name of the second."""
    member, *keys = group.outputs
    names = {name: name for name in keys}
    for name in sorted(_variables(group) - {*keys}):
        names[name] = fresh_variable(name, {*_variables(group), *names.values()})
    body = group.syntax.parts[-1]
    second, variables = body.written, (part for part in body.walk() if part.kind == "VARIABLE")
    for variable in sorted(variables, key=lambda part: -part.start):
        start = variable.start - body.start
        second = second[:start] + names[variable.text] + second[start + len(variable.text) :]
    edges = (atom for atom in group.body if isinstance(atom, core.Edge))
    ends = sorted({end for edge in edges for end in (edge.source, edge.target)} & names.keys())
    may_be_one = [f"{end} ?= {names[end]}" for end in ends if end not in keys]
    bodies = map(_on_one_line, (body.written, second))
    return [*bodies, *may_be_one, f"{member} != {names[member]}"], names[member]


def _repair(name: str, remark: str, constraint: Query, conditions: list[str], doomed: str) -> Step:
    name = re.sub(r"\W", "_", name)
    text = in_block("one by one", rule_text(name, conditions, f"delete {doomed}", f"% {remark}\n"))
    return compiled(text, called(constraint.body)).steps[0]
