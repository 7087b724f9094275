"""From Grew's strategies to steps.

A strategy of Grew's gives any number of graphs, and steps give one: that of the first rule and the
first match. Where a strategy gives none, its steps *fail*, which `try` and `if` look out for.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from logicgraph.grew.edges import Stage
from logicgraph.grew.grammar import Declaration, Grammar
from logicgraph.grew.rules import Rule
from logicgraph.grew.writing import INDENT, WIDTH, annotated, commented
from logicgraph.language.syntax import Syntax


@dataclass
class Step:
    """A `run` of a declaration, or keywords that are each followed by steps in braces."""

    runs: Declaration | None = None
    blocks: dict[str, list["Step"]] = field(default_factory=dict)
    may_fail: bool = False
    comments: list[str] = field(default_factory=list)

    def lines(self, names: dict[Declaration, str], indent: str) -> list[str]:
        if (line := self._line(names)) and len(indent + line) <= WIDTH:
            return annotated([indent + line], self.comments, indent)
        lines = commented(self.comments, indent)
        for place, (keyword, steps) in enumerate(self.blocks.items()):
            lines.append(f"{indent}{'} ' if place else ''}{keyword} {{")
            lines += [line for step in steps for line in step.lines(names, indent + INDENT)]
        return [*lines, f"{indent}}}"] if self.blocks else [*lines, indent + line]

    def _line(self, names: dict[Declaration, str]) -> str:
        """The step in one line, unless there are comments in it."""
        if self.runs:
            return f"run {names[self.runs]}."
        words = []
        for keyword, steps in self.blocks.items():
            inner = ["" if step.comments else step._line(names) for step in steps]
            if not all(inner):
                return ""
            words += [keyword, "{", *inner, "}"]
        return " ".join(words)


class Strategies:
    """Translates a strategy, and all that it runs."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self.definitions: dict[Declaration, list[Step]] = {}
        """All that is run, each after what it runs itself. Only a `strat` has steps."""
        self._open: list[Declaration] = []

    def main(self, strategy: Syntax) -> list[Step]:
        """The steps of a file. A sentence on which they fail stays as it was."""
        return _tried(self._steps(strategy, self._grammar.top, is_picked=False))

    def _steps(self, syntax: Syntax, scope: Declaration, is_picked: bool) -> list[Step]:
        """`is_picked` says that Grew itself keeps just one of the graphs, or goes on to an end."""
        steps = self._translated(syntax, scope, is_picked)
        for step in steps[:1]:
            step.comments = self._grammar.comments.get(syntax, []) + step.comments
        return steps

    def _translated(self, syntax: Syntax, scope: Declaration, is_picked: bool) -> list[Step]:
        is_picked |= syntax.kind in ("pick", "onf", "iter")
        if syntax.kind == "name":
            return [self._run(syntax.parts[0], scope, is_picked)]
        if syntax.kind == "alt" and len(syntax.parts) > 1 and not is_picked:
            cause = "Alt gives several graphs for a sentence, which has no equivalent"
            raise syntax.error(cause, "Pick (Alt (…)) takes the first strategy that applies")
        parts = [
            self._steps(part, scope, is_picked or (syntax.kind == "if" and not place))
            for place, part in enumerate(syntax.parts)
        ]
        match syntax.kind, parts:
            case "onf" | "iter", [steps] if (runs := self._choices(steps)) is not None:
                return [Step(blocks={"one by one": runs}, comments=steps[0].comments)]
            case "onf" | "iter", [steps]:
                return [Step(blocks={"repeat": _tried(steps)})]
            case "try", [steps]:
                return _tried(steps)
            case "if", [test, then, otherwise]:
                return _conditional(test, then, otherwise)
            case "alt", _:
                return self._first_of(parts)
        return [step for steps in parts for step in steps]

    def _run(self, name: Syntax, scope: Declaration, is_picked: bool) -> Step:
        found = scope.find(name)
        if found.kind != "strat":
            self.definitions.setdefault(found, [])
            return _once([Step(found)])
        if found in self._open:
            hint = "a loop is written Onf (…) or Iter (…)"
            raise name.error(f"{name.text} runs itself, which has no equivalent", hint)
        self._open.append(found)
        steps = self._steps(found.syntax.parts[1], found.parent or scope, is_picked)
        self.definitions.setdefault(self._open.pop(), steps)
        return Step(found, may_fail=_may_fail(steps))

    def _choices(self, steps: list[Step]) -> list[Step] | None:
        """The runs of the rules, if all that the steps do is to apply one of them."""
        match steps:
            case [Step(runs=Declaration() as strat)]:
                return self._choices(self.definitions[strat])
            case [Step(blocks={"once": runs})]:
                return runs
        return None

    def _first_of(self, options: Sequence[list[Step]]) -> list[Step]:
        choices = [self._choices(steps) for steps in options]
        if None not in choices:
            return [_once([run for runs in choices for run in runs or ()])]
        first, *others = options
        return _conditional(first, first, self._first_of(others)) if others else first


def _once(runs: list[Step]) -> Step:
    return Step(blocks={"once": runs}, may_fail=True)


def _may_fail(steps: list[Step]) -> bool:
    return any(step.may_fail for step in steps)


def _tried(steps: list[Step]) -> list[Step]:
    return [Step(blocks={"try": steps})] if _may_fail(steps) else steps


def _conditional(test: list[Step], then: list[Step], otherwise: list[Step]) -> list[Step]:
    if not _may_fail(test):
        return then
    blocks = {"if": test, "then": then} | ({"else": otherwise} if otherwise else {})
    may_fail = _may_fail(otherwise) or (then is not test and _may_fail(then))
    return [Step(blocks=blocks, may_fail=may_fail)]


class Flow:
    """Follows the steps, to find what the graphs may hold when each rule is run."""

    def __init__(
        self,
        definitions: dict[Declaration, list[Step]],
        translate: Callable[[Declaration, Stage], Rule],
    ) -> None:
        self._definitions, self._translate = definitions, translate
        self.stages: dict[Declaration, Stage] = {}

    def after(self, steps: list[Step], stage: Stage) -> Stage:
        for step in steps:
            stage = self._after(step, stage)
        return stage

    def _after(self, step: Step, stage: Stage) -> Stage:
        if step.runs:
            for rule in step.runs.rules():
                self.stages[rule] = self.stages.get(rule, stage) | stage
                stage |= self._translate(rule, stage).commands.stage()
            return self.after(self._definitions[step.runs], stage)
        result = stage
        while True:
            start = result
            for steps in step.blocks.values():
                result |= self.after(steps, start)
            if result == start or not step.blocks.keys() & {"one by one", "repeat"}:
                break
        for run in step.blocks.get("one by one", []):
            for rule in run.runs.rules() if run.runs else ():
                result = self._translate(rule, start).normal(result)
        return result
