"""The choices that the name of a group's variant makes."""

from dataclasses import dataclass

from fieldgen.variants import Grammar, stem_and_width

_NARROWEST = {"naf": "wnaf2", "tnaf": "wtnaf2"}


@dataclass(frozen=True)
class GroupVariant:
    """An empty string or a zero width is a choice that is still open.

    `base` is tuned or tuned-var, and `table` is what is precomputed for the base point.
    """

    base: str = ""
    coordinates: str = ""
    method: str = ""
    width: int = 0
    table: str = ""
    table_width: int = 0
    options: frozenset[str] = frozenset()
    field_tokens: tuple[str, ...] = ()

    @property
    def constant_time(self) -> bool:
        regular = self.method in ("fixed-window", "ladder")
        return regular and not self.coordinates.startswith("affine") and self.base != "tuned-var"

    @property
    def names_an_algorithm(self) -> bool:
        return bool(self.coordinates or self.method or self.table or self.options)

    @property
    def field(self) -> str:
        """The name of the field's variant, once the method and the coordinates are chosen."""
        if self.field_tokens:
            return "+".join(self.field_tokens)
        return self.base or ("tuned" if self.constant_time else "tuned-var")


def parse(name: str, grammar: Grammar) -> GroupVariant:
    """Returns the choices of the name. Tokens that the grammar lacks are left to the field."""
    filled, others = grammar.split(name)
    if "" in others:
        grammar.parse("+".join([*filled.values(), ""]))
    method = filled.get("method", "")
    return GroupVariant(
        filled.get("base", ""),
        filled.get("coordinates", ""),
        *stem_and_width(_NARROWEST.get(method, method)),
        *stem_and_width(filled.get("table", "")),
        frozenset(filled).intersection(grammar.options),
        tuple(others),
    )
