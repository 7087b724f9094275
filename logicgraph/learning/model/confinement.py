"""Keeps a model, which may be a stranger's, from reading files outside its folder."""

import os
from pathlib import Path

from logicgraph.errors import ModelError
from logicgraph.files import at_home
from logicgraph.language.sources import LIBRARY, folder_of, read_source
from logicgraph.language.syntax import Source, parse

READING = ("import", "lexicon")
"""The statements that name a file."""


def lies_in(file: Path, folder: Path) -> bool:
    """Whether a file is in a folder, once all links are followed."""
    return Path(os.path.realpath(file)).is_relative_to(os.path.realpath(folder))


def own_file(folder: Path, name: str) -> Path:
    """The path of one of a model's files, which must not lead out of the folder."""
    if not lies_in(folder / name, folder):
        cause = f"{folder}: {name} leads out of the model's folder"
        raise ModelError(cause, hint="a model holds its files itself, and no links to others")
    return folder / name


def confined_source(folder: Path, name: str) -> Source:
    """A rule file of a model. All that it would read is in the folder, or in the library."""
    first = read_source(own_file(folder, name))
    unchecked, seen = [first], set[tuple[str, str]]()
    while unchecked:
        source = unchecked.pop()
        if source.shipped or not any(word in source.text for word in READING):
            continue
        here = folder_of(source)
        for statement in parse(source, "file").parts:
            if statement.kind not in READING:
                continue
            mention = statement.parts[-1]
            file = here / at_home(mention.text)
            if not os.path.exists(file) and os.path.isfile(LIBRARY / mention.text):  # noqa: PTH110, PTH113
                file = LIBRARY / mention.text
            if not lies_in(file, folder) and not lies_in(file, LIBRARY):
                cause = f"{mention.text} is outside the model's folder"
                hint = "a model reads only its own files and the shipped library; copy it there"
                raise ModelError(cause, mention.place, hint)
            # A link to a file may stand in another folder than the file, and import from there.
            key = os.path.realpath(file.parent), file.name
            if statement.kind == "import" and key not in seen:
                seen.add(key)
                unchecked.append(read_source(mention.text, here, mention.place))
    return first
