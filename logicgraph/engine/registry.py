"""The engines by name. Each is imported when it is asked for."""

from logicgraph.engine.answers import Answers, Engine
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.engine.limits import refuse_choices
from logicgraph.errors import LogicGraphError, did_you_mean
from logicgraph.language.core import Query

NAMES = ("columnar", "clingo", "pydatalog")


class _ColumnarAlone(Columnar):
    """The columnar engine when it is asked for by name, and so gets no help from clingo."""

    def answers(self, query: Query) -> Answers:
        refuse_choices(query, "columnar")
        return super().answers(query)


def engine_named(name: str | None) -> Engine:
    """The engine of a name. The default is the columnar one, with clingo's help for `maybe`."""
    match name and name.lower():
        case None:
            return Columnar
        case "columnar":
            return _ColumnarAlone
        case "clingo":
            from logicgraph.engine.asp.solver import Clingo

            return Clingo
        case "pydatalog":
            from logicgraph.engine.pydatalog import PyDatalog

            return PyDatalog
    cause = f"unknown engine {name}; the engines are {', '.join(NAMES)}"
    raise LogicGraphError(cause, hint=did_you_mean(str(name), NAMES))
