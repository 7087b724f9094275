"""What a model of format 1 or 2 needs in order to give the results that it gave."""

from logicgraph.language.rules import Declarations
from logicgraph.language.strata import dependencies
from logicgraph.learning.layers import ROLE_LAYERS, layers_of


def saw_gold_roles(task: Declarations) -> bool:
    """Whether such a model was trained with roles in view that its task now hides.

    They were shown to any task that had one of their words in a metric, a `learn` statement or a
    trained rule. The weights depend on them, and would be worthless without.
    """
    queries = [metric.query for metric in task.metrics]
    queries += [learnable.query for learnable in task.learnables]
    queries += [rule.pattern for rule in task.trained_rules]
    called = [predicate for query in queries for predicate in dependencies(query.body)]
    queries += [clause for predicate in called for clause in predicate.clauses]
    words = {part.text for query in queries for part in query.syntax.walk() if part.kind != "LABEL"}
    return bool(words & ROLE_LAYERS) and "role" not in layers_of(task).visible
