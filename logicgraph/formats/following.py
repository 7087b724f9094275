"""Brings up to date what follows from the facts, once the rules have run.

Each step compares the shard as the rules got it with the shard as the steps so far have left it.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from logicgraph.formats import coreference
from logicgraph.formats.conllu import references, underscores
from logicgraph.formats.roles import following as roles
from logicgraph.formats.tokens import multiword, spacing
from logicgraph.graph.shard import Fault, Shard


def _no_faults(before: Shard, after: Shard) -> Iterator[Fault]:
    return iter(())


class Follower(NamedTuple):
    """One thing that follows from the facts."""

    followed: Callable[[Shard, Shard], Shard]
    """Gives the later shard with the thing up to date, and without the nodes of its layer."""
    faults: Callable[[Shard, Shard], Iterator[Fault]] = _no_faults
    """Finds what it cannot mend."""


FOLLOWERS = (
    Follower(underscores.followed),
    Follower(multiword.followed, multiword.faults),
    Follower(spacing.followed, spacing.faults),
    Follower(coreference.followed, coreference.faults),
    Follower(references.followed),
    Follower(roles.followed),
)


def followed(before: Shard, after: Shard) -> tuple[Shard, list[Fault]]:
    """`after` with everything up to date, and the faults that stood in the way."""
    faults: list[Fault] = []
    for follower in FOLLOWERS:
        faults += follower.faults(before, after)
        after = follower.followed(before, after)
    return after, faults
