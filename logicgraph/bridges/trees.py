"""NLTK's trees."""

import re
from collections.abc import Iterable
from typing import Any

from logicgraph.api.corpus import Corpus, Paths, as_corpus
from logicgraph.bridges import extra
from logicgraph.errors import CorpusError
from logicgraph.formats import penn
from logicgraph.formats.penn.documents import (
    SPACES,
    with_masked_escapes,
    with_plain_gaps,
    without_idle_brackets,
)
from logicgraph.formats.penn.notation import ESCAPES
from logicgraph.formats.pieces import Text

ATOM = f"[^(){SPACES.decode()}]+"
"""NLTK's own pattern would cut a word at a no-break space."""
ESCAPED_ATOM = rf"(?:\\[()]|[^(){SPACES.decode()}])+"


def from_nltk(trees: Iterable[Any]) -> Corpus:
    """The corpus of some `nltk.Tree`s, or of one. Its errors count a line for each tree."""
    trees = [trees] if isinstance(trees, extra("nltk").Tree) else trees
    text = "".join(f"{_brackets(tree)}\n" for tree in trees)
    document = penn.document(Text("<nltk>", text.encode()))
    return Corpus([penn.read_trees([document])] if text else [])


def _brackets(tree: Any) -> str:
    if isinstance(tree, str):  # a grammar may put a word beside phrases
        return f"(X {_atom(tree)})"
    if isinstance(tree, tuple):  # as chunkers give their words
        return f"({_atom(tree[1])} {_atom(tree[0])})"
    label = tree.label() and _atom(str(tree.label()))
    if label and len(tree) == 1 and isinstance(tree[0], str):
        return f"({label} {_atom(tree[0])})"
    return f"({label} {' '.join(map(_brackets, tree))})"


def _atom(text: str) -> str:
    escaped = text.translate(str.maketrans(ESCAPES))
    if not re.fullmatch(ATOM, escaped):
        raise CorpusError(f"{text!r} cannot stand in a tree: it is empty, or holds white space")
    return escaped


def to_nltk(corpus: Corpus | Paths) -> list[Any]:
    """An `nltk.Tree` for each sentence, as NLTK would read it from our brackets."""
    return [_tree(text) for shard in as_corpus(corpus).shards for text in penn.trees(shard)]


def _tree(text: str) -> Any:
    data = with_plain_gaps(text.encode())
    has_escapes = with_masked_escapes(data) != data
    atom = ESCAPED_ATOM if has_escapes else ATOM
    return extra("nltk").Tree.fromstring(
        (data if has_escapes else without_idle_brackets(data)).decode(),
        node_pattern=atom,
        leaf_pattern=atom,
        remove_empty_top_bracketing=True,
    )
