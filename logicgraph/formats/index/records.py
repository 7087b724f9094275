"""The parts of an index: each is a JSON header, and then columns as Arrow IPC streams.

The header says where the buffers of each stream lie, so they are used in place, without a copy.
"""

import io
import json
import struct
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from logicgraph.errors import FileError
from logicgraph.graph.arrays import Ids

PREFIX = struct.Struct("<II")
"""The length of the header, and its CRC-32."""
WORD = 8


def damaged(path: str, what: str) -> FileError:
    return FileError(f"{path}: the index is damaged: {what}", hint="make it anew from the corpus")


def narrow(numbers: Ids) -> pl.Series:
    """The numbers as a column of the smallest type that holds them."""
    top = int(numbers.max(initial=0))
    return pl.Series(numbers.astype(np.min_scalar_type(top) if top < 2**16 else np.int32))


def record(header: Mapping[str, Any], columns: Mapping[str, pl.Series]) -> bytes:
    """The bytes of a record. A column of bytes is compressed, one of numbers or strings is not."""
    streams, entries, start = list[bytes](), {}, 0
    for name, column in columns.items():
        sink = io.BytesIO()
        column.rechunk().to_frame("values").write_ipc_stream(
            sink,
            compression="zstd" if column.dtype == pl.Binary else "uncompressed",
            compat_level=pl.CompatLevel.oldest(),
        )
        stream, buffers = sink.getvalue(), []
        for buffer in _buffers(column):
            # Polars cuts a long column into batches. Its buffers then follow the stream, whole.
            if (place := stream.find(data := buffer.tobytes())) < 0:
                place, stream = len(stream), stream + data + bytes(-len(data) % WORD)
            buffers.append((buffer.dtype.str, len(buffer), place))
        streams.append(stream)
        entries[name] = start, len(stream), _checksum(stream), buffers
        start += len(stream)
    text = json.dumps({**header, "columns": entries}, separators=(",", ":")).encode()
    text += b" " * (-len(text) % WORD)
    return b"".join([PREFIX.pack(len(text), zlib.crc32(text)), text, *streams])


def _buffers(column: pl.Series) -> list[NDArray[Any]]:
    """The buffers of a column as Arrow lays them out. A compressed column has none to use."""
    if column.dtype == pl.String:
        offsets = np.insert(column.str.len_bytes().to_numpy().cumsum(dtype=np.int64), 0, 0)
        return [offsets, np.frombuffer(column.str.join("").item().encode(), np.uint8)]
    return [] if column.dtype == pl.Binary else [column.to_numpy()]


def _checksum(data: bytes | memoryview) -> int:
    """The sum of the data as 64-bit words. A CRC of the columns would take longer than a query."""
    return int(np.frombuffer(data, "<u8").sum())


class Record:
    """A stored header with its columns. Each part is checked for damage when it is read."""

    def __init__(self, path: str, data: bytes | memoryview) -> None:
        self._path, data = path, memoryview(data)
        length, crc = PREFIX.unpack_from(data) if len(data) >= PREFIX.size else (0, None)
        text, self.body = data[PREFIX.size :][:length], data[PREFIX.size + length :]
        if not length or zlib.crc32(text) != crc:
            raise damaged(path, "a header is not as it was written")
        self.header: dict[str, Any] = json.loads(bytes(text))
        self._columns = self.header["columns"]

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def buffers(self, name: str) -> list[NDArray[Any]]:
        stream = self._stream(name)
        return [np.frombuffer(stream, *buffer) for buffer in self._columns[name][3]]

    def numbers(self, name: str) -> Ids:
        return self.buffers(name)[0].astype(np.int32, copy=False)

    def series(self, name: str) -> pl.Series:
        return pl.read_ipc_stream(bytes(self._stream(name))).to_series()

    def _stream(self, name: str) -> memoryview:
        start, length, checksum, _ = self._columns[name]
        stream = self.body[start : start + length]
        if len(stream) != length or _checksum(stream) != checksum:
            raise damaged(self._path, f"the column {name} is not as it was written")
        return stream
