"""From core atoms and actions back to text, in the notation that people write."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol, TypeVar

from logicgraph.graph.shard import TREE_TYPES
from logicgraph.language import core, quoting, rules
from logicgraph.language.builtins import AGGREGATES
from logicgraph.language.core import Apply, Atom, Body, Constant, Expression, ValueTest, Variable
from logicgraph.language.lowering import NOT_ROOT, NUMBER
from logicgraph.language.scopes import WORD_OR_PHRASE

OPERATORS = ("+", "-", "*", "/")
BARE_CONSTANT = re.compile(r"[a-z][a-z0-9_]*|[0-9]+(\.[0-9]+)?")
WITH_REGEX = ("matches", "capture", "replace")
Shown = TypeVar("Shown", covariant=True)


def constant(text: str) -> str:
    """A constant outside brackets. There a sign is arithmetic, which may respell a number.

    >>> print(*map(constant, ["0.0", "-1.5", "-1.50", "-0", "+1"]))
    0.0 -1.5 "-1.50" "-0" "+1"
    """
    is_computed_alike = re.fullmatch(NUMBER, text) and text == f"{float(text) or 0:.15g}"
    return text if is_computed_alike or BARE_CONSTANT.fullmatch(text) else quoted(text)


def quoted(text: str) -> str:
    """A constant as a string."""
    return quoting.template(quoting.literal(text))


def is_implied(atom: Atom) -> bool:
    """Whether the atom is one of the conditions that graph notation adds unasked."""
    if isinstance(atom, core.Has):
        return atom.test is NOT_ROOT or atom.test is WORD_OR_PHRASE
    return isinstance(atom, core.Distinct)


def item(name: str, test: ValueTest) -> str:
    """The test of one attribute, as it stands in brackets.

    >>> item("upos", ValueTest(("NOUN", "a b")))
    'upos=NOUN|"a b"'
    """
    operator = " has " if test.in_list else "!=" if excludes(test) else "="
    return f"{_key(name)}{operator}{values(test)}"


def excludes(test: ValueTest) -> bool:
    """Whether a test is printed as a negation. That for any value at all is not."""
    return test.negated and test != core.PRESENT


def values(test: ValueTest) -> str:
    """The values that a test names, whether it asks for them or excludes them.

    >>> values(ValueTest(("NOUN", "VERB"), negated=True)), values(core.PRESENT)
    ('NOUN|VERB', '*')
    """
    if test == core.PRESENT:
        return "*"
    options = [
        *map(quoting.word, test.values),
        *(f"{quoting.word(stem)}{separator}*" for stem, separator in test.stems),
        *(f"/{regex}/" for regex in test.regexes),
    ]
    return "|".join(options)


def arrow(items: Iterable[str], types: tuple[str, ...], tip: str = "->") -> str:
    """An arrow with these items, the label first. The types of a tree's edges go unsaid.

    >>> arrow(["label=obj"], ("dep",)), arrow([], ("enhanced",)), arrow([], ("dep",))
    ('-[obj]->', '-[type=enhanced]->', '->')
    """
    items = sorted(items, key=lambda text: not text.startswith("label="))
    if not set(types or [""]) <= set(TREE_TYPES):
        items.append(item("type", ValueTest(types) if types else core.PRESENT))
    return f"-[{', '.join(items).removeprefix('label=')}]{tip}" if items else tip


def _key(name: str) -> str:
    return name if quoting.PLAIN_NAME.fullmatch(name) else quoting.word(name)


class Operands(Protocol[Shown]):
    """Shows what an action works on: as a string, or as a column with a row for each occurrence."""

    def object(self, variable: Variable) -> Shown: ...

    def expression(self, expression: Expression) -> Shown: ...

    def brackets(self, attributes: rules.Attributes) -> Shown:
        """The attributes of a new node, as in `[form=often]`."""

    def arrow(self, attributes: rules.Attributes) -> Shown:
        """The attributes of a new edge, as in `-[obj]->`."""


def action_pieces(action: rules.Action, show: Operands[Shown]) -> list[str | Shown]:
    """The keywords and operands of an action, which give its text when they are concatenated.

    The name of a copy is left out, and so is which edges move and which items are copied.
    """
    return ["try ", *_pieces(action, show)] if action.only_with else _pieces(action, show)


def _pieces(action: rules.Action, show: Operands[Shown]) -> list[str | Shown]:
    match action:
        case rules.Set():
            return _setting(action, show)
        case rules.AddEdge(source, end, attributes):
            return ["add ", show.object(source), " ", show.arrow(attributes), " ", show.object(end)]
        case rules.AddNode(node, attributes, anchor=str(first), last=str(last)):
            sisters: list[str | Shown] = [show.object(first), " to ", show.object(last)]
            return ["wrap ", *sisters, " in ", show.object(node), show.brackets(attributes)]
        case rules.AddNode(node, attributes):
            return ["add ", show.object(node), show.brackets(attributes), *_place(action, show)]
        case rules.MoveNode(node):
            return ["move ", show.object(node), *_place(action, show)]
        case rules.CopyNode(original):
            return ["copy ", show.object(original), *_place(action, show)]
        case rules.Move(old, new):
            return ["move edges of ", show.object(old), " to ", show.object(new)]
        case rules.Remove(doomed, how):
            return [f"{how} ", show.object(doomed)]
        case rules.CopyItems(original, node, field):
            return [f"copy {field} of ", show.object(original), " to ", show.object(node)]
        case rules.Attach(dependent, head):
            return ["attach ", show.object(dependent), " to ", show.object(head)]
        case rules.Reverse(edge):
            return ["reverse ", show.object(edge)]
        case rules.Split(node):
            return ["split before ", show.object(node)]
        case rules.Join(node):
            return ["join before ", show.object(node)]
        case rules.Discard(node):
            return ["discard ", show.object(node)]


def _setting(action: rules.Set, show: Operands[Shown]) -> list[str | Shown]:
    owner, selector = show.object(action.object), quoting.attribute("", action.name)
    if action.value is None:
        return ["unset ", owner, selector]
    if action.original:
        return [owner, selector, " = ", show.object(action.original), selector]
    value = show.expression(action.value)
    if action.how == "set":
        return [owner, selector, " = ", value]
    return [f"{action.how} ", value, " to " if action.how == "add" else " from ", owner, selector]


def _place(
    action: rules.AddNode | rules.MoveNode | rules.CopyNode, show: Operands[Shown]
) -> list[str | Shown]:
    if action.anchor:
        return [f" {rules.place_words(action)} ", show.object(action.anchor)]
    # Without an anchor a node goes to an end of its graph, and the last place is the default.
    return [] if action.after else [" first"]


class Printer:
    """Prints expressions, atoms and actions. A variable in `names` is printed as its entry."""

    def __init__(self, names: Mapping[Variable, str] | None = None) -> None:
        self._names = dict(names or {})

    def action(self, action: rules.Action) -> str:
        """The action as it stands in a rule file.

        >>> Printer({"X": "sang/2"}).action(rules.Set("X", "upos", Constant("VERB")))
        'sang/2.upos = "VERB"'
        """
        return "".join(action_pieces(action, self))

    def object(self, variable: Variable) -> str:
        return self._names.get(variable, variable)

    def brackets(self, attributes: rules.Attributes) -> str:
        return f"[{', '.join(self._items(attributes))}]"

    def arrow(self, attributes: rules.Attributes) -> str:
        return arrow(self._items(attributes), TREE_TYPES)

    def _items(self, attributes: rules.Attributes) -> list[str]:
        return [f"{_key(name)}={self._in_brackets(value)}" for name, value in attributes.items()]

    def _in_brackets(self, value: Expression) -> str:
        """A value in brackets, where a bare word is a constant and all else needs a template."""
        match value:
            case Constant(text):
                return quoting.word(text)
            case rules.OPEN | Apply("concat"):
                return self.expression(value)
        return quoting.template(self._piece(value))

    def expression(self, expression: Expression) -> str:
        match expression:
            case Constant(text):
                return constant(text)
            case core.Get(owner, name):
                return quoting.attribute(self.expression(owner), name)
            case Apply("concat", pieces):
                return quoting.template("".join(map(self._piece, pieces)))
            case Apply(operator, operands) if operator in OPERATORS:
                return f" {operator} ".join(map(self._operand, operands))
            case Apply(function, (text, Constant(regex), *rest)) if function in WITH_REGEX:
                arguments = [self.expression(text), f"/{regex}/", *map(self.expression, rest)]
                return f"{function}({', '.join(arguments)})"
            case Apply(function, operands):
                return self._call(function, operands)
        return self.object(expression)

    def _piece(self, piece: Expression) -> str:
        if isinstance(piece, Constant):
            return quoting.literal(piece.text)
        return f"{{{self.expression(piece)}}}"

    def _operand(self, operand: Expression) -> str:
        text = self.expression(operand)
        return f"({text})" if isinstance(operand, Apply) and operand.function in OPERATORS else text

    def _call(self, name: str, arguments: Iterable[Expression]) -> str:
        texts = ", ".join(map(self.expression, arguments))
        return f"{name}({texts})" if texts else name

    def atom(self, atom: Atom, edge_tests: Iterable[str] = ()) -> str:
        show = self.expression
        match atom:
            case core.Node(node):
                return self._call("node", [node])
            case core.Has(owner, name, test):
                return f"{show(owner)}[{item(name, test)}]"
            case core.Edge(edge, source, target, types):
                name = "" if show(edge) == "_" else f"{show(edge)}: "
                return f"{name}{show(source)} {arrow(edge_tests, types)} {show(target)}"
            case core.Reach(source, target, types, tests, absent):
                items = [*(item(*test) for test in tests), *(f"!{_key(name)}" for name in absent)]
                return f"{show(source)} {arrow(items, types, '->>')} {show(target)}"
            case core.Attr(owner, key, value) | core.Meta(owner, key, value):
                return self._call(type(atom).__name__.lower(), [owner, key, value])
            case core.Precedes(first, second, adjacent):
                return f"{show(first)} {'<' if adjacent else '<<'} {show(second)}"
            case core.Distinct(first, second):
                return f"{show(first)} != {show(second)}"
            case core.Compare(operator, Apply("matches", (text, Constant(regex)))):
                return f"{show(text)} {operator} /{regex}/"
            case core.Compare(_, Apply("has", (members, member))):
                return f"{show(members)} has {show(member)}"
            case core.Compare(operator, left, right):
                return f"{show(left)} {operator} {show(right)}"
            case core.Call(predicate, arguments):
                return self._call(predicate.name, arguments)
        written = gathering.written if (gathering := core.gathering_of(atom)) else atom
        return self.nested(atom, [f"{{ {self.body(body)} }}" for body in written.bodies])

    def nested(self, atom: core.Nested, blocks: list[str]) -> str:
        """The atom, with these texts in place of its bodies."""
        if isinstance(atom, core.Or):
            return " or ".join(blocks)
        if gathering := core.gathering_of(atom):
            atom, blocks = gathering.written, [f"all {blocks[0]}"]
        if isinstance(atom, core.Aggregate):
            arguments = [atom.value, Constant(atom.separator)][: AGGREGATES[atom.function]]
            head = self._call(atom.function, arguments)
            return f"{self.expression(*atom.gives)} = {head} {blocks[0]}"
        return f"{type(atom).__name__.lower()} {blocks[0]}"

    def body(self, body: Body) -> str:
        """The body without what is implied, and with each edge's tests back in its arrow."""
        edges = {atom.edge: list[str]() for atom in body if isinstance(atom, core.Edge)}
        shown = list(_without_edge_tests(body, edges))
        uses = Counter(name for atom in shown for name in core.variables(atom))
        single = {name: "_" for name in uses if name.startswith("_") and uses[name] == 1}
        printer = Printer(single | self._names)
        return ", ".join(
            printer.atom(atom, edges[atom.edge] if isinstance(atom, core.Edge) else ())
            for atom in shown
        )


def _without_edge_tests(body: Body, edges: dict[Variable, list[str]]) -> Iterator[Atom]:
    """The atoms that are printed on their own. The tests of edges go into `edges` instead."""
    written = [atom for atom in body if not is_implied(atom)]
    mentioned = frozenset[Variable]().union(*map(core.variables, written))
    for atom in body:
        if isinstance(atom, core.Has) and atom.object in edges:
            edges[atom.object].append(item(atom.name, atom.test))
        elif not is_implied(atom) or not core.variables(atom) <= mentioned:
            yield atom
