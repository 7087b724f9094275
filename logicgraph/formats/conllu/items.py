"""The items of a cell of FEATS, DEPS or MISC."""

from collections.abc import Iterable

from logicgraph.formats.conllu.fields import NOTHING


def edited(cell: str, values: Iterable[tuple[str, str | None]], field: str) -> str:
    """The cell with items set or removed, and the others as and where they are.

    An item of FEATS without `=` may mean something by its place, so nothing shifts it.

    >>> edited("Case=Nom|Person=3", [("Number", "Sing"), ("Case", None)], "FEATS")
    'Number=Sing|Person=3'
    >>> edited("m|sg|nom", [("Animacy", "Hum"), ("m", None), ("sg", None), ("f", "")], "FEATS")
    'f|_|nom|Animacy=Hum'
    """
    items = [] if cell.strip(" ") == NOTHING else cell.strip(" ").split("|")
    bare = [place for place, item in enumerate(items) if "=" not in item and field == "FEATS"]
    fixed = bare[-1] + 1 if bare else 0
    keys, vacant, new = [item.partition("=")[0] for item in items], set[int](), []
    for name, value in values:
        if value is None:
            if name in keys:
                vacant |= {place for place, key in enumerate(keys) if key == name}
        elif name not in keys:
            new.append(f"{name}={value}" if value else name)
        elif items[keys.index(name)].partition("=")[2] != value:
            items[keys.index(name)] = f"{name}={value}" if value else name
    placed = [None if place in vacant else item for place, item in enumerate(items[:fixed])]
    free = [item for place, item in enumerate(items) if place >= fixed and place not in vacant]
    for item in new:
        if "=" not in item and None in placed:
            placed[placed.index(None)] = item
        else:
            later = (n for n, old in enumerate(free) if field == "FEATS" and _key(old) > _key(item))
            free.insert(next(later, len(free)), item)
    while placed and placed[-1] is None:
        placed.pop()
    return "|".join([NOTHING if item is None else item for item in placed] + free) or NOTHING


def _key(item: str) -> str:
    return item.partition("=")[0].lower()


def _head_and_label(item: str) -> tuple[list[tuple[int, str]], str]:
    head, _, label = item.partition(":")
    return [(len(number), number) for number in head.split(".")], label


def names_in(cell: str) -> list[str]:
    items = (item for item in cell.strip(" ").split("|") if item != NOTHING)
    return [name for item in items if (name := item.partition("=")[0])]


def value_in(cell: str, name: str) -> str | None:
    """The value of the first item of that name.

    >>> value_in("Gloss=to|Typo", "Gloss"), value_in("Gloss=to|Typo", "Typo"), value_in("_", "Typo")
    ('to', '', None)
    """
    items = (item.partition("=") for item in cell.strip(" ").split("|"))
    return next((value for key, _, value in items if key == name), None)


def is_settled(cell: str, field: str) -> bool:
    """Whether the cell would be written as it is from its facts alone, in whatever order."""
    if field == "DEPS":
        return cell.split("|") == sorted(set(cell.split("|")), key=_head_and_label)
    values = {name: value for name, _, value in (i.partition("=") for i in cell.split("|"))}
    values = {name: values[name] for name in names_in(cell) if name in values}
    return all(
        edited(NOTHING, v, field) == cell for v in (values.items(), reversed(values.items()))
    )
