"""Which questions are asked about the occurrences of a pattern."""

from collections.abc import Iterator
from itertools import combinations, permutations

from logicgraph.graph.shard import EDGE, TREE_TYPES
from logicgraph.language import core
from logicgraph.language.core import Variable
from logicgraph.learning.mining.sketches import DEPENDENT
from logicgraph.learning.plain.features import TaskFeatures
from logicgraph.learning.plain.questions import (
    Across,
    Affix,
    Agrees,
    Beside,
    Columns,
    Edges,
    FurtherChild,
    Precedes,
    Presence,
    Question,
    Shape,
    Value,
)
from logicgraph.learning.plain.scene import FAMILY, Scene

PLAINEST = ("label", "upos", "lemma")
OF_WORDS = ("upos", "xpos", "lemma", "form")
SUFFIXES, PREFIXES = (4, 3, 2, 1), (3, 2)
"""Their lengths. Of two that are as good the longer is taken, since it claims less."""
SHAPES = {"capital": r"^\p{Lu}", "all capitals": r"^\p{Lu}{2,}$", "digit": r"\d", "hyphen": ".-."}


def questions(
    scene: Scene, pattern: core.Query, at: Columns, features: TaskFeatures
) -> Iterator[Question]:
    """What can be asked. The plainest come first, since of two tests as good the first is taken."""
    bound = [name for name, objects in at.items() if objects.all()]
    edges = [name for name in bound if (scene.shard.kind[at[name]] == EDGE).all()]
    # A test on the edited word is less likely to be an accident than one on another.
    nodes = sorted((name for name in bound if name not in edges), key=lambda n: n != DEPENDENT)
    of_words = [name for name in OF_WORDS if name in scene.attributes]
    if "lemma" in of_words and "form" in of_words:
        of_words.remove("form")

    for variable in edges + nodes:
        yield from _attributes(scene, variable, at)
    for first, second in permutations(nodes, 2):
        yield from (Precedes(first, second, is_adjacent) for is_adjacent in (False, True))
    for node in nodes:
        for edge_type in (name for name in scene.edge_types if name in TREE_TYPES):
            yield from _below(scene, node, edge_type, of_words)
            yield from _above(scene, node, edge_type, of_words, pattern, bound)
            yield from _further_children(node, edge_type, pattern, nodes)
        for name in [*of_words, ""]:
            yield from (Beside(node, is_after, name) for is_after in (False, True))
    for first, second in combinations(nodes, 2):
        yield from (Agrees((first, name), (second, name)) for name in ("label", *of_words))
    for edge_type in (name for name in scene.edge_types if name not in TREE_TYPES):
        yield from _in_layer(edge_type, nodes)
    for node in nodes:
        if scene.values("form", at[node]).any():
            yield from _letters(node)
    yield from features.questions(nodes + edges, at)


def _attributes(scene: Scene, variable: Variable, at: Columns) -> Iterator[Question]:
    for name in sorted(scene.attributes, key=_plainness):
        if (has := scene.values(name, at[variable]) > 0).any():
            yield Value(variable, name)
            if name == "label":
                yield Value(variable, FAMILY)
            if not has.all():
                yield Presence(variable, name)


def _plainness(name: str) -> int:
    return PLAINEST.index(name) if name in PLAINEST else len(PLAINEST) + (name in OF_WORDS)


def _letters(node: Variable) -> Iterator[Question]:
    yield from (Shape(node, title, regex) for title, regex in SHAPES.items())
    yield from (Affix(node, length, is_suffix=True) for length in SUFFIXES)
    yield from (Affix(node, length, is_suffix=False) for length in PREFIXES)
    yield Agrees((node, "lemma"), (node, "form"))


def _below(scene: Scene, node: Variable, edge_type: str, of_words: list[str]) -> Iterator[Question]:
    if edge_type == "dep":
        yield from (Edges(node, edge_type, True, name) for name in ("label", FAMILY))
        yield from (Across(node, edge_type, True, name, is_keyed=True) for name in of_words)
    yield from (Across(node, edge_type, True, name, is_keyed=False) for name in scene.attributes)
    yield Edges(node, edge_type, True, "")


def _above(
    scene: Scene,
    node: Variable,
    edge_type: str,
    of_words: list[str],
    pattern: core.Query,
    bound: list[Variable],
) -> Iterator[Question]:
    """The edge into a node and the node's head, unless the pattern has names for them."""
    edges = (atom for atom in pattern.body if isinstance(atom, core.Edge))
    incoming = [edge for edge in edges if edge.target == node and edge_type in edge.types]
    if edge_type == "dep" and not any(edge.edge in bound for edge in incoming):
        yield from (Edges(node, edge_type, False, name) for name in ("label", FAMILY))
    if any(edge.source in bound for edge in incoming):
        return
    if edge_type == "dep":
        yield from (Across(node, edge_type, False, name, is_keyed=True) for name in of_words)
    names = of_words if edge_type == "dep" else sorted(scene.attributes, key=_plainness)
    yield from (Across(node, edge_type, False, name, is_keyed=False) for name in names)


def _further_children(
    node: Variable, edge_type: str, pattern: core.Query, nodes: list[Variable]
) -> Iterator[Question]:
    """Where a node's other children stand, by the node and by the children that the pattern has."""
    edges = (atom for atom in pattern.body if isinstance(atom, core.Edge))
    children = [edge.target for edge in edges if edge.source == node and edge.target in nodes]
    marks = dict.fromkeys([None, node, *children] if edge_type == "dep" else [None, *children])
    for after, before in permutations(marks, 2):
        yield from (FurtherChild(node, edge_type, after, before, name) for name in ("", "label"))


def _in_layer(edge_type: str, nodes: list[Variable]) -> Iterator[Question]:
    """The edges of a layer other than the tree: at each node, and between two."""
    for node in nodes:
        for name in "label", FAMILY, "":
            yield from (Edges(node, edge_type, outgoing, name) for outgoing in (True, False))
    for first, second in permutations(nodes, 2):
        yield from (Edges(first, edge_type, True, name, second) for name in ("", "label"))
