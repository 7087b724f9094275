"""Candidate rules that add a subgraph (Jijkoun 5.4.3), and where its nodes go."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from logicgraph.language import quoting
from logicgraph.learning.mining.mismatches import Mismatches, Subgraph, support
from logicgraph.learning.mining.patterns import (
    BLANK,
    Candidates,
    Pattern,
    Sketch,
    edge_tests,
    variables_for,
    word,
)
from logicgraph.learning.mining.templates import templates

Placing = tuple[str, int]
"""`after`, `before` or `last in`, and a node of the right graph."""
LONG_PATH = 4
"""From this many edges on, a dependency pattern may leave the length of its path open."""


class Additions:
    def __init__(self, mismatches: Mismatches, generalise: bool) -> None:
        self._mismatches, self._generalise = mismatches, generalise
        self._merge, self._left, self._right = mismatches.merge, mismatches.left, mismatches.right

    def candidates(self, subgraphs: Iterable[tuple[Subgraph, float]]) -> Iterator[Candidates]:
        for subgraph, weight in subgraphs:
            found = [self._rules(subgraph, places) for places in self._placings(subgraph)]
            if sketches := [sketch for some, _ in found for sketch in some]:
                yield Candidates(sketches, weight, next(f for some, f in found if some))

    def _rules(
        self, subgraph: Subgraph, places: Sequence[Placing]
    ) -> tuple[list[Sketch], list[list[str]]]:
        left_of, generalise = self._merge.left_of, self._generalise
        anchors = [anchor for _, anchor in places if anchor not in subgraph.nodes]
        border = list(dict.fromkeys([*subgraph.border, *anchors]))
        edge_type = self._right.value(subgraph.edges[0], "type") if subgraph.edges else None
        edges = support(self._left, left_of[border].tolist(), edge_type)
        names = variables_for(subgraph.nodes, border)
        pattern = Pattern(self._left, {int(left_of[n]): names[n] for n in border}, edges or ())
        actions, fillings = self._actions(subgraph, names, places, pattern)
        if not generalise:
            removable = self._mismatches.removable(edges or ())
            actions += [f"delete {pattern.names[edge]}" for edge in removable]

        texts: list[tuple[str, ...]] = []
        narrow: list[tuple[str, ...]] = []
        if edges is not None:
            labels = self._mismatches.label_options(pattern) if generalise else {}
            texts += pattern.texts(labels)
            if generalise and anchors and self._right.parent(subgraph.nodes[0]):
                sister = int(left_of[anchors[0]])
                texts += pattern.texts(labels, {sister: self._wider(pattern, sister)})
                narrow += pattern.texts(labels, {sister: pattern.narrower(sister)})
        effect, keep = "add nodes" if subgraph.nodes else f"add {edge_type} edges", None
        if generalise and not subgraph.nodes and len(border) == 2:
            near, far = pattern.nodes[:2]
            tests, kind = tuple(map(pattern.node_text, (near, far))), self._left.value(far, "type")
            for way in self._ways_of_any_length(near, far):
                texts.append((*filter(None, tests), *way))
                narrow += [(test, f"D[type={kind}]", *way) for test in pattern.narrower(near)]
            is_new = f"not H -[type={word(edge_type or '')}]-> D"
            texts, narrow = ([(*text, is_new) for text in some] for some in (texts, narrow))
            if self._mismatches.replaces(pattern.nodes[:2], edge_type):
                keep = _keep_edge(edge_type, effect)
        sketches = [Sketch(text, tuple(actions), effect, keep) for text in texts]
        sketches += [Sketch(text, tuple(actions), effect, keep, is_narrow=True) for text in narrow]
        return sketches, fillings

    def _wider(self, pattern: Pattern, anchor: int) -> list[str]:
        """Tests for any node in the anchor's place: none at all, or that it is the last child."""
        parent = self._left.parent(anchor)
        if parent not in pattern.names or self._left.children(parent)[-1] != anchor:
            return [""]
        return ["", f"not {{ {pattern.names[parent]} -> Z, {pattern.names[anchor]} << Z }}"]

    def _ways_of_any_length(self, *ends: int) -> Iterator[tuple[str, ...]]:
        """Conditions on a far pair that say how it hangs together in the tree, but not how far."""
        left = self._left
        lines = [left.line_of(end) for end in ends]
        shared = len(set(lines[0]) & set(lines[1]))
        lines = [line[: len(line) - shared + 1] for line in lines]
        if not shared or (not left.shard.has_phrases and sum(map(len, lines)) - 2 < LONG_PATH):
            return
        for near, far, line, other in zip("HD", "DH", lines, lines[::-1], strict=True):
            if len(line) <= 3 and len(other) > 1:
                chain = [near, "B", "A"] if len(line) == 3 else [near, "A"][: len(line)]
                steps = [
                    f"{upper} -[{left.tree_test(node)}]-> {lower}"
                    for (lower, upper), node in zip(pairwise(chain), line, strict=False)
                ]
                below = [f"not {chain[-2]} ->> {far}"] if steps else []
                yield f"{chain[-1]} ->> {far}", *steps, *below
        if left.shard.has_phrases:
            yield "node(H)", "node(D)", "not H ->> D", "not D ->> H"

    def _actions(
        self,
        subgraph: Subgraph,
        names: Mapping[int, str],
        places: Sequence[Placing],
        pattern: Pattern,
    ) -> tuple[list[str], list[list[str]]]:
        """The actions that add a subgraph, and the fillings of their blanks."""
        right, actions, fillings = self._right, [], []

        def value(item: int, name: str, text: str) -> str:
            if not self._generalise:
                return word(text)
            found = () if self._mismatches.is_tag(item, name) else templates(pattern, name, text, 0)
            copies = [template.text for template in found if template.text.count("{") == 1]
            fillings.append([word(text), *copies])
            return BLANK

        for node, (side, anchor) in zip(subgraph.nodes, places, strict=True):
            items = [f"type={word(right.value(node, 'type') or '')}"]
            for name, text in right.attributes(node).items():
                is_fixed = self._mismatches.value_count(node, name) == 1 and right.parent(node)
                if name in ("label", "form") or is_fixed or not self._generalise:  # the rest: later
                    items.append(f"{word(name)}={value(node, name, text)}")
            actions.append(f"add {names[node]}[{', '.join(items)}] {side} {names[anchor]}")
        is_placed = bool(places) and right.parent(subgraph.nodes[0]) and len(subgraph.border) == 1
        for edge in () if is_placed else subgraph.edges:
            label = right.value(edge, "label")
            tests = edge_tests(label and value(edge, "label", label), right.value(edge, "type"))
            source, target = names[right.source[edge]], names[right.target[edge]]
            actions.append(f"add {source} -[{tests}]-> {target}")
        return actions, fillings

    def _placings(self, subgraph: Subgraph) -> Iterator[list[Placing]]:
        """In a phrase tree, the top new node may be placed by the sister on either side."""
        right, left_of = self._right, self._merge.left_of
        top = subgraph.nodes[0] if subgraph.nodes else 0
        if not right.parent(top) or len(subgraph.border) > 1:
            yield [self._by_neighbour(node, subgraph) for node in subgraph.nodes]
            return
        if not subgraph.border:
            return
        inner = [("last in", right.parent(node)) for node in subgraph.nodes[1:]]
        sisters = right.children(right.parent(top))
        place, parent = sisters.index(top), left_of[right.parent(top)]
        for side, others in ("after", sisters[:place][::-1]), ("before", sisters[place + 1 :]):
            anchor = next((o for o in others if left_of[o] or right.has_words(o)), 0)
            if self._left.parent(left_of[anchor]) == parent:
                yield [(side, anchor), *inner]

    def _by_neighbour(self, node: int, subgraph: Subgraph) -> Placing:
        """After or before the node beside it, if possible one of the border."""
        shard, left_of = self._merge.right, self._merge.left_of
        graph, rank = shard.graph[node], int(shard.order.rank(np.array(node)))
        earlier = shard.nodes[shard.order.bounds[graph] : rank][::-1].tolist()
        later = shard.nodes[rank + 1 : shard.order.bounds[graph + 1]].tolist()
        before = next((other for other in earlier if left_of[other] or other in subgraph.nodes), 0)
        after = next((other for other in later if left_of[other]), 0)
        known = (*subgraph.border, *subgraph.nodes)
        if after and (not before or (after in known and before not in known)):
            return "before", after
        return "after", before


def _keep_edge(edge_type: str | None, effect: str) -> Sketch:
    """It shares the scorer of the rules that add such edges, and teaches it what good ones are."""
    condition = f"E1: H -[{edge_tests(None, edge_type)}]-> D"
    action = f"add H -[{edge_tests(quoting.template('{E1.label}'), edge_type)}]-> D"
    return Sketch((condition,), (action,), effect, is_idle=True)
