"""A stand-in for a pretrained encoder: a table of vectors, as a folder with a network in ONNX."""

import json

import numpy as np

MARKS = ["[UNK]", "[CLS]", "[SEP]"]
FLOAT, INT64 = 1, 7
"""ONNX's numbers for these types."""


def save_encoder(folder, vectors, sums=False):
    """Each piece has its vector, and any other zeros. With `sums`, it has those before it too."""
    pieces = [*MARKS, *vectors]
    table = np.array(list(vectors.values()), np.float32)
    table = np.vstack([np.zeros((len(MARKS), table.shape[1]), np.float32), table])
    folder.mkdir()
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer(pieces)))
    (folder / "model.onnx").write_bytes(_network(table, sums))
    return folder


def _tokenizer(pieces):
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": None,
            "lowercase": True,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: number for number, piece in enumerate(pieces)},
        },
    }


def _network(table, sums):
    """The fields are numbered as in onnx.proto. That saves the tests a large library."""

    def node(operator, inputs, output):
        return 1, _message(*((1, name) for name in inputs), (2, output), (4, operator))

    def constant(name, kind, array):
        shape = ((1, size) for size in array.shape)
        return 5, _message(*shape, (2, kind), (8, name), (9, array.tobytes()))

    def value(name, kind):
        return _message((1, name), (2, _message((1, _message((1, kind))))))

    graph = [node("Gather", ["table", "input_ids"], "rows"), constant("table", FLOAT, table)]
    if sums:
        graph += [node("CumSum", ["rows", "axis"], "sums"), constant("axis", INT64, np.int64(1))]
    graph += [(11, value("input_ids", INT64)), (12, value("sums" if sums else "rows", FLOAT))]
    return _message((1, 8), (7, _message(*graph)), (8, _message((2, 14))))


def _message(*fields):
    """Pairs of a field's number and its value, in the wire format of protocol buffers."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
