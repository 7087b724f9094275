"""The values that a cell can hold, but that UD refuses: most have a space in the wrong place."""

from collections.abc import Iterator

import numpy as np

from logicgraph.formats.conllu.fields import Columns
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.faults import at, matching
from logicgraph.graph.arrays import concatenate
from logicgraph.graph.changes import Changes
from logicgraph.graph.sentences import origins
from logicgraph.graph.shard import Fault, Shard


def faults(original: Shard, shard: Shard) -> Iterator[Fault]:
    """The values that rules have written, in the sentences that had none like them."""
    if not isinstance(shard.layout, ConlluLayout):
        return
    sentences, columns = origins(shard), shard.layout.columns
    for name in Changes(original, shard).attributes:
        for illegal, cause, alike in _illegal_values(name, original, columns):
            if len(objects := matching(shard, name, shard.objects, illegal)):
                old = concatenate([matching(original, n, original.objects, illegal) for n in alike])
                is_usual = np.isin(sentences[shard.graph[objects]], sentences[shard.graph[old]])
                yield at(shard, objects[~is_usual], cause)


def _illegal_values(
    name: str, original: Shard, columns: Columns
) -> Iterator[tuple[str, str, list[str]]]:
    """Each a regular expression, its cause, and the attributes whose old values may excuse it."""
    field = "DEPREL" if name == "label" else columns.field_of(name)
    if field in ("UPOS", "XPOS", "FEATS", "DEPREL"):
        yield r"\s", f"a value of {name} holds a space", [name]
    else:
        yield r"^\s|\s\s|\s$", f"a value of {name} has space at an end, or twice", [name, "form"]
    if field == "DEPREL":
        yield r"^[:@].", "a label has no base before its : or @", [name]
    if field == "FEATS" and name[:1].isupper():
        features = [other for other in original.attributes if columns.field_of(other) == field]
        yield "^$", f'the feature {name} is "": use unset to remove it', features
