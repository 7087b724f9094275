"""What the tree of a PENMAN graph says: its nodes, and their branches as edges and constants."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from penman.models.amr import model

from logicgraph.errors import CorpusError
from logicgraph.formats.amr.text import SYMBOL, Stretch, Tree, unquoted, without_alignment
from logicgraph.formats.records import attribute_names

INVERSE = "-of"


class Branch(NamedTuple):
    """A role of a node, as it is written."""

    rank: int
    """Its place among all the branches of the graph."""
    parent: str
    role: str
    """Without its colon."""
    role_alignment: str
    value: str
    """A variable or a constant."""
    value_alignment: str
    is_definition: bool
    """Whether the node of the variable is written out here."""


class Parts(NamedTuple):
    """A tree taken apart, in the order of its text."""

    concepts: dict[str, str | None]
    """For each variable, the top first, with its alignment."""
    branches: list[Branch]

    @classmethod
    def of(cls, stretch: Stretch) -> "Parts":
        parts = cls({}, [])
        parts._add(stretch.tree(), stretch)
        return parts

    def _add(self, tree: Tree, stretch: Stretch) -> None:
        variable, branches = tree
        if variable in self.concepts:
            second = list(re.finditer(rf"\(\s*{re.escape(variable)}(?=[\s/:)])", stretch.body))[1]
            place = stretch.place_of(second.end() - len(variable), len(variable))
            hint = "a later mention is the variable alone, and another node needs another variable"
            raise CorpusError(f"the variable {variable} is defined twice", place, hint)
        self.concepts[variable] = None
        for role, value in branches:
            if role == "/":
                self.concepts[variable] = value
                continue
            is_node = isinstance(value, tuple)
            atom = (value[0], "") if is_node else without_alignment(value)
            name, alignment = without_alignment(role[1:])
            rank = len(self.branches)
            self.branches.append(Branch(rank, variable, name, alignment, atom[0], atom[1], is_node))
            if is_node:
                self._add(value, stretch)

    def edges(self) -> list[Branch]:
        return [branch for branch in self.branches if branch.value in self.concepts]

    def atoms(self) -> set[str]:
        """The variables and the constants, which no new variable may be like."""
        return {*self.concepts, *(branch.value for branch in self.branches)}

    def constants(self) -> Iterator[tuple[str, Branch]]:
        """Each branch to a constant, with the name of its attribute."""
        by_parent: dict[str, list[Branch]] = {}
        for branch in self.branches:
            if branch.value not in self.concepts:
                by_parent.setdefault(branch.parent, []).append(branch)
        for branches in by_parent.values():
            yield from zip(attribute_names([b.role for b in branches]), branches, strict=True)


def new_variables(concepts: Iterable[str], taken: Container[str]) -> Iterator[str]:
    """For each concept its first letter, with a number if that is taken.

    >>> list(new_variables(["dog", "day", "7"], {"d"}))
    ['d2', 'd3', 'x']
    """
    numbers = defaultdict[str, Iterator[int]](lambda: count(1))
    for concept in concepts:
        first = re.match("[a-z]", concept.lower())
        letter = first[0] if first else "x"
        names = (f"{letter}{number}" if number > 1 else letter for number in numbers[letter])
        yield next(name for name in names if name not in taken)


def form_of(concept: str | None) -> str | None:
    return concept and unquoted(without_alignment(concept)[0])


@lru_cache(maxsize=4096)
def meaning(role: str) -> tuple[str, bool]:
    """The label of a role's edge, and whether that leads from the value to the node.

    >>> meaning("ARG0-of"), meaning("consist-of"), meaning("consist-of-of")
    (('ARG0', True), ('consist-of', False), ('consist-of', True))
    """
    is_inverted = False
    while model.is_role_inverted(f":{role}"):
        role, is_inverted = role.removesuffix(INVERSE), not is_inverted
    return role, is_inverted


def can_be_inverted(label: str) -> bool:
    """`consist` cannot, as `:consist-of` is a role of its own."""
    return meaning(label + INVERSE) == (label, True)


def is_role(name: str) -> bool:
    return bool(re.fullmatch(f"{SYMBOL}*", name))


def is_label(name: str) -> bool:
    """Whether the role of this name would be read as an edge with this label."""
    return is_role(name) and meaning(name) == (name, False)
