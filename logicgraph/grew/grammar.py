"""A Grew grammar with all its files: its packages, rules and strategies, and their comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from logicgraph.errors import FileError, Place, RuleError, did_you_mean
from logicgraph.files import at_home
from logicgraph.grew.syntax import COMMENT, Comments, parse
from logicgraph.language.syntax import Source, Syntax


@dataclass(eq=False)
class Declaration:
    """A `rule`, a `strat` or a `package`. The grammar itself is a package without a parent."""

    kind: str
    name: str
    syntax: Syntax
    parent: "Declaration | None" = None
    members: list["Declaration"] = field(default_factory=list)

    @property
    def path(self) -> list[str]:
        return [*self.parent.path, self.name] if self.parent else []

    def rules(self) -> list["Declaration"]:
        """The rule itself, or those directly in the package as Grew tries them: the last first."""
        return [rule for rule in (self, *reversed(self.members)) if rule.kind == "rule"]

    def walk(self) -> Iterator["Declaration"]:
        for member in self.members:
            yield member
            yield from member.walk()

    def find(self, name: Syntax) -> "Declaration":
        """What a name such as `P.e` means in this package: it is looked for from here outwards."""
        scope, known = self, list[str]()
        while True:
            for member in scope.walk():
                known.append(".".join(member.path[len(scope.path) :]))
                if known[-1] == name.text:
                    return member
            if scope.parent is None:
                cause = f"there is no rule, package or strategy named {name.text}"
                raise name.error(cause, did_you_mean(name.text, known))
            scope = scope.parent


class Grammar:
    """The declarations of a parsed file, and of the files that it includes and imports."""

    def __init__(self, tree: Syntax) -> None:
        self.top = Declaration("package", "", tree)
        self.comments: dict[Syntax, list[str]] = {}
        """Those of each declaration, of each part of a rule, and of each step of a strategy."""
        self.files: list[str] = []
        """The files that were read besides the first."""
        self._open = [Path(tree.source.path).resolve()]
        self._declare(tree, self.top, Comments(tree))

    def read(self, name: Syntax) -> Source:
        """The file that a string names, beside the file that the string stands in."""
        source = read_file(Path(name.source.path).parent / at_home(name.text), name.place)
        self.files.append(source.path)
        return source

    def _declare(self, syntax: Syntax, package: Declaration, comments: Comments) -> None:
        for part in syntax.parts:
            if part.kind in ("include", "import"):
                self._include(part, package, comments.through(part))
            elif part.kind != "ID":
                member = self._add(package, part.kind, part.parts[0].text, part)
                self._comment(member, comments)

    def _add(self, package: Declaration, kind: str, name: str, syntax: Syntax) -> Declaration:
        for other in package.members:
            if (other.kind, other.name) == (kind, name):
                cause = f"there is a {kind} named {name} already, at {other.syntax.place}"
                raise syntax.parts[0].error(cause)
        package.members.append(Declaration(kind, name, syntax, package))
        return package.members[-1]

    def _comment(self, member: Declaration, comments: Comments) -> None:
        """Share out the comments of a declaration, and declare what a package holds."""
        syntax, name = member.syntax, member.syntax.parts[0]
        opening = re.compile(r"[^{]*\{([ \t]*%)?").match(syntax.source.text, name.end)
        own = self.comments[syntax] = comments.before(opening.end() if opening else name.end)
        if member.kind == "package":
            self._declare(syntax, member, comments)
        elif member.kind == "rule":
            for part in (*syntax.parts[2].parts, syntax.parts[3]):
                self.comments[part] = comments.through(part)
        else:
            for step in syntax.parts[1].walk():
                if step.kind == "name" or [part.kind for part in step.parts] == ["name"]:
                    self.comments[step] = comments.through(step)
        closing = (member.name, f"{member.kind} {member.name}")
        own += [text for text in comments.through(syntax) if text not in closing]

    def _include(self, statement: Syntax, package: Declaration, comments: list[str]) -> None:
        name = statement.parts[0]
        source = self.read(name)
        if (path := Path(source.path).resolve()) in self._open:
            raise name.error(f"{name.text} {statement.kind}s itself")
        if statement.kind == "import":
            package = self._add(package, "package", path.stem, statement)
            self.comments[statement], comments = comments, []
        if not COMMENT.sub("", source.text).strip():
            return
        tree, first = parse(source, "text").parts[0], len(package.members)
        if tree.kind != "grammar":
            raise name.error(f"{name.text} holds a request, and a grammar is needed")
        self._open.append(path)
        self._declare(tree, package, Comments(tree))
        self._open.pop()
        for member in package.members[first : first + 1]:
            own = self.comments[member.syntax]
            own[:0] = [text for text in comments if text not in own]


def read_file(path: Path, place: Place | None = None) -> Source:
    try:
        return decoded(str(path), path.read_bytes())
    except OSError as error:
        hint = did_you_mean(path.name, [file.name for file in path.parent.glob("*.*")])
        raise FileError(f"{path}: cannot be read: {error.strerror}", place, hint) from None


def decoded(name: str, content: bytes) -> Source:
    try:
        return Source(name, re.sub(r"\r\n?", "\n", content.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        place = Place(name, error.object.count(b"\n", 0, error.start) + 1)
        cause = f"the byte 0x{error.object[error.start]:02x} is not UTF-8"
        raise RuleError(cause, place, "save the file as UTF-8") from None
