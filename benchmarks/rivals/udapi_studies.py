"""The three studies of the manual in Udapi. Each takes files, and gives rows to compare."""

from collections import Counter
from collections.abc import Iterator, Sequence

import loop_studies
from udapi import Document


def documents(paths: Sequence[str]) -> Iterator[tuple[str, Document]]:
    return ((path, Document(path)) for path in paths)


def word_order(paths: Sequence[str]) -> list[tuple]:
    counts = Counter(
        (path, node.precedes(node.parent))
        for path, document in documents(paths)
        for node in document.nodes
        if node.deprel == "obj" and node.parent.upos == "VERB"
    )
    return loop_studies.shares(counts)


def collostructions(paths: Sequence[str]) -> list[tuple]:
    counts = Counter(
        (node.lemma, {"iobj", "obj"} <= {child.deprel for child in node.children})
        for _, document in documents(paths)
        for node in document.nodes
        if node.upos == "VERB"
    )
    return loop_studies.attracted(counts)


def events(paths: Sequence[str]) -> list[tuple]:
    words = (
        loop_studies.Word(node.form, node.misc["NE"], tree.sent_id, bool(tree.newdoc), node.ord)
        for _, document in documents(paths)
        for tree in document.trees
        for node in tree.descendants
    )
    return loop_studies.statements(words)
