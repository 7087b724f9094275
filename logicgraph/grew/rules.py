"""One rule of Grew's as one of ours."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from logicgraph.grew.commands import Commands
from logicgraph.grew.edges import ANY_BASE, DEP, ENHANCED, Stage
from logicgraph.grew.features import EMPTY
from logicgraph.grew.requests import SENTENCE, filter_conditions, pattern_of
from logicgraph.grew.scopes import Context, Scope, Variables
from logicgraph.grew.writing import INDENT, WIDTH, annotated, commented, filled, flat, punctuated
from logicgraph.language.syntax import Syntax


class Paragraph(NamedTuple):
    """The conditions of one `pattern`, `with`, `without` or `global`, and their syntax."""

    conditions: list[str]
    parts: list[Syntax]


@dataclass
class Rule:
    """The translation of a rule, for the stage of its context."""

    syntax: Syntax
    scope: Scope
    commands: Commands
    paragraphs: list[Paragraph]
    actions: list[str]

    @classmethod
    def of(cls, syntax: Syntax, context: Context) -> "Rule":
        _, _, request, right_side, *_ = syntax.parts
        scope = Scope(context, Variables(syntax))
        pattern = pattern_of(request, scope, _deleted_by_label(right_side))
        commands = Commands(right_side, scope)
        conditions = pattern.conditions(commands.fields) + commands.conditions()
        return cls(
            syntax, scope, commands, paragraphs(request, conditions, scope), commands.actions
        )

    def normal(self, stage: Stage) -> Stage:
        """What is left of a stage once the rule, which may clean up, no longer applies."""
        _, _, request, commands, *_ = self.syntax.parts
        clauses = [c for part in request.parts if part.kind == "pattern" for c in part.parts]
        others = [part for part in request.parts if part.kind != "pattern"]
        if len(clauses) != 1 or not commands.parts:
            return stage
        if clauses[0].kind == "node":
            texts = {part.text for part in clauses[0].parts[-1].walk()} - {"", "=", "textform", "_"}
            are_gone = texts == {"wordform", EMPTY} and not others
            return replace(stage, has_empty=stage.has_empty and not are_gone)
        match [passed for edge in self.scope.edges.values() for passed in edge.filters]:
            case [passed] if passed.types == (ENHANCED,) and not passed.tests and not others:
                return replace(stage, has_enhanced=False)
            case [passed] if [t.operator for t in passed.tests] in (["present"], ["="]):
                name, values = passed.tests[0].name, passed.tests[0].values
                spared = {base for other in others for base in self._spared(other, clauses[0])}
                if DEP in passed.types and ANY_BASE not in spared and self._is_all(name, values):
                    kept = (p for p in stage.marks if p[0] != name or p[1] in (ANY_BASE, *spared))
                    return replace(
                        stage, marks=frozenset(p for p in kept if spared or p[0] != name)
                    )
        return stage

    def _is_all(self, name: str, values: tuple[object, ...]) -> bool:
        """Whether a test on a mark passes every value that the grammar gives it."""
        given = self.scope.context.mark_values.get(name, set())
        return not values or given.issubset(values)

    def _spared(self, other: Syntax, edge: Syntax) -> set[str]:
        """The bases of the labels on which a `without` may keep the rule from applying."""
        for clause in other.parts if other.kind == "without" else ():
            ends = [[part.text for part in c.parts[1::2]] for c in (clause, edge)]
            if clause.kind == "edge" and ends[0] == ends[1]:
                filters = self.scope.context.filters.read(clause.parts[2])
                return {base for passed in filters for base in passed.bases}
        return {ANY_BASE}

    def lines(self, name: str, comments: dict[Syntax, list[str]], indent: str) -> list[str]:
        heading, inner = commented(comments[self.syntax], indent), indent + INDENT
        if not self.actions:
            return [*heading, f"{indent}% The rule {name} changes nothing."]
        notes = [[text for part in p.parts for text in comments[part]] for p in self.paragraphs]
        last_notes = comments[self.syntax.parts[3]]
        conditions = [condition for p in self.paragraphs for condition in p.conditions]
        whole = flat(f"{indent}rule {name}: {', '.join(conditions)} => {', '.join(self.actions)}.")
        if len(whole) <= WIDTH and not any(notes) and not last_notes:
            return [*heading, whole]
        lines = [*heading, f"{indent}rule {name}:"]
        for paragraph, own in zip(self.paragraphs, notes, strict=True):
            items = punctuated(
                paragraph.conditions, "" if paragraph is self.paragraphs[-1] else ","
            )
            lines += annotated(filled(items, inner, inner), own, inner)
        actions = filled(punctuated(self.actions, "."), f"{indent} => ", inner)
        return lines + annotated(actions, last_notes, inner)


def paragraphs(request: Syntax, conditions: list[str], scope: Scope) -> list[Paragraph]:
    """The conditions of a request, given those of its pattern."""
    found = [Paragraph(conditions, [part for part in request.parts if part.kind == "pattern"])]
    for part in request.parts:
        if part.kind != "pattern":
            found.append(Paragraph(filter_conditions(part, scope), [part]))
    if not scope.nodes and not any(c.startswith("_[") for p in found for c in p.conditions):
        conditions.insert(0, SENTENCE)
    return [paragraph for paragraph in found if paragraph.conditions]


def _deleted_by_label(commands: Syntax) -> set[tuple[str, str]]:
    """The ends of the edges that commands delete without naming them."""
    deletions = (c.parts for c in commands.parts if c.kind == "del_edge" and len(c.parts) > 1)
    return {(source.text, target.text) for source, _, target in deletions}
