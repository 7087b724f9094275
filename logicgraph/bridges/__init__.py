"""To and from the objects of other libraries, which are installed only on request."""

from importlib import import_module
from typing import Any

from logicgraph.errors import LogicGraphError


def extra(name: str) -> Any:
    """The library that the extra of the same name installs."""
    try:
        return import_module(name)
    except ImportError as error:
        cause = f"this needs {name}, which cannot be imported: {error}"
        hint = f"run: pip install {name}, or install logicgraph with the extra [{name}]"
        raise LogicGraphError(cause, hint=hint) from None
