"""The table of formats, and which of them a file is in.

Nothing here loads NumPy or Polars: the module of a format is imported when it is first used.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from logicgraph import files
from logicgraph.errors import CorpusError, FileError, did_you_mean
from logicgraph.files import File

if TYPE_CHECKING:
    from logicgraph.formats.base import Codec
    from logicgraph.formats.pieces import Piece, Unread
    from logicgraph.graph.shard import Shard

INDEX_MAGIC, INDEX_SUFFIX = b"\x89LGINDEX", ".lgi"


@dataclass(frozen=True)
class Format:
    """A row of the table: what is known of a format before its module is imported."""

    name: str
    module: str
    """The name of a module in this package that has a `CODEC`; see `base`."""
    suffixes: tuple[str, ...]
    beginning: bytes = b""
    """A regular expression for the start of a file, used where the suffix tells no format."""
    claims: tuple[str, ...] = ()
    """The suffixes of the files beside one of its own that are part of the same document."""
    also_named: tuple[str, ...] = ()
    """Suffixes of other formats that its files go by too."""
    has_roles: bool = False
    """Whether it holds predicates and their roles."""
    holds_any_graph: bool = False
    """Whether a node may have several heads, and edges may form cycles."""
    has_word_order: bool = True
    is_readable: bool = True
    is_lossy_dialect: bool = False
    """Whether it holds less than its module reads, so that only its name can ask for the loss."""

    @property
    def codec(self) -> "Codec":
        codec: Codec = import_module(f"{__name__}.{self.module}").CODEC
        return codec

    @property
    def is_folder(self) -> bool:
        """Whether a corpus is written as several files, which the format names."""
        from logicgraph.formats.base import FolderCodec

        return isinstance(self.codec, FolderCodec)

    def read(self, files: Iterable[File]) -> "Iterator[Shard]":
        """The shards of files that are known to be in this format."""
        from logicgraph.formats.documents import with_context
        from logicgraph.formats.pieces import shards_of

        return shards_of(with_context(self.codec.cut(files)))


_TREES = (".mrg", ".tree", ".ptb", ".penn", ".parse", ".psd")
_CONLLU, _CONLLX = (".conllu", ".conllup", ".cupt"), (".conllx", ".conll")
_STANDOFF = (".ann", ".a1", ".a2")
TABLES = (".csv", ".tsv")
"""The suffixes of edge lists. Lexicons and results have them too, so they mark no corpus."""
ONTONOTES = tuple(
    f".{origin}_{kind}" for kind in ("conll", "skel") for origin in ("gold", "gold_parse", "auto")
)
"""The suffixes of the versions of one document, the best first. A skeleton lacks the words."""
_COMMENTS = rb"(?:#[^\r\n]*\s*)*+"  # possessive, or each # in a comment would double the work
_COMMENTS_TO = rb"(?:#[^\r\n]*+\s*+)*?"
_CELL = rb"(?:\t[^\t\r\n]++)"
_PARSE_BIT = rb"[^#\n][^\n]*[ \t](?:\([^\s()*]+)+\*\)*\s"
_NO_PARSE_BIT = rb"\S++[ \t]++[0-9]++[ \t]++0(?:[ \t]++\S++){2}[ \t]++\*[ \t]"
# Where CoNLL-U has HEAD, CoNLL-2009 has FEAT, and where that has DEPS and MISC, two heads.
_PARSED_2009 = rb"1%b{5}(?!\t[0-9]+\t)%b{2}\t(?:[0-9]+\t[0-9_]+|_\t[0-9]+)%b{2}" % ((_CELL,) * 3)
# Without heads, it shows by a lemma in the place of UPOS: the form or lemma again, or no tag.
_UNPARSED_2009 = (
    rb"1\t([^\t\r\n]++)\t([^\t\r\n]++)(?=\t(?!_\t)(?:\1|\2)\t|\t(?![A-Z$_]+\t))"
    rb"%b{3}(?!\t[0-9]+\t)%b{2}(?:\t_){4}\t[Y_](?!\S)" % (_CELL, _CELL)
)
# In a tree, a slash after the first label is a word, which the closing bracket follows.
_PENMAN = _COMMENTS + rb"\(\s*[^\s()/]+(?:\s+/\s+[^\s()]|/[^\s()]+\s+:|\s+:\w\S*\s+\()"
_PENMAN += rb"|%b#[ \t]*::(?:id|snt)\s[^\n]*\s*+%b\(\s*[^\s()]" % (_COMMENTS_TO, _COMMENTS)
_MRP = rb'\{(?:"(?:[^"\\\n]|\\.)*+"|[^{"\n])*?"(?:flavor|framework|tops)"\s*:'
_SDP = rb"#SDP 201[45]|" + _COMMENTS + rb"1%b{3}\t[-+]\t[-+]\s(?![0-9]+\t)" % _CELL
_ENDS = rb'(?i)"?(?:source|from)"?%b *"?(?:target|to)\b'
FIRST_CONLL_WORD = re.compile(rb"(?:\xef\xbb\xbf)?\s*+%b1(?:-[0-9]+)?%b{9}" % (_COMMENTS, _CELL))
_PROSE = re.compile(rb"(?:\xef\xbb\xbf)?+\s*+%b(?![0-9-]+\s)[^\t\r\n\0]++(?![\t\0])" % _COMMENTS)
PARSE_FIRST = "`logicgraph parse` makes a corpus of plain text, and `apply` takes it with --spacy"
_GRAPHS: dict[str, Any] = {"holds_any_graph": True, "has_word_order": False}
_PREDICATE_MARK = re.compile(rb"\tY\t(?:_|[^\t\n]+\.\w+)[\t\n]")
"""A quick sign of Universal Propositions in another language than English."""
FORMATS = {
    format.name: format
    for format in (
        Format("conllu", "conllu", _CONLLU[:1], also_named=TABLES[1:]),
        Format("conllup", "conllu", _CONLLU[1:], _COMMENTS_TO + rb"#[ \t]*global\.columns"),
        Format("conllx", "conllu", _CONLLX, is_lossy_dialect=True),
        Format("amr", "amr", (".amr", ".penman"), _PENMAN, **_GRAPHS),
        Format("penn", "penn", _TREES, rb"\("),
        Format("mrp", "mrp", (".mrp",), _MRP, **_GRAPHS),
        Format("jsonl", "jsonl", (".jsonl", ".ndjson"), rb'\{\s*"', holds_any_graph=True),
        Format("sdp", "sdp", (".sdp",), _SDP, holds_any_graph=True),
        Format("csv", "edge_lists", TABLES[:1], _ENDS % b"[,;]", **_GRAPHS),
        Format("tsv", "edge_lists", TABLES[1:], _ENDS % rb"\t", **_GRAPHS),
        Format("propbank", "roles.pointers", (".prop",), claims=_TREES, has_roles=True),
        Format(
            "columns",
            "roles.columns",
            ONTONOTES,
            _COMMENTS + b"(?:%b|%b)" % (_PARSE_BIT, _NO_PARSE_BIT),
            also_named=(".conll",),
            has_roles=True,
        ),
        Format(
            "conll2009",
            "roles.conll2009",
            (".conll09", ".conll2009"),
            _COMMENTS + b"(?:%b|%b)" % (_PARSED_2009, _UNPARSED_2009),
            also_named=(".conll",),
            has_roles=True,
        ),
        Format(
            "up",
            "roles.universal",
            (),
            rb"(?:[^\r\n]*+[\r\n]++)*?[0-9]+%b{10}" % _CELL,  # the first sentences may have ten
            also_named=_CONLLU + _CONLLX,
            has_roles=True,
        ),
        Format("framenet", "roles.framenet", (".xml",), rb"<\?xml", has_roles=True),
        Format("spinal", "spinal", (".spinal",)),
        Format("standoff", "standoff", _STANDOFF, claims=_STANDOFF + _TREES + _CONLLU + _CONLLX),
        Format("asp", "asp", (".lp",), is_readable=False),
    )
}
SUFFIXES = {suffix: format for format in FORMATS.values() for suffix in format.suffixes}
READABLE = [s for s, format in SUFFIXES.items() if format.is_readable and s not in TABLES]
"""The suffixes that mark a file as a corpus."""
ANY_GRAPH = {name for name, format in FORMATS.items() if format.holds_any_graph}
UNORDERED = {name for name, format in FORMATS.items() if not format.has_word_order}
EDGE_LISTS = ("csv", "tsv")
"""The formats in which a file is one graph, of any size, and a node is known by its form."""
TEXT_NAMES = {"amr": "snt", "mrp": "input"}
"""What these formats call the comment `text`."""
DEFAULT_FORMAT = "conllu"


def format_named(name: str) -> Format:
    if name not in FORMATS:
        cause = f"unknown format {name}; the formats are {', '.join(FORMATS)}"
        raise FileError(cause, hint=did_you_mean(name, FORMATS))
    return FORMATS[name]


def format_by_suffix(path: str) -> Format:
    """The format that a file's suffix stands for, or else the default one."""
    return SUFFIXES.get(files.format_suffix(path), FORMATS[DEFAULT_FORMAT])


def is_index(path: str) -> bool:
    """Whether the file is an index, by its suffix or by its first bytes."""
    if not Path(path).is_file():
        return False
    with files.reading(path) as stream:
        return _is_index(path, stream.read(len(INDEX_MAGIC)))


def _is_index(path: str, head: bytes) -> bool:
    return head.startswith(INDEX_MAGIC) or files.format_suffix(path) == INDEX_SUFFIX


def cut_files(
    paths: Iterable[str], facts_only: bool = False, by_document: bool = False
) -> "Iterator[Unread]":
    """The pieces of the files, in order, and not yet parsed.

    With `facts_only`, the shards of an index come quickly, but cannot be written.
    """
    from logicgraph.formats.documents import with_context
    from logicgraph.formats.pieces import ByDocument

    file = ByDocument if by_document else File
    for format, run in groupby(paths, format_by_suffix):
        if format.module != DEFAULT_FORMAT and format.name != "tsv":
            yield from with_context(format.codec.cut(map(file, run)))
            continue
        # Standard input has no suffix, and CoNLL's suffixes are in use for all kinds of columns.
        for path in run:
            with files.reading(path) as stream:
                if _is_index(path, stream.peek()):
                    from logicgraph.formats.index.file import Index

                    yield from Index(path).pieces(facts_only, by_document)
                else:
                    shown = _shown(stream.peek(), format)
                    _refuse_prose(path, stream.peek(), shown)
                    yield from with_context(_cut(file(path, stream), shown))


def _shown(head: bytes, named: Format) -> Format:
    """The format of a file that begins so. A `.tsv` may be in CoNLL's columns."""
    if named.name != "tsv":
        return recognised(head, named)
    if FIRST_CONLL_WORD.match(head):
        return recognised(head, FORMATS[DEFAULT_FORMAT])
    return found if (found := recognised(head, named)).name in ("conllup", "sdp") else named


def _refuse_prose(path: str, head: bytes, shown: Format) -> None:
    """A `.txt` file is a corpus only if it shows a format."""
    if shown.name == DEFAULT_FORMAT and files.format_suffix(path) == ".txt" and _PROSE.match(head):
        raise CorpusError(f"{path}: this is plain text, without annotation", hint=PARSE_FIRST)


def _cut(file: File, format: Format) -> "Iterator[Piece]":
    """The pieces of a file. What begins like CoNLL-U may show its roles later in the first."""
    from logicgraph.formats.scanning import contains

    pieces = iter(format.codec.cut([file]))
    if format.module == DEFAULT_FORMAT and (first := next(pieces, None)):
        pieces = chain([first], pieces)
        if contains(data := first.texts[0].data, b"\tY\t") and _PREDICATE_MARK.search(data):
            from logicgraph.formats.roles.universal import in_their_dialect

            return in_their_dialect(pieces)
    return pieces


def recognised(head: bytes, otherwise: Format) -> Format:
    """The first format whose `beginning` fits these first bytes of a file."""
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    fitting = (f for f in FORMATS.values() if f.beginning and re.match(f.beginning, head))
    return next(fitting, otherwise)
