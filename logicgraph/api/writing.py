"""Writes a corpus: all of it to one file, or each of its files under its own name in a folder."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from tempfile import TemporaryFile

from logicgraph.api.folder_names import FolderNames
from logicgraph.errors import FileError, warn
from logicgraph.files import (
    at_home,
    format_suffix,
    identity_of,
    is_stream,
)
from logicgraph.formats import DEFAULT_FORMAT, READABLE, SUFFIXES, format_named
from logicgraph.formats.base import FolderCodec
from logicgraph.formats.losses import Losses
from logicgraph.formats.misplaced import Misplaced, Stretch, stretches_of
from logicgraph.formats.recutting import whole_shards
from logicgraph.formats.rendering import (
    Rendered,
    RenderedFile,
    Renderer,
    enclosed,
    losses,
    out_of_order,
)
from logicgraph.graph.shard import Shard
from logicgraph.output.drafts import descriptor_of
from logicgraph.output.guard import is_corpus, name_key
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
    if format == "propbank":  # its pointers count the trees of a whole document
        shards = shards.through(whole_shards)
    with transaction(origin, force=force) as output:
        if names_folder(path):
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
        _write_file(output, path, rendered, origin, format)


def check_predictions(output: Transaction, path: str | Path, origin: Origin) -> None:
    """Refuse now, before long work, a path where a model's version of a corpus may not go."""
    if names_folder(path) and origin.files:
        for _, name in origin.files.names_in_folder():
            output.check(at_home(path) / name, "corpus")
    else:
        output.check(path, "corpus")


def to_bytes(shards: Pipeline[Shard], format: str | None) -> bytes:
    format = format or shards.origin.format
    stretches = enclosed(_as_one_file(_rendered(shards, Renderer(format))))
    return b"".join(file.data for _, file in stretches) or _empty_file(format)


def _format_of_rewrite(origin: Origin, path: str | Path) -> str | None:
    """The format that a rewrite has asked for, unless the suffix is that of a quite other one."""
    named = SUFFIXES.get(suffix := format_suffix(path))
    if origin.format is None or not (named and named.is_readable):
        return origin.format
    asked = format_named(origin.format)
    fits = named.module == asked.module or suffix in asked.also_named
    return origin.format if fits else None


def _rendered(shards: Pipeline[Shard], renderer: Renderer) -> Iterator[Rendered]:
    """The bytes of each shard. After the last, a warning counts what they leave out."""
    if renderer.is_sequential:
        shards = shards.through(iter)  # later stages then run here, in order
    if shards.origin.is_part:
        return renderer.continued(_of_part(shards, renderer))
    stage = Stage(partial(_render, renderer, shards.origin.found), _new_report, needs_text=True)
    return renderer.continued(shards.then(stage))


def _of_part(shards: Pipeline[Shard], renderer: Renderer) -> Iterator[Rendered]:
    """A part may lack the `newdoc`s of its sentences, so a warning counts the misplaced ones."""
    misplaced = Misplaced(renderer.by_source)
    stage = Stage(partial(_render_part, renderer), _new_report, needs_text=True)
    for rendered, stretches in shards.then(stage):
        misplaced.see(stretches)
        yield rendered
    misplaced.report.issue_warnings()


def _render_part(
    renderer: Renderer, shard: Shard, report: Report
) -> tuple[Rendered, list[Stretch]]:
    rendered = _render(renderer, None, shard, report)
    return rendered, stretches_of(shard, rendered.format)


def _new_report() -> Report:
    return Report(checks=[Losses()])


def _render(renderer: Renderer, found: str | None, shard: Shard, report: Report) -> Rendered:
    """It refuses a format that keeps no node of the type that a model has `found`."""
    rendered = renderer(shard)
    lost = losses(shard, rendered)
    if found and 0 < lost.get(found, 0) == shard.has_type(shard.nodes, found).sum():
        cause = f"{rendered.format.name} can hold no {found} that the model has found"
        hint = "write a .jsonl file, which keeps all; `query --format tsv` makes a table of that"
        raise FileError(cause, hint=hint)
    report.see((rendered.format.name, lost))
    return rendered


def names_folder(path: str | Path) -> bool:
    return str(path).endswith(("/", os.sep)) or (bool(str(path)) and at_home(path).is_dir())


def _may_become_folder(path: str | Path) -> bool:
    """Whether the path is free for a format whose documents are several files."""
    return not (format_suffix(path) in READABLE or is_stream(path) or descriptor_of(path))


def _write_file(
    output: Transaction,
    path: str | Path,
    rendered: Iterable[Rendered],
    origin: Origin,
    format: str | None,
) -> None:
    updates: set[Path] | None = None if _is_new_version(origin) else set()
    with output.open(path, content="corpus", updates=updates) as stream:
        is_empty = True
        for shard, file in enclosed(_as_one_file(rendered)):
            is_empty = False
            # The file updates an input only if every stretch of it does.
            of_stretch = _inputs_updated(shard, file, origin)
            if updates is None or not updates <= of_stretch:
                updates = of_stretch if updates is None else updates & of_stretch
                output.declare(path, updates)
            stream.write(file.data)
        if is_empty:
            stream.write(_empty_file(format, path))


def _empty_file(format: str | None, path: str | Path = "") -> bytes:
    """A file without sentences. In XML it still needs its outermost element."""
    named = format_named(format) if format else SUFFIXES.get(format_suffix(path))
    codec = named.codec if named else None
    return b"".join(codec.enclosure or ()) if isinstance(codec, FolderCodec) else b""


def _as_one_file(rendered: Iterable[Rendered]) -> Iterator[tuple[Rendered, RenderedFile]]:
    """The stretches of one file, each beside its shard. Two formats cannot share a file."""
    first = None
    for shard in rendered:
        if first and shard.format.module != first.format.module:
            cause = f"this is {shard.format.name}, but it follows {first.format.name}"
            raise FileError(cause, shard.place, "name the format to write")
        if shard.format.is_folder and not shard.enclosure and (first or len(shard.files) > 1):
            cause = f"in the format {shard.format.name}, this corpus is several files"
            hint = "name a folder with -o, or a file of another format, such as out.jsonl"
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
    # Parsed sentences are from text files, whose suffix will not do.
    names = FolderNames(origin, format or (DEFAULT_FORMAT if origin.is_parsed else None))
    replaced: dict[Path, str] = {}  # the source of each file, by its path with links followed
    new_files: list[tuple[Path, str]] = []
    output.make_folder(folder)
    files = ((shard, file) for shard in rendered for file in shard.files)
    stretches = _by_file(files) if origin.is_part else files
    for _, of_file in groupby(stretches, lambda pair: (pair[1].source, pair[1].name)):
        run = enclosed(of_file)
        shard, file = next(run)
        path = folder / names.take(shard, file)
        if path.exists():
            earlier = replaced.setdefault(path.resolve(), file.source)
            if earlier != file.source and _is_same_file(earlier, file.source):
                continue  # the corpus holds a file, and a link to it
            updates = _inputs_updated(shard, file, origin)
        else:
            output.make_folder(path.parent)
            new_files.append((path, file.source))
            updates = set()
        with output.open(path, content="corpus", updates=updates) as stream:
            stream.write(file.data)
            stream.writelines(later.data for _, later in run)
    for source, name in () if origin.is_part else names.of_empty_files():
        path = folder / name
        if not _is_same_file(path, source) or is_corpus(path):  # else it is left with its header
            output.make_folder(path.parent)
            updates = set() if origin.is_predicted else {name_key(source)}
            with output.open(path, content="corpus", updates=updates) as stream:
                stream.write(_empty_file(format, path))
    _warn_of_copies(folder, new_files, origin)


def _by_file(
    stretches: Iterable[tuple[Rendered, RenderedFile]],
) -> Iterator[tuple[Rendered, RenderedFile]]:
    """Those of each file together, since a shuffle or a join may come back to a file."""
    waiting = defaultdict[tuple[str, str], list[tuple[Rendered, RenderedFile, int, int]]](list)
    with TemporaryFile() as spool:
        for shard, file in stretches:
            of_file = waiting[file.source, file.name]
            if of_file and shard.format.is_folder and not shard.enclosure:
                raise out_of_order(shard.format, file.source)
            extent = spool.tell(), spool.write(file.data)
            of_file.append((shard._replace(files=()), file._replace(data=b""), *extent))
        for shard, file, start, size in chain.from_iterable(waiting.values()):
            spool.seek(start)
            yield shard, file._replace(data=spool.read(size))


def _is_new_version(origin: Origin) -> bool:
    """Whether a corpus has all that its files had, and so may replace them."""
    return not (origin.is_predicted or origin.is_part or origin.is_parsed)


def _inputs_updated(shard: Rendered, file: RenderedFile, origin: Origin) -> set[Path]:
    """The inputs, by name, that a rendered file is a new version of."""
    if not (_is_new_version(origin) and shard.is_as_read and file.source):
        return set()
    source, name = name_key(file.source), Path(file.name).name
    # A format that names its files read each beside the source, or in a folder above it.
    return {source, *(folder / name for folder in source.parents if name)}


def _is_same_file(first: str | Path, second: str | Path) -> bool:
    return identity_of(Path(first)) == identity_of(Path(second)) is not None


def _warn_of_copies(folder: Path, new_files: list[tuple[Path, str]], origin: Origin) -> None:
    """New files beside those that they were made from would make a corpus count twice."""
    if not (new_files and origin.files):
        return
    target = folder.resolve()
    for given in sorted(origin.files.folders):
        if target.is_relative_to(given.resolve()):
            cause = f"{new_files[0][0]} lies in {given}, and will be read as part of that corpus"
            warn(UserWarning(cause))
            return
    for path, source in new_files if target != Path.cwd() else ():
        if name_key(source).is_relative_to(name_key(str(folder))) and source.endswith(path.name):
            hint = f"to rewrite the files in place, name the folder {folder} as the corpus"
            warn(UserWarning(f"{source} is left as it was, and {path} is a copy; {hint}"))
            return
