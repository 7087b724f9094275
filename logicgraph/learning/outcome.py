"""Makes a model of what the cycle has learned, or says why there is none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.errors import ModelError
from logicgraph.formats.rendering import style_of
from logicgraph.language.program import Program, compile_program
from logicgraph.language.rules import Rule, rules_in
from logicgraph.language.syntax import Source
from logicgraph.learning import reach
from logicgraph.learning.data import Dataset
from logicgraph.learning.loop import Learned
from logicgraph.learning.model.constraints import Constraints
from logicgraph.learning.model.stored import RULES, TASK, StoredModel, digest
from logicgraph.learning.plain.listing import PlainRule
from logicgraph.learning.plain.rule_file import rule_file
from logicgraph.learning.requirements import needs_of
from logicgraph.learning.settings import Settings
from logicgraph.rewriting.rewriter import Rewriter
from logicgraph.rewriting.steps import find_occurrences

HEADER = f"""\
% Learned rules, which run after those of {TASK} and can use its predicates.
% You can delete or change them, and add written rules between the blocks.
% The rules of a `choose` block compete; each applies where its trained constraint agrees.
"""


def model_of(learned: Learned, training: Dataset, task: Program, settings: Settings) -> StoredModel:
    never_right = [
        rule for rule in task.trained_rules if not learned.records[rule.name].is_ever_right
    ]
    has_nothing_else = never_right == task.trained_rules and not learned.rounds[1:]
    for rule in never_right:
        # A shipped task has rules for corpora of several kinds.
        if has_nothing_else or not rule.syntax.source.shipped:
            raise _untrainable(rule, learned, training, task, settings)
    steps = [*task.inputs, *task.steps, *(step for round in learned.rounds for step in round.steps)]
    rewriter = Rewriter(task, Columnar, Constraints(learned.scorers, task, settings.share))
    # A provisional label is for later rules to mend.
    held_out = {
        name: ((record.provisional or record).correct, record.applied)
        for name, record in learned.records.items()
    }
    warnings = reach.overreaching(rewriter, steps, held_out, training)
    text = "".join(_rule_file(learned, task, training, warnings))
    program = compile_program(Source(RULES, text), task)
    rules = program.trained_rules
    if not rules:
        raise _nothing_learned(learned, training)
    return StoredModel(
        task,
        program,
        scorers={rule.scorer: learned.scorers[rule.scorer] for rule in rules if rule.scorer},
        share=settings.share,
        records={rule.name: learned.records[rule.name] for rule in rules},
        style=style_of(training.gold),
        learned_digest=digest(text.encode()),
        needs=needs_of(training.input, program),
    )


def plain_rules_of(learned: Learned, training: Dataset, task: Program) -> Program:
    """The rule file of the preset `plain`."""
    if not learned.plain_rules:
        raise _nothing_learned(learned, training)
    summary = learned.rounds[-1].summary

    def compiled(rules: Sequence[PlainRule]) -> Program:
        text = rule_file(task, rules, learned.sentence_count, summary, training)
        return compile_program(Source("<learned>", text))

    program = compiled(learned.plain_rules)
    named = {rule.name: rule for rule in learned.plain_rules}
    held_out = {name: (rule.precision.right, rule.precision.edits) for name, rule in named.items()}
    warnings = reach.overreaching(Rewriter(program), program.steps, held_out, training)
    for name, warning in warnings.items():
        rule = named[name]
        named[name] = replace(rule, comment=f"% {reach.comment(warning)}\n{rule.comment}")
    return compiled(list(named.values())) if warnings else program


def _rule_file(
    learned: Learned, task: Program, training: Dataset, warnings: Mapping[str, str]
) -> Iterator[str]:
    """The text of `rules.lg`, in pieces."""

    def remark(rule: Rule) -> str:
        warning = f"{reach.comment(warnings[rule.name])}\n% " if rule.name in warnings else ""
        return f"{warning}{learned.records[rule.name].remark}\n"

    yield HEADER
    if training.new_format and not task.format:
        yield f"\nformat {training.new_format}.\n"
    for rule in task.trained_rules:
        yield f"\n% The task's rule {rule.name}: {remark(rule)}"
    for round in learned.rounds[1:]:
        yield f"\n% Round {round.number}: held-out {round.summary}\n"
        for step in round.steps:
            rules = "\n".join(
                f"% {remark(rule)}{rule.syntax.written}\n" for rule in rules_in([step])
            )
            # Not textwrap.indent, which sees line ends inside strings too.
            indented = "\n".join(line and f"    {line}" for line in rules.split("\n"))
            yield f"\nchoose {{\n{indented}}}\n"


def _untrainable(
    rule: Rule, learned: Learned, training: Dataset, task: Program, settings: Settings
) -> ModelError:
    steps = [*task.inputs, *task.steps]
    place = next(n for n, step in enumerate(steps) if rule in rules_in([step]))
    constraints = Constraints(learned.scorers, task, settings.share)
    shard = Rewriter(task, Columnar, constraints).run(steps[:place], training.input)
    if count := len(find_occurrences(rule, Columnar(shard))[0]):
        why = "it is right at none of its occurrences"
        hint = f"there are {count:,}, and the gold never has what the rule would write"
    else:
        why = "its pattern never occurs in the training data"
        hint = "it is matched after the task's input rules, which must undo what it does"
    cause = f"rule {rule.name} cannot be trained: {why}"
    return ModelError(cause, rule.syntax.parts[0].place, hint)


def _nothing_learned(learned: Learned, training: Dataset) -> ModelError:
    at_start = learned.rounds[0].tuned_scores.values()
    if at_start and all(score.correct == score.system == score.gold > 0 for score in at_start):
        return ModelError(
            "nothing was learned: the input already scores 100 against the gold",
            hint="the two do not differ in what the task counts: give the sentences as the model"
            " will get them with --input (input= in Python)",
        )
    count = training.sentence_count
    sentences = "1 sentence" if count == 1 else f"{count:,} sentences"
    return ModelError(
        f"nothing was learned from {sentences}: no rule improves on the input",
        hint="there is too little data, or it does not hold what the task learns",
    )
