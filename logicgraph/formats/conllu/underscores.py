"""In a column of CoNLL-U, `_` is the way to write that there is no value."""

from dataclasses import replace

import numpy as np

from logicgraph.formats.conllu.fields import NOTHING
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Shard

WHOLE_CELLS = ("lemma", "upos", "xpos", "label")
"""A FORM is not among them: there `_` is a word like any other."""


def followed(before: Shard, after: Shard) -> Shard:
    """`after`, in which a cell that rules have set to `_` is absent, as it will be in the file."""
    if not isinstance(after.layout, ConlluLayout):
        return after
    underscore, cleared = after.symbols.find(NOTHING), {}
    for name in Changes(before, after).attributes if underscore > 0 else ():
        if name in WHOLE_CELLS or name in after.layout.columns.others:
            column = after.column(name)
            if len(objects := np.flatnonzero(column.values == underscore)):
                cleared[name] = column.written(objects, np.zeros_like(objects))
    return replace(after, attributes={**after.attributes, **cleared}) if cleared else after
