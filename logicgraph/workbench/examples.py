"""Patterns and a rule to begin with, made of what is frequent in a corpus."""

import numpy as np

from logicgraph.graph.arrays import Ids
from logicgraph.graph.shard import TREE_TYPES, Shard
from logicgraph.language.quoting import word

OF_NODES = [("Words with a tag", "W[{tag}={word}]", "W.form")]
OF_DEPENDENCIES = [
    ("A relation, by the tags of its ends", "H -[{dep}]-> D", "H.{tag}", "D.{tag}"),
    ("Word order", "H -[{dep}]-> D, D << H", "D.form"),
    ("What is missing", "W[{tag}={word}], not W -[{dep}]-> _"),
    ("Crossing edges", "A -> B, C -> D, A << C, C << B, B << D"),
    ("Counting", "H[], N = count {{ H -> _ }}, N > 3", "N"),
    ("The dependents of a tag", "E: H[{tag}={word}] -> D", "E.label"),
]
OF_PHRASES = [
    ("Phrases in phrases", "P[{phrase}] -> C[type=phrase]", "C.label"),
    ("Sisters side by side", "P -> A[{phrase}], P -> B, A < B", "P.label"),
    ("At any depth", "P[{phrase}] ->> W[{tag}={word}]", "W.form"),
]
RULES = {
    "role": "rule lower:\n    E: _ -[type=role]-> _\n => E.label = lower(E.label).",
    "relation": "rule drop:\n    E: _ -[type=relation]-> _\n => delete E.",
    "mention": "rule lower:\n    X[type=entity]\n => X.label = lower(X.label).",
    "spine": "rule upper:\n    _ -[{dep}]-> W\n => W.form = upper(W.form).",
    "child": "rule flatten:\n    P[{phrase}] -> C[{phrase}]\n => excise C.",
    "dep": 'rule refine:\n    E: H -[{dep}]-> D\n => E.label = "{{E.label}}:{{lower(D.form)}}".',
}
"""By a type of edge or an attribute. The first that fits makes a change that the file can hold."""


def examples(shard: Shard) -> dict[str, object]:
    tag = next((name for name in ("upos", "xpos") if len(shard.column(name).distinct)), "form")
    phrases = shard.nodes[shard.has_type(shard.nodes, "phrase")]
    edges = shard.adjacency(("dep",)).edges
    # The most frequent relation of all is likely to be that of punctuation.
    lettered = shard.strings("form", shard.target[edges]).str.contains(r"\w").fill_null(False)
    values = {
        "tag": tag,
        "word": _commonest(shard, tag, shard.words),
        "dep": _commonest(shard, "label", edges[lettered.to_numpy()]),
        "phrase": _commonest(shard, "label", phrases),
    }
    rows: list[tuple[str, ...]] = [*OF_NODES] if values["word"] else []
    rows += OF_DEPENDENCIES if values["dep"] and values["word"] else []
    rows += OF_PHRASES if values["phrase"] and values["word"] else []
    rows = [tuple(text.format_map(values) for text in row) for row in rows]
    kinds = sorted(set(shard.strings("type", shard.adjacency().edges).drop_nulls()))
    for kind in (kind for kind in kinds if kind not in TREE_TYPES or not values["word"]):
        rows.append((f"Edges of type {kind}", f"E: A -[type={word(kind)}]-> B", "E.label"))
    rule = next((rule for kind, rule in RULES.items() if kind in (*kinds, *shard.attributes)), "")
    return {"patterns": rows, "rule": rule.format_map(values)}


def _commonest(shard: Shard, name: str, objects: Ids) -> str:
    """The commonest value of an attribute among the objects, quoted as in a pattern."""
    values = shard.column(name)[objects]
    counts = np.bincount(values[values > 0], minlength=1)
    tied = np.flatnonzero(counts == max(counts.max(), 1))
    return min(map(word, shard.symbols.strings(tied)), default="")
