"""Refuses a task that cannot be learned, before any data is read."""

from logicgraph.errors import RuleError, did_you_mean
from logicgraph.language.program import Program
from logicgraph.language.rules import OPEN, Discard, Join, Split, rules_in, trained_in
from logicgraph.learning.scorers.recipes import DEFAULT, NEW_NODES, recipes


def check_task(task: Program) -> None:
    if not task.learnables and not task.trained_rules:
        raise RuleError(
            f"{task.source.path}: the task has nothing to learn",
            hint="say what may change, as in `learn [type=dep].`, or mark a rule as `trained`",
        )
    for block, steps in ("output", task.outputs), ("gold", task.golds):
        for rule in trained_in(steps):
            raise rule.syntax.parts[0].error(f"a trained rule cannot stand in {block}")
    _check_sentences_stay(task)
    _check_open_values(task)
    _check_classifiers(task)
    _check_sharing(task)


def _check_sentences_stay(task: Program) -> None:
    """Each sentence of the input is compared with that of the gold in its place."""
    if task.in_documents:
        raise task.scopes[0].error("a task is learned sentence by sentence, and has no other scope")
    for rule in rules_in([*task.inputs, *task.steps, *task.outputs, *task.golds]):
        if any(isinstance(action, Split | Join | Discard) for action in rule.actions):
            cause = "a task cannot split or discard sentences, or join them: each has its gold"
            raise rule.syntax.parts[0].error(cause, "rewrite the corpus first")


def _check_open_values(task: Program) -> None:
    """A scorer says either yes or no, or which value."""
    is_open = {rule.scorer: OPEN in rule.blanks for rule in task.trained_rules}
    for rule in task.trained_rules:
        if is_open[rule.scorer] != (OPEN in rule.blanks):
            cause = f"of the rules trained by {rule.scorer}, all or none must leave a value open"
            raise rule.syntax.parts[0].error(cause)


def _check_classifiers(task: Program) -> None:
    """A `classifier` statement names a scorer of the task, a known kind, and options of that."""
    scorers = [rule.scorer for rule in task.trained_rules if rule.scorer]
    for statement in task.classifiers:
        if statement.scorer not in (DEFAULT, NEW_NODES, *scorers):
            hint = did_you_mean(statement.scorer, scorers)
            raise statement.syntax.parts[0].error(f"no rule is trained by {statement.scorer}", hint)
    recipes(task.classifiers)


def _check_sharing(task: Program) -> None:
    """A scorer is trained in one step."""
    trained: set[str | None] = set()
    for step in [*task.inputs, *task.steps]:
        rules = trained_in([step])
        for rule in rules:
            if rule.scorer in trained:
                cause = f"the scorer {rule.scorer} is trained by an earlier step"
                hint = "rules that share a scorer stand in one choose { }, and run once"
                raise rule.syntax.parts[0].error(cause, hint)
        trained |= {rule.scorer for rule in rules}
