"""Hides the semantic roles of a corpus from a task that is about something else.

They would give its answers away, as ARGM-TMP does the function tag TMP, and yet must stay in the
corpus. A task that wants them as input declares features, which see everything.
"""

from logicgraph.formats import format_named
from logicgraph.graph.edits import Batch, Delete, apply
from logicgraph.graph.shard import Shard
from logicgraph.language.rules import Declarations, rules_in
from logicgraph.language.strata import dependencies

WORDS_OF_ROLES = {"predicate", "target", "role"}


def in_view(shard: Shard, task: Declarations) -> Shard:
    batch, predicates = Batch(shard), shard.nodes[shard.has_type(shard.nodes, "predicate")]
    if not len(predicates) or _is_about_roles(task):
        return shard
    if not format_named(shard.layout.format).has_roles:
        return shard
    batch.edits.append(Delete(batch.new_bundles(len(predicates)), predicates))
    return apply(batch).shard


def _is_about_roles(task: Declarations) -> bool:
    queries = [metric.query for metric in task.metrics]
    queries += [learnable.query for learnable in task.learnables]
    queries += [rule.pattern for rule in rules_in([*task.inputs, *task.steps]) if rule.scorer]
    queries += [clause for q in queries for p in dependencies(q.body) for clause in p.clauses]
    words = (part for query in queries for part in query.syntax.walk() if part.kind != "LABEL")
    return any(word.text in WORDS_OF_ROLES for word in words)
