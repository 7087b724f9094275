"""What a small pretrained encoder adds to the shipped tasks. The outputs are kept."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
import onnx
import polars as pl
from from_text import task_with_lexicon
from harness import hardware, options, print_table
from roles import CHARNIAK, FRAMENET, FRAMENET_PARSES, PROPBANK, Bench
from sklearn.decomposition import PCA

import logicgraph as lg
from logicgraph.encoder import PretrainedEncoder

FOURTH_LAYER = "/encoder/layer.3/output/LayerNorm/Add_1_output_0"
"""Of six. The last was tuned to compare sentences, and tells less about a word's place in one."""
DIMENSIONS = 64

HEADS = """
import "vectors/sentence.lg".
head_word(W, W) :- W[type=word].
head_word(X, W) :- X -[type=child, head=yes]->> W[type=word].
"""
FRAMES = 'import "vectors/frames.lg".'
ROLES = f"""{HEADS}
feature argument(P, A, middle(Sentence, start(Head), start(Content))) :-
    P -[type=argument]-> A, head_word(A, Head), content(A, Content), sentence(Head, Sentence).
"""
ELEMENTS = f"""{ROLES}
feature alone(P, A, alone(A.word)) :- P -[type=argument]-> A.
"""
PREDICATES = f"""{ROLES}
feature predicate(P, A, middle(Sentence, start(W))) :-
    P -[type=argument]-> A, P -[type=anchor]-> W, sentence(W, Sentence).
feature meaning(P, middle(Sentence, start(W))) :-
    P[asked=sense] -[type=target]-> W, sentence(W, Sentence).
"""
TAGS = f"""{HEADS}
feature meaning(X, middle(Sentence, start(Head), start(Content))) :-
    X[PP|ADVP|NP|SBAR|ADJP], head_word(X, Head), content(X, C), head_word(C, Content),
    sentence(Head, Sentence).
"""


@dataclass(frozen=True)
class Trial:
    task: str
    features: str
    gold: str
    parses: str
    metrics: tuple[str, ...]
    stride: int = 1
    """One training sentence in so many is learned from."""
    learns: str = ""
    """What takes the place of the task's `learn` statement."""
    has_lexicon: bool = False

    def rules(self, bench: Bench) -> str:
        if self.has_lexicon:
            return Path(task_with_lexicon(bench, self.task)).read_text("utf-8")
        if not self.learns:
            return f'import "tasks/{self.task}.lg".\n'
        text = (files("logicgraph.rules") / f"tasks/{self.task}.lg").read_text("utf-8")
        return re.sub(r"(?ms)^learn .*?\.$", self.learns, text)


OF_FRAMENET = FRAMENET, FRAMENET_PARSES
TRIALS = {
    "frames": Trial("framenet-frames", FRAMES, *OF_FRAMENET, ("frames",)),
    "lexicon": Trial("framenet-frames", FRAMES, *OF_FRAMENET, ("frames",), has_lexicon=True),
    "elements": Trial("framenet", ELEMENTS, *OF_FRAMENET, ("arguments",)),
    "tags": Trial(
        "ptb-restore",
        TAGS,
        "masc/{}/*.mrg",
        "charniak/masc/{}/*.mrg",
        ("function_tags",),
        learns="learn tags of [type=phrase].",
    ),
    "propbank": Trial(
        "propbank-text",
        PREDICATES,
        PROPBANK,
        CHARNIAK,
        ("rolesets", "arguments"),
        stride=4,
    ),
}


class Reduced:
    """An encoder's vectors in their principal components, as found in those of the first call.

    That call is made in training. The vectors of several offsets are joined into one.
    """

    def __init__(self, encoder: PretrainedEncoder) -> None:
        self.encoder, self.sentences = encoder, dict[str, np.ndarray]()
        self.components = PCA(DIMENSIONS, svd_solver="covariance_eigh")

    def __call__(self, texts: pl.Series, *offsets: pl.Series) -> np.ndarray:
        parts = [self.in_context(texts, column) for column in offsets] or [self.encoder(texts)]
        parts = [np.nan_to_num(part) for part in parts]
        if not hasattr(self.components, "components_"):
            self.components.fit(np.vstack(parts))
        return np.hstack([self.components.transform(part) for part in parts]).round(2)

    def in_context(self, texts: pl.Series, offsets: pl.Series) -> np.ndarray:
        for text in set(texts) - self.sentences.keys():
            count = text.count(" ") + 1
            self.sentences[text] = self.encoder(pl.Series([text] * count), pl.Series(range(count)))
        return np.array([self.sentences[t][int(n)] for t, n in zip(texts, offsets, strict=True)])


def cut_short(encoder: PretrainedEncoder, folder: Path) -> PretrainedEncoder:
    """The encoder without its last two layers."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(encoder.files.tokenizer, folder / "tokenizer.json")
    network = onnx.load(encoder.files.network)
    network.graph.output[0].name = FOURTH_LAYER
    inputs = [given.name for given in network.graph.input]
    shorter = onnx.utils.Extractor(network).extract_model(inputs, [FOURTH_LAYER])
    onnx.save(shorter, folder / "model.onnx")
    return PretrainedEncoder(str(folder))


def label(data: Path, trial: Trial, features: str, folder: Path, splits: list[str]) -> list[Path]:
    """What the task makes of each split with those features. It is learned unless all are kept."""

    def read(split: str) -> list[lg.Corpus]:
        return [lg.read(data / name.format(split)) for name in (trial.gold, trial.parses)]

    outputs = [folder / f"{split}{Path(trial.gold).suffix}" for split in splits]
    if not all(output.exists() for output in outputs):
        folder.mkdir(parents=True, exist_ok=True)
        encoder = PretrainedEncoder()
        middle = cut_short(encoder, folder.parent / "encoder")
        functions = {"alone": Reduced(encoder), "middle": Reduced(middle)}
        file = folder.with_suffix(".lg")
        file.write_text(trial.rules(Bench(data, file.parent, "train")) + features, "utf-8")
        task = lg.load_rules(file, functions=functions)
        gold, parses = (corpus[:: trial.stride] for corpus in read("train"))
        model = lg.learn(gold, task, input=parses, preset="quick")
        for (gold, parses), output in zip(map(read, splits), outputs, strict=True):
            if not output.exists():
                model.apply(gold, input=parses).write(output)
    return outputs


def gains(trial: Trial, gold: Path, without: Path, output: Path) -> Iterator[list[str]]:
    before = lg.evaluate(gold, without, trial.task)
    table = lg.score_table(gold, output, trial.task, against=without)
    for metric, f1, p in table.select("metric", "f1", "p").rows():
        if metric in trial.metrics:
            old, chance = before[metric].f1, f"{p:.3f}" if p >= 0.001 else "< 0.001"
            yield [f"`{metric}`", f"{old:.2f}", f"{f1:.2f}", f"{f1 - old:+.2f}", chance]


def main() -> None:
    parser = options(__doc__, repeated=False)
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--split", nargs="+", choices=["dev", "test"], default=["dev"])
    parser.add_argument(
        "--keep", type=Path, default=Path("build/vectors"), help="what is there is not made again"
    )
    chosen, rows = parser.parse_args(), []
    print(hardware("logicgraph", "scikit-learn", "onnxruntime"))
    for name in chosen.only:
        trial, splits = TRIALS[name], chosen.split
        without = label(chosen.data, trial, "", chosen.keep / name, splits)
        outputs = label(chosen.data, trial, trial.features, chosen.keep / f"{name}-vectors", splits)
        for split, *pair in zip(splits, without, outputs, strict=True):
            gold = chosen.data / trial.gold.format(split)
            rows += [[name, f"`{trial.task}`", split, *row] for row in gains(trial, gold, *pair)]
    header = "trial", "task", "split", "metric", "without", "with vectors", "gain", "p"
    print_table("F1", header, rows)


if __name__ == "__main__":
    main()
