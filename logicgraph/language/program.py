"""A rule file with all that it imports, lowered and checked."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import reduce
from itertools import takewhile
from operator import or_
from pathlib import Path

from logicgraph.encoder import PretrainedEncoder
from logicgraph.errors import did_you_mean
from logicgraph.formats import FORMATS
from logicgraph.language import core
from logicgraph.language.actions import lower_rule
from logicgraph.language.builtins import PREDICATES, WORD_VECTOR
from logicgraph.language.choices import bounds, gather_constraints
from logicgraph.language.core import ChoiceProblem, Objective, Predicate, Query, Sort
from logicgraph.language.externals import Externals, calls_in
from logicgraph.language.lowering import NUMBER, Lowering
from logicgraph.language.optima import head_arguments, settle_optima
from logicgraph.language.placement import refuse_misplaced_all
from logicgraph.language.rules import (
    About,
    Choose,
    Classifier,
    Declarations,
    Group,
    If,
    Learnable,
    Named,
    Once,
    Repeat,
    Rule,
    Step,
    trained_in,
)
from logicgraph.language.slips import refuse_slips
from logicgraph.language.sorts import Signature, Sorts, signature
from logicgraph.language.sources import (
    LIBRARY,
    folder_of,
    lexicon_rows,
    read_source,
    refuse_columns,
)
from logicgraph.language.strata import refuse_unstratified, stratify
from logicgraph.language.syntax import Source, Syntax, parse

CONSTANTS = ("NAME", "STRING", "NUMBER")
WITH_VARIABLES = ("clause", "maybe", "objective", "forbid", "rule")
OF_TASKS = ("group", "metric", "feature", "learnable")


@dataclass
class Program(Declarations):
    """A compiled rule file.

    Its own predicates and rule sets hide imported ones of the same name.
    """

    source: Source = field(default_factory=lambda: Source("<rules>", ""))
    predicates: dict[Signature, Predicate] = field(default_factory=dict)
    rule_sets: dict[str, tuple[Step, ...]] = field(default_factory=dict)
    private: set[Signature | str] = field(default_factory=set)
    """The predicates and rule sets that come from a `private import`, and are not passed on."""
    references: dict[Syntax, "Program | Source"] = field(default_factory=dict)
    """The file behind the name in each `import` and `lexicon`."""
    search: ChoiceProblem = field(default_factory=ChoiceProblem)
    format: str | None = None
    """The format of the result, if the file's own `format` statement names one."""
    externals: Externals = field(default_factory=Externals)
    """The caller's facts and functions."""

    def sources(self) -> Iterator[Source]:
        """The program's file, and the rule files that it imports, directly or not."""
        yield self.source
        for file in self.references.values():
            if isinstance(file, Program):
                yield from file.sources()

    def encoder_called(self) -> PretrainedEncoder | None:
        """The encoder, if the program's files call it."""
        sources = (source for source in self.sources() if WORD_VECTOR in source.text)
        calls = {call for source in sources for call in calls_in(source)} - self.predicates.keys()
        is_called = WORD_VECTOR in dict(calls) and WORD_VECTOR not in self.externals.functions
        return self.externals.encoder if is_called else None

    def query(self, pattern: str) -> Query:
        """A pattern, which may call the program's predicates."""
        statement = parse(Source("<pattern>", pattern), "query")
        sorts = Sorts(self.predicates, self.externals.functions)
        sorts.infer(statement)
        lowering = Lowering(statement, sorts, self.predicates, self.search, self.externals)
        lowering.body(statement.parts[0])
        query = lowering.query(lowering.named())
        refuse_slips(statement, sorts)
        return query

    def expression(self, text: str, query: Query) -> core.Expression:
        """An expression over the outputs of a query, such as `V.lemma`."""
        statement = parse(Source("<expression>", text), "field")
        sorts = Sorts({}, self.externals.functions)
        sorts.assume(statement, dict(zip(query.outputs, query.sorts, strict=True)))
        sorts.infer(statement)
        lowering = Lowering(statement, sorts, {}, externals=self.externals)
        lowering.bodies.append(query.body)
        expression = lowering.expression(statement.parts[0])
        if lowering.draft.parts:
            raise statement.error(
                "an aggregate belongs in the pattern", "write N = count {…} there"
            )
        lowering.require(core.variables_in(expression), frozenset(query.outputs))
        return expression


def load_program(path: str | Path) -> Program:
    return compile_program(read_source(path))


def compile_program(
    source: Source,
    *imported: Program,
    is_stored: bool = False,
    externals: Externals | None = None,
    reworded: Mapping[str, str] | None = None,
) -> Program:
    """The program of a text, as if it began by importing the given ones.

    A text that `is_stored` in a model may hold slips, since the model was trained with them.
    `reworded` gives the passages to replace in it, and in what it imports.
    """
    given = Externals() if externals is None else externals
    externals = reduce(or_, [*(program.externals for program in imported), given])
    return _Compiler(source, {}, is_stored, Path(), externals, reworded or {}).compile(imported)


class _Compiler:
    """Compiles one file. `loaded` has the files met so far, with None for unfinished ones."""

    def __init__(
        self,
        source: Source,
        loaded: dict[Path, Program | None],
        is_stored: bool,
        home: Path,
        externals: Externals,
        reworded: Mapping[str, str],
    ) -> None:
        for old, new in reworded.items():
            source = replace(source, text=source.text.replace(old, new))
        self.home = home if source.shipped else folder_of(source)
        """The folder of the user's own file: this one, or else the one that imports it."""
        self.statements = parse(source, "file").parts
        self.program = Program(source=source, externals=externals)
        self.loaded, self.is_stored, self.reworded = loaded, is_stored, reworded
        self.rule_names: dict[str, Syntax] = {}

    def compile(self, imported: tuple[Program, ...] = ()) -> Program:
        program = self.program
        for other in imported:
            program.predicates |= other.predicates
            program.rule_sets |= other.rule_sets
            self._include(other)
        for statement in self.statements:
            if statement.kind == "import":
                mark, name = statement.parts
                program.references[name] = other = self._import(name)
                self._take_names(other, is_private=bool(mark))
        defined = self._declare_predicates()
        for statement in self.statements:
            self._statement(statement)
        if not (self.is_stored or program.source.shipped):
            for syntax in self._with_variables():
                refuse_slips(syntax, self.sorts)
        stratify(defined)
        if copies := settle_optima(defined):
            stratify(defined := [*defined, *copies])
        refuse_unstratified(defined)
        program.search.choices += [predicate for predicate in defined if predicate.search]
        program.forbids = gather_constraints(program.forbids, program.search)
        refuse_misplaced_all(program, program.search)
        return program

    def _with_variables(self) -> Iterator[Syntax]:
        """The statements that have variables of their own, at any depth."""
        kinds = (*WITH_VARIABLES, *OF_TASKS, "lexicon")
        return (part for whole in self.statements for part in whole.walk() if part.kind in kinds)

    def _read(self, name: Syntax) -> Source:
        """A file that the library names and does not hold is the user's, but never a model's."""
        folder = folder_of(self.program.source)
        with suppress(OSError):  # reading will say what is wrong with the name
            if not (self.is_stored or any((f / name.text).exists() for f in (folder, LIBRARY))):
                folder = self.home
        return read_source(name.text, folder, name.place)

    def _import(self, name: Syntax) -> Program:
        source = self._read(name)
        path = (folder_of(source) / Path(source.path).name).resolve()
        if path not in self.loaded:
            self.loaded[path] = None
            externals = self.program.externals
            externals = externals.for_library() if source.shipped else externals
            compiler = _Compiler(
                source, self.loaded, self.is_stored, self.home, externals, self.reworded
            )
            self.loaded[path] = compiler.compile()
        program = self.loaded[path]
        if program is None:
            raise name.error(f"{name.text} imports itself")
        return program

    def _take_names(self, other: Program, is_private: bool) -> None:
        """Take over the predicates and rule sets that an imported file passes on."""
        program = self.program
        predicates = {key: p for key, p in other.predicates.items() if key not in other.private}
        rule_sets = {name: s for name, s in other.rule_sets.items() if name not in other.private}
        names: set[Signature | str] = {*predicates, *rule_sets}
        if is_private:
            program.private |= names.difference(program.predicates, program.rule_sets)
        else:
            program.private -= names
        program.predicates |= predicates
        program.rule_sets |= rule_sets

    def _include(self, other: Program) -> None:
        """Take over the statements of an imported file. One that comes twice counts once."""
        for kind, into, imported in (
            (Declarations, self.program, other),
            (ChoiceProblem, self.program.search, other.search),
        ):
            for declaration in fields(kind):
                items = getattr(into, declaration.name)
                items += [item for item in getattr(imported, declaration.name) if item not in items]

    def _declare_predicates(self) -> list[Predicate]:
        """The predicates that the file defines, with their sorts and as yet without clauses."""
        heads: dict[Signature, Syntax] = {}
        for statement in self.statements:
            if statement.kind in ("clause", "maybe", "lexicon"):
                name, arity = key = signature(statement.parts[0])
                if name in PREDICATES and len(PREDICATES[name]) == arity:
                    raise statement.parts[0].error(f"{name}/{arity} is built in")
                first = heads.setdefault(key, statement)
                if (first.kind == "maybe") != (statement.kind == "maybe"):
                    raise statement.parts[0].error(
                        f"{name}/{arity} has clauses with and without maybe", "use two predicates"
                    )
        self.program.private -= heads.keys()
        predicates, externals = self.program.predicates, self.program.externals
        predicates |= externals.missing_from(predicates)
        known = {k: p for k, p in predicates.items() if k not in heads or k in externals.predicates}
        self.sorts = Sorts(known, externals.functions)
        for syntax in self._with_variables():
            self.sorts.infer(syntax)
        for key, statement in heads.items():
            search = self.program.search if statement.kind == "maybe" else None
            frame = externals.predicates.get(key)  # its rows join those that the file defines
            sorts = frame.sorts if frame else self.sorts.of_predicate(key)
            predicates[key] = Predicate(key[0], sorts, statement, search=search)
            predicates[key].clauses += [frame.as_clause()] if frame else []
        return [predicates[key] for key in heads]

    def _lowering(self, statement: Syntax, body: Syntax | None = None) -> Lowering:
        program = self.program
        lowering = Lowering(
            statement, self.sorts, program.predicates, program.search, program.externals
        )
        if body:
            lowering.body(body)
        return lowering

    def _statement(self, statement: Syntax) -> None:
        program = self.program
        match statement:
            case Syntax("import", [_, name]):
                imported = program.references[name]
                assert isinstance(imported, Program)
                self._include(imported)
            case Syntax("lexicon", [head, name]):
                program.references[name] = source = self._read(name)
                key = signature(head)
                if key[1] == 1 and not self.is_stored:
                    refuse_columns(source)
                program.predicates[key].facts += lexicon_rows(source, key[1])
            case Syntax("clause" | "maybe", [head, *limits, body]):
                predicate = program.predicates[signature(head)]
                arguments = head_arguments(predicate, head)
                predicate.bounds += bounds(limits[0], arguments) if limits else []
                if not body and all(argument.kind in CONSTANTS for argument in arguments):
                    predicate.facts.append(tuple(argument.text for argument in arguments))
                else:
                    predicate.clauses.append(self._clause(statement, arguments, body))
            case Syntax("objective", [direction, weight, body]):
                lowering = self._lowering(statement, body)
                names, term = lowering.named(), lowering.term(weight)
                if isinstance(term, core.Constant) and not re.fullmatch(NUMBER, term.text):
                    raise weight.error(f"{weight.written} is not a number")
                query = lowering.query(dict.fromkeys([*names, *core.variables_in(term)]))
                objective = Objective(query, term, direction.kind == "MAXIMIZE")
                program.search.objectives.append(objective)
            case Syntax("forbid", [name, body]):
                lowering = self._lowering(statement, body)
                program.forbids.append(Named(name.text, lowering.query(lowering.named())))
            case Syntax("metric" | "feature", [Syntax(_, [name, *arguments]), body]):
                if statement.kind == "metric" and quantifier(arguments[-1]):
                    arguments = (*arguments[:-1], arguments[-1].parts[1])
                query = self._clause(statement, arguments, body)
                if statement.kind == "feature":
                    _check_feature(query, arguments)
                named = program.metrics if statement.kind == "metric" else program.features
                named.append(Named(name.text, query))
            case Syntax("group", [how, _, member, keys, body]):
                query = self._clause(statement, (member, *keys.parts), body)
                if query.sorts[0] != Sort.OBJECT:
                    raise member.error("the member of a group is a node or an edge")
                program.groups.append(Group(query, how.kind == "EXACTLY"))
            case Syntax("about", names):
                layers = frozenset(name.text for name in names)
                program.abouts.append(About(layers, frozenset(program.sources()), statement))
            case Syntax("learn", learnables):
                program.learnables += map(self._learnable, learnables)
            case Syntax("input" | "output" | "gold", [steps]):
                getattr(program, f"{statement.kind}s").extend(self._steps(steps.parts))
            case Syntax("classifier", [scorer, kind, options]):
                program.classifiers.append(
                    Classifier(scorer.text, kind.text, dict(map(_option, options.parts)), statement)
                )
            case Syntax("format", [name]):
                if name.text not in FORMATS:
                    raise name.error(
                        f"unknown format {name.text}", did_you_mean(name.text, FORMATS)
                    )
                program.format = name.text
            case Syntax("scope", [name]):
                program.add_scope(name)
            case Syntax("rule_set", [name, steps]):
                program.rule_sets[name.text] = tuple(self._steps(steps.parts))
                program.private.discard(name.text)
            case _:
                program.steps += self._steps((statement,))

    def _clause(self, statement: Syntax, arguments: tuple[Syntax, ...], body: Syntax) -> Query:
        lowering = self._lowering(statement, body)
        outputs = []
        for argument in arguments:
            value = lowering.expression(argument)
            if value in lowering.draft.visible() - lowering.draft.always_binds():
                raise argument.error(
                    f"unsafe variable {value}: a part of the body leaves it unbound"
                )
            outputs.append(value if isinstance(value, str) else lowering.holder(value))
        return lowering.query(outputs)

    def _learnable(self, syntax: Syntax) -> Learnable:
        attributes, tests = syntax.parts
        lowering = self._lowering(syntax)
        member = lowering.fresh()
        lowering.draft.connected.add(member)
        lowering.draft.typed.add(member)  # it may be any node or edge
        lowering.draft.atoms.append(core.Has(member, "type", core.PRESENT))
        lowering.tests(member, tests)
        for name in attributes.parts:
            if name.kind not in ("WORD", "STRING"):
                raise name.error("expected the name of an attribute")
        return Learnable(lowering.query([member]), tuple(name.text for name in attributes.parts))

    def _steps(self, steps: tuple[Syntax, ...]) -> Iterator[Step]:
        for step in steps:
            match step:
                case Syntax("rule"):
                    rule = self._rule(step)
                    yield Choose((rule,)) if rule.scorer else rule
                case Syntax("choose", competing):
                    for written in (rule for rule in competing if not rule.parts[1]):
                        raise written.parts[0].error("only trained rules stand in choose")
                    yield Choose(tuple(map(self._rule, competing)))
                case Syntax("repeat", [block]):
                    yield Repeat(self._block(block, "repeat"))
                case Syntax("once", [block]):
                    yield Once(self._block(block, "once"))
                case Syntax("one_by_one", [block]):
                    yield Repeat((Once(self._block(block, "one by one")),))
                case Syntax("attempt", [block]):
                    tried = self._block(block, "try")
                    yield If(tried, tried)
                case Syntax("if", blocks):
                    yield If(*(self._block(block, "if") for block in blocks if block))
                case Syntax("run", [name]):
                    if name.text not in self.program.rule_sets:
                        hint = did_you_mean(name.text, self.program.rule_sets)
                        raise name.error(f"no rules named {name.text} are defined above", hint)
                    yield from self.program.rule_sets[name.text]

    def _block(self, block: Syntax, keyword: str) -> tuple[Step, ...]:
        steps = tuple(self._steps(block.parts))
        for trained in trained_in(steps):
            raise trained.syntax.parts[0].error(f"a trained rule cannot stand in {keyword}")
        return steps

    def _rule(self, statement: Syntax) -> Rule:
        name = statement.parts[0]
        first = self.rule_names.setdefault(name.text, name)
        if first is not name:
            raise name.error(f"line {first.place.line} has a rule named {name.text} already")
        return lower_rule(self._lowering(statement))


def _option(item: Syntax) -> tuple[str, str]:
    values = item.parts[-1].parts
    if item.kind != "equal" or len(values) != 1 or values[0].kind not in ("WORD", "STRING"):
        raise item.error("an option is written name=value")
    return item.parts[0].text, values[0].text


def quantifier(argument: Syntax) -> str | None:
    """The `all` of `all(X)` or the `any` of `any(X)`, which may end the head of a metric."""
    is_call = argument.kind == "call" and len(argument.parts) == 2
    return argument.parts[0].text if is_call and argument.parts[0].text in ("all", "any") else None


def _check_feature(query: Query, arguments: tuple[Syntax, ...]) -> None:
    objects = max(1, len(list(takewhile(lambda sort: sort == Sort.OBJECT, query.sorts))))
    for place, (argument, sort) in enumerate(zip(arguments, query.sorts, strict=True)):
        if (sort == Sort.OBJECT) != (place < objects):
            raise argument.error(
                "a feature takes nodes or edges, and then only values",
                "for example: feature tag(X, X.upos) :- X[].",
            )
