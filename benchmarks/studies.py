"""The manual's three studies on a million words: their figures, and their time beside Udapi's."""

import gc
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import harness
import polars as pl
from ratios import Ratio, print_ratios

import logicgraph as lg

sys.path.append(str(Path(__file__).resolve().parent / "rivals"))
import loop_studies
import udapi_studies

TREEBANKS = ("ud-ewt/*.conllu", "sud-fr-gsd/*.ud.conllu", "ud-other/*/*.conllu")
WORDS, TARGET, DIGITS = 1_000_000, 10, 6
STATEMENTS = """
    Who[PERSON, type=entity] < V[form=said|announced], When[DATE, type=entity] << V,
    not { D[DATE, type=entity] << V, When << D },
    Sentences = V.sentence - When.sentence"""


def word_order(paths: Sequence[str]) -> list[tuple]:
    objects = lg.read(paths, stream=True).query("V[upos=VERB] -[obj]-> O")
    order = objects.group_by("file", "O << V", shares="file")
    return order.filter("O << V").select("file", "count", "share").rows()


def collostructions(paths: Sequence[str]) -> list[tuple]:
    rules = lg.parse_rules("ditransitive(V) :- V -[iobj]-> _, V -[obj]-> _.")
    verbs = lg.read(paths, stream=True).query("V[upos=VERB]", rules)
    table = verbs.group_by("V.lemma", "ditransitive(V)", association=True)
    attracted = table.filter("ditransitive(V)", pl.col("log_likelihood") > 3.84)
    return attracted.select("V.lemma", "count", "expected", "log_likelihood").rows()


def events(paths: Sequence[str]) -> list[tuple]:
    statements = lg.read(paths, stream=True, scope="document").query(STATEMENTS)
    return statements.to_polars().select("Who", "V", "When", "Sentences").rows()


def word_count(paths: Sequence[Path]) -> int:
    return sum(len(shard.words) for shard in lg.read(paths, stream=True).shards)


def a_million_words(paths: Sequence[Path], folder: Path) -> list[Path]:
    """Links to the files, all of them as often as it takes."""
    folder.mkdir()
    links = []
    for path in [*paths] * -(-WORDS // word_count(paths)):
        links.append(folder / f"{len(links)}.conllu")
        links[-1].symlink_to(path.resolve())
    return links


def with_entities(treebank: Path, pipeline: str, output: Path) -> Path:
    """The raw text of each document, as spaCy parses it. Both tools start from this file."""
    documents = lg.read(treebank, scope="document")
    lg.parse_text([document.text for document in documents], pipeline).write(output)
    return output


def comparable(rows: list[tuple]) -> list[tuple]:
    """Udapi's loop joins the words of a name with spaces, whatever the text has."""

    def plain(value: object) -> object:
        return value.replace(" ", "") if isinstance(value, str) else round(value, DIGITS)

    return sorted(tuple(map(plain, row)) for row in rows)


def compared(study: Callable[[Sequence[str]], list[tuple]], files: list[Path], runs: int) -> Ratio:
    name, paths = study.__name__, list(map(str, files))
    ours = harness.best_of(runs, lambda: study(paths))
    gc.disable()  # as Udapi's own command does
    theirs = harness.best_of(runs, lambda: getattr(udapi_studies, name)(paths))
    gc.enable()
    results = ours.result, theirs.result, getattr(loop_studies, name)(paths)
    rows = harness.agreed(name, *map(comparable, results))
    work = f"{name.replace('_', ' ')}, {word_count(files):,} words"
    notes = f"first {harness.duration(ours.first)}", ""
    return Ratio(work, f"{len(rows):,} rows", ours.best, "Udapi", theirs.best, TARGET, notes)


if __name__ == "__main__":
    parser = harness.options(__doc__)
    parser.add_argument("--spacy", default="en_core_web_sm", help="a pipeline that finds entities")
    options = parser.parse_args()
    print(harness.hardware("udapi", "spacy"))
    english = options.data / "ud-ewt" / "train.conllu"
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        corpora = {
            word_order: [path for glob in TREEBANKS for path in sorted(options.data.glob(glob))],
            collostructions: [english],
            events: [with_entities(english, options.spacy, folder / "parsed.conllu")],
        }
        ratios = [
            compared(study, a_million_words(paths, folder / study.__name__), options.runs)
            for study, paths in corpora.items()
        ]
    print_ratios("From the files to the table, which equals that of a plain loop", ratios)
