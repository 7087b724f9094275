"""All files are UTF-8."""

from contextlib import suppress

import polars as pl

from logicgraph.errors import CorpusError, Place


def refuse_bytes(data: bytes, path: str, first_line: int) -> None:
    """Raise an error at the first byte that is not UTF-8."""
    try:
        # Decoding a long text takes ten times as long as Polars takes to find that it can be done.
        with suppress(pl.exceptions.ComputeError):
            if data.isascii() or len(pl.Series([data], dtype=pl.Binary).cast(pl.String)):
                return
        data.decode()
    except UnicodeDecodeError as error:
        start = data.rfind(b"\n", 0, error.start) + 1
        line = data[start : error.start + 200].split(b"\n")[0].decode(errors="replace")
        column = len(data[start : error.start].decode()) + 1
        place = Place(path, first_line + data.count(b"\n", 0, start), line, column)
        cause = f"the byte 0x{data[error.start]:02x} is not UTF-8"
        raise CorpusError(cause, place, "save the file as UTF-8") from None
