"""Polars, which is imported when one of its names is first used.

Importing it takes longer than counting the matches in a small treebank, which needs only NumPy.
So the modules that such a query loads take `pl` from here, and do not evaluate their annotations.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polars import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name.startswith("__"):  # the import system and `inspect` look for such names
            raise AttributeError(name)
        globals()[name] = getattr(import_module("polars"), name)
        return globals()[name]
