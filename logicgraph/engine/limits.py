"""What every engine refuses to compute."""

from logicgraph.errors import LimitError
from logicgraph.language.core import Predicate, Query
from logicgraph.language.strata import choices

MAX_CELLS = 150_000_000
FREE_ROUNDS = 100
MAX_WORK = 1_000_000_000
"""Rows that pass through steps, where a query is so wide that it runs in parts."""
MAX_COMPARISONS = 100_000_000
FREE_STEPS, MAX_PATH_WORK = 50, 2_000_000_000
SAMPLE_ROWS = 100_000
"""So many rows are enough to tell how large an answer will be."""
NARROWER = "connect the variables with arrows, add tests, or write _ for those not needed"


def check_size(rows: int, columns: int, done: float = 1.0) -> None:
    """Refuse a table that is too large, or will be if it is only the share `done` of all."""
    if rows * columns > MAX_CELLS * (done if rows > SAMPLE_ROWS else 1):
        forecast = "at this rate, " if done < 1 else ""
        size = f"{forecast}more than {MAX_CELLS // columns:,} rows"
        raise LimitError(f"the answer is too large: {size} in one shard", hint=NARROWER)


def check_work(rows: int) -> None:
    if rows > MAX_WORK:
        cause = f"the search is too large: more than {MAX_WORK:,} partial matches in one shard"
        raise LimitError(cause, hint=NARROWER)


def check_comparisons(table: Predicate, values: int, rows: int) -> None:
    """Refuse an `all` without a key, if it would compare too many values with too many rows."""
    if values * rows > MAX_COMPARISONS:
        cause = f"this all compares {values:,} values with {rows:,} others"
        hint = "make a value inside equal to one from outside, as in Y.lemma = X.lemma"
        limit = f"more than {MAX_COMPARISONS:,} pairs in one shard"
        raise LimitError(f"{cause}: {limit}", table.syntax.place, hint)


def too_large_for(engine: str, limit: int, what: str) -> LimitError:
    cause = f"the answer is too large for {engine}: more than {limit:,} {what} for a few sentences"
    return LimitError(cause, hint=NARROWER)


def endless(predicate: Predicate) -> LimitError:
    hint = "to keep only the least, as for shortest paths, write min in the head: dist(B, min(D))"
    return LimitError(f"{predicate} keeps making new values", predicate.syntax.place, hint)


def refuse_choices(query: Query, engine: str) -> None:
    """Raise an error if the query depends on a `maybe`, which the named engine cannot run."""
    for predicate in choices(query.body):
        raise predicate.syntax.parts[0].error(
            f"the {engine} engine cannot run maybe, which defines {predicate}",
            "the clingo engine can: name that one, or none",
        )


def check_depth(predicate: Predicate, rounds: int, rows: int) -> None:
    """Refuse a deep recursion: each round looks through all rows of the unfinished graphs."""
    if rounds > FREE_ROUNDS and rounds * rows > MAX_WORK:
        cause = f"{predicate} is too deep: after {rounds:,} rounds it has {rows:,} facts, and grows"
        raise LimitError(cause, hint="an arrow ->> follows a long chain much faster")


def check_paths(steps: int, pairs: int) -> None:
    """Refuse a long walk in a graph that is no tree: each step copies all the pairs so far."""
    if steps > FREE_STEPS and steps * pairs > MAX_PATH_WORK:
        cause = f"the paths of ->> are too long: after {steps:,} steps they join {pairs:,} pairs"
        raise LimitError(f"{cause} of nodes, in a graph that is no tree", hint=NARROWER)
