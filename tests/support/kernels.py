"""The subset-tree kernel as it is defined. A tree is a tuple of its label and its children."""

import re

import numpy as np

from logicgraph.learning.scorers.kernel_matrix import PackedTrees, label_hashes


def productions(tree):
    """Each node that has children, as its production and the same for its children."""
    found = []

    def visit(node):
        if len(node) == 1:
            return None
        found.append(((node[0], *(child[0] for child in node[1:])), [*map(visit, node[1:])]))
        return found[-1]

    visit(tree)
    return found


def common(a, b, decay):
    if a is None or b is None or a[0] != b[0]:
        return 0
    product = decay
    for ours, theirs in zip(a[1], b[1], strict=True):
        product *= 1 + common(ours, theirs, decay)
    return product


def plain_matrix(left, right, decay):
    left, right = ([productions(tree) for tree in side] for side in (left, right))
    return np.array(
        [
            [sum(common(a, b, decay) for a in s for b in t if a[0] == b[0]) for t in right]
            for s in left
        ]
    )


def as_forest(trees):
    labels, parents, sizes = [], [], []

    def visit(node, parent):
        labels.append(node[0])
        parents.append(parent)
        place = len(labels) - 1
        return 1 + sum(visit(child, place) for child in node[1:])

    for tree in trees:
        sizes.append(visit(tree, -1))
    return PackedTrees(label_hashes(labels), np.array(parents, int), np.array(sizes, int))


def read_trees(text):
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", text):
        if token == "(":
            stack.append([])
        elif token == ")":
            stack[-2].append(tuple(stack[-1]))
            stack.pop()
        else:
            stack[-1].append((token,) if stack[-1] else token)
    return stack[0]
