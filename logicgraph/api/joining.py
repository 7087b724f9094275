"""Several corpora, one after another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from logicgraph.errors import LogicGraphError
from logicgraph.files import Input
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import CorpusFiles, Origin
from logicgraph.pipeline.sources import Held, Stages
from logicgraph.report import Report


def joined(first: Pipeline[Shard], second: Pipeline[Shard]) -> Pipeline[Shard]:
    """The sentences of both. The result is streamed if either is."""
    origin = joint_origin([first.origin, second.origin])
    members = (*_members(first), *_members(second))
    if isinstance(first.source, Held) and isinstance(second.source, Held):
        return Pipeline(_HeldJoined((*first, *second), members), origin)
    return Pipeline(_Joined(members), origin)


def _members(pipeline: Pipeline[Shard]) -> Sequence[Pipeline[Shard]]:
    """Joins do not nest, or a `sum` of a thousand corpora would overflow the stack."""
    source = pipeline.source
    return (
        source.members
        if isinstance(source, _Joined | _HeldJoined) and not pipeline.stages
        else [pipeline]
    )


@dataclass
class _HeldJoined(Held):
    """The shards of corpora in memory. A document does not go on from one of those to the next."""

    members: Sequence[Pipeline[Shard]]

    @cached_property
    def by_document(self) -> Held:
        return Held(tuple(chain.from_iterable(member.by_document() for member in self.members)))


@dataclass(frozen=True)
class _Joined:
    """The source that runs later stages with those of each member, and so on its workers."""

    members: Sequence[Pipeline[Shard]]

    @property
    def is_streamed(self) -> bool:
        return any(member.is_streamed for member in self.members)

    @property
    def by_document(self) -> "_Joined":
        return _Joined([member.by_document() for member in self.members])

    def run(self, stages: Stages, reports: Sequence[Report]) -> Iterator[Any]:
        for member in self.members:
            yield from member.run(stages, reports)


def joint_origin(origins: Sequence[Origin]) -> Origin:
    """That of sentences from several corpora, which are no new version of any of their files."""
    scopes, formats = {o.scope for o in origins}, {o.format for o in origins}
    if len(scopes) > 1:
        cause = "a corpus of documents cannot be joined with one of sentences"
        raise LogicGraphError(cause, hint="read both in the same scope")
    files = [origin.files for origin in origins if origin.files]
    return Origin(
        _JointFiles(files) if files else None,
        tuple({id(used): used for origin in origins for used in origin.used}.values()),
        formats.pop() if len(formats) == 1 else None,
        is_predicted=any(origin.is_predicted for origin in origins),
        is_parsed=all(origin.is_parsed for origin in origins),
        is_part=True,
        scope=scopes.pop(),
    )


class _JointFiles(CorpusFiles):
    """The files of several corpora, to be protected and to name those of an output folder."""

    def __init__(self, several: Iterable[CorpusFiles]) -> None:
        nested = (f.members if isinstance(f, _JointFiles) else [f] for f in several)
        self.members: list[CorpusFiles] = list(dict.fromkeys(chain.from_iterable(nested)))
        self.folders = {folder for files in self.members for folder in files.folders}

    def inputs(self) -> Iterable[Input]:
        return [input for files in self.members for input in files.inputs()]

    def keep_pipes(self) -> None:
        for files in self.members:
            files.keep_pipes()

    def names_in_folder(self) -> list[tuple[str, Path]]:
        return list(
            dict(name for files in self.members for name in files.names_in_folder()).items()
        )
