"""Lowers a rule: its pattern, and the actions of its right-hand side."""

from collections.abc import Iterator
from itertools import pairwise

from logicgraph.language import core, rules
from logicgraph.language.lowering import Lowering
from logicgraph.language.rules import Action, AddEdge, AddNode, Attributes, Rule
from logicgraph.language.syntax import Syntax

PHRASE, WORD = core.Constant("phrase"), core.Constant("word")


def lower_rule(lowering: Lowering) -> Rule:
    """The rule that the lowering's statement stands for, with its actions checked."""
    name, trained, body, right_side = lowering.statement.parts
    lowering.body(body)
    matched = lowering.named()
    known, actions = set(matched), []
    blanks = {rules.OPEN, rules.CONFIDENCE} - known if trained else set()
    for syntax in right_side.parts:
        for action in _actions(lowering, syntax, known):
            read = core.variables_in(*rules.expressions(action)) - blanks
            if rules.OPEN in read:
                raise syntax.error("only a trained rule can leave a value open")
            copied = {action.original} if isinstance(action, rules.CopyNode) else set()
            for added in sorted((read | copied) & known - set(matched)):
                raise syntax.error(
                    f"{added} is added by this rule, so it has no values to read yet"
                )
            lowering.require(read.union(rules.objects(action)), frozenset(known))
            if isinstance(action, AddNode | rules.CopyNode):
                known.add(action.node)
            actions.append(action)
    read = core.variables_in(*(value for a in actions for value in rules.expressions(a)))
    outputs = [*matched, *sorted(read - set(matched) - blanks)]
    opened = [value for a in actions for value in rules.expressions(a) if rules.reads(value, "?")]
    if opened not in ([], [rules.OPEN]):
        raise right_side.error("a rule can leave one value open, and only as a whole")
    if not trained:
        return Rule(name.text, lowering.query(outputs), tuple(actions))
    # A constraint sees the whole occurrence, so the edges without a name belong to it too.
    edges = [atom.edge for atom in lowering.draft.atoms if isinstance(atom, core.Edge)]
    pattern = lowering.query(dict.fromkeys([*outputs, *edges]))
    scorer = trained.parts[0].text or name.text
    return Rule(name.text, pattern, tuple(actions), scorer, tuple(sorted(blanks & read)))


def _actions(lowering: Lowering, syntax: Syntax, known: set[str]) -> Iterator[Action]:
    """The actions that one written action stands for. `known` has the names bound so far."""
    match syntax:
        case Syntax("set" | "unset", [get, *value]):
            target = lowering.expression(get)
            assert isinstance(target, core.Get)
            yield rules.Set(target.object, target.name, next(map(lowering.expression, value), None))
        case Syntax("delete" | "prune" | "excise", [doomed]):
            yield rules.Remove(doomed.text, syntax.kind)
        case Syntax("move_node", [node, place]):
            yield rules.MoveNode(node.text, *_place(place))
        case Syntax("copy", [original, name, place]):
            new = _new_name(name, known) if name else f"_copy{len(known)}"
            yield rules.CopyNode(original.text, new, *_place(place))
        case Syntax("wrap", [first, last, Syntax(_, [name, tests])]):
            attributes = {"type": PHRASE, **_attributes(lowering, tests)}
            if attributes["type"] != PHRASE:
                raise tests.error("only a phrase can be wrapped around other nodes")
            new = _new_name(name, known)
            yield AddNode(new, attributes, first.text, after=False, last=(last or first).text)
        case Syntax("move", [which, tests, old, new]):
            passes = []
            for item, key, values in lowering.items(tests):
                if item.kind == "absent" or any(value.kind == "template" for value in values):
                    raise item.error("move takes only tests on fixed values")
                passes.append((key, lowering.value_test(list(values), item.kind == "unequal")))
            incoming, outgoing = which.text != "outgoing", which.text != "incoming"
            yield rules.Move(old.text, new.text, incoming, outgoing, tuple(passes))
        case Syntax("add", [*chain, place]):
            yield from _additions(lowering, chain, place, known)


def _place(place: Syntax) -> tuple[str, bool, bool]:
    """The anchor of a place, whether it is after or last, and whether it is in the anchor."""
    side, anchor = place.parts
    return anchor.text, side.kind in ("AFTER", "LAST"), side.kind in ("FIRST", "LAST")


def _new_name(name: Syntax, known: set[str]) -> str:
    if name.kind == "ANY" or name.text in known:
        raise name.error("a new node needs a new name", "to change a node, write X.name = VALUE")
    return name.text


def _additions(
    lowering: Lowering, chain: list[Syntax], place: Syntax, known: set[str]
) -> Iterator[Action]:
    """The actions of an `add`: its new nodes, and then the edges of its chain."""
    nodes, arrows = chain[::2], chain[1::2]
    names = [(node.parts or [node])[0] for node in nodes]
    new = [node for node in nodes if node.kind == "node"]
    if not new and (place or not arrows):
        raise chain[0].error("a new node is written with brackets", "add N[form=often] after A")
    anchor, after, inside = _place(place) if place else (None, True, False)
    for node in new:
        name, tests = node.parts
        attributes = _attributes(lowering, tests)
        is_phrase = "label" in attributes and "form" not in attributes
        attributes = {"type": PHRASE if is_phrase else WORD, **attributes}
        yield AddNode(_new_name(name, known), attributes, anchor, after, inside)
        if anchor and (after or inside):  # the nodes of a chain stand as they are written
            anchor, after, inside = name.text, True, False
    for arrow, (source, target) in zip(arrows, pairwise(names), strict=True):
        tests, tip = arrow.parts
        if tip.text != "->":
            raise tip.error("add takes single edges")
        yield AddEdge(source.text, target.text, _attributes(lowering, tests))


def _attributes(lowering: Lowering, tests: Syntax) -> Attributes:
    attributes = {}
    for item, name, values in lowering.items(tests):
        is_value = len(values) == 1 and values[0].kind in ("WORD", "STRING", "template", "OPEN")
        if item.kind not in ("values", "equal") or not is_value:
            raise item.error("what is added takes one value per attribute, not a test")
        attributes[name] = lowering.expression(values[0])
    return attributes
