"""The corpora of the speed benchmarks, each made when it is first needed."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path


@dataclass
class Inputs:
    train: Path
    """The training file of UD English EWT."""
    folder: Path
    copies: int
    """Five make a million words."""

    @cached_property
    def text(self) -> str:
        return self.train.read_text(encoding="utf-8")

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence + "\n\n" for sentence in self.text.strip("\n").split("\n\n")]

    @cached_property
    def words(self) -> int:
        return len(re.findall(r"(?m)^\d+\t", self.text)) * self.copies

    @property
    def title(self) -> str:
        return f"{self.words:,} words"

    @cached_property
    def large(self) -> Path:
        return self.save("large.conllu", self.text * self.copies)

    @cached_property
    def without_agents(self) -> Path:
        text = re.sub(r"(?m)^(\d+\t(?:[^\t]*\t){6})obl:agent\t", r"\1obl\t", self.text)
        return self.save("without-agents.conllu", text * self.copies)

    @cached_property
    def _basic(self) -> Path:
        text = re.sub(r"(?m)^\d+\.\d+\t.*\n", "", self.text)
        return self.save("basic.conllu", re.sub(r"(?m)^(\d+\t(?:[^\t]*\t){7})[^\t]*", r"\1_", text))

    def basic_parts(self, times: int = 1) -> list[Path]:
        """Files for treesearch to read in parallel, without the empty nodes and DEPS it refuses."""
        return sorted(self.repeated(self._basic, times * self.copies).iterdir())

    @property
    def trees(self) -> list[Path]:
        folder = self.train.parent.parent / "craft" / "train"
        if not (files := sorted(folder.glob("*.tree"))):
            raise SystemExit(f"{folder} holds no .tree file")
        return files

    def repeated(self, file: Path, times: int) -> Path:
        """A folder of links to one file, which takes no room."""
        folder = self.folder / f"{file.stem}-{times}"
        if not folder.exists():
            folder.mkdir()
            for number in range(times):
                (folder / f"{number:04}{file.suffix}").symlink_to(file)
        return folder

    def save(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name
