"""Refuses actions that write to CoNLL-U by a name that is no attribute, such as `X.UPOS`."""

from collections.abc import Iterable, Iterator

from logicgraph.errors import RewriteError
from logicgraph.formats.conllu.faults import NOT_ATTRIBUTES
from logicgraph.formats.conllu.fields import PLAIN_ATTRIBUTES, attribute_name
from logicgraph.formats.tokens.marks import MARKS
from logicgraph.graph.shard import Shard
from logicgraph.language.core import FIELDS
from logicgraph.language.rules import AddEdge, AddNode, Rule, Set

FEATURES = ("Form",)
"""The features of Universal Dependencies that are spelled like a column."""


def refuse_misnomers(rules: Iterable[Rule], shard: Shard) -> None:
    """Raise a `RewriteError` for a name that would make an item of FEATS, or unset nothing.

    Rules that both set and unset a name use it for a note of their own.
    """
    if not shard.layout.format.startswith("conll"):
        return
    writes = [(rule, *write) for rule in rules for write in _writes(rule)]
    kinds = {(name, unsets) for _, name, unsets in writes}
    for rule, name, unsets in writes:
        advice = _advice(name, unsets)
        is_note = (name, not unsets) in kinds and not _is_mark(name)
        if advice and not is_note and name not in shard.attributes:
            cause = f"in rule {rule.name}, {name} is not an attribute: {advice}"
            raise RewriteError(cause, rule.syntax.parts[0].place)


def _writes(rule: Rule) -> Iterator[tuple[str, bool]]:
    """Each attribute that the rule writes to, and whether it unsets it."""
    for action in rule.actions:
        if isinstance(action, Set):
            yield action.name, action.value is None
        elif isinstance(action, AddNode | AddEdge):
            yield from ((name, False) for name in action.attributes)


def _is_mark(name: str) -> bool:
    """Whether a name is that of a mark of spacing without its `misc.`, as `SpaceAfter` is."""
    return f"misc.{name}" in MARKS


def _advice(name: str, unsets: bool) -> str:
    """What to write instead of a name, or nothing if it is a good one."""
    if _is_mark(name):
        return "" if unsets else f"write misc.{name}"
    column, _, item = name.partition(".")
    column = column.lower()
    if item:
        meant = attribute_name(column.upper(), item) if column in FIELDS else name
        return "" if meant == name else f"write {meant}"
    if column in PLAIN_ATTRIBUTES:
        return "" if name in (column, *FEATURES) else f"write {column}"
    if column in FIELDS:
        return "" if name == column else f"write {column}"
    # The format's own check finds those in lower case, if they are still there at the end.
    return NOT_ATTRIBUTES.get(column, "") if unsets or name != column else ""
