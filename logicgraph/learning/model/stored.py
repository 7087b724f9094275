"""A learned model: a task, a rule file that goes on from it, and the weights of the constraints."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from logicgraph.errors import ModelError, did_you_mean
from logicgraph.language.program import Program, compile_program
from logicgraph.language.rules import Rule, Step, rules_in
from logicgraph.language.syntax import Source
from logicgraph.learning.loop import Learned
from logicgraph.learning.model.constraints import Constraint, Constraints
from logicgraph.learning.model.records import RuleStatistics
from logicgraph.learning.scorers.estimators import Estimator

RULES, TASK = "rules.lg", "task.lg"
HEADER = f"""\
% Learned rules, which run after those of {TASK} and can use its predicates.
% You can delete or change them, and add written rules between the blocks.
% The rules of a `choose` block compete; each applies where its trained constraint agrees.
"""


@dataclass(frozen=True)
class StoredModel:
    task: Program
    program: Program
    """The task, followed by the learned steps."""
    scorers: Mapping[str, Constraint]
    share: bool
    records: Mapping[str, RuleStatistics]
    style: Mapping[str, str]
    """How the training data was written, for a corpus that does not show its own way."""
    learned_digest: str | None
    """Of the rule file as it was learned, before any edit. Formats 1 and 2 did not keep it."""

    def __post_init__(self) -> None:
        for mention, file in self.program.references.items():
            if isinstance(file, Program) and file.source.text == self.task.source.text:
                raise mention.error("a model's task is imported already")
        for rule in self.trained_rules:
            if rule.scorer and rule.scorer not in self.scorers:
                hint = (
                    did_you_mean(rule.scorer, self.scorers) or "without `trained` it always applies"
                )
                cause = f"the model has no weights named {rule.scorer}"
                raise ModelError(cause, rule.syntax.parts[0].place, hint)

    @property
    def trained_rules(self) -> list[Rule]:
        return trained_in(self.steps_to_apply().steps)

    @property
    def constraints(self) -> Constraints:
        # The layers in view follow from the task's own rules, as they did in training.
        return Constraints(self.scorers, replace(self.program, steps=self.task.steps), self.share)

    def steps_to_apply(self) -> Program:
        """The input rules come first, so that no answer in the corpus reaches a prediction."""
        program = self.program
        return replace(program, steps=[*program.inputs, *program.steps, *program.outputs])


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def trained_in(steps: Sequence[Step]) -> list[Rule]:
    return [rule for rule in rules_in(list(steps)) if rule.scorer]


def model_of(learned: Learned, task: Program, share: bool, style: Mapping[str, str]) -> StoredModel:
    program = compile_program(Source(RULES, "".join(_blocks(learned, task))), task)
    rules = trained_in([*program.inputs, *program.steps])
    return StoredModel(
        task,
        program,
        {rule.scorer: _plain(learned.scorers[rule.scorer]) for rule in rules if rule.scorer},
        share,
        {rule.name: learned.records[rule.name] for rule in rules},
        style,
        digest(program.source.text.encode()),
    )


def _plain(constraint: Constraint) -> Constraint:
    """Of a linear scikit-learn classifier, only the weights are kept."""
    scorer = constraint.scorer
    if isinstance(scorer, Estimator) and scorer.linear:
        return replace(constraint, scorer=scorer.linear)
    return constraint


def _blocks(learned: Learned, task: Program) -> Iterator[str]:
    def remark(rule: Rule) -> str:
        record = learned.records[rule.name]
        return f"count {record.count}, for example: {record.example}\n"

    yield HEADER
    for rule in trained_in([*task.inputs, *task.steps]):
        yield f"\n% The task's rule {rule.name}: {remark(rule)}"
    for round in learned.rounds[1:]:
        yield f"\n% Round {round.number}: held-out {round.summary}\n"
        for step in round.steps:
            rules = "\n".join(f"% {remark(rule)}{rule.syntax.written}\n" for rule in step.rules)
            # Not textwrap.indent, which sees line ends inside strings too.
            indented = "\n".join(line and f"    {line}" for line in rules.split("\n"))
            yield f"\nchoose {{\n{indented}}}\n"
