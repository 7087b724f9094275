"""Pictures of sentences, matches, merges and rules. What draws them is imported on first use."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from logicgraph.errors import FileError, LimitError, SpellingWarning, did_you_mean, warn
from logicgraph.files import Input, format_suffix

if TYPE_CHECKING:
    from logicgraph.view.pictures.figures import Figure

IN_NOTEBOOKS = 5


class Drawable(ABC):
    """What `draw` takes, and what shows itself as pictures in Jupyter."""

    @property
    def is_streamed(self) -> bool:
        return False

    def inputs(self) -> Iterable[Input]:
        return ()

    @abstractmethod
    def _figures(self) -> "Iterator[list[Figure]]":
        """The pictures, in lists that each count as one towards a limit."""

    @staticmethod
    def _by_sentence(graphs: "Iterable[Figure]") -> "Iterator[list[Figure]]":
        return ([sentence] for graph in graphs for sentence in graph.sentences())

    def _repr_html_(self) -> str | None:
        from logicgraph.view.pictures import svg

        if self.is_streamed:  # it is left unread, as it may be a pipe
            return None
        return f"<code>{svg.escaped(repr(self))}</code>" + draw(self, IN_NOTEBOOKS)._repr_html_()


@dataclass(frozen=True, repr=False)
class Pictures:
    """Some figures. `str` gives them as trees of text."""

    figures: "list[Figure]"
    has_more: bool
    """Whether the limit left some out."""
    subject: Drawable | None = None
    """What was drawn, whose files `write` does not destroy."""

    def __repr__(self) -> str:
        return f"<Pictures: {len(self.figures):,}>"

    def __str__(self) -> str:
        return self.to_text()

    def inputs(self) -> Iterable[Input]:
        return () if self.subject is None else self.subject.inputs()

    def to_text(self, coloured: bool = False) -> str:
        from logicgraph.view.pictures.outlines import outline
        from logicgraph.view.text.terminal import Palette

        return "\n".join(outline(figure, Palette(coloured)) for figure in self.figures)

    def to_svg(self) -> str:
        from logicgraph.view.pictures import svg

        return svg.sheet(self.figures)

    def to_latex(self) -> str:
        """Environments of `forest` for phrase trees, and of `tikz-dependency` for all else."""
        from logicgraph.view.pictures import latex

        return "\n".join(map(latex.picture, self.figures))

    def write(self, path: str | Path, *, force: bool = False) -> None:
        """Write the pictures as one file of SVG or of LaTeX, as its suffix says."""
        from logicgraph.output.transaction import transaction

        render = {".svg": self.to_svg, ".tex": self.to_latex}.get(format_suffix(path))
        if render is None:
            cause = f"{path}: pictures are written as SVG or LaTeX"
            raise FileError(cause, hint="end the name in .svg or .tex")
        with transaction(self, force=force) as output:
            output.write(path, render())

    def _repr_html_(self) -> str:
        return "".join(map(_scrolling, self.figures)) + "<div>…</div>" * self.has_more


def draw(subject: Drawable, limit: int | None = 10, show: str | Sequence[str] = ()) -> Pictures:
    """The first sentences, matches, differing sentences or rules, with the attributes in `show`."""
    if not isinstance(subject, Drawable):
        raise TypeError(f"{subject!r} is no corpus, match, comparison, rules or model")
    if limit is not None and limit < 0:
        raise LimitError(f"a limit cannot be negative, and {limit} is")
    groups = subject._figures()
    figures = [figure for group in islice(groups, limit) for figure in group]
    names = list(_attributes(figures, [show] if isinstance(show, str) else show))
    figures = [replace(figure, show=[*figure.show, *names]) for figure in figures]
    return Pictures(figures, next(groups, None) is not None, subject)


def _attributes(figures: "list[Figure]", asked: Sequence[str]) -> Iterator[str]:
    """The attributes that are asked for. `feats` and `misc` stand for their items."""
    items = (item for figure in figures for item in figure.items.values())
    known = sorted({name for item in items for name in (item.before or {}) | item.attributes})
    fields = {
        "feats": [name for name in known if name[:1].isupper() or name.startswith("feats.")],
        "misc": [name for name in known if name.startswith("misc.")],
    }
    for name in asked:
        found = [name] if name in known else fields.get(name, [])
        if figures and not found:
            hint = did_you_mean(name, known)
            warn(SpellingWarning(f"nothing that is drawn has {name}{f'; {hint}' if hint else ''}"))
        yield from found


def _scrolling(figure: "Figure") -> str:
    from logicgraph.view.pictures import svg

    try:
        picture = svg.sheet([figure]).replace("<svg ", '<svg style="max-width:none" ', 1)
    except LimitError as error:
        picture = svg.escaped(error.cause)
    # The classes keep MathJax from reading the words between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{picture}</div>'
