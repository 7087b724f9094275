"""The layers that a task is about, and what follows for a corpus with semantic roles.

Roles give away the answers of other tasks, as ARGM-TMP does the function tag TMP, and yet must stay
in the corpus. So they are hidden from the miner and the classifiers of a task that is about
something else. A task that wants them as input declares features, which see everything.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from logicgraph.errors import AnnotationWarning
from logicgraph.formats import format_named
from logicgraph.graph.applying import apply
from logicgraph.graph.edits import Batch, Delete
from logicgraph.graph.shard import TREE_TYPES, Shard
from logicgraph.language import core
from logicgraph.language.program import Program
from logicgraph.language.rules import (
    AddEdge,
    AddNode,
    Declarations,
    Rule,
    Set,
    expressions,
    rules_in,
)
from logicgraph.language.strata import dependencies
from logicgraph.language.types import types_asked, types_used
from logicgraph.report import Report

ROLE_LAYERS = frozenset(["predicate", "target", "role"])
NO_SYNTAX = (
    "the sentences at {first} have no syntax to find roles in; give their parses with --input"
)


class TaskLayers(NamedTuple):
    """The layers of a task. A layer is a type of node or edge."""

    about: frozenset[str]
    visible: frozenset[str]
    """Those of `ROLE_LAYERS` that the miner and the classifiers may see."""


def layers_of(task: Declarations) -> TaskLayers:
    """What the task's `about` statements say, and what the files without one ask for.

    Such a file is about the types that its metrics ask for. It also sees those that its `learn`
    statements and trained rules work on.
    """
    declared = {layer for statement in task.abouts for layer in statement.layers}
    spoken_for = {file for statement in task.abouts for file in statement.files}

    def layers_asked(queries: Iterable[core.Query]) -> set[str]:
        undeclared = (query for query in queries if query.syntax.source not in spoken_for)
        return {layer for query in undeclared for layer in types_in(query)}

    about = frozenset(declared | layers_asked(metric.query for metric in task.metrics))
    worked_on = layers_asked(learnable.query for learnable in task.learnables)
    for rule in task.trained_rules:
        if rule.syntax.source not in spoken_for:
            worked_on.update(types_in(rule.pattern), _types_added(rule))
    needed = (about | worked_on) & ROLE_LAYERS
    if "role" in needed:
        return TaskLayers(about, ROLE_LAYERS)
    # A target is an edge from a predicate, and a predicate is found by its target.
    return TaskLayers(about, ROLE_LAYERS - {"role"} if needed else frozenset())


def takes_roles(shard: Shard, task: Declarations, input: Shard | None = None) -> bool:
    """Whether the task finds predicates or roles, and the shard is in a format that holds them.

    An `input` with predicates of its own is no mere parse to a task that finds no roles.
    """
    found = layers_found(task)
    if input is not None and "role" not in found and format_named(input.layout.format).has_roles:
        return False
    return bool(found) and format_named(shard.layout.format).has_roles


def layers_found(task: Declarations) -> frozenset[str]:
    """Of `predicate` and `role`, those that the task finds on a parse.

    Metrics of roles ask for predicates that are given, so only a statement or a rule counts.
    """
    found = layers_of(task).about & {"role"}
    is_declared = any("predicate" in statement.layers for statement in task.abouts)
    return found | {"predicate"} if is_declared or "predicate" in types_added(task) else found


def format_of_roles(shard: Shard, task: Declarations) -> str | None:
    """The task's own format, if it finds predicates and that of the shard cannot hold them."""
    held_by = format_named(shard.layout.format)
    if held_by.holds_any_graph or "predicate" not in layers_found(task):
        return None
    if "frame" in attributes_read((metric.query for metric in task.metrics), ()):
        return None if held_by.name == "framenet" else "framenet"
    return None if held_by.has_roles else "columns"


def finds_entities(task: Program) -> bool:
    """Whether the task, or one that it imports, annotates stand-off documents from nothing."""
    if task.format:
        return task.format == "standoff" and "entity" in layers_of(task).about
    return any(finds_entities(f) for f in task.references.values() if isinstance(f, Program))


def nodes_found(task: Program) -> str | None:
    """`entity` or `predicate`, if the task finds those on a parse."""
    if finds_entities(task):
        return "entity"
    return "predicate" if is_from_text(task) else None


def takes_documents(shard: Shard, input: Shard) -> bool:
    """Whether an input has mere parses for the stand-off documents of a shard."""
    return shard.layout.format == "standoff" != input.layout.format


def is_from_text(task: Declarations) -> bool:
    """Whether the task finds predicates and no syntax, so that a result may have any parser's."""
    return "predicate" in layers_found(task) and layers_of(task).about <= ROLE_LAYERS


def types_added(task: Declarations) -> set[str]:
    """The types of the nodes and edges that the rules of a task add."""
    rules = rules_in([*task.inputs, *task.steps, *task.outputs])
    return {type for rule in rules for type in _types_added(rule)}


def respells(task: Declarations) -> bool:
    """Whether the task's rules may change the form of a word, which then keeps its partner."""
    targets = [
        (item.query, item.query.outputs[0]) for item in task.learnables if "form" in item.attributes
    ]
    for rule in rules_in([*task.inputs, *task.steps, *task.outputs, *task.golds]):
        writes = (action for action in rule.actions if isinstance(action, Set))
        targets += [(rule.pattern, write.object) for write in writes if write.name == "form"]
    return any(_may_be_word(*target) for target in targets)


def _may_be_word(query: core.Query, node: core.Variable) -> bool:
    for atom in query.body:
        match atom:
            case core.Has(owner, "type", core.ValueTest(values=types, negated=False)):
                if owner == node and types and "word" not in types:
                    return False
    return node in query.outputs


def check_syntax(shard: Shard, task: Declarations, report: Report) -> bool:
    """False, with a warning, if roles are to be found in a shard that has no trees."""
    is_bare = not len(shard.adjacency(TREE_TYPES).edges)
    if is_bare and takes_roles(shard, task) and "role" in layers_found(task):
        report.warn(NO_SYNTAX, shard.layout.place(0), category=AnnotationWarning)
        return False
    return True


def in_view(shard: Shard, task: Declarations) -> Shard:
    """The shard without the layers that are hidden from the task. Objects keep their numbers."""
    predicates = shard.nodes[shard.has_type(shard.nodes, "predicate")]
    if not len(predicates) or not format_named(shard.layout.format).has_roles:
        return shard
    visible = layers_of(task).visible
    if "role" in visible:
        return shard
    hidden = shard.adjacency(("role",)).edges if "predicate" in visible else predicates
    batch = Batch(shard)
    batch.edits.append(Delete(batch.new_bundles(len(hidden)), hidden))
    return apply(batch).shard


def types_in(query: core.Query) -> Iterator[str]:
    """The types of nodes and edges that a query asks for, itself or through a predicate."""
    clauses = [clause for predicate in dependencies(query.body) for clause in predicate.clauses]
    for atom in (atom for clause in [query, *clauses] for atom in core.atoms(clause.body)):
        match atom:
            case core.Edge(types=types) | core.Reach(types=types):
                yield from types
            case core.Has(_, "type", core.ValueTest(values=types, negated=False)):
                yield from types
            case (
                core.Attr(_, core.Constant("type"), core.Constant(name))
                | core.Compare("=", core.Get(_, "type"), core.Constant(name))
                | core.Compare("=", core.Constant(name), core.Get(_, "type"))
            ):
                yield name


def attributes_read(queries: Iterable[core.Query], rules: Iterable[Rule]) -> set[str]:
    """The attributes that some queries ask for, and those that the actions of some rules read."""
    names = set()
    values = [value for rule in rules for action in rule.actions for value in expressions(action)]
    for query in queries:
        clauses = [clause for predicate in dependencies(query.body) for clause in predicate.clauses]
        for atom in (atom for clause in [query, *clauses] for atom in core.atoms(clause.body)):
            match atom:
                case core.Has(_, name, _) | core.Attr(_, core.Constant(name), _):
                    names.add(name)
                case core.Compare(_, left, right):
                    values += [left, right]
                case core.Aggregate(value=value):
                    values.append(value)
    parts = (part for value in values for part in core.subexpressions(value))
    return names | {part.name for part in parts if isinstance(part, core.Get)}


def attributes_counted(task: Declarations) -> set[str]:
    """The attributes on which a task's score may depend: directly, or by way of a rule."""
    rules = rules_in([*task.steps, *task.outputs])
    queries = [metric.query for metric in task.metrics] + [rule.pattern for rule in rules]
    return attributes_read(queries, rules)


def _types_added(rule: Rule) -> Iterator[str]:
    for action in rule.actions:
        if isinstance(action, AddNode | AddEdge):
            added = action.attributes.get("type")
            if isinstance(added, core.Constant):
                yield added.text


def types_named(task: Declarations) -> frozenset[str]:
    """The types that any part of a task names. Training and applying must unfold the same."""
    steps = [*task.inputs, *task.steps, *task.outputs, *task.golds]
    statements = (task.learnables, task.groups, task.metrics, task.features)
    queries = (statement.query for of_kind in statements for statement in of_kind)
    return types_used(replace(task, steps=steps)) | types_asked(queries)
