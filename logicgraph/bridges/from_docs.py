"""From spaCy's Docs, and through them from raw text, by way of CoNLL-U."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from logicgraph.api.corpus import Corpus
from logicgraph.bridges import extra
from logicgraph.errors import CorpusError, LimitError, ModelError
from logicgraph.files import File, expand
from logicgraph.formats import FORMATS
from logicgraph.formats.conllu.fields import ESCAPED_BAR, NOTHING
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.graph.shard import Shard
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.origin import Origin, OtherFiles
from logicgraph.pipeline.sources import Generated

SHARD_SENTENCES = 5_000
EDGE_TYPE = "enhanced"
"""The edges in `token._.edges` that are read."""


def from_spacy(docs: Iterable[Any]) -> Corpus:
    """The sentences of some Docs, or of one."""
    return Corpus(_shards([docs] if isinstance(docs, extra("spacy").tokens.Doc) else docs))


def parse_text(text: str | Iterable[str], pipeline: Any) -> Corpus:
    """The sentences of one or more texts, parsed by a spaCy pipeline or the one of that name."""
    return Corpus(_shards(_parsed([text] if isinstance(text, str) else text, pipeline)))


def parse_files(*paths: str | Path, pipeline: Any, lines: bool = False) -> Corpus:
    """Text files, folders of `.txt` files or globs, as a streamed corpus: each pass parses anew.

    With `lines`, every line end also ends a paragraph.
    """
    names = [name for path in paths for name in expand(str(path), [".txt"])]

    def shards() -> Iterator[Shard]:
        texts: Iterable[str] = (File(name).text() for name in names)
        if lines:
            texts = (line for text in texts for line in text.splitlines())
        return _shards(_parsed(texts, pipeline))

    return Corpus(Pipeline(Generated(shards), Origin(used=(OtherFiles.of(names, "text"),))))


def _parsed(texts: Iterable[str], pipeline: Any) -> Iterator[Any]:
    """A Doc for each paragraph. Other white space is one space, or parsers take it for a word."""
    nlp = _load(pipeline) if isinstance(pipeline, str | Path) else pipeline

    def paragraphs() -> Iterator[str]:
        for text in texts:
            for part in re.split(r"\n\s*\n", "\n".join(text.removeprefix("\ufeff").splitlines())):
                paragraph = " ".join(part.split())
                if len(paragraph) > nlp.max_length:
                    cause = f'the paragraph "{paragraph[:40]}…" is too long for spaCy'
                    hint = f"put an empty line at least every {nlp.max_length:,} characters"
                    raise LimitError(cause, hint=hint)
                if paragraph:
                    yield paragraph

    yield from nlp.pipe(paragraphs())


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


def _shards(docs: Iterable[Any]) -> Iterator[Shard]:
    """The sentences of the Docs, written as CoNLL-U and read again."""
    return read_sentences(as_conllu(docs))


def read_sentences(sentences: Iterable[str]) -> Iterator[Shard]:
    """The shards of what `as_conllu` gives."""
    rest = iter(sentences)
    while text := "".join(islice(rest, SHARD_SENTENCES)):
        for shard in FORMATS["conllu"].read([File("<spacy>", io.BytesIO(text.encode()))]):
            assert isinstance(shard.layout, ConlluLayout)
            yield replace(shard, layout=replace(shard.layout, is_treebank=False))


def as_conllu(docs: Iterable[Any]) -> Iterator[str]:
    """The lines of each sentence of the Docs."""
    for number, doc in enumerate(docs, 1):
        for place, span in enumerate(sentences_in(doc), 1):
            yield _sentence(span, f"{number}-{place}")


def sentences_in(doc: Any) -> list[Any]:
    """The spans of a Doc that each become a graph."""
    if not len(doc):
        return []
    return list(doc.sents) if doc.has_annotation("SENT_START") else [doc[:]]


def _sentence(span: Any, name: str) -> str:
    """The CoNLL-U of one sentence."""
    lines = [f"# sent_id = {name}", f"# text = {as_cell(span.text)}"]
    multiwords = {words.start: words for words in _multiwords(span)}
    members = {token.i for words in multiwords.values() for token in words}
    for token, edges in zip(span, _enhanced(span), strict=True):
        form, misc = token.text, list(_misc(token))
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
        if name not in ("NE", "SpaceAfter", "Text"):
            yield name if value == "" else f"{name}={value}"


def as_cell(text: str) -> str:
    return " ".join(text.split()) or NOTHING
