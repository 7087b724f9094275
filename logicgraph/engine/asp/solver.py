"""The clingo engine."""

from collections.abc import Callable

from logicgraph.engine.asp.running import MOST_CONFLICTS, run
from logicgraph.engine.asp.search import best_models
from logicgraph.engine.asp.text import Writer
from logicgraph.engine.flat.clauses import Relation
from logicgraph.engine.flat.numbering import Batch, Row
from logicgraph.engine.flat.scalars import Scalars
from logicgraph.engine.flat.solver import FlatSolver, Known
from logicgraph.engine.flat.translation import Flat
from logicgraph.language.core import Query
from logicgraph.language.strata import choices


class Clingo(FlatSolver):
    batch_size = 16

    def known(self, query: Query) -> Known:
        """The model is found first, and so is the same whatever is asked of it."""
        return best_models(self.shard, query.search) if query.search and choices(query.body) else {}

    def prepare(
        self, flat: Flat, answer: Relation, constants: Scalars
    ) -> Callable[[Batch], list[Row]]:
        writer = Writer(constants.number)
        program = "\n".join([*writer.program(flat), f"#show {answer.name}/{answer.arity}."])
        return lambda batch: run(program, batch, writer.recursions, MOST_CONFLICTS).rows(
            answer.name
        )
