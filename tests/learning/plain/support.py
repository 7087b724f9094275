"""Learning plain rules from text, and reading their comments."""

import re

import logicgraph as lg
from tests.support.corpora import conllu

COMMENT = re.compile(
    r"% count (\d+) \((\d+) right\), held-out precision (.*)\n *% example: (.*)\n"
    r" *% counterexample: (.*)\n *rule (\w+):"
)


def plain(gold, task, source=None, **options):
    source = source and lg.parse(source)
    return lg.learn(lg.parse(gold), task, input=source, preset="plain", **options)


def comments(rules):
    """By the name of each rule: its count, right edits, precision, example and counterexample."""
    return {name: rest for *rest, name in COMMENT.findall(rules.text)}


def relabelled(labels):
    return "".join(conllu(f"1 see _ VERB _ _ 0 root\n2 it _ PRON _ _ 1 {x}") for x in labels)
