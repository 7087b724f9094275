"""Rule files and patterns, compiled once for any number of corpora."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from logicgraph.api.drawing import Drawable
from logicgraph.errors import FileError, RuleError, did_you_mean
from logicgraph.files import Input
from logicgraph.language.core import Expression, Query, variables_in
from logicgraph.language.externals import Externals, Facts, Functions
from logicgraph.language.program import Program, compile_program
from logicgraph.language.rules import Rule, rules_in
from logicgraph.language.sources import folder_of, read_source
from logicgraph.language.syntax import Source
from logicgraph.language.types import types_asked
from logicgraph.learning.task import checked, task_source

if TYPE_CHECKING:
    from logicgraph.view.pictures.figures import Figure

RULE_TEXT = re.compile(r'=>|:-|->|\n|^\s*import "')


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Drawable):
    """Predicates for queries to call, and rules to rewrite with."""

    program: Program
    _inputs: list[Input] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_inputs", inputs_of(self.program))

    def __repr__(self) -> str:
        return f"<Rules from {self.program.source.path}>"

    def inputs(self) -> list[Input]:
        """The rule file, with all its imports and lexicons."""
        return self._inputs

    def by_name(self) -> dict[str, Rule]:
        """The rules in order. A name that several files use is followed by its place."""
        rules = dict.fromkeys(rules_in(self.program.steps))
        uses = Counter(rule.name for rule in rules)
        return {
            rule.name if uses[rule.name] == 1 else str(rule).removeprefix("rule "): rule
            for rule in rules
        }

    def require(self, kind: str, names: list[str], known: list[str]) -> None:
        """Raise an error for a name that is not among those known of a kind, such as "forbid"."""
        for name in names:
            if name not in known:
                cause = f"{self.program.source.path} has no {kind} named {name}"
                raise RuleError(cause, hint=did_you_mean(name, known))

    def _figures(self) -> "Iterator[list[Figure]]":
        from logicgraph.view.pictures.rules import of_rule

        return map(of_rule, self.by_name().values())


@dataclass(frozen=True, eq=False)
class Pattern:
    """A checked pattern."""

    text: str
    query: Query = field(repr=False)
    rules: Rules | None = field(default=None, repr=False)
    """Those whose predicates it may call."""

    def inputs(self) -> list[Input]:
        return self.rules.inputs() if self.rules else []

    @property
    def variables(self) -> tuple[str, ...]:
        return self.query.outputs

    @cached_property
    def types(self) -> frozenset[str]:
        """The types of nodes and edges that it names."""
        return types_asked([self.query])

    def expression(self, text: str) -> Expression:
        """Something to know about each match, such as `V.lemma`."""
        program = self.rules.program if self.rules else Program()
        expression = program.expression(text, self.query)
        if not variables_in(expression):
            hint = f"did you mean {self.variables[0]}.{text}?" if self.variables else ""
            raise RuleError(f"{text} names no variable of the pattern", hint=hint)
        return expression


def load_rules(
    path: str | Path, *, facts: Facts | None = None, functions: Functions | None = None
) -> Rules:
    """The rule file at `path`, else the one of that name in the shipped library.

    `facts` and `functions` are as for `parse_rules`.
    """
    return Rules(compile_program(_file(path), externals=Externals.of(facts, functions)))


def _file(path: str | Path) -> Source:
    """The rule file of a name, which may by mistake be the text of rules."""
    if isinstance(path, str) and RULE_TEXT.search(path) and not os.access(path, os.F_OK):
        cause = f"{shorten(path, 60, placeholder='…')}: this is no file, and looks like rules"
        raise FileError(cause, hint="in Python, pass parse_rules(text); else put them in a file")
    return read_source(path)


def parse_rules(
    text: str = "", *, facts: Facts | None = None, functions: Functions | None = None
) -> Rules:
    """Rules from a string. Its imports are looked for in the working directory.

    Each of the `facts` is a data frame, a list or a dict, and is a predicate of its name. Each of
    the `functions` gets a Polars Series for each argument, and returns as many results.
    """
    return Rules(compile_program(Source("<rules>", text), externals=Externals.of(facts, functions)))


def as_rules(rules: Rules | str | Path) -> Rules:
    return rules if isinstance(rules, Rules) else load_rules(rules)


def as_task(
    task: Rules | str | Path, facts: Facts | None = None, functions: Functions | None = None
) -> Program:
    externals = Externals.of(facts, functions)
    if isinstance(task, Rules):
        return checked(_with(externals, task).program if externals else task.program)
    return checked(compile_program(task_source(task), externals=externals))


def load_task(
    task: str | Path, *, facts: Facts | None = None, functions: Functions | None = None
) -> Rules:
    """The task file at that path, or the shipped task of that name.

    `facts` and `functions` are as for `parse_rules`.
    """
    return Rules(as_task(task, facts, functions))


def as_pattern(pattern: str | Pattern, rules: Rules | str | Path | None) -> Pattern:
    if isinstance(pattern, str):
        return parse_pattern(pattern, rules)
    if rules is None:
        return pattern
    # The pattern keeps its facts and functions, unless the rules have others of their names.
    if pattern.rules and (externals := pattern.rules.program.externals):
        rules = _with(
            externals | rules.program.externals if isinstance(rules, Rules) else externals, rules
        )
    return parse_pattern(pattern.text, rules)


def parse_pattern(
    text: str,
    rules: Rules | str | Path | None = None,
    *,
    facts: Facts | None = None,
    functions: Functions | None = None,
) -> Pattern:
    """A pattern that may call the predicates of `rules`, and `facts` and `functions`."""
    if externals := Externals.of(facts, functions):
        return _compile(text, _with(externals, parse_rules() if rules is None else rules))
    return _compile(text, None if rules is None else as_rules(rules))


def _with(externals: Externals, rules: Rules | str | Path) -> Rules:
    """The rules, compiled with these facts and functions beside any that they have."""
    if isinstance(rules, Rules):
        return Rules(
            compile_program(rules.program.source, externals=rules.program.externals | externals)
        )
    return Rules(compile_program(_file(rules), externals=externals))


@lru_cache(maxsize=256)
def _compile(text: str, rules: Rules | None) -> Pattern:
    return Pattern(text, (rules.program if rules else Program()).query(text), rules)


def inputs_of(program: Program, role: str = "rules") -> list[Input]:
    """The files of a program, of its imports and of its lexicons."""
    sources: set[Source] = set()
    unseen: list[Program | Source] = [program]
    while unseen:
        file = unseen.pop()
        source = file.source if isinstance(file, Program) else file
        if source not in sources and isinstance(file, Program):
            unseen += file.references.values()
        sources.add(source)
    return [Input.of(folder_of(source) / Path(source.path).name, role) for source in sources]
