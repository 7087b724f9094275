"""One file that stands alone: the plain rules, amid the task's own rules and their predicates."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import PureWindowsPath
from unicodedata import category

from logicgraph.graph.shard import Shard
from logicgraph.language import core
from logicgraph.language.core import Predicate, Query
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
from logicgraph.learning.data import Dataset
from logicgraph.learning.plain.listing import PlainRule
from logicgraph.learning.plain.repairs import repairs_after
from logicgraph.learning.plain.scratch import scratch_rules
from logicgraph.learning.plain.unmet import needs_any, unmet_layers
from logicgraph.learning.plain.writing import in_block

HEADER = """\
% Plain rules, learned for the task {task} from {sentences}. Run them with `rewrite`.
% They run in order, and each works on what those before it have left.
%
% A rule's count is that of its edits in those sentences. It is right where the gold has what it
% wrote; a later rule may mend the rest. Its held-out precision is from sentences that had no part
% in choosing its tests.
"""
SCORES = "% The rules that were learned without the held-out sentences score on them\n% {}.\n"
TIDY_LABELS = """\
% A word that went into a label may have brought signs that no label of the training data has.
rule {name}:
    E: _ -[/:.*{stranger}|[\\s|]/, type=dep|enhanced]-> _
 => E.label = replace(replace({label}, /{stranger}+/, "_"), /[:_]+$|(:)_/, "$1").
"""


def rule_file(
    task: Program, learned: Sequence[PlainRule], sentence_count: int, summary: str, data: Dataset
) -> str:
    """The text of the file. `summary` has the held-out scores."""
    name = " ".join(PureWindowsPath(task.source.path).name.removesuffix(".lg").split())
    sentences = "1 sentence" if sentence_count == 1 else f"{sentence_count:,} sentences"
    parts = [HEADER.format(task=name, sentences=sentences) + (summary and SCORES.format(summary))]
    if format := task.format or data.new_format:
        parts.append(f"format {format}.\n")

    learned_rules, gold = rules_in(rule.step for rule in learned), data.gold
    copier = _Copier(task, learned, unmet_layers(task, learned_rules, data.input))
    first, mined = copier.steps([*task.inputs, *task.steps]), copier.learned([None])
    is_conll = gold.layout.format.startswith("conll")
    if is_conll and any(map(_puts_words_in_labels, learned_rules)):
        mined.append(_tidying(copier.rule_name("tidy_labels"), gold))
    last, forbids = copier.steps(task.outputs), copier.constraints()
    has_learned = any(rule.origin for rule in learned)
    sections = {
        "What the rules call": copier.predicates(),
        f"The task's rules{', with conditions for the trained ones' if has_learned else ''}": first,
        "The learned rules": mined,
        "The task's last rules": last,
        "What no result may contain": forbids,
    }
    for title, texts in sections.items():
        if texts:
            parts += [f"% --- {title} ---\n", *texts]
    return sealed("\n".join([*parts, ""]))


def _tidying(name: str, gold: Shard) -> str:
    """The rule that leaves in a subtype only letters, and the signs that the gold's labels have."""
    edges = gold.adjacency(("dep", "enhanced")).edges
    labels = "".join(gold.strings("label", edges).drop_nulls().unique())
    has_capitals = labels != labels.lower()
    letters = r"\p{L}\p{M}" if has_capitals else r"\p{Ll}\p{Lm}\p{Lo}\p{M}"
    signs = sorted({c for c in labels if category(c)[0] not in "LMZC"} - {":", "_"})
    listed = "".join(sign if sign.isalnum() else rf"\x{{{ord(sign):x}}}" for sign in signs)
    label = "E.label" if has_capitals else "lower(E.label)"
    return TIDY_LABELS.format(name=name, stranger=f"[^{letters}:_{listed}]", label=label)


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

    def __init__(self, task: Program, learned: Sequence[PlainRule], unmet: set[str]) -> None:
        self._task, self._learned, self._unneeded = task, learned, scratch_rules(task)
        self._unmet = unmet
        self._rule_names = {rule.name for rule in learned}
        self._names: dict[Predicate, str] = {}
        """The predicates that the copied statements need, with their names in this file."""

    def rule_name(self, wanted: str) -> str:
        self._rule_names.add(name := _unused(wanted, self._rule_names))
        return name

    def predicates(self) -> list[str]:
        """The definitions of all that the statements copied so far call."""
        texts = []
        for predicate, name in list(self._names.items()):
            head = f"maybe {name}" if predicate.search else name
            arguments = (", ".join(map(constant, fact)) for fact in predicate.facts)
            lines = [f"{head}({text})." if text else f"{head}." for text in arguments]
            for clause in predicate.clauses:
                lines.append(re.sub(r"^feature\s+", "", self._statement(clause, predicate)))
            texts.append("".join(f"{line}\n" for line in lines))
        return texts

    def constraints(self) -> list[str]:
        """The task's `forbid`s, and the objectives that settle its choices."""
        queries = [forbid.query for forbid in self._task.forbids]
        queries = [query for query in queries if not needs_any(query, self._unmet)]
        queries += [objective.query for objective in self._task.search.objectives]
        return [f"{self._statement(query)}\n" for query in queries]

    def learned(self, origins: Collection[Rule | None]) -> list[str]:
        """The learned rules that have one of these origins, and then their repairs."""
        steps = [rule.step for rule in self._learned if rule.origin in origins]
        texts = [self._whole_source(rule) for rule in rules_in(steps)]
        for rule in rules_in(repairs_after(rules_in(steps), self._task)):
            texts.append(self._with_free_name(rule, self._whole_source(rule)))
        return texts

    def steps(self, steps: Iterable[Step]) -> list[str]:
        return [text for step in steps for text in self._step(step)]

    def _step(self, step: Step) -> Iterator[str]:
        match step:
            case Rule() if step not in self._unneeded and not needs_any(step.pattern, self._unmet):
                text = self._with_free_name(step, self._statement(step.pattern))
                margin = (step.syntax.place.column or 1) - 1
                yield re.sub(rf"\n {{0,{margin}}}", "\n", text) + "\n"
            case Choose(trained):
                yield from self.learned(trained)
            case Repeat([Once(inner)]):
                yield self._block("one by one", inner)
            case Repeat(inner):
                yield self._block("repeat", inner)
            case Once(inner):
                yield self._block("once", inner)
            case If(test, then, otherwise) if test == then and not otherwise:
                yield self._block("try", test)
            case If(test, then, otherwise):
                blocks = map(self._block, ("if", "then", "else"), (test, then, otherwise))
                yield " ".join(block.rstrip() for block in blocks) + "\n"

    def _block(self, keyword: str, steps: Iterable[Step]) -> str:
        return in_block(keyword, "".join(self.steps(steps)))

    def _with_free_name(self, rule: Rule, text: str) -> str:
        name = self.rule_name(rule.name)
        return re.sub(rf"\brule\s+{re.escape(rule.name)}", f"rule {name}", text, count=1)

    def _whole_source(self, rule: Rule) -> str:
        """A rule that was compiled by itself, with its comment and its block."""
        source, start = rule.syntax.source.text, rule.syntax.start
        end = start + len(rule.syntax.written)
        return source[:start] + self._statement(rule.pattern) + source[end:]

    def _statement(self, query: Query, defined: Predicate | None = None) -> str:
        """The statement that holds a query, with the names that its predicates have here."""
        for predicate in dependencies(query.body):
            if predicate not in self._names:
                self._names[predicate] = _unused(predicate.name, self._names.values())
        calls = (atom.predicate for atom in core.atoms(query.body) if isinstance(atom, core.Call))
        names = {(called.name, len(called.sorts)): self._names[called] for called in calls}
        statement, text = query.syntax, query.syntax.written
        mentions = [part for part in statement.walk() if part.kind == "call"]
        for call in sorted(mentions, key=lambda call: -call.start):
            old, start = call.parts[0].text, call.start - statement.start
            new = names.get((old, len(call.parts) - 1), old)
            if defined and call is statement.parts[0]:
                new = self._names[defined]
            text = text[:start] + new + text[start + len(old) :]
        return text


def _unused(name: str, taken: Collection[str]) -> str:
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(name for name in names if name not in taken)
