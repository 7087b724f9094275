"""The schema of a Polars table, which can be a constant of a module without importing Polars."""

from collections.abc import Iterator, Mapping
from typing import Any

import logicgraph.lazy_polars as pl


class LazySchema(Mapping[Any, Any]):
    """The columns of a table, each with the name of its type.

    >>> dict(LazySchema({"graph": "Int32"}))
    {'graph': Int32}
    """

    def __init__(self, types: Mapping[str, str]) -> None:
        self._types = types

    def __getitem__(self, name: str) -> Any:
        return getattr(pl, self._types[name])()

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    def names(self) -> list[str]:
        return list(self._types)
