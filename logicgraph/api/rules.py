"""Rule files and patterns, compiled once for any number of corpora."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from logicgraph.api.notebook import Drawn
from logicgraph.errors import RuleError
from logicgraph.language.core import Expression, Query, variables_in
from logicgraph.language.program import Program, compile_program, load_program
from logicgraph.language.rules import Rule, rules_in
from logicgraph.language.syntax import Source
from logicgraph.learning.task import checked, load_task


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Drawn):
    """Predicates for queries to call, and rules to rewrite with."""

    program: Program

    def __repr__(self) -> str:
        return f"<Rules from {self.program.source.path}>"

    def by_name(self) -> dict[str, Rule]:
        """The rules in order. A name that several files use is followed by its place."""
        rules = dict.fromkeys(rules_in(self.program.steps))
        uses = Counter(rule.name for rule in rules)
        return {
            rule.name if uses[rule.name] == 1 else str(rule).removeprefix("rule "): rule
            for rule in rules
        }


@dataclass(frozen=True, eq=False)
class Pattern:
    """A checked pattern."""

    text: str
    query: Query = field(repr=False)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.query.outputs

    def expression(self, text: str) -> Expression:
        """Something to know about each match, such as `V.lemma`."""
        expression = Program().expression(text, self.query)
        if not variables_in(expression):
            hint = f"did you mean {self.variables[0]}.{text}?" if self.variables else ""
            raise RuleError(f"{text} names no variable of the pattern", hint=hint)
        return expression


def load_rules(path: str | Path) -> Rules:
    """The rule file at `path`, else the one of that name in the shipped library."""
    return Rules(load_program(path))


def parse_rules(text: str) -> Rules:
    """Rules from a string. Its imports are looked for in the working directory."""
    return Rules(compile_program(Source("<rules>", text)))


def as_rules(rules: Rules | str | Path) -> Rules:
    return rules if isinstance(rules, Rules) else load_rules(rules)


def as_task(task: Rules | str | Path) -> Program:
    return checked(task.program) if isinstance(task, Rules) else load_task(task)


def parse_pattern(text: str, rules: Rules | str | Path | None = None) -> Pattern:
    """A pattern that may call the predicates of `rules`."""
    return _compile(text, None if rules is None else as_rules(rules))


@lru_cache(maxsize=256)
def _compile(text: str, rules: Rules | None) -> Pattern:
    return Pattern(text, (rules.program if rules else Program()).query(text))
