"""The clingo engine."""

from collections.abc import Callable

from logicgraph.engine.asp.running import MOST_CONFLICTS, run
from logicgraph.engine.asp.text import Writer
from logicgraph.engine.flat.clauses import Relation
from logicgraph.engine.flat.numbering import Batch, Row
from logicgraph.engine.flat.scalars import Scalars
from logicgraph.engine.flat.solver import FlatSolver
from logicgraph.engine.flat.translation import Flat


class Clingo(FlatSolver):
    batch_size = 16

    def prepare(
        self, flat: Flat, answer: Relation, constants: Scalars
    ) -> Callable[[Batch], list[Row]]:
        writer = Writer(constants.number)
        program = "\n".join([*writer.program(flat), f"#show {answer.name}/{answer.arity}."])
        return lambda batch: run(program, batch, writer.recursions, MOST_CONFLICTS).rows(
            answer.name
        )
