"""A learned model: a rule file, and the weights of its constraints."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from logicgraph.engine.answers import Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import ModelError, did_you_mean
from logicgraph.language.program import Program, compile_program
from logicgraph.language.rules import Rule, rules_in
from logicgraph.language.syntax import Source
from logicgraph.learning.constraints import Constraint, Constraints
from logicgraph.learning.loop import Learned
from logicgraph.learning.records import Record
from logicgraph.rewriting.rewriter import Rewriter

HEADER = """\
% Learned rules. You can delete or change them, and add written rules between the blocks.
% The rules of a `choose` block compete; each applies where its trained constraint agrees.
"""


@dataclass(frozen=True)
class StoredModel:
    program: Program
    """The task, followed by the learned steps."""
    files: Mapping[str, str]
    """The text of the program and of all that it refers to, by file name."""
    scorers: Mapping[str, Constraint]
    share: bool
    records: Mapping[str, Record]

    def __post_init__(self) -> None:
        for rule in self.trained_rules:
            if rule.scorer and rule.scorer not in self.scorers:
                hint = (
                    did_you_mean(rule.scorer, self.scorers) or "without `trained` it always applies"
                )
                cause = f"the model has no weights named {rule.scorer}"
                raise ModelError(cause, rule.syntax.parts[0].place, hint)

    @property
    def trained_rules(self) -> list[Rule]:
        return [rule for rule in rules_in(self.steps_to_apply().steps) if rule.scorer]

    def steps_to_apply(self) -> Program:
        """The input rules come first, so that no answer in the corpus reaches a prediction."""
        program = self.program
        return replace(program, steps=[*program.inputs, *program.steps, *program.outputs])

    def rewriter(self, engine: Engine = Columnar) -> Rewriter:
        constraints = Constraints(self.scorers, self.program.features, self.share)
        return Rewriter(self.steps_to_apply(), engine, constraints)


def model_of(
    learned: Learned, task: Program, task_files: Mapping[str, str], share: bool
) -> StoredModel:
    text = "".join(_blocks(learned))
    program = compile_program(Source("rules.lg", text), task)
    rules = rules_in([*program.inputs, *program.steps])
    if not any(rule.scorer for rule in rules):
        raise ModelError(
            "nothing was learned: no rule improves on the input",
            hint="there is too little data, or it does not hold what the task learns",
        )
    return StoredModel(
        program,
        {"rules.lg": f'{HEADER}\nimport "task.lg".\n{text}', **task_files},
        {rule.scorer: learned.scorers[rule.scorer] for rule in rules if rule.scorer},
        share,
        {rule.name: learned.records[rule.name] for rule in rules if rule.scorer},
    )


def _blocks(learned: Learned) -> Iterator[str]:
    for round in learned.rounds[1:]:
        yield f"\n% Round {round.number}: held-out {next(iter(round.scores))} {round.measure:.2f}\n"
        for step in round.steps:
            rules = "\n".join(_rule(rule, learned.records[rule.name]) for rule in step.rules)
            yield f"\nchoose {{\n{textwrap.indent(rules, '    ')}}}\n"


def _rule(rule: Rule, record: Record) -> str:
    return f"% count {record.count}, for example: {record.example}\n{rule.syntax.written}\n"
