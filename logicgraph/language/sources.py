"""Finds and reads rule files and lexicons."""

from pathlib import Path

from logicgraph.errors import FileError, Place, RuleError, did_you_mean
from logicgraph.files import at_home, shipped_folder
from logicgraph.language.syntax import Source

LIBRARY = shipped_folder("rules")


def library_files() -> list[str]:
    return sorted(file.relative_to(LIBRARY).as_posix() for file in LIBRARY.rglob("*.lg"))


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
        raise FileError(f"{name}: cannot be read: {error.strerror}", place, hint) from None


def lexicon_rows(source: Source, arity: int) -> list[tuple[str, ...]]:
    """The rows of a TSV file. Empty lines and empty cells at the end of a row do not count."""
    rows = []
    for number, line in enumerate(source.text.split("\n"), 1):
        cells = [_unquoted(cell.strip()) for cell in line.rstrip().split("\t")]
        if cells == [""]:
            continue
        if len(cells) != arity or "" in cells:
            cause = f"expected {arity} filled columns, separated by tabs"
            raise RuleError(cause, Place(source.path, number, line))
        rows.append(tuple(cells))
    return rows


def _unquoted(cell: str) -> str:
    """A cell without a spreadsheet's quotes. A quote that encloses nothing is a word itself."""
    is_quoted = len(cell) > 2 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell
