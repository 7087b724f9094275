"""Refuses statements that are well formed, but do something other than they seem to say."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from logicgraph.graph.symbols import DIGITS
from logicgraph.language.builtins import REFERENCE, group_named, group_names, regex
from logicgraph.language.core import Sort
from logicgraph.language.sorts import Sorts, signature
from logicgraph.language.syntax import Syntax

WEIGHT_PLACES = 3
"""A weight counts to so many decimal places."""
LOCAL = ("negation", "aggregate")
"""The parts that keep the names that they bind to themselves."""
UPOS_TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"),
    *("PUNCT", "SCONJ", "SYM", "VERB"),
)
"""The universal tags, but for `X`. No one names a variable so that is to hold any tag."""

Scope = tuple[tuple[Syntax, int], ...]
"""The `not`s, aggregates and `or`s around a mention, each with the number of its branch."""


def refuse_slips(statement: Syntax, sorts: Sorts) -> None:
    """Raise a `RuleError` for the first slip in a statement that has been lowered."""
    parts = list(statement.walk())
    names = {part.text for part in parts if part.kind == "VARIABLE"}
    values = {name for name in names if sorts.of_variable(statement, name) == Sort.VALUE}
    lone = values.intersection(_lone_variables(statement))
    _unused_variables(statement, lone)
    _variables_as_attributes(parts, lone | (values - _namesakes(parts)))
    for part in parts:
        match part:
            case Syntax("call", [Syntax(text="replace"), _, Syntax("REGEX") as pattern, new]):
                _missing_groups(regex(pattern), new)
            case Syntax("objective", [_, weight, _]):
                _fine_weight(weight)
            case Syntax("arithmetic" | "negative", operands):
                _long_numbers(operands)
            case Syntax("chain", [left, Syntax(text="<" | "<=" | ">" | ">="), right]):
                _long_numbers((left, right))


def shown_attributes(statement: Syntax) -> Iterator[tuple[Syntax, str]]:
    """The variables of a query or a `forbid` that only show an attribute, each with its name.

    Whether `Plur = X.Number` is a slip, only the values in a corpus can tell.
    """
    lone = _lone_variables(statement) if statement.kind in ("query", "forbid") else []
    for part in statement.walk():
        match part:
            case Syntax("chain", [name, Syntax("EQUALS"), Syntax("get", [_, *selectors])]):
                attribute = ".".join(selector.text for selector in selectors)
            case Syntax("call", [Syntax(text="attr"), _, Syntax("NAME" | "STRING") as key, name]):
                attribute = key.text
            case _:
                continue
        if name.kind == "VARIABLE" and name.text in lone and len(name.text) > 1:
            yield name, attribute


def _lone_variables(statement: Syntax) -> list[str]:
    """The names of which no mention can see another."""
    scopes = defaultdict(list)
    for name, scope in _mentions(statement, ()):
        scopes[name].append(scope)
    return [
        name
        for name, found in scopes.items()
        if all(_are_apart(*pair) for pair in combinations(found, 2))
    ]


def _mentions(syntax: Syntax, scope: Scope) -> Iterator[tuple[str, Scope]]:
    if syntax.kind == "VARIABLE":
        yield syntax.text, scope
    for place, part in enumerate(syntax.parts):
        if syntax.kind == "disjunction":
            yield from _mentions(part, (*scope, (syntax, place)))
        else:
            yield from _mentions(part, (*scope, (syntax, 0)) if syntax.kind in LOCAL else scope)


def _are_apart(first: Scope, second: Scope) -> bool:
    """Whether two mentions are in two branches of an `or`, or each is local to its own part."""
    only_first, only_second = set(first) - set(second), set(second) - set(first)
    around = [{part for part, _ in only} for only in (only_first, only_second)]
    are_local = all(any(part.kind in LOCAL for part in parts) for parts in around)
    return are_local or not around[0].isdisjoint(around[1])


def _unused_variables(statement: Syntax, lone: set[str]) -> None:
    """Refuse `X.upos = NOUN`, which holds of any tag. `L = X.lemma` may name an output."""
    is_trained = statement.kind == "rule" and bool(statement.parts[1])
    has_outputs = is_trained or statement.kind in ("query", "forbid")
    for name, shown in _suspects(statement, has_outputs):
        if name.kind == "VARIABLE" and name.text in lone:
            hint = f'if it is a constant, quote it: "{name.text}"'
            if shown:
                hint += f"; to show the value, write {name.text} = {shown}"
            raise name.error(f"{name.text} is a variable that nothing else uses", hint)


def _suspects(syntax: Syntax, is_output: bool) -> Iterator[tuple[Syntax, str]]:
    """What stands where a constant might, each with the value that it would show as an output."""
    is_output &= syntax.kind not in LOCAL
    match syntax:
        case Syntax("chain", [Syntax("call") as call]):
            arguments = _constant_like(call)
            yield from ((a, "") for a in arguments if not is_output or _is_tag(a, call))
    for place, part in enumerate(syntax.parts):
        if syntax.kind == "chain" and part.kind == "EQUALS":
            left, right = syntax.parts[place - 1], syntax.parts[place + 1]
            yield right, left.written if is_output and not _is_tag(right, left) else ""
            if right.kind in ("get", "call", "template") and (
                not is_output or _is_tag(left, right)
            ):
                yield left, ""
        yield from _suspects(part, is_output)


def _is_tag(name: Syntax, value: Syntax) -> bool:
    """Whether a name is a universal tag, and stands beside something that reads `upos`."""
    return name.text in UPOS_TAGS and any(part.text == "upos" for part in value.walk())


def _constant_like(call: Syntax) -> list[Syntax]:
    """The arguments that look like a tag, or like the value of the attribute that is named."""
    arguments = call.parts[1:]
    if signature(call) in (("attr", 3), ("meta", 3)) and arguments[1].kind != "VARIABLE":
        return [value for value in arguments[2:] if len(value.text) > 1]
    return [argument for argument in arguments if re.fullmatch("[A-Z]{3,}", argument.text)]


def _namesakes(parts: list[Syntax]) -> set[str]:
    """The variables named after an attribute, as in `V.Case = Case` or `Case = S.Case`."""
    names = set()
    for part in parts:
        match part:
            case Syntax("set", [Syntax(_, [*_, name]), value]):
                if any(p.kind == "VARIABLE" and p.text == name.text for p in value.walk()):
                    names.add(name.text)
            case Syntax("chain", sides):
                read = {p.parts[-1].text for p in part.walk() if p.kind == "get"}
                names |= read & {side.text for side in sides if side.kind == "VARIABLE"}
            case Syntax("call", [Syntax(text="attr"), _, Syntax("STRING") as name, value]):
                names |= {name.text} & {value.text}
    return names


def _variables_as_attributes(parts: list[Syntax], unwritable: set[str]) -> None:
    """Refuse `V.K` where K holds a name. `V.Case = Case` only has two things of one name."""
    keys = {
        part.parts[2].text
        for part in parts
        if part.kind == "call" and signature(part) in (("attr", 3), ("meta", 3))
        if part.parts[2].kind == "VARIABLE"
    }
    for part in parts:
        match part:
            case Syntax("set" | "unset", [Syntax(_, [*_, name]), *_]):
                variables = keys | unwritable
            case Syntax("get", [*_, name]) | Syntax("equal" | "unequal" | "absent", [name, *_]):
                variables = keys
            case _:
                continue
        if name.text in variables and not name.written.endswith('"'):
            raise name.error(
                f"{name.text} is a variable, but the name of an attribute must be a constant",
                f"name each attribute, as in X.Case; one that is called {name.text} is quoted: "
                f'"{name.text}"',
            )


def _missing_groups(pattern: str, new: Syntax) -> None:
    """Refuse a replacement that refers to a group in vain."""
    groups = group_names(pattern)
    for piece in new.parts if new.kind == "template" else [new]:
        if piece.kind != "STRING":
            continue
        for reference in REFERENCE.finditer(piece.text):
            if reference[0] != "$$" and not group_named(reference, groups):
                cause = f"the regular expression has no group {reference[0]}"
                raise new.error(cause, "a dollar is written $$")
        if (escape := re.search(r"\\([1-9])", piece.written)) and escape[1] in groups:
            raise new.error(f"{escape[0]} would be written as it is", f"a group is ${escape[1]}")


def _fine_weight(weight: Syntax) -> None:
    number = weight.parts[1] if weight.kind == "negative" else weight
    fraction = number.text.partition(".")[2].rstrip("0")
    if number.kind in ("NUMBER", "STRING") and len(fraction) > WEIGHT_PLACES:
        cause = f"a weight has at most {WEIGHT_PLACES} decimal places"
        raise weight.error(cause, "round it, or multiply all weights by 10, 100 or 1000")


def _long_numbers(operands: tuple[Syntax, ...]) -> None:
    """Refuse a whole number that arithmetic would round."""
    for number in operands:
        is_whole = number.kind == "NUMBER" and number.text.isdigit()
        if is_whole and len(number.text.strip("0")) > DIGITS:
            raise number.error(f"arithmetic is exact only to {DIGITS} digits")
