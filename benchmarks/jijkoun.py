"""Jijkoun's experiments on dependency graphs (chapters 4, 6.3 and 7), on a parser's MASC.

The gold is the graph of each Penn tree. Models and outputs are kept.
"""

from dataclasses import dataclass
from pathlib import Path

from harness import LOGICGRAPH, hardware, options, print_table, process

import logicgraph as lg

SCORING = "ptb-score-dependencies"
METRICS = ("unlabelled", "labelled", "tagged", "nonlocal")


@dataclass(frozen=True)
class System:
    task: str
    parser: str = "charniak"
    preset: str = "default"


SYSTEMS = {
    "chapter-4": System("ptb-three-steps"),
    "chapter-6": System("ptb-restore-dependencies", preset="thesis"),
    "chapter-6-default": System("ptb-restore-dependencies"),
    "chapter-7-trees": System("convert"),
    "chapter-7-spacy": System("convert", parser="spacy"),
}


@dataclass(frozen=True)
class Corpora:
    data: Path
    folder: Path

    def gold(self, split: str) -> Path:
        path = self.folder / f"{split}.gold.conllu"
        if not path.exists():
            trees = sorted((self.data / "masc" / split).glob("*.mrg"))
            lg.read(trees).rewrite("penn/dependencies.lg").write(path)
        return path

    def parses(self, parser: str, split: str) -> Path:
        if parser == "charniak":
            return self.data / "charniak" / "masc" / split / "*.mrg"
        path = self.folder / f"{split}.spacy.conllu"
        if not path.exists():
            parsed_by_spacy(lg.read(self.gold(split))).write(path)
        return path


def parsed_by_spacy(gold: lg.Corpus) -> lg.Corpus:
    """The gold's words and sentences, with spaCy's tags and dependencies."""
    import spacy

    pipeline = spacy.load("en_core_web_sm", exclude=["ner"])
    sentences = ([word.form for word in sentence.words] for sentence in gold)
    docs = (
        spacy.tokens.Doc(pipeline.vocab, words, sent_starts=[not n for n in range(len(words))])
        for words in sentences
    )
    return lg.from_spacy(pipeline.pipe(docs))


def output_of(name: str, corpora: Corpora, split: str) -> Path:
    system, model = SYSTEMS[name], corpora.folder / name
    if not model.exists():
        data = corpora.gold("train"), "--input", corpora.parses(system.parser, "train")
        how = "--task", system.task, "--preset", system.preset
        process(1, *LOGICGRAPH, "learn", *data, *how, "-o", model)
    output = corpora.folder / f"{split}.{name}.conllu"
    process(1, *LOGICGRAPH, "apply", model, corpora.parses(system.parser, split), "-o", output)
    return output


def f1_scores(gold: Path, output: Path) -> list[str]:
    scores = lg.evaluate(gold, output, SCORING)
    return [f"{scores[metric].f1:.1f}" for metric in METRICS]


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--folder", type=Path, default=Path("build/jijkoun"))
    chosen = parser.parse_args()
    chosen.folder.mkdir(parents=True, exist_ok=True)
    print(hardware("logicgraph", "scikit-learn"))

    corpora, split = Corpora(chosen.data, chosen.folder), chosen.split
    gold = corpora.gold(split)
    outputs = {name: output_of(name, corpora, split) for name in chosen.only}
    rows = [["the parser's trees", *f1_scores(gold, corpora.parses("charniak", split)), ""]]
    for name, output in outputs.items():
        p_value = ""
        if name != "chapter-4" and "chapter-4" in outputs:
            table = lg.score_table(gold, output, SCORING, against=outputs["chapter-4"])
            p_value = f"{table.filter(metric='tagged')['p'].item():.3f}"
        rows.append([name, *f1_scores(gold, output), p_value])
    print_table(f"F1 on {split}", ("system", *METRICS, "p of tagged, against chapter 4"), rows)


if __name__ == "__main__":
    main()
