"""Phrase trees as text and as nested lists, and random ones."""

import re
from itertools import pairwise

import logicgraph as lg

PHRASES = ["NP", "NP-SBJ", "VP", "S"]


def tree_shard(text):
    (shard,) = lg.parse(text, "penn").shards
    return shard


def nested(text):
    """`(NP (D a))` is `["NP", ["D", "a"]]`."""
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", text):
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    return stack[0]


def brackets(tree):
    return tree if isinstance(tree, str) else f"({' '.join(map(brackets, tree))})"


def random_tree(rng, words, empty=0.25):
    """Over the words, with unary chains and with wordless trees in between."""
    if not words:
        if rng.random() < 0.5:
            return ["-NONE-", rng.choice(["*", "0"])]
        return [rng.choice(PHRASES), *(random_tree(rng, []) for _ in range(rng.choice([1, 1, 2])))]
    cuts = sorted({0, len(words), *rng.choices(range(len(words)), k=rng.randint(0, 3))})
    children = []
    for start, stop in pairwise(cuts):
        is_leaf = stop - start == 1 and rng.random() < 0.6
        children.append(
            ["W", words[start]] if is_leaf else random_tree(rng, words[start:stop], empty)
        )
    while rng.random() < empty:
        children.insert(rng.randint(0, len(children)), random_tree(rng, []))
    return [rng.choice(PHRASES), *children]


def random_trees(rng, count, most_words=4):
    sentences = (rng.choices("abc", k=rng.randint(1, most_words)) for _ in range(count))
    return "".join(brackets(random_tree(rng, words)) + "\n" for words in sentences)


def deep_tree(depth):
    return "(S " * depth + "(W a)" + ")" * depth + "\n"
