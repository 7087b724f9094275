"""What the files of a corpus are called in an output folder."""

import os
from pathlib import Path

from logicgraph.errors import FileError
from logicgraph.files import COMPRESSION_SUFFIXES, stem
from logicgraph.formats import format_by_suffix, format_named
from logicgraph.formats.base import FolderCodec
from logicgraph.formats.rendering import Rendered, RenderedFile
from logicgraph.pipeline.origin import Origin


class FolderNames:
    """Each file keeps its name and its subfolders, and gets the suffix of the `format`."""

    def __init__(self, origin: Origin, format: str | None) -> None:
        sources = origin.files.names_in_folder() if origin.files else []
        _refuse_clashes(sources, format)
        self._format, self._names = format, dict(sources)
        self._unwritten = dict(sources)
        self._documents = {stem(source): source for source in self._names}
        self._common_subfolder = Path()
        if origin.files and len(origin.files.folders) == 1:
            self._common_subfolder = Path(os.path.commonpath([name.parent for _, name in sources]))
        self._parse_folders = {
            Path(source).parent: name.parent
            for source, name in sources
            if not format_by_suffix(source).is_folder
        }
        """For the stand-off documents that are made of parses, whose names have no subfolders."""
        self.has_documents = False
        """Whether a format has named files of its own."""

    def take(self, shard: Rendered, file: RenderedFile) -> Path:
        """The name of a file, whose source then counts as written."""
        name = self._name_of(file.source)
        if isinstance(codec := shard.format.codec, FolderCodec):
            self.has_documents = True
            if not codec.names_subfolders:
                return name.parent / file.name
            folder = self._common_subfolder
            if file.name == Path(file.name).name:
                folder = self._parse_folders.get(Path(file.source).parent, folder)
            return folder / file.name
        if not name.name:
            raise FileError("this corpus was not read from files, so it has no names for a folder")
        return _with_suffix_of(self._format if shard.is_as_read else shard.format.name, name)

    def of_empty_files(self) -> list[tuple[str, Path]]:
        """The sources that have given no sentence, each with its name."""
        unwritten = () if self.has_documents else self._unwritten.items()
        return [(source, _with_suffix_of(self._format, name)) for source, name in unwritten]

    def _name_of(self, source: str) -> Path:
        known = source if source in self._names else self._documents.get(stem(source))
        if known:
            self._unwritten.pop(known, None)
            return self._names[known]
        # The sentences are from elsewhere, as are the parses that a model rewrites for a corpus.
        self._unwritten.clear()
        if len(self._names) == 1:
            return next(iter(self._names.values()))
        return Path(Path(source).name) if Path(source).is_file() else Path()


def _refuse_clashes(sources: list[tuple[str, Path]], format: str | None) -> None:
    """Before any work, and naming both. A format that fills a folder has names of its own."""
    taken: dict[Path, str] = {}
    for source, name in sources:
        if (format_named(format) if format else format_by_suffix(source)).is_folder:
            continue
        if (written := _with_suffix_of(format, name)) in taken:
            raise FileError(f"{taken[written]} and {source} would both be written as {written}")
        taken[written] = source


def _with_suffix_of(format: str | None, name: Path) -> Path:
    if format is None:
        return name
    compression = name.suffix if name.suffix in COMPRESSION_SUFFIXES else ""
    plain = name.with_suffix("") if compression else name
    return plain.with_suffix((*format_named(format).suffixes, ".conllu")[0] + compression)
