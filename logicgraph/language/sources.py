"""Finds and reads rule files and lexicons."""

import csv
import re
from pathlib import Path

from logicgraph.errors import FileError, Place, RuleError, did_you_mean
from logicgraph.files import at_home, shipped_folder
from logicgraph.language.syntax import Source

LIBRARY = shipped_folder("rules")
SEPARATORS = {",": "commas", ";": "semicolons"}
"""What a spreadsheet puts between cells, other than tabs."""
SAMPLE_LINES = 100
"""So many lines are enough to tell which of them a file has."""


def library_files() -> list[str]:
    return sorted(file.relative_to(LIBRARY).as_posix() for file in LIBRARY.rglob("*.lg"))


def library_defining(name: str) -> list[str]:
    """The files of the library in which a clause for a predicate of this name begins a line."""
    head = re.compile(rf"^{re.escape(name)}\(", re.MULTILINE)
    files = (file for file in library_files() if not file.startswith("tasks/"))
    return [file for file in files if head.search((LIBRARY / file).read_text(encoding="utf-8"))]


def folder_of(source: Source) -> Path:
    """The folder in which a file's imports and lexicons are looked for first."""
    return (LIBRARY / source.path if source.shipped else Path(source.path)).parent


def read_source(name: str | Path, folder: Path = Path(), place: Place | None = None) -> Source:
    """The file of that name in `folder`, else in the shipped library."""
    beside = folder / at_home(name)
    try:
        path = beside if beside.exists() or not (LIBRARY / name).is_file() else LIBRARY / name
        shipped = path.resolve().is_relative_to(LIBRARY.resolve())
        shown = path.resolve().relative_to(LIBRARY.resolve()).as_posix() if shipped else str(path)
        return Source(shown, path.read_text(encoding="utf-8-sig"), shipped)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"the byte 0x{error.object[error.start]:02x} is not UTF-8"
        raise RuleError(cause, Place(shown, line), "save the file as UTF-8") from None
    except OSError as error:
        near = [str(Path(name).parent / file.name) for file in beside.parent.glob("*.*")]
        hint = did_you_mean(str(name), [*library_files(), *near])
        if isinstance(error, IsADirectoryError) and (beside / "rules.lg").is_file():
            hint = "a learned model is run with `apply`"
        raise FileError(f"{name}: cannot be read: {error.strerror}", place, hint) from None


def lexicon_rows(source: Source, arity: int) -> list[tuple[str, ...]]:
    """The rows of a TSV or CSV file. Empty lines, and empty cells that end a row, do not count."""
    rows, separator = [], _separator(source, arity)
    for number, line in enumerate(source.text.split("\n"), 1):
        if not (cells := _cells(line, separator)):
            continue
        if len(cells) != arity or "" in cells:
            between = SEPARATORS.get(separator, "tabs")
            cause = f"expected {arity} filled columns, separated by {between}"
            raise RuleError(cause, Place(source.path, number, line))
        rows.append(tuple(cells))
    return rows


def refuse_columns(source: Source) -> None:
    """Refuse a list of words that is really a table, whose rows would match no word.

    A word may hold a comma, as `1,000` does. So a table is a `.csv`, or has one in most lines.
    """
    lines = [(n, line) for n, line in enumerate(source.text.split("\n"), 1) if line.strip()]
    for separator in sorted(SEPARATORS, key=source.text.count, reverse=True):
        rows = [
            Place(source.path, number, line)
            for number, line in lines
            if _has_columns(line.strip(), separator)
        ]
        if rows and (2 * len(rows) > len(lines) or source.path.lower().endswith(".csv")):
            hint = 'name each column, as in words(Word, Class), or quote the line: "a, b"'
            cause = f"expected 1 column, but {SEPARATORS[separator]} separate several"
            raise RuleError(cause, rows[0], hint)


def _has_columns(line: str, separator: str) -> bool:
    """Whether the sign ends a cell, as it does not in `1,000`, `;-P`, `&amp;` or in quotes."""
    bare = re.sub(r"&#?\w+;", "&", line)
    return separator in bare[1:] and any(map(str.isalpha, bare)) and line != _quoted(line)


def _quoted(line: str) -> str:
    """The line as it would be if it were one cell in quotes."""
    return '"' + _unquoted(line.strip()).replace('"', '""') + '"'


def _separator(source: Source, arity: int) -> str:
    """A tab, unless the file has none: then the sign that cuts most rows into enough cells."""
    if arity == 1 or "\t" in source.text:
        return "\t"
    lines = source.text.lstrip().split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
    signs = [sign for sign in SEPARATORS if len(_cells(lines[0], sign)) > 1]
    if not re.search(r"\D,|,\D", lines[0]):  # where both fit, these are decimal commas
        signs.reverse()
    return max(
        signs, key=lambda s: sum(len(_cells(line, s)) == arity for line in lines), default="\t"
    )


def _cells(line: str, separator: str) -> list[str]:
    if separator == "\t" or len(line) > csv.field_size_limit():
        cells = [_unquoted(cell.strip()) for cell in line.split(separator)]
    else:
        (row,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
        cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _unquoted(cell: str) -> str:
    """A cell without a spreadsheet's quotes. A quote that encloses nothing is a word itself."""
    is_quoted = len(cell) > 2 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell
