"""What an older model does not state, or states in words that have come to mean something else."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from logicgraph.language.core import Constant
from logicgraph.language.program import Program
from logicgraph.language.rules import AddNode, Declarations, Set, Step, rules_in, trained_in
from logicgraph.language.strata import dependencies
from logicgraph.learning.layers import ROLE_LAYERS, layers_of
from logicgraph.learning.model.constraints import Constraint
from logicgraph.learning.model.needs import TAGS, Needs
from logicgraph.learning.requirements import MOST_TAGS, read_by

DEPENDENCY = re.compile(r"(?:dep label=|->dep |<-dep )([^-=:\s]+)")
PHRASE = re.compile(r"(?:->|<-)child ")
CATEGORY = re.compile(r"(?m)(?:^|sister |child \S* )label=(\S[^-=:\s]*)")
ROLESET = re.compile(r"\broleset=\S+\.(?!01)\d\d")
"""A predicate without a roleset is taken for its lemma's first, so that one proves nothing."""
REWORDED = {
    "topic(A) :- A[type=entity], not { X[type=entity], X.label = A.label, X << A }.": (
        "topic(A) :- A[type=entity],"
        " not { X[type=entity], X.label = A.label, char_start(X) < char_start(A) },"
        " not { X[type=entity], X.label = A.label,"
        " char_start(X) = char_start(A), char_end(X) < char_end(A) }."
    )
}
"""Lines of the library that models before format 4 have copies of, and how they are now put.

Then, `<<` held between any two entities in the order of the text, even if they overlapped."""


def saw_gold_roles(task: Declarations) -> bool:
    """Whether a model of format 1 or 2 was trained with roles in view that its task now hides.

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


def needs_shown(task: Program, program: Program, scorers: Mapping[str, Constraint]) -> Needs:
    """What such a model needs of its input, as far as its rules and its features' names tell.

    A value counts as often as the features of the first trained step name it. Later steps also
    see what the model has written.
    """
    features = _feature_names(scorers.values())
    first = next(
        filter(None, (trained_in([step]) for step in [*program.inputs, *program.steps])), []
    )
    earliest = _feature_names(scorers[name] for name in {str(rule.scorer) for rule in first})
    written = _constants_written(task.inputs)

    def counts(pattern: str | re.Pattern[str]) -> dict[str, int]:
        given = Counter(value for value in re.findall(pattern, earliest) if value not in written)
        return {value: given[value] or 1 for value in re.findall(pattern, features)}

    needs: dict[str, dict[str, Mapping[str, int]]] = {}
    if labels := counts(DEPENDENCY):
        needs["dep"] = {"label": labels}
    elif PHRASE.search(features):
        categories = counts(CATEGORY)
        needs["phrase"] = {"label": categories} if categories else {}
    about, rules = layers_of(task).about, rules_in([*task.inputs, *task.steps])
    # A labeller's lemmas are its predicates'. What the input rules take out is in no feature.
    of_words = {"upos", "xpos"} if "role" in about else {"upos", "xpos", "lemma"}
    for name in sorted(of_words & {"upos", *read_by(program)[1]}):
        if values := counts(rf"(?<![\w.]){name}=(\S+)"):
            is_tag = name in TAGS and len(values) <= MOST_TAGS
            needs.setdefault("word", {})[name] = values if is_tag else {}
    actions = (action for rule in rules for action in rule.actions)
    added = [action.attributes["type"] for action in actions if isinstance(action, AddNode)]
    for layer, given in ("role", "predicate"), ("relation", "entity"):
        if layer in about and given not in about and Constant(given) not in added:
            needs[given] = {}
    if "predicate" in needs and ROLESET.search(features):
        needs["predicate"] = {"roleset": {}}
    return needs


def _feature_names(scorers: Iterable[Constraint]) -> str:
    slots = (names for scorer in scorers for names in scorer.vocabulary.names.values())
    return "\n".join(name for names in slots for name in names)


def _constants_written(steps: Iterable[Step]) -> set[str]:
    actions = (action for rule in rules_in(steps) for action in rule.actions)
    values = (action.value for action in actions if isinstance(action, Set))
    return {value.text for value in values if isinstance(value, Constant)}
