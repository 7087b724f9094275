"""A learned model: a task, a rule file that goes on from it, and the weights of the constraints."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

from logicgraph.errors import ModelError, did_you_mean
from logicgraph.language.program import Program
from logicgraph.language.rules import About, Rule, rules_in, trained_in
from logicgraph.learning.layers import finds_entities, layers_found
from logicgraph.learning.model.constraints import Constraint, Constraints
from logicgraph.learning.model.migration import needs_shown
from logicgraph.learning.model.naming import check_names
from logicgraph.learning.model.needs import InputCheck, Needs
from logicgraph.learning.model.records import RuleStatistics

RULES, TASK = "rules.lg", "task.lg"
FORGOTTEN_VALUES = 0.15
"""The share of ordinary input whose labels may be named by none of a model's features."""


@dataclass(frozen=True)
class StoredModel:
    """All that a model's folder holds, compiled and checked."""

    task: Program
    program: Program
    """The task, followed by the learned steps."""
    scorers: Mapping[str, Constraint]
    """By the name that rules are `trained by`."""
    share: bool
    """`Settings.share`, on which the features of an occurrence depend."""
    records: Mapping[str, RuleStatistics]
    """By the name of the rule."""
    style: Mapping[str, str]
    """How the training data was written, for a corpus that does not show its own way."""
    learned_digest: str | None
    """The digest of the rule file as it was learned. Formats 1 and 2 did not keep it."""
    sees_gold_roles: bool = False
    """The model was trained with roles in view that its task now hides; see `migration`."""
    needs: Needs | None = None
    """What the training input had. Formats 1 and 2 did not keep it."""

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
        of_task = {rule.name for rule in self.task.trained_rules}
        learned = {name: record for name, record in self.records.items() if name not in of_task}
        rules = [rule for rule in self.trained_rules if rule not in self.task.trained_rules]
        check_names(rules, learned, self.scorers)

    @property
    def trained_rules(self) -> list[Rule]:
        return trained_in(self.steps_to_apply().steps)

    @property
    def shown_rules(self) -> list[Rule]:
        """Those whose edits are told: all but the written ones of `input` and `output`."""
        return list(dict.fromkeys([*rules_in(self.program.steps), *self.trained_rules]))

    @property
    def format(self) -> str | None:
        """The format to which a corpus is converted first, if any."""
        return self.program.format or self.task.format

    @property
    def constraints(self) -> Constraints:
        # The layers in view follow from the task's own rules, as they did in training.
        task = replace(self.program, steps=self.task.steps)
        if self.sees_gold_roles:
            roles = About(frozenset(["role"]), frozenset(), task.metrics[0].query.syntax)
            task = replace(task, abouts=[*task.abouts, roles])
        return Constraints(self.scorers, task, self.share)

    def input_check(self) -> InputCheck:
        """A check that a corpus is like the training input."""
        converts = self.format != self.task.format
        rests_on_parse = converts or "role" in layers_found(self.task) or finds_entities(self.task)
        if self.needs is None:
            needs = needs_shown(self.task, self.program, self.scorers)
            return InputCheck(needs, FORGOTTEN_VALUES, rests_on_parse)
        return InputCheck(self.needs, rests_on_parse=rests_on_parse)

    def steps_to_apply(self) -> Program:
        """The program with all its steps in a row.

        The input rules come first, so that no answer in the corpus reaches a prediction.
        """
        program = self.program
        return replace(program, steps=[*program.inputs, *program.steps, *program.outputs])


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
