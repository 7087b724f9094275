"""Gives variables the spelling that was read, so that an action writes no other.

An engine composes the values of variables, which is how it joins canonically equivalent text.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl

from logicgraph.engine.answers import GRAPH, Answers
from logicgraph.engine.respelling import spelled_like
from logicgraph.graph.arrays import Ids, ending_in, find_rows, mask_of
from logicgraph.graph.symbols import has_one_spelling
from logicgraph.language import core
from logicgraph.language.core import Constant, Expression, Get, Variable
from logicgraph.language.strata import dependencies


def as_read(matches: Answers) -> Answers:
    """The matches, with each value spelled as it is where it comes from."""
    query, symbols = matches.query, matches.shard.symbols
    for name in query.outputs if len(matches) else ():
        if name in query.objects:
            continue
        values = matches[name]
        distinct = np.unique(values[values > 0])
        if all(map(has_one_spelling, symbols.strings(distinct))):
            continue
        spelled = np.zeros_like(values)
        for found in _spellings(matches, name):
            spelled = np.where((spelled == 0) & (symbols.composed(found) == values), found, spelled)
            if spelled.all():
                break
        columns = {other: matches[other] for other in (GRAPH, *query.outputs)}
        matches = replace(matches, columns=columns | {name: np.where(spelled, spelled, values)})
    return matches


def _spellings(matches: Answers, name: Variable) -> Iterator[Ids]:
    """Where the value may come from: its definition, the match, the sentence, a lexicon."""
    shard, query, symbols = matches.shard, matches.query, matches.shard.symbols
    for atom in core.atoms(query.body):
        for source in _definitions(atom, name):
            if core.variables_in(source) <= set(query.outputs):
                yield matches.values.of(source)
    predicates = dependencies(query.body)
    bodies = [query.body, *(clause.body for p in predicates for clause in p.clauses)]
    read = {n for body in bodies for atom in core.atoms(body) for n in _read(atom, matches)}
    for owner, attribute in product(_owners(query, name), sorted(read)):
        yield matches.values.of(Get(owner, attribute))
    for attribute in sorted(read):
        cells = shard.column(attribute)[shard.objects]
        keys = [shard.graph[shard.objects], symbols.composed(cells)]
        yield ending_in(cells, 0)[find_rows([matches[GRAPH], matches[name]], keys)]
    stated = symbols.add_all(text for p in predicates for fact in p.facts for text in fact)
    yield ending_in(stated, 0)[find_rows([matches[name]], [symbols.composed(stated)])]
    atoms = (atom for body in bodies for atom in core.atoms(body))
    if read and any(isinstance(a, core.Aggregate) and a.function == "concat" for a in atoms):
        yield _letter_by_letter(matches, name, sorted(read))


def _letter_by_letter(matches: Answers, name: Variable, attributes: list[str]) -> Ids:
    """Values that may be joined from several, with each letter spelled as in their graph."""
    shard, symbols, objects = matches.shard, matches.shard.symbols, matches.shard.objects
    cells = np.stack([shard.column(attribute)[objects] for attribute in attributes], axis=1).ravel()
    graphs = np.repeat(shard.graph[objects], len(attributes))
    has_variant = mask_of(graphs[symbols.composed(cells) != cells], shard.graph_count)
    frame = pl.DataFrame({"graph": graphs, "text": symbols.decode(cells)})
    texts = frame.filter(has_variant[graphs]).group_by("graph").agg(pl.col("text").str.join(" "))
    models, values = dict(texts.rows()), matches[name].copy()
    rows = np.flatnonzero(has_variant[matches[GRAPH]] & (values > 0))
    pairs = zip(symbols.strings(values[rows]), matches[GRAPH][rows].tolist(), strict=True)
    values[rows] = symbols.add_all(spelled_like(text, models[graph]) for text, graph in pairs)
    return values


def _owners(query: core.Query, name: Variable) -> list[Variable]:
    """The objects of a match, and first those that stand in one call with the variable."""
    calls = (core.variables(a) for a in core.atoms(query.body) if isinstance(a, core.Call))
    beside = {other for names in calls if name in names for other in names}
    objects = (output for output in query.outputs if output in query.objects)
    return sorted(objects, key=lambda owner: owner not in beside)


def _definitions(atom: core.Atom, name: Variable) -> Iterator[Expression]:
    """The expressions that an atom equates with the variable."""
    match atom:
        case core.Compare("=", left, right) if name in (left, right):
            yield right if left == name else left
        case core.Attr(owner, Constant(attribute), value) if value == name:
            yield Get(owner, attribute)


def _read(atom: core.Atom, matches: Answers) -> Iterator[str]:
    """The attributes from which an atom may take a value."""
    match atom:
        case core.Compare(_, left, right):
            parts = (*core.subexpressions(left), *core.subexpressions(right))
            yield from (part.name for part in parts if isinstance(part, Get))
        case core.Aggregate(function="concat", value=value):
            yield from (part.name for part in core.subexpressions(value) if isinstance(part, Get))
        case core.Attr(_, Constant(attribute)):
            yield attribute
        case core.Attr():
            yield from matches.shard.attributes
