"""Refuses an `all` that stands where no pass over the corpus can come before it."""

from logicgraph.language.core import ChoiceProblem
from logicgraph.language.rules import Declarations, rules_in
from logicgraph.language.strata import choices, dependencies, gathered


def refuse_misplaced_all(program: Declarations, search: ChoiceProblem) -> None:
    """Refuse an `all` in a task, and one that both reads a choice and decides it."""
    if program.metrics or program.trained_rules:
        steps = [*program.inputs, *program.steps, *program.outputs, *program.golds]
        named = [*program.forbids, *program.metrics, *program.features]
        queries = [
            *(rule.pattern for rule in rules_in(steps)),
            *(statement.query for statement in named),
            *(group.query for group in program.groups),
        ]
        for table in (table for query in queries for table in gathered(query)):
            raise table.syntax.error(
                "a task cannot use all: a model must treat a sentence alike in any corpus",
                "put the value in a lexicon, or write it into the corpus with a rewrite first",
            )
    for table in dependencies(search.body):
        if table.gathering and choices(table.gathering.matches.body):
            raise table.syntax.error(
                "this all reads a maybe, and so cannot take part in choosing it",
                "the choice is made for each sentence alone",
            )
