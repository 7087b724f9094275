"""Bar charts and heat maps, drawn by matplotlib without a window, and alike on every run."""

import re
import warnings
from collections.abc import Iterable
from functools import lru_cache
from io import BytesIO
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import MaxNLocator, PercentFormatter

from logicgraph.errors import warn
from logicgraph.graph.arrays import Floats
from logicgraph.view.pictures.chart_data import Grid

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
"""Okabe and Ito's, which the colour-blind can tell apart."""
SIGNED = ("log_likelihood", "pmi")
FONT = "DejaVu Sans"
"""It comes with matplotlib."""
STYLE = {
    "font.size": 9,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "logicgraph",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
LABEL_LENGTH = 48
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
BAR, CELL_HEIGHT, CELL_WIDTH, PLOT_WIDTH = 0.22, 0.26, 0.52, 5.0
"""In inches."""


def drawn(grid: Grid, kind: str | None, title: str, format: str) -> bytes:
    """The file of a chart. Without a kind, a few columns are bars, and more a heat map."""
    texts = [title, grid.measure, grid.rows.title, grid.columns.title]
    texts += [*grid.rows.labels, *grid.columns.labels]
    fonts, lacking = _fonts_for(frozenset("".join(map(_label, texts))))
    if lacking and format != "svg":  # which leaves the fonts to its viewer
        cause = f"no installed font has {' '.join(sorted(lacking)[:5])}, so the chart shows boxes"
        warn(UserWarning(f"{cause}; install one, or write SVG"))
    style = {**STYLE, "font.family": [*fonts, "sans-serif"]}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))  # the labels lie outside, and `tight` takes them in
        has_few = len(grid.columns.labels) <= len(COLOURS)
        is_bars = kind == "bars" or (kind is None and has_few) or not grid.values.size
        figure.set_size_inches(_bars(axes, grid) if is_bars else _heat_map(axes, grid))
        axes.set_yticks(range(len(grid.rows.labels)), list(map(_label, grid.rows.labels)))
        axes.set_ylabel(_label(grid.rows.title))
        heading = "\n".join(filter(None, [UNPRINTABLE.sub(" ", title), grid.note]))
        axes.set_title(heading, loc="left", fontsize=10)
        file = BytesIO()
        figure.savefig(file, format=format, dpi=150, bbox_inches="tight", metadata=UNDATED[format])
    return file.getvalue()


def _bars(axes: Axes, grid: Grid) -> tuple[float, float]:
    """Draw a bar for each cell, and return the size that it takes. Parts of a whole are stacked."""
    values, (rows, columns) = grid.values, grid.values.shape
    lengths = np.nan_to_num(values)
    is_stacked = columns > 1 and _are_shares(grid) and np.allclose(lengths.sum(axis=1), 1)
    has_one_each = ((~np.isnan(values)).sum(axis=1) <= 1).all()
    abreast = 1 if is_stacked or has_one_each else columns
    starts = np.cumsum(lengths, axis=1) - lengths if is_stacked else np.zeros_like(lengths)
    series = []
    for column in range(columns):
        thickness = 0.8 / abreast
        places = np.arange(rows) + (column % abreast - (abreast - 1) / 2) * thickness
        colour = COLOURS[column] if columns <= len(COLOURS) else _rainbow(column / (columns - 1))
        bars = axes.barh(places, lengths[:, column], thickness, starts[:, column], color=colour)
        if is_stacked:
            figures = _figures(np.where(lengths[:, column] > 0.09, values[:, column], np.nan), grid)
            axes.bar_label(bars, figures, label_type="center", color=_ink(colour), fontsize=8)
        else:
            axes.bar_label(bars, _figures(values[:, column], grid), padding=3, fontsize=8)
        series.append(bars)
    if columns > 1 or (columns and grid.columns.title):
        labels, title = list(map(_label, grid.columns.labels)), _label(grid.columns.title)
        beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
        legend = axes.legend(series, ["x"] * columns, title=title, frameon=False, **beside)
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)  # given at once, one that starts with _ would be left out
    axes.set_ylim(max(rows, 1) - 0.4, -0.6)
    axes.margins(x=0 if is_stacked else 0.12)
    axes.set_xlabel(_label(grid.measure))
    if _are_shares(grid):
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    elif _are_whole(values):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if (lengths < 0).any():
        axes.axvline(0, color="black", linewidth=0.8)
    if not rows:
        axes.set_xticks([])
        axes.text(0.5, 0.5, "the table is empty", ha="center", transform=axes.transAxes)
    return PLOT_WIDTH, max(rows * (0.06 + BAR * (0.3 + 0.7 * abreast)), 0.6)


def _heat_map(axes: Axes, grid: Grid) -> tuple[float, float]:
    """Like `_bars`. Numbers with a sign are red above 0, and blue below."""
    values, (rows, columns) = grid.values, grid.values.shape
    known = np.nan_to_num(values)
    is_signed, reach = grid.measure in SIGNED or (known < 0).any(), np.abs(known).max() or 1
    mesh = axes.pcolormesh(
        np.arange(columns + 1) - 0.5,
        np.arange(rows + 1) - 0.5,
        values,
        cmap="RdBu_r" if is_signed else "Blues",
        vmin=-reach if is_signed else 0,
        vmax=reach,
        edgecolors="white",
        linewidth=0.5,
    )
    figures = _figures(values.ravel(), grid)
    for (row, column), figure in zip(np.ndindex(rows, columns), figures, strict=True):
        if figure:
            ink = _ink(mesh.cmap(mesh.norm(values[row, column])))
            axes.text(column, row, figure, ha="center", va="center", color=ink, fontsize=7.5)
    axes.set_ylim(rows - 0.5, -0.5)
    labels = list(map(_label, grid.columns.labels))
    axes.set_xticks(range(columns), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_xlabel(_label(grid.columns.title))
    axes.tick_params(length=0)
    axes.set_facecolor("#f2f2f2")  # of the cells that the table lacks
    axes.spines[:].set_visible(False)
    width = columns * max(CELL_WIDTH, 0.075 * max(map(len, figures)))
    height = max(rows * CELL_HEIGHT, 1.0)
    share = min(1, 2.5 / height)
    scale = axes.inset_axes((1 + 0.15 / width, 1 - share, 0.14 / width, share))
    ticks = PercentFormatter(1) if _are_shares(grid) else None
    bar = axes.figure.colorbar(mesh, scale, label=_label(grid.measure), format=ticks)
    if bar.solids:
        bar.solids.set_rasterized(False)
    return width, height


def _are_shares(grid: Grid) -> bool:
    """A two-way table does not say so, but then its rows, its columns or all add up to 1."""
    values = np.nan_to_num(grid.values)
    if grid.measure or _are_whole(values) or (values < 0).any():
        return grid.measure == "share"
    return any(np.allclose(values.sum(axis=axis), 1) for axis in (0, 1, None))


def _are_whole(values: Floats) -> bool:
    return not (np.nan_to_num(values) % 1).any()


def _figures(values: Floats, grid: Grid) -> list[str]:
    """The numbers as they are written on a chart."""
    if _are_shares(grid):
        style = ".1%"
    elif _are_whole(grid.values):
        style = ",.0f"
    else:
        reach = np.nanmax(np.abs(grid.values))
        style = "z.2g" if reach < 0.1 else "z.2f" if reach < 100 else "z,.1f"
    return ["" if np.isnan(value) else format(value, style) for value in values]


def _ink(background: Any) -> str:
    red, green, blue = matplotlib.colors.to_rgb(background)
    return "white" if 0.299 * red + 0.587 * green + 0.114 * blue < 0.5 else "black"


def _rainbow(place: float) -> Any:
    return matplotlib.colormaps["turbo"](place)


def _label(text: str) -> str:
    """A long text keeps both its ends, which tell paths apart."""
    text, half = UNPRINTABLE.sub("\ufffd", text), LABEL_LENGTH // 2
    return text if len(text) <= LABEL_LENGTH else f"{text[: half - 1]}…{text[-half:]}"


@lru_cache(maxsize=16)
def _fonts_for(characters: frozenset[str]) -> tuple[list[str], set[str]]:
    """The fonts that have these characters, and the characters that none has."""
    fonts, lacking = [FONT], _not_in(font_manager.findfont(FONT), characters)
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: (font.name, font.fname)):
        if not lacking:
            break
        is_plain = font.style == "normal" and font.weight == 400
        if is_plain and not font.name.startswith("Last Resort"):  # which has a box for anything
            left = _not_in(font.fname, lacking)
            fonts, lacking = [*fonts, font.name] if left != lacking else fonts, left
    return fonts, lacking


def _not_in(path: str, characters: Iterable[str]) -> set[str]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):  # it has been removed since matplotlib listed it
        return set(characters)
    return {character for character in characters if not font.get_char_index(ord(character))}
