"""What stand-off files cannot hold."""

from collections.abc import Iterator, Sequence

import numpy as np

from logicgraph.formats.faults import at, fits, having, unlike
from logicgraph.formats.standoff.annotations import ATTRIBUTE_PREFIX, EQUIV
from logicgraph.graph.arrays import Ids, repeat_numbers
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Fault, Shard

NODES, EDGES = ("entity", "event"), ("relation", "trigger", "argument")
LINKS = ("constituent", "mention")
"""The edges from an entity into the parse."""
HELD = {
    "entity": ("label", "id", "offsets"),
    "event": ("label", "id"),
    "relation": ("label", "id", "roles"),
    "argument": ("label",),
}
"""The attributes that the line of each type of annotation has."""
NAME = r"[^\s:]+"


def of_changes(changes: Changes) -> Iterator[Fault]:
    """The changes that have no place in an annotation file."""
    shard, live = changes.after, changes.after.objects
    moved = np.flatnonzero(changes.added_or_deleted() | changes.reattached())
    is_edge = shard.source[moved] > 0
    is_annotation = np.where(
        is_edge, shard.has_type(moved, *EDGES, *LINKS), shard.has_type(moved, *NODES)
    )
    cause = "stand-off files hold entities, events and relations; their parses cannot change"
    yield at(shard, moved[~is_annotation], cause)
    for name in changes.attributes:
        if name != "type":
            changed = live[changes.values_differ(name, live)]
            cause = f"stand-off files have no place for a change of the attribute {name} here"
            yield at(shard, changed[~shard.has_type(changed, *_holders(name))], cause)
    yield at(shard, changes.displaced_words(), "words cannot be moved")
    old = live[live < changes.before.size]
    yield at(shard, old[changes.values_differ("type", old)], "a type cannot be changed")


def _holders(name: str) -> Sequence[str]:
    """The types of annotation that have a place for an attribute."""
    if name.startswith(ATTRIBUTE_PREFIX):
        return [*NODES, "relation"]
    if name.partition(".")[0] == EQUIV:
        return NODES
    return [type for type, names in HELD.items() if name in names]


def of_annotations(shard: Shard) -> Iterator[Fault]:
    """The annotations that would not be read back as they are."""
    live = shard.objects
    of_type = {type: live[shard.has_type(live, type)] for type in (*NODES, *EDGES)}
    yield from _of_values(shard, of_type)
    for type, sources in ("relation", NODES), ("trigger", NODES[1:]), ("argument", NODES[1:]):
        edges = of_type[type]
        is_right = shard.has_type(shard.source[edges], *sources)
        is_right &= shard.has_type(shard.target[edges], *NODES)
        cause = f"a {type} edge goes from an {' or '.join(sources)} to an entity or event"
        yield at(shard, edges[~is_right], cause)
    events = of_type["event"]
    triggers = np.bincount(shard.source[of_type["trigger"]], minlength=shard.size)
    yield at(shard, events[triggers[events] != 1], "an event has one trigger")


def _of_values(shard: Shard, of_type: dict[str, Ids]) -> Iterator[Fault]:
    for type in HELD:
        objects, shape = of_type[type], r"\S+" if type in ("entity", "relation") else NAME
        unlabelled = objects[~fits(shard, "label", objects, shape)]
        yield at(shard, unlabelled, f"each {type} needs a label of one word")
    for type, letter in ("entity", "T"), ("event", "E"), ("relation", "R"):
        named = having(shard, "id", of_type[type])
        is_repeated = repeat_numbers([shard.graph[named], shard.column("id")[named]]) > 0
        wrong = np.append(named[is_repeated], unlike(shard, "id", named, letter + NAME))
        yield at(shard, wrong, f"the id of each {type} must be its own, and like {letter}1")
    wrong = unlike(shard, "roles", of_type["relation"], f"{NAME} {NAME}")
    yield at(shard, wrong, 'roles are two words, as in "Arg1 Arg2"')
    for name in shard.attributes:
        if name.startswith((ATTRIBUTE_PREFIX, f"{EQUIV}.")):
            wrong = having(shard, name, shard.objects)
            if len(name.split()) == 1:
                wrong = unlike(shard, name, wrong, r"[^\t\r\n]*")
            yield at(shard, wrong, f"{name} must be one word, with a value of one line")
