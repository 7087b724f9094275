"""Runs a user's own ASP program on each sentence, or a compiled one with `all` on the corpus."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
from clingo import Control, MessageCode, String, Symbol, SymbolType
from clingo.ast import AST, ASTType, ProgramBuilder, parse_files

from logicgraph.engine.asp import running
from logicgraph.engine.flat import whole_corpus
from logicgraph.engine.flat.scalars import MOST_NEW_VALUES
from logicgraph.errors import LimitError, Place, RuleError
from logicgraph.files import at_home
from logicgraph.formats import asp, layers
from logicgraph.formats.documents import meta_column
from logicgraph.graph.sentences import DERIVED
from logicgraph.graph.shard import Shard
from logicgraph.graph.symbols import compose
from logicgraph.language.sources import read_source

Models: TypeAlias = Iterable[list[Symbol] | None]

MOST_OBJECTS = 100_000
GIVEN = {**asp.SIGNATURES, "meta": 3}
DEFINED = "".join(f"#defined {name}/{arity}." for name, arity in GIVEN.items())
ERROR = re.compile(r"^(.*?):(\d+):(\d+)[-:\d]*: error: ((?:.+\n?)+)", re.MULTILINE)
PARSE = "import sys, clingo.ast; clingo.ast.parse_files(sys.argv[1:], lambda statement: None)"


class AspProgram:
    """A user's ASP program. It is parsed once with its includes, and only that is run."""

    def __init__(self, path: str | Path) -> None:
        self._path, self._statements = at_home(path), list[AST]()
        self._errors: list[str] = []
        self.warnings: dict[str, None] = {}
        """What clingo has remarked on, such as an atom that nothing derives."""
        read_source(self._path)  # for its messages
        _check_syntax(self._path)
        parse_files([str(self._path)], self._statements.append, message_limit=0)
        named = {statement.location.begin.filename for statement in self._statements}
        self.files = [name for name in sorted({str(self._path), *named}) if Path(name).is_file()]
        """The program's own file, and those that it includes."""
        for file in self.files:
            read_source(file)
        for statement in self._statements:
            if statement.ast_type == ASTType.Script:
                start = statement.location.begin
                place = _place(start.filename, start.line, start.column)
                raise RuleError("a program cannot run code, so #script is not allowed", place)
        text = " ".join(map(str, self._statements))
        self.needs_whole_corpus = bool(re.search(rf"(?<![\w'\"]){whole_corpus.NAME}'\d", text))
        """Whether it was compiled from rules with an `all`."""
        self._named = frozenset(re.findall(r'"(\w+)"', text))
        """The strings in the program. Some facts are given only to one that names them."""
        shows = (ASTType.ShowSignature, ASTType.ShowTerm)
        self._shows = any(statement.ast_type in shows for statement in self._statements)

    def models(self, shard: Shard) -> Iterator[list[Symbol] | None]:
        """The shown atoms of each sentence's best model, or None for one that has no model."""
        shard = layers.unfolded(shard, self._named)
        for graph, (_, facts) in enumerate(self._facts(shard, None)):
            yield self._model(facts, partial(_where, shard, graph))

    def joint_models(self, shards: Iterable[Shard]) -> Iterator[tuple[Shard, Models]]:
        """Like `models`, from one run on all sentences, whose objects are numbered throughout.

        An atom belongs to the sentence that is its first argument, or else to the first.
        """
        held: list[tuple[Shard, list[tuple[int, str]]]] = []
        start = 0
        for shard in shards:
            unfolded = layers.unfolded(shard, self._named)
            held.append((shard, list(self._facts(unfolded, start))))
            if (start := start + len(unfolded.objects)) > MOST_OBJECTS:
                cause = f"{self._path.name}: a program with all is run on the whole corpus at once"
                raise LimitError(f"{cause}, which may have {MOST_OBJECTS:,} nodes and edges")
        sentences = dict(sentence for _, part in held for sentence in part)
        atoms = self._model("".join(sentences.values()), lambda: "in the whole corpus")
        placed: dict[int, list[Symbol]] = {number: [] for number in sentences}
        for atom in atoms if atoms and sentences else ():
            first = atom.arguments[0] if atom.arguments else atom
            is_placed = first.type == SymbolType.Number and first.number in placed
            placed[first.number if is_placed else 0].append(atom)
        for shard, part in held:
            yield shard, [None if atoms is None else placed[number] for number, _ in part]

    def _facts(self, shard: Shard, start: int | None) -> Iterator[tuple[int, str]]:
        """The number and the facts of each sentence. `start` is as for `asp.sentences`."""
        derived = {name: meta_column(shard, name) for name in DERIVED if name in self._named}
        sizes = np.bincount(shard.graph.take(shard.objects), minlength=shard.graph_count)
        numbers = 0 * sizes if start is None else start + np.cumsum(sizes) - sizes
        for graph, facts in enumerate(asp.sentences(shard, start)):
            comments = (
                f'comment({numbers[graph]},"{name}",{asp.string(values[graph])}).'
                for name, values in derived.items()
            )
            yield int(numbers[graph]), facts + "".join(comments)

    def _model(self, facts: str, where: Callable[[], str]) -> list[Symbol] | None:
        try:
            outcome = self._solve(facts)
            if not outcome.certain:
                raise LimitError(running.gave_up())
        except LimitError as error:
            raise LimitError(f"{self._path.name}: {error.cause}", hint=where()) from None
        except RuntimeError as error:
            raise _mistake("\n\n".join([*self._errors, str(error)])) from None
        return None if outcome.model is None else sorted(filter(self._is_shown, outcome.model))

    def _solve(self, facts: str) -> running.Outcome:
        def load(control: Control) -> None:
            control.add(DEFINED + asp.META + facts)
            with ProgramBuilder(control) as builder:
                for statement in self._statements:
                    builder.add(statement)

        return running.solve(load, _StringFunctions(), running.MOST_CONFLICTS, self._log)

    def _is_shown(self, atom: Symbol) -> bool:
        """Whether an atom is part of the output. Without a `#show`, all are but the given facts."""
        return self._shows or GIVEN.get(atom.name) != len(atom.arguments)

    def _log(self, code: MessageCode, message: str) -> None:
        if code == MessageCode.RuntimeError:
            self._errors.append(message.strip())
        elif code == MessageCode.AtomUndefined:
            self.warnings[" ".join(message.replace("info: ", "").split())] = None


def _where(shard: Shard, graph: int) -> str:
    return f"in {shard.describe(graph)}"


def _check_syntax(path: Path) -> None:
    """Raise a `RuleError` if the file does not parse.

    This takes another process: clingo prints its message, or ends Python if it cuts a letter in
    half.
    """
    parsed = subprocess.run([sys.executable, "-P", "-c", PARSE, str(path)], capture_output=True)
    if parsed.returncode:
        raise _mistake(parsed.stderr.decode(errors="replace"))


def _mistake(messages: str) -> RuleError:
    """The first error in clingo's messages, with its place if they give one."""
    if found := ERROR.search(messages):
        return RuleError(found[4].strip(), _place(found[1], int(found[2]), int(found[3])))
    return RuleError(messages.strip())


def _place(path: str, line: int, column: int) -> Place:
    lines = Path(path).read_text("utf-8", "replace").split("\n") if Path(path).is_file() else []
    return Place(path, line, "".join(lines[line - 1 : line]), column)


class _StringFunctions(running.Functions):
    """The `@` functions for a user's program, in which values are strings."""

    def __init__(self) -> None:
        super().__init__()
        self._made: set[str] = set()

    def text(self, symbol: Symbol) -> str | None:
        if symbol.type == SymbolType.String:
            return symbol.string
        return str(symbol) if symbol.type == SymbolType.Number else None

    def symbol(self, text: str, recursion: int | None) -> Symbol:
        if recursion is not None:
            self._made.add(text)
            if len(self._made) > MOST_NEW_VALUES:
                raise LimitError("a recursion keeps making new values")
        return String(compose(text))
