"""From facts to PENMAN text. A changed graph keeps its comments and its spacing."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import pairwise

from logicgraph.errors import LimitError
from logicgraph.formats import records
from logicgraph.formats.amr import alignments
from logicgraph.formats.amr.faults import check
from logicgraph.formats.amr.nesting import NEW, Tree
from logicgraph.formats.amr.reader import JAMR_COMMENT, SYNONYMS, AmrLayout, stretch_of
from logicgraph.formats.amr.spacing import Spacing, Style
from logicgraph.formats.amr.text import FIELD, JAMR_LINE, MAX_DEPTH, Stretch
from logicgraph.formats.amr.trees import Parts
from logicgraph.formats.records import Graph, Record
from logicgraph.graph.shard import Shard


def write(shard: Shard) -> bytes:
    return records.joined(shard, "amr", texts, check)


def texts(shard: Shard) -> list[str]:
    layout = records.layout_in(shard, "amr")
    style = layout.style if isinstance(layout, AmrLayout) else Style()
    written = records.written(shard, "amr", partial(_record, style))
    # Where graphs share a line, a new comment would be taken for the end of the one before.
    return [
        "\n" + text if text.startswith("#") and not before.endswith("\n") else text
        for before, text in pairwise(["\n", *written])
    ]


def losses(shard: Shard) -> Mapping[str, int]:
    """The alignments that have gone with their nodes and edges, or could not follow them."""
    layout, lost = records.layout_in(shard, "amr"), Counter[str]()
    if not (layout and any(map(_is_aligned, layout.records))):
        return lost
    comments = shard.comment(alignments.COMMENT)
    for record, text, comment in zip(layout.records, texts(shard), comments, strict=True):
        if text != record.text and _is_aligned(record):
            old, new = stretch_of(record), stretch_of(record._replace(text=text))
            before, after = (len(alignments.listed(Parts.of(side))) for side in (old, new))
            lost["alignment"] += max(0, before - after)
            lost["::alignments comment"] += bool(comment) and alignments.COMMENT not in new.meta()
            before, after = (len(JAMR_LINE.findall(side.lead)) for side in (old, new))
            lost[JAMR_COMMENT] += before - after
    return lost


def _is_aligned(record: Record) -> bool:
    has_marks = "~" in record.text or JAMR_LINE.search(record.text) is not None
    return has_marks or alignments.COMMENT in record.meta


def _record(style: Style, graph: Graph) -> str:
    read = graph.record or Record("", {}, 0, 0)
    old = stretch_of(read) if graph.record else Stretch("", "", "\n\n", graph.place)
    meta, body = SYNONYMS.folded(graph.meta, read.meta), old.body
    if graph.has_new_facts:
        parts = Parts.of(old) if graph.record else Parts({}, [])
        tree, spacing = Tree(graph, parts), Spacing(old.body, style, read.line_end)
        body = _node(tree, spacing, tree.top, "", tree.keeps_top)
        if (comment := meta.get(alignments.COMMENT)) and comment == read.meta.get(
            alignments.COMMENT
        ):
            del meta[alignments.COMMENT]
            new = alignments.followed(comment, parts, Parts.of(old._replace(body=body)))
            meta |= {} if new is None else {alignments.COMMENT: new}
    lead = old.lead if body == old.body else JAMR_LINE.sub("", old.lead)  # they tell the old graph
    return _comments(lead, meta, read.line_end) + body + old.tail


def _node(
    tree: Tree, spacing: Spacing, node: int, indent: str, is_in_place: bool, depth: int = 1
) -> str:
    """A node in its brackets. If it `is_in_place`, it and all above it are where they were."""
    if depth > MAX_DEPTH:
        cause = f"cannot be written as amr: the graph would be nested over {MAX_DEPTH} levels deep"
        raise LimitError(cause, tree.place)
    concept, items = tree.concept(node), tree.items(node)
    texts = [f"({tree.variables[node]}", f" / {concept}" if concept else ""]
    old = [spacing.old[item.rank] if item.rank != NEW else None for item in items]
    sisters = [space for space in old if space and is_in_place]
    is_first_line = True
    for item, space in zip(items, old, strict=True):
        if space is None or ("\n" in space and not is_in_place):
            space = spacing.new(indent, sisters, is_first_line and not item.node and not space)
        is_first_line &= "\n" not in space and not item.node
        value = tree.variables.get(item.node, "") + item.value
        if item.is_definition:
            inner = space.rpartition("\n")[2] if "\n" in space else indent
            value = _node(tree, spacing, item.node, inner, is_in_place and item.was_here, depth + 1)
        texts.append(f"{space}:{item.role} {value}")
    return "".join([*texts, ")"])


def _comments(lead: str, meta: Mapping[str, str], line_end: str) -> str:
    """The comments before a graph, with these fields in the place of those that they have."""
    old = dict(reversed(FIELD.findall(lead)))

    def field(found: re.Match[str]) -> str:
        name = found[1]
        if name not in meta:
            return "\0"
        return found[0] if meta[name] == old[name] else f"::{name} {meta[name]}".rstrip()

    lead = re.sub(r"(?m)^[# \t]*\0[\0 \t]*\r?\n|[ \t]*\0", "", FIELD.sub(field, lead))
    names = [name for name in meta if name not in old]
    added = (f"# ::{'-'.join(name.split())} {meta[name]}".rstrip() + line_end for name in names)
    comments, end, indent = lead.rpartition("\n")
    return "".join([comments, end, *added, indent])
