"""Predicates, frames and roles from a parser's output alone. Models and outputs are kept."""

from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
from harness import hardware, options, print_table
from roles import CHARNIAK, FRAMENET, FRAMENET_PARSES, MEASURES, Bench, System, add_bench_options

import logicgraph as lg
from logicgraph.compare.metrics import Score

ELEMENTS = "P -[type=target]-> W, E: P -[type=role]-> _"
ELEMENT = ("W.meta.sent_id", "position(W)", "P.frame", "E.label")


def propbank(bench: Bench) -> None:
    system = System(bench, "propbank-text", parses=CHARNIAK)
    scores = lg.evaluate(system.gold, system.output, system.task)
    share = 100 * scores["rolesets"].correct / scores["predicates"].correct
    rows = [*_rows(scores), ["rolesets of the predicates found", f"{share:.2f}", "", ""]]
    print_table(f"`propbank-text` on Charniak's parses, {bench.split}", ("metric", *MEASURES), rows)
    print(f"Learning took {system.learning['megabytes']:.0f} MB.\n")


def frames(bench: Bench) -> None:
    _with_and_without_lexicon(bench, "framenet-frames")


def framenet(bench: Bench) -> None:
    _with_and_without_lexicon(bench, "framenet-text")


def senseval(bench: Bench) -> None:
    """Jijkoun's table 8.2: the elements of given frames."""
    system = System(bench, "framenet", corpus=FRAMENET, parses=FRAMENET_PARSES)
    scores = lg.evaluate(system.gold, system.output, system.task)
    found, exact = scores["overlap"], scores["arguments"]
    figures = (
        *(found.precision, found.recall, _mean_overlap(system), 100 * found.system / found.gold),
        *(exact.precision, exact.recall, exact.f1),
    )
    header = "precision", "recall", "overlap", "attempted", *(f"exact {name}" for name in MEASURES)
    rows = [[f"{figure:.1f}" for figure in figures]]
    print_table(f"Senseval-3's scores of `framenet`, {bench.split}", header, rows)


def _mean_overlap(system: System) -> float:
    """Over the system's elements, the percentage of the gold element's characters that each has."""
    gold, found = _characters(system.gold), _characters(system.output)
    shared = pl.col("characters").list.set_intersection("characters_right").list.len()
    shares = gold.join(found, ELEMENT).select(share=shared / pl.col("characters").list.len())
    return float(100 * shares.sum().item() / len(found))


def _characters(corpus: Path) -> pl.DataFrame:
    """The offsets that each element covers, in all its pieces."""
    ends = "char_start(E)", "char_end(E)"
    pieces = lg.read(corpus).query(f"{ELEMENTS}, not P[status=UNANN]").group_by(*ELEMENT, *ends)
    offsets = pl.int_ranges(*(pl.col(end).cast(int) for end in ends))
    characters = pieces.select(*ELEMENT, characters=offsets).explode("characters")
    return characters.unique().group_by(ELEMENT).all()


def _with_and_without_lexicon(bench: Bench, name: str) -> None:
    rows = []
    for lexicon, task in ("no", name), ("yes", task_with_lexicon(bench, name)):
        system = System(bench, Path(task).stem, task, FRAMENET, FRAMENET_PARSES)
        scores = lg.evaluate(system.gold, system.output, name)
        rows += [[lexicon, *row] for row in _rows(scores)]
    header = "lexicon", "metric", *MEASURES
    print_table(f"`{name}` on spaCy's parses, {bench.split}", header, rows)


def task_with_lexicon(bench: Bench, name: str) -> str:
    units = (
        f"{unit.get('name')}\t{file.stem}\n"
        for file in sorted((bench.data / FRAMENET.format("frame")).glob("*.xml"))
        for unit in ElementTree.parse(file).iterfind("{*}lexUnit")
    )
    bench.folder.mkdir(parents=True, exist_ok=True)
    (bench.folder / "lexical-units.tsv").write_text("".join(units), "utf-8")
    task = bench.folder / f"{name}-lexicon.lg"
    task.write_text(f'import "tasks/{name}.lg".\nimport "predicates/lexicon.lg".\n', "utf-8")
    return str(task)


def _rows(scores: Mapping[str, Score]) -> list[list[str]]:
    return [
        [f"`{name}`", *(f"{getattr(score, measure):.2f}" for measure in MEASURES)]
        for name, score in scores.items()
    ]


PARTS = {part.__name__: part for part in (propbank, frames, framenet, senseval)}


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    add_bench_options(parser)
    chosen = parser.parse_args()
    print(hardware("logicgraph", "scikit-learn"))
    for name in chosen.only:
        PARTS[name](Bench(chosen.data, chosen.keep, chosen.split))


if __name__ == "__main__":
    main()
