"""From the syntax of one statement to core Datalog."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import count, pairwise

from logicgraph.errors import did_you_mean, nearest
from logicgraph.graph.shard import TREE_TYPES
from logicgraph.language import core
from logicgraph.language.aggregates import lower_aggregate, lower_not_all
from logicgraph.language.builtins import FUNCTIONS, PREDICATES, WORD_VECTOR, group_count, regex
from logicgraph.language.core import Constant, Expression, Has, Predicate, Sort, ValueTest, Variable
from logicgraph.language.externals import Externals, FramePredicate, Function
from logicgraph.language.mistakes import BARE_ALL, IS_GREW
from logicgraph.language.scopes import Draft, NestedDraft, close
from logicgraph.language.sorts import Signature, Sorts, signature
from logicgraph.language.sources import library_defining
from logicgraph.language.syntax import Syntax

NOT_ROOT = ValueTest(("root",), negated=True)
SIGNS = {"values": "=", "equal": "=", "unequal": "!=", "has": "has"}
"""The comparison of texts that each kind of item in brackets makes."""
NUMBER = r"[-+]?[0-9]+(\.[0-9]+)?"


class Lowering:
    """Lowers one statement. It collects atoms in `draft`, and `query` closes and checks them."""

    def __init__(
        self,
        statement: Syntax,
        sorts: Sorts,
        predicates: Mapping[Signature, Predicate],
        search: core.ChoiceProblem | None = None,
        externals: Externals | None = None,
    ) -> None:
        externals = Externals() if externals is None else externals
        self.search, self._functions, self._encoder = search, externals.functions, externals.encoder
        self.bodies: list[core.Body] = []
        """Those that are closed. They tell a caller's function what kind of values it gets."""
        self.statement, self._sorts, self._predicates = statement, sorts, predicates
        self.draft = Draft()
        self.mentions: dict[Variable, Syntax] = {}
        for syntax in statement.walk():
            if syntax.kind == "VARIABLE":
                self.mentions.setdefault(syntax.text, syntax)
        self._edges = {s.parts[0].text for s in statement.walk() if s.kind == "named"}
        self._fresh = count(1)
        self._values: set[Variable] = set()

    def fresh(self) -> Variable:
        return f"_{next(self._fresh)}"

    def fresh_value(self) -> Variable:
        self._values.add(name := self.fresh())
        return name

    def _anonymous(self) -> Variable:
        name = self.fresh()
        self.draft.anonymous.add(name)
        return name

    def sort(self, name: Variable) -> Sort:
        return Sort.VALUE if name in self._values else self._sorts.of_variable(self.statement, name)

    def named(self) -> list[Variable]:
        """The names that the body binds, in order of mention."""
        visible = self.draft.visible()
        return [name for name in self.mentions if name in visible]

    def named_objects(self) -> core.Variables:
        """The names of the statement that are nodes or edges."""
        return frozenset(name for name in self.mentions if self.sort(name) == Sort.OBJECT)

    def query(self, outputs: Iterable[Variable]) -> core.Query:
        """The query of all that has been lowered. An unsafe variable is a `RuleError`."""
        body, outputs = close(self.draft), tuple(outputs)
        self.check(body, frozenset(), frozenset(outputs))
        self.bodies.append(body)
        return core.Query(
            body, outputs, tuple(map(self.sort, outputs)), self.statement, self.search
        )

    def check(self, body: core.Body, bound: frozenset[str], wanted: frozenset[str]) -> None:
        """Raise an error for an unsafe variable, if those that are `bound` come from outside."""
        stuck, bound = core.stuck(body, bound)
        self.require(wanted.union(*map(core.variables, stuck)), bound, stuck)
        for atom in body:
            if isinstance(atom, core.Nested):
                value = core.variables_in(atom.value) if isinstance(atom, core.Aggregate) else []
                for inner in atom.bodies:
                    self.check(
                        inner, bound if isinstance(atom, core.Or) else atom.needs, frozenset(value)
                    )

    def require(self, wanted: frozenset[str], bound: frozenset[str], stuck: core.Body = ()) -> None:
        """Raise an error for the first wanted variable that is not bound."""
        for atom in stuck:
            for inner in atom.bodies if isinstance(atom, core.Or) and atom.needs <= bound else ():
                self.check(inner, bound, frozenset())
        for name, syntax in self.mentions.items():
            if name in wanted - bound:
                hint = did_you_mean(name, [known for known in bound if known in self.mentions])
                if self.sort(name) == Sort.OBJECT:
                    hint = hint or f"match it outside any not: {name}[] is any word"
                hint = hint or f'if it is a constant, quote it: "{name}"'
                raise syntax.error(f"unsafe variable {name}: nothing binds it", hint)

    def body(self, syntax: Syntax) -> None:
        """Add the atoms of a body, or of one of its conditions, to the draft."""
        match syntax:
            case Syntax("body", literals):
                for mark in (part for part in syntax.walk() if part.kind == "OPEN"):
                    raise mark.error("? stands only in an action", 'a question mark is written "?"')
                for literal in literals:
                    self.body(literal)
            case Syntax("disjunction", [only]):
                self.body(only)
            case Syntax("negation", [Syntax("all")]):
                lower_not_all(self, syntax)
            case Syntax("negation" | "disjunction" | "optional", bodies):
                drafts = [self.inside(self.body, body) for body in bodies]
                self.draft.parts.append(NestedDraft(syntax.kind, drafts, syntax))
            case Syntax("named", [edge, Syntax("chain", [_, arrow, *_] as parts)]):
                if arrow.kind != "arrow" or arrow.parts[1].text != "->":
                    raise syntax.error("only a single edge can have a name")
                self._chain(parts, edge.text)
            case Syntax("named"):
                raise syntax.error("expected an arrow after the name of an edge")
            case Syntax("chain", [Syntax("call" | "NAME") as call]):
                self._call(call)
            case Syntax("chain", [Syntax("node" | "VARIABLE" | "ANY") as node]):
                self.draft.floating.add(self._node(node))
            case Syntax("chain", [Syntax("aggregate", [Syntax(text="pattern"), _])]):
                raise syntax.error("expected a condition", IS_GREW)
            case Syntax("chain", [Syntax("aggregate", [Syntax(text="all"), _])]):
                raise syntax.error("expected a word before `all`", BARE_ALL)
            case Syntax("chain", [_]):
                raise syntax.error("expected a condition", "compare the value with something")
            case Syntax("chain", parts):
                self._chain(parts, "")

    def inside(self, lower: Callable[[Syntax], object], syntax: Syntax) -> Draft:
        """Lower some syntax into a new draft, and return that."""
        outer, inner = self.draft, Draft()
        self.draft = inner
        lower(syntax)
        self.draft = outer
        return inner

    def _chain(self, parts: Iterable[Syntax], edge: Variable) -> None:
        """Lower operands joined by arrows, order tests or comparisons. `edge` names the first."""
        operands, links = list(parts)[::2], list(parts)[1::2]
        nodes: dict[Syntax, Variable] = {}

        def node(syntax: Syntax) -> Variable:
            if syntax not in nodes:
                nodes[syntax] = self._node(syntax)
            if nodes[syntax] in self._edges:
                raise syntax.error(f"{nodes[syntax]} is an edge, but a node is needed here")
            return nodes[syntax]

        for link, (left, right) in zip(links, pairwise(operands), strict=True):
            if link.kind == "arrow":
                self._arrow(link, edge or self.fresh(), node(left), node(right))
                edge = ""
            elif link.text == "<<" or (link.text == "<" and self._is_object(left)):
                self.draft.floating |= {node(left), node(right)}
                self.draft.atoms.append(core.Precedes(node(left), node(right), link.text == "<"))
            elif link.text == "?=":
                self.draft.may_coincide.add(frozenset(map(self._variable, (left, right))))
            else:
                self._compare(link.text, left, right)

    def _is_object(self, operand: Syntax) -> bool:
        if operand.kind == "VARIABLE":
            return self.sort(operand.text) == Sort.OBJECT
        return operand.kind in ("node", "ANY")

    def _variable(self, syntax: Syntax) -> Variable:
        if syntax.kind != "VARIABLE":
            raise syntax.error("expected a variable")
        return syntax.text

    def _node(self, syntax: Syntax) -> Variable:
        name, *tests = syntax.parts or [syntax]
        variable = self._anonymous() if name.kind == "ANY" else name.text
        if self.sort(variable) == Sort.VALUE:
            raise name.error(f"{variable} is a value, but a node is needed here")
        if name.kind != "ANY" and variable not in self._edges:
            self.draft.drawn.add(variable)
        for bracket in tests:
            self.tests(variable, bracket)
            if not bracket.parts:
                self.draft.untested.add(variable)
        return variable

    def _arrow(self, arrow: Syntax, edge: Variable, source: Variable, target: Variable) -> None:
        """Add the atoms for a `->` or a `->>`. Without a `type`, it follows the tree."""
        tests, tip = arrow.parts
        if not tests.parts:
            self.draft.atoms.append(Has(source, "type", NOT_ROOT))
        draft = self.inside(lambda bracket: self.tests(edge, bracket), tests)
        types: tuple[str, ...] = () if edge in draft.typed else TREE_TYPES
        for atom in draft.atoms:
            match atom:
                case Has(_, "type", ValueTest(values, (), (), False, False)) if not types:
                    types = tuple(sorted(values))
                    draft.atoms = [other for other in draft.atoms if other is not atom]
        self.draft.connected |= {edge, source, target}
        if tip.text == "->":
            self.draft.atoms += [core.Edge(edge, source, target, types), *draft.atoms]
            self.draft.parts += draft.parts
            return
        if any(syntax.kind == "template" for syntax in tests.walk()):
            raise tests.error("the tests of ->> cannot use variables", "define a predicate instead")
        passes = tuple((atom.name, atom.test) for atom in draft.atoms if isinstance(atom, Has))
        absent = tuple(self.key(item.parts[0]) for item in tests.parts if item.kind == "absent")
        self.draft.atoms.append(core.Reach(source, target, types, passes, absent))

    def key(self, syntax: Syntax) -> str:
        if syntax.kind == "template":
            raise syntax.error("this name must be a constant")
        return syntax.text

    def items(self, tests: Syntax) -> Iterable[tuple[Syntax, str, tuple[Syntax, ...]]]:
        """Each item of a bracket, with the name of its attribute and its values."""
        for place, item in enumerate(tests.parts):
            if item.kind == "values" and place:
                hint = f"write it as name=value, or {item.written}=* to test that it is present"
                raise item.error("only the first item in brackets can be a bare label", hint)
            name = "label" if item.kind == "values" else self.key(item.parts[0])
            values = item.parts if item.kind == "values" else item.parts[-1].parts
            for value in values:
                if (
                    value.kind == "WORD"
                    and value.text.rpartition(".")[0].split(".")[0] in self.mentions
                ):
                    hint = f'for the value of the attribute, write "{{{value.text}}}"'
                    raise value.error(f"in brackets, {value.text} would be a constant", hint)
            yield item, name, values

    def tests(self, variable: Variable, tests: Syntax) -> None:
        """Add the atoms for the tests in one pair of brackets."""
        for item, name, values in self.items(tests):
            if name == "type":
                self.draft.typed.add(variable)
            if item.kind == "absent":
                present = Draft([Has(variable, name, core.PRESENT)])
                self.draft.parts.append(NestedDraft("negation", [present], item))
                continue
            negated = item.kind == "unequal"
            fixed = [value for value in values if value.kind != "template"]
            options: list[core.Atom] = [
                _comparison(SIGNS[item.kind], core.Get(variable, name), self.expression(value))
                for value in values
                if value.kind == "template"
            ]
            options += [Has(variable, name, self.value_test(fixed, item.kind))] if fixed else []
            if negated or len(options) == 1:
                self.draft.atoms += options
            else:
                self.draft.parts.append(
                    NestedDraft("disjunction", [Draft([o]) for o in options], item)
                )
        if variable not in self._edges:
            self.draft.floating.add(variable)

    def value_test(self, values: list[Syntax], kind: str) -> ValueTest:
        """The test for the fixed values of an item of this kind."""
        negated = kind == "unequal"
        if kind == "has":
            for pattern in (value for value in values if value.kind not in ("WORD", "STRING")):
                raise pattern.error("has takes plain values", "test the whole list: Name=/…/")
            return ValueTest(tuple(value.text for value in values), in_list=True)
        for star in (value for value in values if value.kind == "STAR"):
            if negated:
                raise star.error("!=* never holds", "an absent attribute is written !Name")
            return core.PRESENT
        return ValueTest(
            tuple(value.text for value in values if value.kind in ("WORD", "STRING")),
            tuple((self.key(v.parts[0]), v.parts[1].text[0]) for v in values if v.parts),
            tuple(regex(value) for value in values if value.kind == "REGEX"),
            negated,
        )

    def _compare(self, operator: str, left: Syntax, right: Syntax) -> None:
        if right.kind == "REGEX" and operator in ("=", "!="):
            found = core.Apply("matches", (self.expression(left), Constant(regex(right))))
            self.draft.atoms.append(core.Compare(operator, found, Constant("true")))
            return
        lower = self.expression if operator in SIGNS.values() else self._number
        sides = lower(left), lower(right)
        bare = [side for side in sides if isinstance(side, Variable) and operator == "="]
        self.draft.atoms.append(_comparison(operator, *sides, frozenset(bare)))

    def term(self, syntax: Syntax, constant: bool = True) -> core.Term:
        """An argument as a variable or, if `constant` allows it, as a constant."""
        if syntax.kind == "ANY":
            return self._anonymous()
        value = self.expression(syntax)
        if isinstance(value, Variable) or (constant and isinstance(value, Constant)):
            return value
        return self.holder(value)

    def holder(self, value: Expression) -> Variable:
        """A new variable that is bound to the value."""
        name = self.fresh_value()
        self.draft.atoms.append(core.Compare("=", name, value, frozenset([name])))
        return name

    def _call(self, call: Syntax) -> None:
        """Lower a call of a predicate, be it the user's or built in."""
        name, arity = key = signature(call)
        terms = tuple(map(self.term, call.parts[1:]))
        self.draft.connected |= core.variables_in(*terms)
        atom: core.Atom
        match name, terms:
            case _ if isinstance(frame := self._predicates.get(key), FramePredicate):
                atom = core.Call(frame.for_call(terms, self.draft.anonymous), terms)
            case _ if key in self._predicates:
                atom = core.Call(self._predicates[key], terms)
            case "node", [str(node)]:
                atom = core.Node(node)
            case "edge", [str(edge), str(source), str(target)]:
                atom = core.Edge(edge, source, target)
            case "attr", [str(owner), Constant(attribute), Constant(value)]:
                atom = Has(owner, attribute, ValueTest((value,)))
            case "attr" | "meta", [str(owner), attribute_term, value_term]:
                atom = (core.Attr if name == "attr" else core.Meta)(
                    owner, attribute_term, value_term
                )
            case _, [_, *_] if name in self._functions:
                for argument in filter(self._is_object, call.parts[1:]):
                    raise argument.error("a function takes values", "such as X.form, or text(X)")
                atom = self._functions[name].test(call, terms, self.bodies)
            case _:
                hint = self._where_to_find(name, arity)
                raise (call.parts or [call])[0].error(f"unknown predicate {name}/{arity}", hint)
        self.draft.atoms.append(atom)

    def _where_to_find(self, name: str, arity: int) -> str:
        """A hint for an unknown predicate: the library's files that have it, or a near miss."""
        for frame in self._predicates.values():
            if frame.name == name and isinstance(frame, FramePredicate):
                return f"the facts are {frame}: {frame.columns_hint}"
        is_known = name in PREDICATES or any(name == known for known, _ in self._predicates)
        if not is_known and (files := library_defining(name)):
            how = (
                f"--rules {files[0]}" if self.statement.kind == "query" else f'import "{files[0]}".'
            )
            return f"the library defines {name} in {', '.join(files)}: add {how}"
        where = {f"{n}/{len(sorts)}": "built in" for n, sorts in PREDICATES.items()}
        for predicate in self._predicates.values():
            place = predicate.syntax.place
            where[str(predicate)] = f"{place.path}:{place.line}"
        near = nearest(f"{name}/{arity}", where)
        return f"did you mean {near} ({where[near]})?" if near else ""

    def expression(self, syntax: Syntax) -> Expression:
        """The value that some syntax stands for. An aggregate in it is added to the draft."""
        match syntax:
            case Syntax("VARIABLE" | "OPEN"):
                return syntax.text
            case Syntax("NAME" | "STRING" | "WORD" | "NUMBER"):
                return Constant(syntax.text)
            case Syntax("get", [owner, *selectors]):
                return core.Get(owner.text, ".".join(selector.text for selector in selectors))
            case Syntax("template", pieces):
                values = tuple(map(self.expression, pieces))
                return values[0] if len(values) == 1 else core.Apply("concat", values)
            case Syntax("arithmetic", [left, operator, right]):
                return core.Apply(operator.text, (self._number(left), self._number(right)))
            case Syntax("negative", [_, operand]):
                return core.Apply("-", (Constant("0"), self._number(operand)))
            case Syntax("call"):
                return self._function(syntax)
            case Syntax("aggregate"):
                return lower_aggregate(self, syntax)
        raise syntax.error("expected a value")

    def _number(self, syntax: Syntax) -> Expression:
        if syntax.kind in ("NAME", "STRING") and not re.fullmatch(NUMBER, syntax.text):
            hint = 'text is quoted whole, and joined in a template: "a-b", "{X.form}-b"'
            raise syntax.error(f"{syntax.written} is not a number", hint)
        return self.expression(syntax)

    def _function(self, call: Syntax) -> Expression:
        """A call of a built-in function, with its arguments checked."""
        name, *arguments = call.parts
        function = self._functions.get(name.text)
        if not function and name.text == WORD_VECTOR:
            if len(arguments) not in (1, 2):
                raise call.error(f"expected {WORD_VECTOR}(text) or {WORD_VECTOR}(sentence, offset)")
            function = Function(WORD_VECTOR, self._encoder)
        if function:
            return function.call(call, tuple(map(self.expression, arguments)), self.bodies)
        if name.text not in FUNCTIONS:
            hint = did_you_mean(name.text, [*FUNCTIONS, WORD_VECTOR, *self._functions])
            hint = hint or f'Python can give one: functions={{"{name.text}": …}}'
            raise name.error(f"unknown function {name.text}", hint)
        kinds = FUNCTIONS[name.text].parameters
        kinds = kinds[:-1] if kinds[-1] == "group" and len(arguments) < len(kinds) else kinds
        if [kind == "regex" for kind in kinds] != [a.kind == "REGEX" for a in arguments]:
            raise call.error(f"expected {name.text}({', '.join(kinds)})")
        values = [
            Constant(regex(a)) if a.kind == "REGEX" else self.expression(a) for a in arguments
        ]
        if name.text == "capture" and arguments[2:]:
            groups = map(str, range(group_count(regex(arguments[1])) + 1))
            if arguments[2].kind != "NUMBER" or arguments[2].text not in groups:
                raise arguments[2].error("expected the number of a group of the regular expression")
        return core.Apply(name.text, tuple(values))


def _comparison(
    sign: str, left: Expression, right: Expression, assignable: core.Variables = frozenset()
) -> core.Compare:
    if sign == "has":
        return core.Compare("=", core.Apply("has", (left, right)), Constant("true"))
    return core.Compare(sign, left, right, assignable)
