"""Infers which variables stand for objects and which for values."""

from collections.abc import Container, Hashable, Mapping
from itertools import pairwise

from logicgraph.language.builtins import FUNCTIONS, PREDICATES, WORD_VECTOR
from logicgraph.language.core import Predicate, Sort
from logicgraph.language.syntax import Syntax

Signature = tuple[str, int]
"""The name and the arity of a predicate."""
OF_OBJECTS = "node", "get", "named", "place", "except"
"""A variable that stands directly in one of these, or in most actions, is an object."""
OF_VALUES = "arithmetic", "negative", "template", "set", "add_value", "remove_value"


def signature(call: Syntax) -> Signature:
    return (call.parts[0].text, len(call.parts) - 1) if call.parts else (call.text, 0)


class Sorts:
    """A union-find over the variables of each statement and the arguments of each predicate."""

    def __init__(
        self, imported: Mapping[Signature, Predicate], hidden: Container[str] = ()
    ) -> None:
        """`hidden` has the names of the caller's functions, which hide built-in ones."""
        self._imported, self._hidden = imported, hidden
        self._parent: dict[Hashable, Hashable] = {}

    def of_variable(self, statement: Syntax, name: str) -> Sort:
        return self._sort((statement, name))

    def of_predicate(self, predicate: Signature) -> tuple[Sort, ...]:
        return tuple(self._sort((predicate, place)) for place in range(predicate[1]))

    def assume(self, statement: Syntax, sorts: Mapping[str, Sort]) -> None:
        self._parent |= {(statement, name): sort for name, sort in sorts.items()}

    def infer(self, statement: Syntax) -> None:
        """Take in what a statement says about sorts. A contradiction is a `RuleError`."""
        if statement.kind in ("clause", "maybe", "lexicon"):
            self._call(statement, statement.parts[0])
        if statement.kind == "lexicon":
            self._require(statement, Sort.VALUE, *statement.parts[0].parts[1:])
        actions = statement.parts[-1].parts if statement.kind == "rule" else ()
        actions = tuple(action.parts[0] if action.kind == "try" else action for action in actions)
        on_objects = {action for action in actions if action.kind not in OF_VALUES}
        for syntax in statement.walk():
            match syntax:
                case Syntax(kind, parts) if kind in OF_OBJECTS or syntax in on_objects:
                    self._require(
                        statement, Sort.OBJECT, *(p for p in parts if p.kind == "VARIABLE")
                    )
                case Syntax(kind, parts) if kind in OF_VALUES:
                    self._require(
                        statement, Sort.VALUE, *(p for p in parts if p.kind == "VARIABLE")
                    )
                case Syntax("objective", [_, weight, _]):
                    self._require(statement, Sort.VALUE, weight)
                case Syntax("aggregate", [Syntax("call" | "call_of_all", [_, *arguments]), _]):
                    self._require(statement, Sort.VALUE, *arguments)
                case Syntax("call", [Syntax(text="min" | "max"), value]) if (
                    statement.kind == "clause" and syntax in statement.parts[0].parts
                ):
                    self._require(statement, Sort.VALUE, value)
                case Syntax("chain", [call]) if call.kind == "call":
                    self._call(statement, call)
                case Syntax("chain", parts):
                    for link, sides in zip(parts[1::2], pairwise(parts[::2]), strict=True):
                        self._link(statement, link, *sides)
            for part in syntax.parts:
                is_atom = len(syntax.parts) == 1 and syntax.kind == "chain"
                is_head = syntax is statement and part is syntax.parts[0] and syntax.kind != "field"
                if part.kind == "call" and not is_atom and not is_head:
                    self._function(statement, part)

    def _link(self, statement: Syntax, link: Syntax, left: Syntax, right: Syntax) -> None:
        if link.kind == "arrow" or link.text in ("<<", "?="):
            self._require(statement, Sort.OBJECT, left, right)
        elif link.text in ("<=", ">", ">=", "has"):
            if link.text == ">" and Sort.OBJECT in (
                self._find(self._key(statement, side)) for side in (left, right)
            ):
                hint = "A is the head of B in A -> B, and just before B in A < B"
                raise link.error("> compares numbers, not nodes", hint)
            self._require(statement, Sort.VALUE, left, right)
        else:
            self._require(statement, self._key(statement, left), right)

    def _function(self, statement: Syntax, call: Syntax) -> None:
        name, *arguments = call.parts
        kinds: tuple[str, ...] = FUNCTIONS[name.text].parameters if name.text in FUNCTIONS else ()
        if name.text in self._hidden or name.text == WORD_VECTOR:
            kinds = ("value",) * len(arguments)
        for kind, argument in zip(kinds, arguments, strict=False):
            self._require(statement, Sort.OBJECT if kind == "node" else Sort.VALUE, argument)

    def _call(self, statement: Syntax, call: Syntax) -> None:
        name, arity = key = signature(call)
        known = self._imported[key].sorts if key in self._imported else PREDICATES.get(name, ())
        for place, argument in enumerate(call.parts[1:]):
            self._require(
                statement, known[place] if len(known) == arity else (key, place), argument
            )

    def _key(self, statement: Syntax, operand: Syntax) -> Hashable:
        match operand.kind:
            case "VARIABLE":
                return statement, operand.text
            case "ANY":
                return operand
        return Sort.OBJECT if operand.kind == "node" else Sort.VALUE

    def _require(self, statement: Syntax, key: Hashable, *operands: Syntax) -> None:
        """Give the operands the sort of `key`, which is a sort, a variable or an argument."""
        for operand in operands:
            wanted, found = self._find(key), self._find(self._key(statement, operand))
            if not isinstance(found, Sort):
                self._parent[found] = wanted
            elif not isinstance(wanted, Sort):
                self._parent[wanted] = found
            elif wanted != found:
                raise operand.error(
                    f"{operand.written} is {found.value}, but {wanted.value} is needed here",
                    _hint(operand, found),
                )

    def _find(self, key: Hashable) -> Hashable:
        while self._parent.get(key, key) != key:
            key = self._parent[key]
        return key

    def _sort(self, key: Hashable) -> Sort:
        # What nothing decides can only be bound by `<`, which then orders nodes.
        found = self._find(key)
        return found if isinstance(found, Sort) else Sort.OBJECT


def _hint(operand: Syntax, found: Sort) -> str:
    if operand.kind == "NAME":
        return "variables start with a capital"
    if operand.kind == "VARIABLE" and found == Sort.OBJECT:
        return f"select one of its attributes, such as {operand.text}.form"
    return ""
