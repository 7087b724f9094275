"""Whether a corpus may be replaced since it is only a copy of sentences that are kept elsewhere.

Texts are compared by their *passages*: comment lines, and the lines of a sentence. So a corrected
label or an added comment counts, and it does not matter in which order the sentences stand.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from logicgraph.errors import OR_FORCE, FileError
from logicgraph.files import reading
from logicgraph.graph.arrays import Ids, concatenate
from logicgraph.output.drafts import FileDraft
from logicgraph.output.guard import has_sentences

PASSAGE = re.compile(rb"#[^\r\n]*|\S[^\r\n]*(?:\r?\n(?![#({]|\s*<)[^\r\n]+)*")
"""A sentence ends at an empty line, or where a comment, a tree, JSON or an XML element begins."""
BYTES_AT_ONCE = 2**22


def check_copies(drafts: Iterable[FileDraft], kept: Iterable[bytes]) -> None:
    """Refuse to replace a corpus with a passage that its new version and the `kept` texts lack.

    Those are read no further than needed, and not at all if the new versions lack nothing.
    """
    lacking: dict[str, Ids] = {}
    for draft in drafts:
        if has_sentences(old := draft.destination.path):
            lacking[draft.destination.name] = np.setdiff1d(_in_file(old), _in_file(draft.written))
    lost, texts = concatenate(list(lacking.values())), iter(kept)
    while len(lost) and (text := next(texts, None)) is not None:
        lost = lost[~np.isin(lost, _hashes(PASSAGE.findall(text)))]
    for name, passages in lacking.items():
        if np.isin(passages, lost).any():
            cause = f"{name}: this file holds a corpus, and the output would replace it"
            cause += "\nit has sentences that were not found in the corpus that is searched"
            raise FileError(cause, hint=f"name another output, {OR_FORCE}")


def _in_file(path: Path) -> Ids:
    return concatenate(list(map(_hashes, _passages(path))))


def _passages(path: Path) -> Iterator[list[bytes]]:
    """Those of a file, some at a time. The last of each chunk may go on in the next."""
    rest = b""
    with reading(str(path)) as stream:
        for chunk in iter(partial(stream.read, BYTES_AT_ONCE), b""):
            text = rest + chunk
            passages = PASSAGE.findall(text)
            rest = text[text.rindex(passages.pop()) :] if passages else b""
            yield passages
    yield PASSAGE.findall(rest)


def _hashes(passages: list[bytes]) -> Ids:
    return np.fromiter(map(hash, passages), np.int64, len(passages))
