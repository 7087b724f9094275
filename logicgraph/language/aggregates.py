"""Lowers the aggregates, in one graph or over `all` of the corpus."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from logicgraph.language import core
from logicgraph.language.builtins import AGGREGATES
from logicgraph.language.core import Constant, Nested, Variable
from logicgraph.language.corpus_wide import as_lookup
from logicgraph.language.mistakes import BARE_ALL
from logicgraph.language.scopes import NestedDraft
from logicgraph.language.sorts import signature
from logicgraph.language.syntax import Syntax

if TYPE_CHECKING:
    from logicgraph.language.lowering import Lowering

EXPECTED = 'expected count {…}, sum(N) {…}, min(N) {…}, max(N) {…} or concat(V, " ") {…}'


def lower_aggregate(lowering: "Lowering", syntax: Syntax) -> Variable:
    """Add an aggregate to the draft, and return the variable that holds its result."""
    head, block = syntax.parts
    name, arity = signature(head)
    if AGGREGATES.get(name) != arity:
        raise head.error(EXPECTED, BARE_ALL if name == "all" else "")
    if name == "concat" and head.parts[2].kind != "STRING":
        raise head.parts[2].error("the separator is a fixed string", 'write concat(V, ", ") {…}')
    outer = lowering.draft
    inner = lowering.inside(lowering.body, block.parts[0] if block.kind == "all" else block)
    lowering.draft = inner
    value = lowering.expression(head.parts[1]) if arity else Constant("1")
    value = lowering.holder(value) if core.default_in(value) else value
    lowering.draft = outer
    part = NestedDraft(name, [inner], syntax, lowering.fresh_value(), value)
    part.is_corpus_wide = block.kind == "all" or head.kind == "call_of_all"
    part.finish = partial(_finished, lowering, part)
    outer.parts.append(part)
    return part.result


def lower_not_all(lowering: "Lowering", syntax: Syntax) -> None:
    """Add a `not all { … }` to the draft."""
    inner = lowering.inside(lowering.body, syntax.parts[0].parts[0])
    part = NestedDraft("negation", [inner], syntax, is_corpus_wide=True)
    part.finish = partial(as_lookup, lowering, syntax)
    lowering.draft.parts.append(part)


def _finished(lowering: "Lowering", part: NestedDraft, atom: Nested) -> Nested:
    """The aggregate, now that the scopes of its variables are known."""
    assert isinstance(atom, core.Aggregate)
    if atom.function == "concat":
        objects = core.objects_in(atom.bodies[0], lowering.named_objects()) & set(atom.over)
        named = (p.text for p in part.syntax.walk() if p.kind == "VARIABLE" and p.text in objects)
        anonymous = sorted((name for name in objects if name[0] == "_"), key=lambda n: int(n[1:]))
        order = tuple(dict.fromkeys([*named, *anonymous]))
        atom = replace(atom, separator=part.syntax.parts[0].parts[2].text, order=order)
    return as_lookup(lowering, part.syntax, atom) if part.is_corpus_wide else atom
