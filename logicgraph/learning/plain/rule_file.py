"""One file that stands alone: the plain rules, amid the task's own rules and their predicates."""

import re
from collections.abc import Iterable, Iterator, Sequence

from logicgraph.language import core
from logicgraph.language.core import Predicate
from logicgraph.language.printing import constant
from logicgraph.language.program import Program
from logicgraph.language.rules import (
    Choose,
    If,
    Once,
    Repeat,
    Rule,
    Set,
    Step,
    expressions,
    rules_in,
)
from logicgraph.language.seal import sealed
from logicgraph.language.strata import dependencies
from logicgraph.language.syntax import Syntax
from logicgraph.learning.plain.listing import PlainRule
from logicgraph.learning.plain.scratch import scratch_rules
from logicgraph.learning.plain.writing import indented

HEADER = """\
% Plain rules, learned for the task {task} from {count:,} sentences. Run them with `rewrite`.
% They run in order, and each works on what those before it have left.
%
% A rule's count is that of its edits in those sentences. It is right where the gold has what it
% wrote; a later rule may mend the rest. Held-out sentences had no part in making the rules.
"""
TIDY_LABELS = """\
% A word that went into a label may hold what no label can.
rule tidy_labels:
    E: _ -[/[\\s|]/, type=dep|enhanced]-> _ => E.label = replace(E.label, /[\\s|]+/, "_").
"""


def rule_file(
    task: Program, learned: Sequence[PlainRule], sentence_count: int, summary: str, is_conll: bool
) -> str:
    """The text of the file. `summary` has the held-out scores."""
    copier = _Copier(task, learned)
    name = task.source.path.replace("\\", "/").rpartition("/")[2].removesuffix(".lg")
    parts = [
        HEADER.format(task=" ".join(name.split()), count=sentence_count)
        + f"% On them, the file scores {summary}.\n" * bool(summary)
    ]
    parts += [f"format {task.format}.\n"] * bool(task.format)
    mined = [rule.text for rule in learned if not rule.origin]
    if is_conll and any(
        _puts_words_in_labels(rule) for rule in rules_in(rule.step for rule in learned)
    ):
        mined.append(TIDY_LABELS)
    sections = {
        "What the task's rules call": list(copier.predicates()),
        "The task's own rules": copier.steps([*task.inputs, *task.steps]),
        "The learned rules": mined,
        "The task's last rules": copier.steps(task.outputs),
    }
    for title, texts in sections.items():
        parts += [f"% --- {title} ---\n", *texts] if texts else []
    return sealed("\n".join([*parts, ""]))


def _puts_words_in_labels(rule: Rule) -> bool:
    values = (
        value
        for action in rule.actions
        if not isinstance(action, Set) or action.name == "label"
        for value in expressions(action)
    )
    parts = (part for value in values for part in core.subexpressions(value))
    return any(isinstance(part, core.Get) and part.name != "label" for part in parts)


class _Copier:
    """Copies statements of several files into one, where no two may have one name."""

    def __init__(self, task: Program, learned: Sequence[PlainRule]) -> None:
        self._learned, self._unneeded = learned, scratch_rules(task)
        self._rule_names = {rule.name for rule in rules_in(rule.step for rule in learned)} | {
            "tidy_labels"
        }
        rules = rules_in([*task.inputs, *task.steps, *task.outputs])
        self._names: dict[Predicate, str] = {}
        for predicate in dict.fromkeys(
            p for rule in rules for p in dependencies(rule.pattern.body)
        ):
            self._names[predicate] = _unused(predicate.name, self._names.values())

    def predicates(self) -> Iterator[str]:
        for predicate, name in self._names.items():
            facts = [
                f"{name}({', '.join(map(constant, fact))})." if fact else f"{name}."
                for fact in predicate.facts
            ]
            clauses = [
                self._renamed(clause.syntax, clause, [predicate]) for clause in predicate.clauses
            ]
            yield "".join(f"{line}\n" for line in facts + clauses)

    def steps(self, steps: Iterable[Step]) -> list[str]:
        return [text for step in steps for text in self._step(step)]

    def _step(self, step: Step) -> Iterator[str]:
        match step:
            case Rule() if step not in self._unneeded:
                self._rule_names.add(name := _unused(step.name, self._rule_names))
                text = self._renamed(step.syntax, step.pattern).replace(
                    f"rule {step.name}", f"rule {name}", 1
                )
                margin = (step.syntax.place.column or 1) - 1
                yield re.sub(rf"\n {{0,{margin}}}", "\n", text) + "\n"
            case Choose(trained):
                yield from (rule.text for rule in self._learned if rule.origin in trained)
            case Repeat([Once(inner)]):
                yield f"one by one {self._block(inner)}\n"
            case Repeat(inner):
                yield f"repeat {self._block(inner)}\n"
            case Once(inner):
                yield f"once {self._block(inner)}\n"
            case If(test, then, otherwise) if test == then and not otherwise:
                yield f"try {self._block(test)}\n"
            case If(test, then, otherwise):
                blocks = map(self._block, (test, then, otherwise))
                yield "if {} then {} else {}\n".format(*blocks)

    def _block(self, steps: Iterable[Step]) -> str:
        return f"{{\n{indented(''.join(self.steps(steps)))}}}"

    def _renamed(
        self, statement: Syntax, query: core.Query, defined: Iterable[Predicate] = ()
    ) -> str:
        """The text of a statement, with the names that its predicates have in this file."""
        calls = [atom.predicate for atom in core.atoms(query.body) if isinstance(atom, core.Call)]
        names = {(p.name, len(p.sorts)): self._names[p] for p in [*calls, *defined]}
        text = statement.written
        mentions = [part for part in statement.walk() if part.kind == "call"]
        for call in sorted(mentions, key=lambda call: -call.start):
            old, start = call.parts[0].text, call.start - statement.start
            text = (
                text[:start] + names.get((old, len(call.parts) - 1), old) + text[start + len(old) :]
            )
        return text


def _unused(name: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    return next(
        new
        for n in range(1, len(taken) + 2)
        if (new := f"{name}_{n}" if n > 1 else name) not in taken
    )
