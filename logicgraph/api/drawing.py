"""Pictures of sentences, matches, merges and rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from logicgraph.api.comparing import Comparison
from logicgraph.api.corpus import Corpus
from logicgraph.api.match import Match
from logicgraph.api.matches import Matches
from logicgraph.api.models import Model
from logicgraph.api.passes import Stream
from logicgraph.api.rules import Rules
from logicgraph.errors import FileError, LimitError
from logicgraph.files import format_suffix, writing
from logicgraph.language.rules import rules_in
from logicgraph.view.pictures import svg
from logicgraph.view.pictures.figures import Figure, of_graph, of_match, of_merge
from logicgraph.view.pictures.outlines import outline
from logicgraph.view.pictures.rules import of_rule
from logicgraph.view.text.terminal import Palette

IN_NOTEBOOKS = 5


@dataclass(frozen=True, repr=False)
class Pictures:
    """`str` gives them as trees of text."""

    figures: list[Figure]
    has_more: bool
    """Whether the limit left some out."""

    def __repr__(self) -> str:
        return f"<Pictures: {len(self.figures):,}>"

    def __str__(self) -> str:
        return self.to_text()

    def to_text(self, coloured: bool = False) -> str:
        return "\n".join(outline(figure, Palette(coloured)) for figure in self.figures)

    def to_svg(self) -> str:
        return svg.sheet(self.figures)

    def write(self, path: str | Path) -> None:
        """As SVG."""
        if format_suffix(path) != ".svg":
            raise FileError(f"{path}: pictures are written as SVG", hint="end the name in .svg")
        with writing(path) as stream:
            stream.write(self.to_svg().encode())

    def _repr_html_(self) -> str:
        return "".join(map(_scrolling, self.figures)) + "<div>…</div>" * self.has_more


def draw(
    subject: Corpus | Matches | Match | Comparison | Rules | Model,
    limit: int | None = 10,
    show: str | Sequence[str] = (),
) -> Pictures:
    """The first sentences, matches, differing sentences or rules, with the attributes in `show`."""
    if limit is not None and limit < 0:
        raise LimitError(f"a limit cannot be negative, and {limit} is")
    groups, show = _figures(subject), [show] if isinstance(show, str) else show
    figures = [replace(f, show=[*f.show, *show]) for group in islice(groups, limit) for f in group]
    return Pictures(figures, next(groups, None) is not None)


def preview(subject: object) -> str | None:
    """What is streamed is left unread: it may be a pipe."""
    if any(isinstance(value, Stream) for value in vars(subject).values()):
        return None
    assert isinstance(subject, Corpus | Matches | Match | Comparison | Rules | Model)
    title = f"<code>{svg.escaped(repr(subject))}</code>"
    return title + draw(subject, IN_NOTEBOOKS)._repr_html_()


def _figures(subject: object) -> Iterator[list[Figure]]:
    """Each list counts as one towards the limit."""
    graphs: Iterator[Figure]
    match subject:
        case Rules(program):
            return map(of_rule, dict.fromkeys(rules_in(program.steps)))
        case Model():
            return map(of_rule, subject.stored.trained_rules)
        case Corpus():
            graphs = (of_graph(s, graph) for s in subject.shards for graph in range(s.graph_count))
        case Matches():
            graphs = (of_match(a, row) for a in subject.in_order() for row in range(len(a)))
        case Match():
            graphs = iter([of_match(subject._answers, subject._row)])
        case Comparison():
            graphs = (
                of_merge(part.merge, graph)
                for part in subject.parts
                for graph in np.unique(part.differences["graph"].to_numpy()).tolist()
            )
        case _:
            raise TypeError(f"{subject!r} is no corpus, match, comparison, rules or model")
    return ([sentence] for graph in graphs for sentence in graph.sentences())


def _scrolling(figure: Figure) -> str:
    try:
        picture = svg.sheet([figure]).replace("<svg ", '<svg style="max-width:none" ', 1)
    except LimitError as error:
        picture = svg.escaped(error.cause)
    # The classes keep MathJax from reading the words between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{picture}</div>'
