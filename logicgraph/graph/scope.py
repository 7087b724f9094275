"""What a graph is: a sentence, or a whole document."""

from enum import StrEnum

from logicgraph.errors import Place, RuleError, did_you_mean


class Scope(StrEnum):
    """How far a match may reach."""

    SENTENCE = "sentence"
    DOCUMENT = "document"

    @classmethod
    def named(cls, name: str, place: Place | None = None) -> "Scope":
        if name not in (names := [scope.value for scope in cls]):
            cause = f"unknown scope {name}; the scopes are {' and '.join(names)}"
            raise RuleError(cause, place, did_you_mean(str(name), names))
        return cls(name)
