"""Writes a corpus: all of it to one file, or each of its files under its own name in a folder."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path

from logicgraph.api.folder_names import FolderNames
from logicgraph.errors import FileError, warn
from logicgraph.files import (
    Input,
    at_home,
    format_suffix,
    is_stream,
    stem,
)
from logicgraph.formats import READABLE, SUFFIXES, format_named
from logicgraph.formats.rendering import Rendered, RenderedFile, Renderer
from logicgraph.graph.shard import Shard
from logicgraph.output.drafts import descriptor_of
from logicgraph.output.transaction import Transaction, transaction
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import Origin
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report


def write_corpus(
    shards: Pipeline[Shard], path: str | Path, format: str | None, force: bool
) -> None:
    origin = shards.origin
    format = format or _format_of_rewrite(origin, path)
    with transaction(origin, force=force) as output:
        if _names_folder(path):
            rendered = _rendered(shards, Renderer(format, by_source=True))
            _write_folder(output, at_home(path), rendered, origin, format)
            return
        rendered = _rendered(shards, Renderer(format, path))
        if _may_become_folder(path):
            first = list(islice(rendered, 1))
            rendered = chain(first, rendered)
            if first and first[0].format.is_folder:
                _write_folder(output, at_home(path), rendered, origin, format)
                return
        _write_file(output, path, rendered, origin)


def check_predictions(output: Transaction, path: str | Path, origin: Origin) -> None:
    """Refuse now, before long work, a path where a model's version of a corpus may not go."""
    if _names_folder(path) and origin.files:
        for _, name in origin.files.names_in_folder():
            output.check(at_home(path) / name)
    else:
        output.check(path)


def to_bytes(shards: Pipeline[Shard], format: str | None) -> bytes:
    renderer = Renderer(format or shards.origin.format)
    return b"".join(file.data for _, file in _as_one_file(_rendered(shards, renderer)))


def _format_of_rewrite(origin: Origin, path: str | Path) -> str | None:
    """The format that a rewrite has asked for, unless the suffix is that of a quite other one."""
    if origin.format is None or format_suffix(path) not in READABLE:
        return origin.format
    asked, suffix = format_named(origin.format), format_suffix(path)
    fits = SUFFIXES[suffix].module == asked.module or suffix in asked.also_named
    return origin.format if fits else None


def _rendered(shards: Pipeline[Shard], renderer: Renderer) -> Iterator[Rendered]:
    if renderer.is_sequential:
        return map(renderer, shards)
    return iter(shards.then(Stage(partial(_render, renderer), needs_text=True)))


def _render(renderer: Renderer, shard: Shard, _: Report) -> Rendered:
    return renderer(shard)


def _names_folder(path: str | Path) -> bool:
    return str(path).endswith(("/", os.sep)) or (bool(str(path)) and at_home(path).is_dir())


def _may_become_folder(path: str | Path) -> bool:
    """Whether the path is free for a format whose documents are several files."""
    return not (format_suffix(path) in READABLE or is_stream(path) or descriptor_of(path))


def _write_file(
    output: Transaction, path: str | Path, rendered: Iterable[Rendered], origin: Origin
) -> None:
    sources: set[str] = set()  # of what has been written; "" stands for what is in another format

    def updates(input: Input) -> bool:
        return not origin.is_predicted and all(_is_part_of(source, input) for source in sources)

    with output.open(path, updates=updates) as stream:
        for number, (shard, file) in enumerate(_as_one_file(rendered)):
            sources.add(file.source if shard.is_as_read else "")
            if not number:
                output.check_again()  # now that the format is known, and before the long work
            stream.write(file.data)


def _as_one_file(rendered: Iterable[Rendered]) -> Iterator[tuple[Rendered, RenderedFile]]:
    """The stretches of one file, each beside its shard. Two formats cannot share a file."""
    first = None
    for shard in rendered:
        if first and shard.format.module != first.format.module:
            cause = f"this is {shard.format.name}, but it follows {first.format.name}"
            raise FileError(cause, shard.place, "name the format to write")
        if shard.format.is_folder and (first or len(shard.files) > 1):
            cause = f"in the format {shard.format.name}, this corpus is several files"
            hint = "name a folder with -o, or a file whose suffix says its format"
            raise FileError(cause, hint=hint)
        first = first or shard
        yield from ((shard, file) for file in shard.files)


def _write_folder(
    output: Transaction,
    folder: Path,
    rendered: Iterable[Rendered],
    origin: Origin,
    format: str | None,
) -> None:
    names = FolderNames(origin, format)
    output.make_folder(folder)
    files = ((shard, file) for shard in rendered for file in shard.files)
    for _, run in groupby(files, lambda pair: (pair[1].source, pair[1].name)):
        shard, file = next(run)
        path = folder / names.take(shard, file)
        is_update = shard.is_as_read and not origin.is_predicted
        updates = partial(_is_document_of, file) if is_update else None
        output.make_folder(path.parent)
        with output.open(path, updates=updates) as stream:
            stream.write(file.data)
            stream.writelines(later.data for _, later in run)  # noqa: B031
    for source, name in names.of_empty_files():
        output.make_folder((folder / name).parent)
        with output.open(folder / name, updates=partial(_is_part_of, source)):
            pass
    if origin.is_predicted and names.has_documents:
        _warn_if_inside(folder, origin)


def _is_document_of(file: RenderedFile, input: Input) -> bool:
    """Like `_is_part_of`, but also for the settings that a format keeps beside its documents."""
    is_kept_beside = input.role == "corpus" and Path(input.name).name == Path(file.name).name
    return is_kept_beside or _is_part_of(file.source, input)


def _is_part_of(source: str, input: Input) -> bool:
    """Whether an input is that file of a corpus, or one that lies beside it in its document."""
    return bool(source) and input.role == "corpus" and stem(input.name) == stem(source)


def _warn_if_inside(folder: Path, origin: Origin) -> None:
    for given in origin.files.folders if origin.files else ():
        if given.resolve() in folder.resolve().parents:
            warn(UserWarning(f"{folder} lies in {given}, and will be read as part of that corpus"))
