"""An occurrence of a rule as a line for its comment: `… the doctor [H came] at [D dawn] .`"""

import numpy as np

from logicgraph.engine.answers import GRAPH
from logicgraph.graph.shard import NODE, Shard
from logicgraph.rewriting.choose import Occurrences

MARGIN = 3
"""The words shown on either side of a node."""
IDEAL_LENGTH = 10
"""A sentence of about so many words says enough, and is quick to read."""


def excerpt(found: Occurrences) -> str:
    """The most compact of some occurrences, with its nodes in brackets, and its sentence's id."""
    matches, shard, order = found.matches, found.matches.shard, found.matches.shard.order
    nodes = {
        name: matches[name]
        for name in found.rule.pattern.objects
        if (shard.kind[matches[name]] == NODE).all()
        and not shard.has_type(matches[name], "root").all()
    }
    spans = {name: (order.rank(column), order.last(column)) for name, column in nodes.items()}
    lengths = np.diff(order.bounds)[matches[GRAPH]]
    widths = np.ptp([end for span in spans.values() for end in span], axis=0) if spans else 0
    row = int(np.argmin(widths + abs(lengths - IDEAL_LENGTH) / 4))
    graph = int(matches[GRAPH][row])
    at_row = {name: (int(first[row]), int(last[row])) for name, (first, last) in spans.items()}
    text, sentence = _bracketed(shard, graph, at_row), shard.comment("sent_id")[graph]
    return f"{_on_one_line(text)}  ({_on_one_line(sentence)})" if sentence else _on_one_line(text)


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _bracketed(shard: Shard, graph: int, spans: dict[str, tuple[int, int]]) -> str:
    """The words near the ends of some spans, which are given by their first and last rank."""
    start, stop = shard.order.bounds[graph : graph + 2].tolist()
    forms = shard.strings("form", shard.nodes[start:stop]).fill_null("").to_list()
    positions = np.cumsum([bool(form) for form in forms])
    ends = positions[[rank - start for span in spans.values() for rank in span] or [0]]
    is_near = (abs(positions[:, None] - ends) <= MARGIN).any(axis=1)
    widest_first = sorted(spans, key=lambda name: -spans[name][1])
    text = ""
    for rank, form in enumerate(forms, start):
        text += "".join(f" [{name}" for name in widest_first if spans[name][0] == rank)
        if form and is_near[rank - start]:
            text += f" {form}"
        elif form and not text.endswith(" …"):
            text += " …"
        text += "]" * sum(last == rank for _, last in spans.values())
    return text
