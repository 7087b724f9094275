"""What the values of a declared feature become: a category, a number or a vector."""

from logicgraph.engine.columnar.bindings import Bindings
from logicgraph.errors import RuleError
from logicgraph.graph.arrays import Floats, Ids, factorize
from logicgraph.graph.symbols import Symbols
from logicgraph.graph.vectors import to_vectors
from logicgraph.language.rules import Named
from logicgraph.language.value_kinds import ValueKind, kind_in
from logicgraph.learning.encoding.blocks import FeatureBlock
from logicgraph.learning.encoding.names import declared_parts, quantity_prefixes

QUANTITIES = (ValueKind.WHOLE, ValueKind.NUMBER, ValueKind.VECTOR)


def add_categories(
    block: FeatureBlock, rows: Ids, feature: Named, found: Bindings, inverse: bool = False
) -> None:
    """Give the rows a feature for each combination of values, whatever those are."""
    columns = [found[name] for name in value_names(feature)]
    block.add(rows, declared_parts(feature.name, columns, inverse))


def add_values(
    block: FeatureBlock, rows: Ids, feature: Named, found: Bindings, inverse: bool = False
) -> None:
    """As `add_categories`, but a last value that is a number or a vector is a quantity.

    A whole number is both, since a count or a distance often matters for being just that one.
    """
    kinds = _kinds(feature) if len(rows) else []
    if ValueKind.VECTOR in kinds[:-1]:
        raise _error(feature, "has a vector that is not its last value", "move it to the end")
    if not kinds or kinds[-1] not in QUANTITIES:
        add_categories(block, rows, feature, found, inverse)
        return
    *others, last = (found[name] for name in value_names(feature))
    distinct, vector_of = factorize(last)
    vectors = _vectors(feature, distinct, block.symbols, kinds[-1])
    if kinds[-1] != ValueKind.VECTOR:
        is_whole = (vectors[:, 0] % 1 == 0)[vector_of]
        add_categories(block, rows[is_whole], feature, found.where(is_whole), inverse)
    parts = declared_parts(feature.name, others, inverse)
    block.add_quantities(rows, parts, quantity_prefixes(vectors.shape[1]), vectors, vector_of)


def refuse_quantities(feature: Named, found: Bindings, symbols: Symbols) -> None:
    """Raise an error unless the values of a latent feature can be categories with no loss."""
    for name, kind in zip(value_names(feature), _kinds(feature), strict=True):
        has_fractions = kind == ValueKind.NUMBER and (symbols.to_numbers(found[name]) % 1 > 0).any()
        if has_fractions or kind == ValueKind.VECTOR:
            what = "a fraction" if has_fractions else "a vector"
            cause = f"has {what}, and a feature of three or more nodes takes only categories"
            raise _error(feature, cause, "give it to one node or two, or round it with floor")


def gives_text(feature: Named) -> bool:
    """Whether its last value can only be a category."""
    return _kinds(feature)[-1:] in ([], [ValueKind.TEXT])


def value_names(feature: Named) -> tuple[str, ...]:
    return feature.query.outputs[len(feature.query.objects) :]


def _kinds(feature: Named) -> list[ValueKind]:
    """The kind of each value. That of a function's results is known once it has been called."""
    query, names = feature.query, value_names(feature)
    arguments = query.syntax.parts[0].parts[1 + len(query.objects) :]
    return [
        ValueKind.TEXT if argument.written.startswith('"') else kind_in(query, name)
        for name, argument in zip(names, arguments, strict=True)
    ]


def _vectors(feature: Named, values: Ids, symbols: Symbols, kind: ValueKind) -> Floats:
    """A row for each value. It is NaN where the value is absent."""
    if kind != ValueKind.VECTOR:
        return symbols.to_numbers(values)[:, None]
    try:
        return to_vectors(symbols.decode(values))
    except ValueError as error:
        raise _error(feature, f"cannot be used: {error}") from None


def _error(feature: Named, cause: str, hint: str = "") -> RuleError:
    return RuleError(f"feature {feature.name} {cause}", feature.query.syntax.place, hint)
