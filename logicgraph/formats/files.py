"""Finding, opening and safely writing files."""

import glob
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from logicgraph.errors import FileError, did_you_mean

STANDARD_STREAM = "-"
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def format_suffix(path: str | Path) -> str:
    """`.conllu` for `a.conllu` and for `a.CONLLU.gz`."""
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSION_SUFFIXES else name).suffix


def expand(corpus: str, suffixes: Collection[str]) -> list[str]:
    """The files that a file name, folder, glob or `-` stands for, in a fixed order."""
    path = Path(corpus).expanduser()
    if path.is_dir():
        files = [
            str(file)
            for file in sorted(path.rglob("*"))
            if format_suffix(file) in suffixes
            and file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if not files:
            raise FileError(f"{corpus}: the folder holds no {', '.join(suffixes)} file")
        return files
    if corpus == STANDARD_STREAM:
        return [corpus]
    if path.exists():
        return [str(path)]
    matched = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207  (it may be absolute)
    if not matched:
        beside = map(str, path.parent.glob("*"))
        raise FileError(f"{corpus}: no such file", hint=did_you_mean(corpus, beside))
    return list(dict.fromkeys(file for match in matched for file in expand(match, suffixes)))


@contextmanager
def reading(path: str) -> Iterator[BinaryIO]:
    """The bytes of a file, compressed or not."""
    try:
        with xopen(path, "rb", threads=0) as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(f"{path}: cannot be read: {_reason(error)}") from error


@contextmanager
def writing(path: str | Path) -> Iterator[BinaryIO]:
    """A stream whose bytes appear under `path` once all are written, compressed by its suffix."""
    if str(path) == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif Path(path).is_char_device() or Path(path).is_fifo():
        with Path(path).open("wb") as device:
            yield device
    else:
        with replacing(path) as draft, xopen(draft, "wb", threads=0) as stream:
            yield stream


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A free name for a file or folder, which takes the place of `path` if all goes well."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    old = draft.with_name(f".old{draft.name}")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        if draft.is_file():
            with draft.open("rb") as written:
                os.fsync(written.fileno())
        elif target.is_dir():
            target.rename(old)  # one folder cannot be renamed over another
        draft.replace(target)
    except OSError as error:
        raise FileError(f"{path}: cannot be written: {_reason(error)}") from error
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        for leftover in draft, old:
            if leftover.is_dir():
                shutil.rmtree(leftover)
            elif leftover.exists():
                leftover.unlink()


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
