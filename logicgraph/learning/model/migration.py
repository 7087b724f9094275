"""What a model of format 1 or 2 does not state, and its task and features must tell."""

import re
from collections import Counter
from collections.abc import Mapping

from logicgraph.language.core import Constant
from logicgraph.language.rules import AddNode, Declarations, rules_in
from logicgraph.language.strata import dependencies
from logicgraph.learning.layers import ROLE_LAYERS, layers_of
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.model.needs import Needs

DEPENDENCY = re.compile(r"(?:dep label=|->dep |<-dep )([^-=:\s]+)")
PHRASE, UPOS = re.compile(r"(?:->|<-)child "), re.compile(r"\bupos=([^\s,|]+)")
ROLESET = re.compile(r"\broleset=\S+\.(?!01)\d\d")
"""A predicate without a roleset is taken for its lemma's first, so that one proves nothing."""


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


def needs_shown(task: Declarations, scorers: Mapping[str, Constraint]) -> Needs:
    """What such a model needs of its input, as far as its task and its features' names tell.

    A value counts as often as there are features that name it.
    """
    slots = (names for scorer in scorers.values() for names in scorer.vocabulary.names.values())
    features = "\n".join(name for names in slots for name in names)
    needs: dict[str, dict[str, Mapping[str, int]]] = {}
    if labels := Counter(DEPENDENCY.findall(features)):
        needs["dep"] = {"label": labels}
    elif PHRASE.search(features):
        needs["phrase"] = {}
    if tags := Counter(UPOS.findall(features)):
        needs["word"] = {"upos": tags}
    about, rules = layers_of(task).about, rules_in([*task.inputs, *task.steps])
    actions = (action for rule in rules for action in rule.actions)
    added = [action.attributes["type"] for action in actions if isinstance(action, AddNode)]
    for layer, given in ("role", "predicate"), ("relation", "entity"):
        if layer in about and given not in about and Constant(given) not in added:
            needs[given] = {}
    if "predicate" in needs and ROLESET.search(features):
        needs["predicate"] = {"roleset": {}}
    return needs
