"""Works out what a model needs of its input, from the data that it is trained on."""

from itertools import takewhile

import numpy as np

from logicgraph.graph.arrays import mask_of
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import select
from logicgraph.language.program import Program
from logicgraph.language.rules import rules_in, trained_in
from logicgraph.learning.layers import attributes_read, types_in
from logicgraph.learning.model.needs import PARSES, TAGS, Needs, objects_of, value_counts
from logicgraph.learning.scorers.recipes import recipe_for, recipes
from logicgraph.rewriting.rewriter import Rewriter

MOST_SENTENCES, MOST_TAGS = 1000, 200
GIVEN = ("word", *PARSES, "predicate", "entity")
"""The layers that a model may build on. Others, such as empty nodes, are often left out."""


def needs_of(training: Shard, program: Program) -> Needs:
    """What the model reads, and the input rules leave of the training data. The rest is answers.

    A model that has a `format` of its own, beyond its task's, converts phrases, and needs them.
    """
    stride = training.graph_count // MOST_SENTENCES + 1
    before = select(training, np.arange(0, training.graph_count, stride))
    written = list(takewhile(lambda step: not trained_in([step]), program.inputs))
    after = Rewriter(program).run(written, before)
    kinds, names = read_by(program)
    needs: dict[str, dict[str, dict[str, int]]] = {"phrase": {}} if program.format else {}
    for kind in (kind for kind in GIVEN if kind in kinds):
        given = objects_of(before, kind)
        left = given[(after.kind[given] > 0) & after.has_type(given, kind)]
        if 2 * mask_of(before.graph[left], before.graph_count).sum() <= before.graph_count:
            continue
        needs[kind] = {}
        for name in sorted(names & before.attributes.keys() - {"type"}):
            kept = left[before.column(name)[left] == after.column(name)[left]]
            if 2 * value_counts(before, name, kept).total() > len(left):
                counts = value_counts(training, name, objects_of(training, kind))
                is_tag = name in TAGS and len(counts) <= MOST_TAGS
                needs[kind][name] = dict(sorted(counts.items())) if is_tag else {}
    if before.has_phrases and not after.has_phrases:  # the input rules make dependencies of them
        needs.setdefault("phrase", {})
    return needs


def read_by(program: Program) -> tuple[set[str], set[str]]:
    """The types and the attributes that a model depends on."""
    rules = rules_in([*program.inputs, *program.steps])
    queries = [rule.pattern for rule in rules] + [feature.query for feature in program.features]
    kinds = {"word", *(kind for query in queries for kind in types_in(query))}
    kinds |= {"phrase"} if "child" in kinds else set()
    names = attributes_read(queries, rules)
    declared = recipes(program.classifiers, only_scoring=True)
    if any(recipe_for(rule, declared).sees == "all" for rule in program.trained_rules):
        kinds.update(PARSES)
        names.update(["label", "upos"])
    return kinds, names & {*TAGS, "lemma", "roleset", "frame"}
