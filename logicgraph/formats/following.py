"""Brings up to date what follows from the facts, once the rules have run.

Each step compares the shard as the rules got it with the shard as the steps so far have left it.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from logicgraph.formats import coreference, entities
from logicgraph.formats.conllu import discourse, references, underscores
from logicgraph.formats.roles import following as roles
from logicgraph.formats.tokens import multiword, spacing
from logicgraph.graph.shard import Fault, Shard


def _none(*shards: Shard) -> Iterator[Fault]:
    return iter(())


class Follower(NamedTuple):
    """One thing that follows from the facts."""

    followed: Callable[[Shard, Shard], Shard]
    """Gives the later shard with the thing up to date, and without the nodes of its layer."""
    faults: Callable[[Shard, Shard], Iterator[Fault]] = _none
    """Finds what it cannot mend."""
    losses: Callable[[Shard, Shard, Shard], Iterator[Fault]] = _none
    """Finds what is lost though no rule names it. It also gets the result of `followed`."""


class Followed(NamedTuple):
    """A shard with everything up to date."""

    shard: Shard
    faults: list[Fault]
    """What stood in the way."""
    losses: Iterator[Fault]
    """Each names a kind in the plural. They are looked for only when they are read."""


FOLLOWERS = (
    Follower(underscores.followed),
    Follower(multiword.followed, multiword.faults),
    Follower(spacing.followed, spacing.faults),
    Follower(entities.followed, entities.faults, entities.losses),
    Follower(coreference.followed, coreference.faults, coreference.losses),
    Follower(references.followed, losses=references.losses),
    Follower(discourse.followed, losses=discourse.losses),
    Follower(roles.followed, losses=roles.losses),
)


def followed(before: Shard, after: Shard) -> Followed:
    """What all the `FOLLOWERS` make of `after`."""
    faults, losses = list[Fault](), list[Iterator[Fault]]()
    for follower in FOLLOWERS:
        faults += follower.faults(before, after)
        result = follower.followed(before, after)
        losses.append(follower.losses(before, after, result))
        after = result
    return Followed(after, faults, chain(*losses))
