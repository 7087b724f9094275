"""The built-in predicates, functions and aggregates."""

from logicgraph.language.core import Sort

PREDICATES = {
    "node": (Sort.OBJECT,),
    "edge": (Sort.OBJECT, Sort.OBJECT, Sort.OBJECT),
    "attr": (Sort.OBJECT, Sort.VALUE, Sort.VALUE),
    "meta": (Sort.OBJECT, Sort.VALUE, Sort.VALUE),
}

FUNCTIONS = {
    "lower": ("text",),
    "upper": ("text",),
    "length": ("text",),
    "capture": ("text", "regex", "group"),
    "replace": ("text", "regex", "text"),
    "abs": ("number",),
    "floor": ("number",),
    "mod": ("number", "number"),
    "position": ("node",),
    "start": ("node",),
    "end": ("node",),
    "distance": ("node", "node"),
}
"""Beside these, lowering writes `+`, `-`, `*`, `/`, `concat` for a template, and `matches`.
A `group` may be left out."""

AGGREGATES = {"count": 0, "sum": 1, "min": 1, "max": 1}
