"""Reads the choices that the name of a group's variant makes."""

from dataclasses import dataclass

from fieldgen.variants import BINARY, PRIME, Grammar, stem_and_width

_NARROWEST = {"naf": "wnaf2", "tnaf": "wtnaf2"}
_FIELD_BASES = {*PRIME.slots["base"], *BINARY.slots["base"]}


@dataclass(frozen=True)
class GroupVariant:
    """An empty string or a zero width is a choice that is still open.

    `base` is tuned or tuned-var, and `table` is what is precomputed for the base point. A τ-adic
    window would share its digits among `lanes`, which follows from the field and has no token.
    """

    base: str = ""
    coordinates: str = ""
    method: str = ""
    width: int = 0
    table: str = ""
    table_width: int = 0
    options: frozenset[str] = frozenset()
    field_tokens: tuple[str, ...] = ()
    lanes: int = 0

    @property
    def constant_time(self) -> bool:
        regular = self.method in ("fixed-window", "tau-window", "ladder")
        return regular and not self.coordinates.startswith("affine") and self.base != "tuned-var"

    @property
    def names_an_algorithm(self) -> bool:
        return bool(self.coordinates or self.method or self.table or self.options)

    @property
    def field(self) -> str:
        """Returns the name of the field's variant, once method and coordinates are chosen.

        Its tokens add to the base that the field would have without them, unless one is a base.
        """
        base = self.base or ("tuned" if self.constant_time else "tuned-var")
        names_base = _FIELD_BASES.intersection(self.field_tokens)
        return "+".join(self.field_tokens if names_base else (base, *self.field_tokens))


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
