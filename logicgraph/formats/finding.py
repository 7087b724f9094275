"""Which files make up a corpus that is given as files, folders and globs."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from logicgraph import files
from logicgraph.errors import FileError, JoinWarning, warn
from logicgraph.files import File
from logicgraph.formats import (
    DEFAULT_FORMAT,
    FIRST_CONLL_WORD,
    FORMATS,
    ONTONOTES,
    PARSE_FIRST,
    READABLE,
    TABLES,
    format_by_suffix,
    recognised,
)

FRAMENET_ROOTS = (b"fullTextAnnotation", b"lexUnit")
ELEMENT = re.compile(rb"<(?![?!])(?:\w+:)?(\w+)")


def corpus_files(corpora: Iterable[str]) -> list[str]:
    """The files that some names, folders and globs stand for: one for each document.

    Its format finds the other files of a document beside that one.
    """
    paths = []
    for corpus in corpora:
        with files.explaining(corpus, "read"):
            is_folder = files.at_home(corpus).is_dir()
        paths += _in_folder(corpus) if is_folder else _documents(files.expand(corpus, READABLE))
    return _documents(paths)


def _in_folder(folder: str) -> list[str]:
    """The corpus in a folder: failing all else, annotated `.txt` files, and then edge lists."""
    with files.explaining(folder, "read"):
        found = list(map(str, files.files_in(files.at_home(folder), [*READABLE, ".txt"])))
    texts = {path for path in found if files.format_suffix(path) == ".txt"}
    paths = [path for path in found if path not in texts]
    stems = set(map(files.stem, paths)) if texts else set()
    notations = {path: _notation(path) for path in sorted(texts) if files.stem(path) not in stems}
    annotated = [path for path, notation in notations.items() if notation]
    if annotated and all(map(_is_other_xml, paths)):
        return annotated
    for notation in dict.fromkeys(filter(None, notations.values())):
        cause = f"unless named too, the .txt files of {folder} in {notation} are left out"
        _warn_of(cause, [path for path in annotated if notations[path] == notation])
    if not paths:
        with files.explaining(folder, "read"):
            paths = list(map(str, files.files_in(files.at_home(folder), TABLES)))
    if texts and not paths:
        raise FileError(f"{folder}: the folder holds no corpus, only plain text", hint=PARSE_FIRST)
    # Of a folder without any, `expand` raises the error.
    return _best_versions(_of_folder(folder, _documents(paths or files.expand(folder, READABLE))))


def _notation(path: str) -> str:
    """What a `.txt` file is annotated in, or "" if it is plain text."""
    if Path(path).is_file():
        with suppress(FileError), files.reading(path) as stream:
            if recognised(stream.peek(), FORMATS[DEFAULT_FORMAT]).name == "amr":
                return "PENMAN"
            return "CoNLL columns" if FIRST_CONLL_WORD.match(stream.peek()) else ""
    return ""


def _best_versions(paths: list[str]) -> list[str]:
    """The paths with one version of each document of OntoNotes, lest its words count twice."""
    versions = [path for path in paths if files.format_suffix(path) in ONTONOTES]
    versions.sort(key=lambda path: ONTONOTES.index(files.format_suffix(path)))
    best = {files.stem(path): path for path in reversed(versions)}
    others = set(versions) - set(best.values())
    _warn_of("unless named too, further versions of a document are left out", others)
    return [path for path in paths if path not in others]


def _of_folder(folder: str, paths: list[str]) -> list[str]:
    """The corpus among a folder's files. Whatever else could be a corpus gets a warning.

    CoNLL-U comes before all other formats, since what lies beside a treebank is mostly another
    version of it.
    """
    annotated = {path for path in paths if format_by_suffix(path).name == "standoff"}
    bare = {p for p in paths if annotated and p not in annotated and File(p).beside(".txt")}
    _warn_of("texts that have no annotation file, and so no entities, are left out", bare)
    rest = [path for path in paths if path not in bare]
    rest = [path for path in rest if not _is_other_xml(path)] or rest
    kept = [path for path in rest if format_by_suffix(path).module == DEFAULT_FORMAT] or rest
    left_out = defaultdict(list)
    for path in sorted(set(rest) - set(kept)):
        left_out[format_by_suffix(path).name].append(path)
    for format, others in left_out.items():
        cause = (
            f"{folder} stands for its CoNLL-U; unless named too, its {format} files are left out"
        )
        _warn_of(cause, others)
    return kept


def _is_other_xml(path: str) -> bool:
    """Whether a file is XML but no corpus, as are UD's stats.xml and FrameNet's frames."""
    if files.format_suffix(path) != ".xml":
        return False
    with files.reading(path) as stream:
        root = ELEMENT.search(stream.read(2**16))
    return not root or root[1] not in FRAMENET_ROOTS


def _warn_of(cause: str, paths: Collection[str]) -> None:
    if paths:
        warn(JoinWarning(f"{cause}: {len(paths):,}, the first being {min(paths)}"))


def _documents(paths: list[str]) -> list[str]:
    """The paths without those that another of them claims for its document."""
    owners: dict[tuple[str, str], str] = {}
    for path in paths:
        for suffix in format_by_suffix(path).claims:
            owners.setdefault((files.stem(path), suffix), path)
    return [p for p in paths if owners.get((files.stem(p), files.format_suffix(p)), p) == p]
