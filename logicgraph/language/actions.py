"""Lowers a rule: its pattern, and the actions of its right-hand side."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from logicgraph.graph.spans import SPANS
from logicgraph.language import core, rules
from logicgraph.language.builtins import regex
from logicgraph.language.lowering import Lowering
from logicgraph.language.rules import Action, AddEdge, AddNode, Attributes, Rule
from logicgraph.language.syntax import Syntax

PHRASE, WORD = core.Constant("phrase"), core.Constant("word")
COPIES = rules.CopyNode, rules.CopyItems
WRAPPERS = (PHRASE, *map(core.Constant, SPANS))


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
            copied = {action.original} if isinstance(action, COPIES) else set()
            exceptions = (rules.edge_filter(action) or rules.EdgeFilter()).exceptions
            if trained and not _can_be_trained(action):
                cause = "a trained rule can only add, delete, and set whole attributes"
                raise syntax.error(cause, "do the rest in a rule of its own")
            for added in sorted((read | copied) & known - set(matched)):
                raise syntax.error(
                    f"{added} is added by this rule, so it has no values to read yet"
                )
            lowering.require(read.union(rules.objects(action), exceptions), frozenset(known))
            if new := rules.added(action):
                known.add(new)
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


def _can_be_trained(action: Action) -> bool:
    if isinstance(action, rules.Set) and (action.how != "set" or core.is_derived(action.name)):
        return False
    if isinstance(action, AddEdge) and (
        action.edge or any(map(core.is_derived, action.attributes))
    ):
        return False
    of_sentences = rules.Split | rules.Join | rules.Discard
    untrainable = rules.CopyItems | rules.Attach | rules.Reverse | of_sentences
    return not (action.only_with or isinstance(action, untrainable))


def _actions(lowering: Lowering, syntax: Syntax, known: set[str]) -> Iterator[Action]:
    """The actions that one written action stands for. `known` has the names bound so far."""
    match syntax:
        case Syntax("try", [written]):
            tried = list(_actions(lowering, written, known))
            values = tuple(value for action in tried for value in rules.required(action))
            yield from (replace(action, only_with=values) for action in tried)
        case Syntax("set" | "unset", [get, *value]):
            yield rules.Set(*_target(lowering, get), next(map(lowering.expression, value), None))
        case Syntax("add_value" | "remove_value", [member, get]):
            owner, attribute = _target(lowering, get)
            if core.is_derived(attribute):
                raise get.error(f"{attribute} is no list of values", "set it with =")
            how = syntax.kind.removesuffix("_value")
            yield rules.Set(owner, attribute, lowering.expression(member), how)
        case Syntax("copy_items", [field, names, original, node, side, separator]):
            if separator.kind == "template":
                raise separator.error("the separator must be a constant")
            yield rules.CopyItems(
                original.text,
                node.text,
                field.text,
                regex(names) if names else "",
                separator.text if separator else None,
                side.kind != "BEFORE",
            )
        case Syntax("split", [node]):
            yield rules.Split(node.text)
        case Syntax("join", [node]):
            yield rules.Join(node.text)
        case Syntax("discard", [node]):
            yield rules.Discard(node.text)
        case Syntax("delete" | "prune" | "excise", [doomed]):
            yield rules.Remove(doomed.text, syntax.kind)
        case Syntax("move_node", [node, place]):
            yield rules.MoveNode(node.text, *_place(place))
        case Syntax("copy", [original, name, place]):
            new = _new_name(name, known) if name else f"_copy{len(known)}"
            yield rules.CopyNode(original.text, new, *_place(place))
        case Syntax("wrap", [first, last, Syntax(_, [name, tests])]):
            attributes = {"type": PHRASE, **_attributes(lowering, tests)}
            if attributes["type"] not in WRAPPERS:
                cause = "only a phrase, a token or an entity can be wrapped around other nodes"
                raise tests.error(cause)
            new = _new_name(name, known)
            yield AddNode(new, attributes, first.text, after=False, last=(last or first).text)
        case Syntax("move", [which, tests, old, new, exceptions]):
            incoming, outgoing = which.text != "outgoing", which.text != "incoming"
            edges = _edge_filter(lowering, syntax, tests, exceptions)
            yield rules.Move(old.text, new.text, incoming, outgoing, edges)
        case Syntax("attach", [dependent, head]):
            yield rules.Attach(dependent.text, head.text)
        case Syntax("reverse", [edge, tests, exceptions]):
            if exceptions and not tests:
                raise exceptions.error("except needs a taking", "taking [] takes all dependents")
            taking = _edge_filter(lowering, syntax, tests, exceptions) if tests else None
            yield rules.Reverse(edge.text, taking)
        case Syntax("add", [edge, *chain, place]):
            yield from _additions(lowering, edge, chain, place, known)


def _target(lowering: Lowering, get: Syntax) -> tuple[str, str]:
    """The object and the attribute that an action writes to."""
    target = lowering.expression(get)
    assert isinstance(target, core.Get)
    return target.object, _settable(target.name, get)


def _settable(name: str, where: Syntax) -> str:
    if name == core.TEXT_AFTER:
        raise where.error(f"{name} cannot be set or unset", "set misc.SpaceAfter or meta.text")
    return name


def _edge_filter(
    lowering: Lowering, action: Syntax, tests: Syntax, exceptions: Syntax
) -> rules.EdgeFilter:
    passes, absent = [], []
    for item, name, values in lowering.items(tests):
        if item.kind == "absent":
            absent.append(name)
        elif any(value.kind == "template" for value in values):
            raise item.error(f"{action.kind} takes only tests on fixed values")
        else:
            passes.append((name, lowering.value_test(list(values), item.kind)))
    names = tuple(name.text for name in exceptions.parts)
    return rules.EdgeFilter(tuple(passes), tuple(absent), names)


def _place(place: Syntax) -> tuple[str, bool, bool]:
    """The anchor of a place, whether it is after or last, and whether it is in the anchor."""
    side, anchor = place.parts
    return anchor.text, side.kind in ("AFTER", "LAST"), side.kind in ("FIRST", "LAST")


def _new_name(name: Syntax, known: set[str]) -> str:
    if name.kind == "ANY" or name.text in known:
        raise name.error("a new node needs a new name", "to change a node, write X.name = VALUE")
    return name.text


def _additions(
    lowering: Lowering, edge: Syntax, chain: list[Syntax], place: Syntax, known: set[str]
) -> Iterator[Action]:
    """The actions of an `add`: its new nodes, and then the edges of its chain."""
    nodes, arrows = chain[::2], chain[1::2]
    names = [(node.parts or [node])[0] for node in nodes]
    new = [node for node in nodes if node.kind == "node"]
    if not new and (place or not arrows):
        raise chain[0].error("a new node is written with brackets", "add N[form=often] after A")
    if edge and not arrows:
        raise edge.error("expected an arrow after the name of an edge")
    if edge and (edge.text in known or edge.text in (name.text for name in names)):
        raise edge.error("a new edge needs a new name")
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
        edge_name = edge.text if edge and arrow is arrows[0] else None
        yield AddEdge(source.text, target.text, _attributes(lowering, tests), edge_name)


def _attributes(lowering: Lowering, tests: Syntax) -> Attributes:
    attributes = {}
    for item, name, values in lowering.items(tests):
        is_value = len(values) == 1 and values[0].kind in ("WORD", "STRING", "template", "OPEN")
        if item.kind not in ("values", "equal") or not is_value:
            raise item.error("what is added takes one value per attribute, not a test")
        attributes[_settable(name, item)] = lowering.expression(values[0])
    return attributes
