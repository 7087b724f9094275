"""Proofs, in the words of their sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from logicgraph.engine.answers import Answers
from logicgraph.engine.documents import first_sentence
from logicgraph.engine.values import Values
from logicgraph.errors import Place
from logicgraph.explaining.proofs import Fact, Premise, Prover
from logicgraph.graph.applying import apply
from logicgraph.graph.documents import sentences_touched
from logicgraph.graph.edits import Batch
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import compose
from logicgraph.language import core, printing
from logicgraph.language.core import Constant, Predicate
from logicgraph.language.printing import Printer
from logicgraph.language.rules import Rule
from logicgraph.language.sorts import signature
from logicgraph.language.sources import folder_of, lexicon_rows, read_source
from logicgraph.language.syntax import parse
from logicgraph.rewriting.proposals import propose
from logicgraph.view.names import Names
from logicgraph.view.text.terminal import printable
from logicgraph.view.text.wording import Wording

PATH_ENDS = 20
"""The edges at either end of a long path that a proof shows."""


@dataclass(eq=False)
class Proof:
    """Something that holds, the place of the clause or rule that says so, and its premises."""

    text: str
    place: Place | None = None
    premises: list["Proof"] = field(default_factory=list, repr=False)

    def lines(self) -> Iterator[str]:
        """The proof as a tree of text. A derived fact is proved where it first occurs."""
        waiting, seen = [(self, "", "")], set()
        while waiting:
            proof, branch, trunk = waiting.pop()
            if proof in seen and proof.premises:
                yield f"{branch}{proof.text}  (as above)"
                continue
            seen.add(proof)
            where = f"  ({proof.place.path}:{proof.place.line})" if proof.place else ""
            yield branch + proof.text + where
            for number, premise in enumerate(reversed(proof.premises)):
                fork, below = ("├─ ", "│  ") if number else ("└─ ", "   ")
                waiting.append((premise, trunk + fork, trunk + below))


@dataclass(frozen=True)
class Explanation:
    """Why there is a match in a sentence and, if it is a rule's, the edits that it made."""

    sentence: str
    """The sentence's `sent_id`, else its file and line. Without a corpus it is empty."""
    text: str
    proof: Proof
    edits: tuple[str, ...] = ()

    def __str__(self) -> str:
        edits = (f"=> {edit}" for edit in self.edits)
        heading = [f"{self.sentence}  {self.text}"] if self.sentence else []
        lines = [*heading, *self.proof.lines(), *edits]
        return "\n".join(printable(pl.Series([_encodable(line) for line in lines])))


def _encodable(line: str) -> str:
    return line.encode(errors="replace").decode()


class Explainer:
    """Explains the matches and the edits in a shard of one sentence or document."""

    def __init__(self, shard: Shard) -> None:
        self.shard, self.prover, self._names = shard, Prover(shard), Names(shard.sentences or shard)
        self._wording = Wording(shard, self._names)
        self._proofs: dict[Fact, Proof] = {}
        self._unproved: list[Fact] = []

    def match(self, answers: Answers, row: int) -> Explanation:
        """Why the answer in a row is a match."""
        return self._explanation(answers, row, self._prove(answers, row, "match", None))

    def edit(self, rule: Rule, answers: Answers, row: int) -> Explanation | None:
        """Why a rule matches in a row, and what it edits there. None if it changes nothing."""
        batch = Batch(self.shard)
        propose(batch, rule, answers.rows(np.array([row])))
        edits = list(self._wording.edits(apply(batch)))
        if not edits:
            return None
        proof = self._prove(answers, row, f"rule {rule.name}", rule.syntax.place)
        return self._explanation(answers, row, proof, *edits)

    def _explanation(self, answers: Answers, row: int, proof: Proof, *edits: str) -> Explanation:
        if self.shard.size == 1 and not self.shard.layout.format:  # there is no corpus
            return Explanation("", "", proof)
        match = answers.rows(slice(row, row + 1))
        objects = (match[name] for name in match.query.objects)
        _, graphs = sentences_touched(self._names.shard, first_sentence(match), objects)
        text = " ".join(self._names.texts.gather(graphs).fill_null(""))
        return Explanation(self._names.sentences(graphs)[0], text, proof, edits)

    def _prove(self, answers: Answers, row: int, title: str, place: Place | None) -> Proof:
        """The whole proof of the answer in a row, down to the facts of the graph."""
        query, values = answers.query, [int(column[row]) for column in answers.table()[1:]]
        named = [
            f"{name}={self._wording.of(value, name in query.objects)}"
            for name, value in zip(query.outputs, values, strict=True)
            if not name.startswith("_")
        ]
        premises = self._steps(self.prover.of_match(query, values) or [])
        while self._unproved:  # by a loop, since a recursion may be deep
            fact = self._unproved.pop()
            clause, below = self.prover.of_fact(fact)
            self._proofs[fact].place = clause.syntax.place if clause else self._statement(*fact)
            self._proofs[fact].premises = self._steps(below)
        return Proof(f"{title}: {', '.join(named)}" if named else title, place, premises)

    def _steps(self, premises: list[Premise]) -> list[Proof]:
        """The proofs of the premises that do not go without saying."""
        edges = {p.binding[p.atom.edge] for p in premises if isinstance(p.atom, core.Edge)}

        def is_evident(premise: Premise) -> bool:
            match premise.atom:
                case core.Has(owner, "label" | "type") if premise.binding[owner] in edges:
                    return True  # the arrow shows it
                case core.Compare("=", str() | Constant(), str() | Constant()):
                    return True  # it would read 1 = 1
                case core.Node():
                    return True
            return printing.is_implied(premise.atom)

        return [self._step(premise) for premise in premises if not is_evident(premise)]

    def _step(self, premise: Premise) -> Proof:
        """The proof of one premise. That of a derived fact is left for `_prove` to fill in."""
        atom, binding = premise.atom, premise.binding
        names = {n: self._wording.of(value, n in premise.objects) for n, value in binding.items()}
        printer = Printer(names)
        values = Values(self.shard, {n: np.array([value]) for n, value in binding.items()}, 1)
        match atom:
            case core.Call(predicate, arguments):
                fact = predicate, tuple(int(values.of(term)[0]) for term in arguments)
                if fact not in self._proofs:
                    how = "chosen: " if predicate.search else ""
                    self._proofs[fact] = Proof(how + printer.atom(atom))
                    self._unproved.append(fact)
                return self._proofs[fact]
            case core.Edge(edge):
                return Proof(self._wording.edge(binding[edge]))
            case core.Reach():
                edges = self._path(self.prover.path(atom, binding))
                return Proof(printer.atom(atom), premises=list(map(Proof, edges)))
            case core.Has(owner, name):
                return Proof(f"{names[owner]}[{self._wording.item(binding[owner], name)}]")
            case core.Optional(bodies, needs):
                outer = Printer({name: names[name] for name in needs})
                return Proof(outer.atom(core.Not(bodies, needs, frozenset())))
            case core.Compare(_, left, right):
                parts = (part for side in (left, right) for part in core.subexpressions(side))
                reads = dict.fromkeys(part for part in parts if isinstance(part, core.Get))
                tests = (core.Has(get.object, get.name, core.PRESENT) for get in reads)
                below = [self._step(replace(premise, atom=test)) for test in tests]
                return Proof(printer.atom(atom), premises=below)
        return Proof(printer.atom(atom))

    def _path(self, edges: list[int]) -> list[str]:
        """A line for each edge of a path, without the middle of a long one."""
        left_out = len(edges) - 2 * PATH_ENDS
        if left_out < 2:
            return list(map(self._wording.edge, edges))
        first, last = self._path(edges[:PATH_ENDS]), self._path(edges[-PATH_ENDS:])
        return [*first, f"… {left_out:,} more edges", *last]

    def _statement(self, predicate: Predicate, values: tuple[int, ...]) -> Place:
        """Where a fact is stated: in a clause without a body, or by a lexicon."""
        source, texts = predicate.syntax.source, tuple(self.shard.symbols[v] for v in values)
        for statement in parse(source, "file").parts:
            if statement.kind not in ("clause", "lexicon"):
                continue
            head, rest = statement.parts
            if signature(head) != (predicate.name, len(values)):
                continue
            stated = [] if rest else [tuple(argument.text for argument in head.parts[1:])]
            if statement.kind == "lexicon":
                stated = lexicon_rows(read_source(rest.text, folder_of(source)), len(values))
            if any(texts == tuple(map(compose, fact)) for fact in stated):
                return statement.place
        return predicate.syntax.place
