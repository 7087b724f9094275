"""The encoder: from the rows of a table to the sparse rows that a scorer reads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from logicgraph.errors import ModelError
from logicgraph.graph.arrays import Floats, Ids, concatenate, ranges, run_starts, scatter
from logicgraph.learning.encoding.blocks import hashed
from logicgraph.learning.encoding.declared import gives_text
from logicgraph.learning.encoding.names import QUANTITY, is_declared
from logicgraph.learning.encoding.table import OccurrenceTable, Slot

BATCH_ROWS = 5_000
AS_LEARNED = "give it the facts and functions that it was learned with"
AS_IT_IS = (0.0, 1.0)
"""The scale of a feature that is no quantity."""


def batches(count: int) -> Iterator[slice]:
    """So many rows, cut into the parts that are encoded at a time."""
    return (slice(start, start + BATCH_ROWS) for start in range(0, count, BATCH_ROWS))


def as_numbers(rows: csr_array) -> csr_array:
    """The rows in double precision. Unlike `astype`, this does not sort the entries."""
    return csr_array((rows.data.astype(float), rows.indices, rows.indptr), rows.shape)


@dataclass(frozen=True)
class Vocabulary:
    """The columns of a scorer: which features it knows in which contexts, by their names."""

    contexts: Sequence[str]
    keys: Mapping[str, Ids]
    """Per slot, the hashes of the names. Features are numbered through all slots."""
    starts: Ids
    features: Ids
    """Context c has the columns from `starts[c]` up to `starts[c + 1]`, each for one feature."""
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Per slot. Empty during training, until `with_names`."""
    scales: Floats | None = None
    """If some features are quantities: for each feature, its mean and its unit."""

    @classmethod
    def named(
        cls,
        contexts: Sequence[str],
        names: Mapping[str, Sequence[str]],
        starts: Ids,
        features: Ids,
        scales: Floats | None = None,
    ) -> "Vocabulary":
        keys = {slot: hashed(texts)[0] for slot, texts in names.items()}
        return cls(contexts, keys, starts, features, names, scales)

    @property
    def measures(self) -> bool:
        """Whether it was made from a table with quantities."""
        return self.scales is not None

    def arrays(self) -> dict[str, Ids | Floats]:
        """What `named` takes beside the names."""
        arrays = {"starts": self.starts, "features": self.features}
        return arrays if self.scales is None else arrays | {"scales": self.scales}

    def with_names(self, table: OccurrenceTable) -> "Vocabulary":
        """The vocabulary as a model stores it, with the names behind its hashes."""
        names = {slot: table.slots[slot].block.names_of(keys) for slot, keys in self.keys.items()}
        return replace(self, names=names)

    @classmethod
    def of(
        cls, table: OccurrenceTable, rows: Ids, least_count: int, most_columns: int | None = None
    ) -> "Vocabulary":
        """What occurs often enough in the rows, in an order that depends on names alone.

        If that is more than `most_columns`, the rarest go.
        """
        frequent = {name: _frequent(slot, rows, least_count) for name, slot in table.slots.items()}
        frequent = {name: columns for name, columns in frequent.items() if len(columns)}
        if not frequent:
            return NO_FEATURES
        contexts, counts = _counts_by_context(table, rows, frequent)
        if most_columns and counts.nnz > most_columns:
            least_count = max(
                least_count, np.partition(counts.data, -most_columns)[-most_columns] + 1
            )
        known = counts >= least_count
        known.sort_indices()
        slots = [(name, table.slots[name], columns) for name, columns in frequent.items()]
        keys = {name: slot.block.keys[columns] for name, slot, columns in slots}
        vocabulary = cls(contexts, keys, known.indptr, known.indices)
        if not any(slot.block.quantities for slot in table.slots.values()):
            return vocabulary
        scales = [_scales(slot, rows)[columns] for _, slot, columns in slots]
        return replace(vocabulary, scales=np.vstack(scales))

    @cached_property
    def slots_and_names(self) -> list[tuple[str, str]]:
        """For each feature of a stored vocabulary."""
        return [(slot, name) for slot, names in self.names.items() for name in names]

    def only(self, columns: Ids) -> "Vocabulary":
        """The vocabulary of some columns, which are given in ascending order."""
        used, features = np.unique(self.features[columns], return_inverse=True)
        keys, start = dict[str, Ids](), 0
        for slot, all_keys in self.keys.items():
            kept = used[(start <= used) & (used < start + len(all_keys))] - start
            keys |= {slot: all_keys[kept]} if len(kept) else {}
            start += len(all_keys)
        starts = np.searchsorted(columns, self.starts)
        scales = None if self.scales is None else self.scales[used]
        return Vocabulary(self.contexts, keys, starts, features.astype(np.int32), scales=scales)

    @cached_property
    def widths(self) -> dict[tuple[str, str], str]:
        """By slot and name, the number of dimensions of each quantity of a stored vocabulary."""
        found = ((slot, QUANTITY.fullmatch(name)) for slot, name in self.slots_and_names)
        return {(slot, name["name"]): name["width"] or "1" for slot, name in found if name}


def _present(slot: Slot, rows: Ids) -> csr_array:
    """Which features of its block some rows have in a slot."""
    block, places = slot.block, slot.rows[rows]
    matrix = block.matrix[places]
    return matrix + block.quantities.present(places) if block.quantities else matrix


def _frequent(slot: Slot, rows: Ids, least_count: int) -> Ids:
    """The columns of a slot's block that so many of the rows have."""
    return np.flatnonzero(np.bincount(_present(slot, rows).indices) >= least_count)


def _counts_by_context(
    table: OccurrenceTable, rows: Ids, columns: Mapping[str, Ids]
) -> tuple[list[str], csr_array]:
    """The contexts of the rows, and how often each has these columns of each slot."""
    # A view in which all rows have one context would only repeat the first.
    first, *others = (view[rows] for view in table.contexts)
    views = [first, *(view for view in others if (view != view[0]).any())]
    contexts = concatenate(views)
    numbers = table.context_names.alphabetical(contexts).astype(np.int32) - 1
    members = np.tile(np.arange(len(rows), dtype=np.int32), len(views))
    membership = csr_array((np.ones(len(members), np.int32), (numbers, members)))
    # (context x row) @ (row x feature), a slot at a time so as to hold only that one's rows.
    counts = [membership @ _present(table.slots[name], rows)[:, c] for name, c in columns.items()]
    in_order = scatter(numbers, contexts, membership.shape[0])
    return table.context_names.decode(in_order).to_list(), hstack(counts, format="csr")


def _scales(slot: Slot, rows: Ids) -> Floats:
    if quantities := slot.block.quantities:
        return quantities.scales(slot.rows[rows])
    return np.broadcast_to(AS_IT_IS, (len(slot.block.keys), 2))


NO_FEATURES = Vocabulary([], {}, np.zeros(1, int), np.zeros(0, int))


class Encoder:
    """A vocabulary, fitted to the numbering of one table."""

    def __init__(self, vocabulary: Vocabulary, table: OccurrenceTable) -> None:
        self._vocabulary, self._table = vocabulary, table
        self._numbers: dict[str, Ids] = {}
        """Per slot, for each column of its block, the feature counted from 1, or 0."""
        self._feature_count = 0
        for slot, keys in vocabulary.keys.items():
            if slot in table.slots:
                known = table.slots[slot].block.keys
                places = np.searchsorted(known[:-1], keys)
                found = np.flatnonzero(known[places] == keys)
                numbers = self._feature_count + 1 + found
                self._numbers[slot] = scatter(places[found], numbers, len(known))
            self._feature_count += len(keys)
        symbols = table.context_names.find_all(vocabulary.contexts).tolist()
        self._contexts = {symbol: number for number, symbol in enumerate(symbols)}
        self._quantities = [] if vocabulary.scales is None else [*self._scaled(vocabulary.scales)]

    def _scaled(self, scales: Floats) -> Iterator[tuple[csr_array, Ids, csr_array]]:
        """For each slot with quantities: its shares, its rows, and its vectors as features."""
        self._check_kinds()
        with_unknown = np.vstack([(0, np.inf), scales])  # an infinite unit leaves nothing
        for slot, numbers in self._numbers.items():
            block, places = self._table.slots[slot]
            if quantities := block.quantities:
                self._check_widths(slot, block.names_of(block.keys[quantities.firsts]))
                yield quantities.shares, places, quantities.standardised(numbers, with_unknown)

    def _check_kinds(self) -> None:
        declared = self._table.features.declared
        measured = {feature.name for feature in declared if not gives_text(feature)}
        for _, name in self._vocabulary.widths:
            if not is_declared(name, measured):
                raise ModelError(
                    f"feature {name} has text, and the model was learned with numbers",
                    hint=AS_LEARNED,
                )

    def _check_widths(self, slot: str, names: Sequence[str]) -> None:
        for name in filter(None, map(QUANTITY.fullmatch, names)):
            width = name["width"] or "1"
            if (known := self._vocabulary.widths.get((slot, name["name"]), width)) != width:
                raise ModelError(
                    f"feature {name['name']} has vectors of length {width},"
                    f" and the model was learned with length {known}",
                    hint=AS_LEARNED,
                )

    def encode(self, rows: Ids) -> Iterator[tuple[Ids, csr_array]]:
        """A batch of the rows at a time, and those rows encoded."""
        for part in batches(len(rows)):
            yield rows[part], as_numbers(self._encode(rows[part]))

    def encode_all(self, rows: Ids) -> csr_array:
        """All the rows at once, and if none is a quantity, with boolean entries to save memory."""
        return vstack([self._encode(rows[part]) for part in batches(len(rows))], format="csr")

    def _encode(self, rows: Ids) -> csr_array:
        """Each known feature of a row gives a column in each context of the row that knows it.

        The columns of a row come in an order that depends on their names alone.
        """
        vocabulary, views, base = self._vocabulary, self._table.contexts, self._base(rows)
        columns = np.full((base.nnz, len(views)), -1, np.int32)
        column_of = np.full(self._feature_count + 1, -1, np.int32)
        for view, contexts in enumerate(views):
            for context, entries in self._entries_by_context(contexts[rows], base.indptr):
                start, stop = vocabulary.starts[context : context + 2]
                known = vocabulary.features[start:stop] + 1
                column_of[known] = np.arange(start, stop)
                columns[entries, view] = column_of.take(base.indices[entries])
                column_of[known] = -1
        flat, shape = columns.ravel(), (len(rows), len(vocabulary.features))
        entries = np.repeat(base.data, len(views)) * (flat >= 0) if self._quantities else flat >= 0
        encoded = csr_array((entries, flat, base.indptr * len(views)), shape)
        encoded.eliminate_zeros()
        return encoded

    def _base(self, rows: Ids) -> csr_array:
        """The known features of each row, whatever its contexts."""
        shape = len(rows), self._feature_count + 1
        matrices = [csr_array((len(rows), 1), dtype=np.int32)]
        for name, numbers in self._numbers.items():
            block, places = self._table.slots[name]
            matrix = block.matrix[places[rows]]
            matrices.append(
                csr_array(
                    (numbers.take(matrix.indices), matrix.indices, matrix.indptr), matrix.shape
                )
            )
        joined = hstack(matrices, format="csr")
        joined.eliminate_zeros()
        base = csr_array((np.ones(joined.nnz, bool), joined.data, joined.indptr), shape)
        if not self._quantities:
            return base
        sizes = (shares[places[rows]] @ vectors for shares, places, vectors in self._quantities)
        base = sum(sizes, base)
        # liblinear takes only 32-bit indices, and the order must not be that of the symbols.
        parts = (
            base.data.astype(np.float32),
            *(a.astype(np.int32) for a in (base.indices, base.indptr)),
        )
        return csr_array(parts, shape).sorted_indices()

    def _entries_by_context(self, contexts: Ids, bounds: Ids) -> Iterator[tuple[int, Ids | slice]]:
        """Each known context, with the entries of its rows. Row r has those from `bounds[r]`."""
        order = np.argsort(contexts, kind="stable")
        for rows in np.split(order, np.flatnonzero(run_starts(contexts[order]))[1:]):
            context = self._contexts.get(int(contexts[rows[0]])) if len(rows) else None
            if context is None:
                continue
            if rows[-1] - rows[0] + 1 == len(rows):
                yield context, slice(bounds[rows[0]], bounds[rows[-1] + 1])
            else:
                yield context, ranges(bounds[rows], bounds[rows + 1] - bounds[rows])[1]
