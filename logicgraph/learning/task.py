"""Finds task files, and copies one with all that it refers to."""

from pathlib import Path

from logicgraph.errors import FileError, RuleError, did_you_mean
from logicgraph.language.program import Program, compile_program
from logicgraph.language.sources import LIBRARY, read_source
from logicgraph.language.syntax import Source


def shipped_tasks() -> dict[str, Path]:
    return {file.stem: file for file in sorted((LIBRARY / "tasks").glob("*.lg"))}


def load_task(task: str | Path) -> Program:
    return checked(compile_program(task_source(task)))


def task_source(task: str | Path) -> Source:
    """The task file at that path, or the shipped one of that name."""
    shipped = shipped_tasks()
    if not Path(task).is_file() and str(task) in shipped:
        task = shipped[str(task)]
    elif not Path(task).suffix and not Path(task).is_file():
        cause = f"{task}: no such task file; the shipped tasks are {', '.join(shipped)}"
        raise FileError(cause, hint=did_you_mean(str(task), shipped))
    return read_source(task)


def checked(task: Program) -> Program:
    """The program, if it can serve as a task."""
    if not task.metrics:
        hint = "for example: metric las(H, D, E.label) :- E: H -[type=dep]-> D."
        raise RuleError(f"{task.source.path}: a task needs a metric", hint=hint)
    return task


def bundle(program: Program, name: str) -> dict[str, str]:
    """The texts of a program and of its imports and lexicons, by names that find each other.

    A model holds these, so it means the same wherever it goes and whatever the library becomes.
    """
    return {copy.path: copy.text for copy in copies(program, name).values()}


def copies(program: Program, name: str) -> dict[Source, Source]:
    """For each file of a program, its copy in the `bundle`."""
    names: dict[Source, str] = {}
    copied: dict[Source, Source] = {}

    def add(file: Program | Source) -> str:
        source = file.source if isinstance(file, Program) else file
        if source not in names:
            suffix = ".lg" if isinstance(file, Program) else ".tsv"
            names[source] = f"{Path(name).stem}-{len(names)}{suffix}" if names else name
            text = source.text
            references = file.references.items() if isinstance(file, Program) else ()
            # From the end, so that the places of the earlier mentions stay right.
            for mention, other in sorted(references, key=lambda item: -item[0].start):
                text = f'{text[: mention.start]}"{add(other)}"{text[mention.end :]}'
            copied[source] = Source(names[source], text)
        return names[source]

    add(program)
    return copied
