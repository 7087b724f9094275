"""Which files make up a corpus that is given as files, folders and globs."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from logicgraph import files
from logicgraph.errors import JoinWarning, warn
from logicgraph.files import File
from logicgraph.formats import DEFAULT_FORMAT, READABLE, format_by_suffix

FRAMENET_ROOTS = (b"fullTextAnnotation", b"lexUnit")
ELEMENT = re.compile(rb"<(?![?!])(?:\w+:)?(\w+)")


def corpus_files(corpora: Iterable[str]) -> list[str]:
    """The files that some names, folders and globs stand for: one for each document.

    Its format finds the other files of a document beside that one.
    """
    paths = []
    for corpus in corpora:
        found = _documents(files.expand(corpus, READABLE))
        paths += _of_folder(corpus, found) if files.at_home(corpus).is_dir() else found
    return _documents(paths)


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
