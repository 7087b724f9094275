"""From spaCy's Docs, and through them from raw text, by way of CoNLL-U."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from logicgraph.api.corpus import Corpus
from logicgraph.bridges import extra
from logicgraph.bridges.extensions import Layers, given_spans, stored
from logicgraph.bridges.layers import with_layers
from logicgraph.bridges.paragraphs import Paragraph, paragraphs
from logicgraph.errors import CorpusError, LimitError, ModelError, Place
from logicgraph.files import File, expand, stem
from logicgraph.formats.conllu.fields import ESCAPED_BAR, NOTHING
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.documents import DOCUMENT_ID, in_force
from logicgraph.formats.entity_tags import item_of
from logicgraph.formats.parsed import ParsedLayout
from logicgraph.formats.pieces import Piece, Text, count_lines
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import Origin, OtherFiles
from logicgraph.pipeline.sources import Generated
from logicgraph.report import Report

SOURCE = "<spacy>"
SHARD_SENTENCES = 5_000
EDGE_TYPE = "enhanced"
"""The edges in `token._.edges` that are read."""


class Sourced(NamedTuple):
    """A Doc, and where it is from."""

    doc: Any
    document: str | None
    """The name of the document that it begins, if it does."""
    paragraph: Paragraph | None = None
    path: str | None = None
    """That of the text file which has the paragraph."""

    def place(self, sentence: Any) -> Place | None:
        if not (self.path and self.paragraph):
            return None
        return Place(self.path, self.paragraph.line_at(sentence.start_char))


class Given(NamedTuple):
    """A Doc as plain data."""

    conllu: str
    sentences: int
    tokens: int
    layers: Layers
    begins_document: bool
    places: list[Place]
    """That of each sentence in its text file, if it has one."""


def from_spacy(docs: Iterable[Any], *, scope: str = "sentence") -> Corpus:
    """The sentences of some Docs, or of one. Each Doc is a document."""
    docs = [docs] if isinstance(docs, extra("spacy").tokens.Doc) else docs
    return _corpus(partial(numbered, docs), scope)


def parse_text(text: str | Iterable[str], pipeline: Any, *, scope: str = "sentence") -> Corpus:
    """The sentences of one or more texts, parsed by a spaCy pipeline or the one of that name.

    Each text is a document.
    """
    texts = enumerate([text] if isinstance(text, str) else text, 1)
    return _corpus(partial(_parsed, ((str(n), None, t) for n, t in texts), pipeline), scope)


def parse_files(
    *paths: str | Path, pipeline: Any, lines: bool = False, scope: str = "sentence"
) -> Corpus:
    """Text files, folders of `.txt` files or globs, as a streamed corpus: each pass parses anew.

    Each file is a document. With `lines`, every line end also ends a paragraph.
    """
    names = [name for path in paths for name in expand(str(path), [".txt"])]

    def docs() -> Iterator[Sourced]:
        files = zip(_ids(names), map(File, names), strict=True)
        return _parsed(((name, file.path, file.text()) for name, file in files), pipeline, lines)

    return _corpus(docs, scope, OtherFiles.of(names, "text"))


def _ids(paths: Iterable[str]) -> Iterator[str]:
    """A name for the document of each file, which has no space and is that of no other."""
    uses = Counter[str]()
    for path in paths:
        name = "_".join(Path(stem(path)).name.encode(errors="replace").decode().split()) or "_"
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name}#{uses[name]}"


def _corpus(
    docs: Callable[[], Iterable[Sourced]], scope: str, files: OtherFiles | None = None
) -> Corpus:
    def shards(has_documents: bool) -> Iterator[Shard]:
        return shards_of(as_given(docs()), has_documents)

    source = Generated(partial(shards, False), files is not None, partial(shards, True))
    origin = Origin(used=(files,) if files else (), is_parsed=True)
    return Corpus(Pipeline[Shard](source, origin).in_scope(scope).settled())


def numbered(docs: Iterable[Any]) -> Iterator[Sourced]:
    """Each Doc as a document that is named by its number."""
    for number, doc in enumerate(docs, 1):
        if not isinstance(doc, extra("spacy").tokens.Doc):
            hint = "parse_text takes texts, and span.as_doc() makes a Doc of a span"
            raise TypeError(f"expected a spaCy Doc, and got {type(doc).__name__}; {hint}")
        yield Sourced(doc, str(number))


def _parsed(
    texts: Iterable[tuple[str, str | None, str]], pipeline: Any, lines: bool = False
) -> Iterator[Sourced]:
    """A Doc for each paragraph of the texts, each of which comes after its name and its path."""
    nlp = _load(pipeline) if isinstance(pipeline, str | Path) else pipeline

    def unparsed() -> Iterator[tuple[str, Sourced]]:
        for name, path, text in texts:
            for number, paragraph in enumerate(paragraphs(text, lines)):
                if len(paragraph.text) > nlp.max_length:
                    cause = f'the paragraph "{paragraph.text[:40]}…" is too long for spaCy'
                    hint = f"put an empty line at least every {nlp.max_length:,} characters"
                    raise LimitError(cause, Place(path, paragraph.lines[0]) if path else None, hint)
                yield paragraph.text, Sourced(None, None if number else name, paragraph, path)

    return (source._replace(doc=doc) for doc, source in nlp.pipe(unparsed(), as_tuples=True))


def _load(name: str | Path) -> Any:
    """The pipeline of that name, with a step that finds sentences if it has none."""
    try:
        nlp = extra("spacy").load(name)
    except (OSError, ValueError, AttributeError) as error:
        hint = f"to get one of spaCy's own, run: python -m spacy download {name}"
        raise ModelError(f"spaCy cannot load the pipeline {name}: {error}", hint=hint) from None
    if not {"parser", "senter", "sentencizer"} & {
        nlp.get_pipe_meta(n).factory for n in nlp.pipe_names
    }:
        nlp.add_pipe("sentencizer")
    return nlp


def shards_of(
    docs: Iterable[Given], has_documents: bool = True, may_lose_words: bool = False
) -> Iterator[Shard]:
    """The sentences of the Docs, read from their CoNLL-U."""
    line, context = 1, dict[str, str]()
    for batch in _batches(docs, has_documents):
        data = "".join(doc.conllu for doc in batch).encode()
        shard = Piece("conllu", [Text(SOURCE, data, line)]).shard(Report())
        assert shard and isinstance(shard.layout, ConlluLayout)
        places = [place for doc in batch for place in doc.places]
        layout = ParsedLayout.of(shard.layout, places, may_lose_words)
        shard = replace(shard, layout=layout, context=context)
        yield with_layers(shard, [(doc.tokens, doc.layers) for doc in batch])
        line += count_lines(data)
        path = layout.place(shard.graph_count - 1).path
        context = {"file": path, DOCUMENT_ID: in_force(shard, DOCUMENT_ID)[-1]}


def _batches(docs: Iterable[Given], has_documents: bool) -> Iterator[list[Given]]:
    """The Docs of each shard. A very long text is divided, unless whole documents are needed."""
    batch, count = list[Given](), 0
    for doc in docs:
        is_too_long = count >= 10 * SHARD_SENTENCES and not has_documents
        if is_too_long or (count >= SHARD_SENTENCES and doc.begins_document):
            yield batch
            batch, count = [], 0
        batch.append(doc)
        count += doc.sentences
    if batch:
        yield batch


def as_given(docs: Iterable[Sourced]) -> Iterator[Given]:
    """The Docs that have tokens."""
    pending = None
    for number, source in enumerate(docs, 1):
        doc, pending = source.doc, source.document or pending
        items = _span_items(doc)
        if spans := sentences_in(doc):
            blocks = (_sentence(span, f"{number}-{n}", items) for n, span in enumerate(spans, 1))
            text = f"# {DOCUMENT_ID} = {pending}\n" * bool(pending) + "".join(blocks)
            places = list(filter(None, map(source.place, spans)))
            yield Given(text, len(spans), len(doc), stored(doc), bool(pending), places)
            pending = None


def _span_items(doc: Any) -> dict[int, list[str]]:
    """By token, the spans of the Doc's groups that it is in."""
    items = defaultdict(list)
    for group, place, span in given_spans(doc):
        item = item_of(group, place + 1, span.label_)
        for token in range(span.start, span.end):
            items[token].append(item)
    return items


def sentences_in(doc: Any) -> list[Any]:
    """The spans of a Doc that each become a graph."""
    if not len(doc):
        return []
    return list(doc.sents) if doc.has_annotation("SENT_START") else [doc[:]]


def _sentence(span: Any, name: str, items: Mapping[int, list[str]]) -> str:
    """The CoNLL-U of one sentence."""
    lines = [f"# sent_id = {name}", f"# text = {as_cell(span.text)}"]
    multiwords = {words.start: words for words in _multiwords(span)}
    members = {token.i for words in multiwords.values() for token in words}
    for token, edges in zip(span, _enhanced(span), strict=True):
        form, misc = token.text, list(_misc(token))
        if token.i in items:
            misc.append(f"Spans={','.join(items[token.i])}")
        if token.i in multiwords:
            lines.append(_multiword_line(multiwords[token.i], span.start))
        if token.i in members:
            form = _extension(token, "word")[1]
            misc = [item for item in misc if not item.startswith(("SpaceAfter=", "Text="))]
        head, label = str(token.head.i - span.start + 1), token.dep_
        if token.head == token:
            head, label = ("0", "root" if label == "ROOT" else label) if label else ("", "")
        cells = [str(token.i - span.start + 1), form, token.lemma_, token.pos_, token.tag_]
        cells += [str(token.morph), head, label, "|".join(edges), "|".join(misc)]
        lines.append("\t".join(map(as_cell, cells)))
    return "\n".join(lines) + "\n\n"


def _multiwords(span: Any) -> Iterator[Any]:
    """The spans of the tokens that share the text of a multiword token, by `token._.word`."""
    places = [(_extension(token, "word") or [None])[0] for token in span]
    for start in (start for start, place in enumerate(places) if place == 0):
        stop = start + 1
        while places[stop : stop + 1] == [stop - start] and not span[stop - 1].whitespace_:
            stop += 1
        if stop > start + 1:
            yield span[start:stop]


def _multiword_line(words: Any, offset: int) -> str:
    misc = "SpaceAfter=No" if "SpaceAfter=No" in _misc(words[-1]) else ""
    cells = [f"{words.start - offset + 1}-{words.end - offset}", words.text, *[""] * 7, misc]
    return "\t".join(map(as_cell, cells))


def _extension(token: Any, name: str) -> Any:
    """The value of `token._.NAME`, or None. This is much quicker than asking the token."""
    return token.doc.user_data.get(("._.", name, token.idx, None))


def _enhanced(span: Any) -> list[list[str]]:
    """The DEPS items of each token, from `token._.edges`."""
    items = [
        [
            f"{place + offset}:{(label or NOTHING).replace('|', ESCAPED_BAR)}"
            for offset, label, kind in sorted(_extension(token, "edges") or (), key=itemgetter(0))
            if kind == EDGE_TYPE and 0 < place + offset <= len(span)
        ]
        for place, token in enumerate(span, 1)
    ]
    # An edge from the root node has no offset. A graph that reaches all other words had one.
    if any(items) and span.root.dep_ == "ROOT":
        top = span.root.i - span.start
        if all(edges or place == top for place, edges in enumerate(items)):
            items[top].insert(0, "0:root")
    return items


def _misc(token: Any) -> Iterator[str]:
    """The MISC items of a token. What spaCy has a field for is taken from there."""
    items = _extension(token, "misc") or {}
    if not isinstance(items, dict) or any("|" in f"{item}" for item in items.items()):
        raise CorpusError(f'the `_.misc` of "{token.text}" must be a dict without |, not {items!r}')
    if token.ent_type_:
        yield f"NE={token.ent_iob_}-{token.ent_type_}"
    is_last = token.i + 1 == len(token.doc)
    if not token.whitespace_ and (not is_last or items.get("SpaceAfter") == "No"):
        yield "SpaceAfter=No"
    if as_cell(token.text) != token.text:
        yield f"Text={quote(token.text)}"
    for name, value in items.items():
        if name not in ("NE", "SpaceAfter", "Spans", "Text"):
            yield name if value == "" else f"{name}={value}"


def as_cell(text: str) -> str:
    return " ".join(text.split()) or NOTHING
