"""Tables and claims as configs define them. docs/tables.md describes each key."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from msgspec import Meta

from fieldbench import paths
from fieldbench.catalog.config import Catalog, ConfigItem, Section
from fieldbench.catalog.names import fold
from fieldbench.catalog.toml import Schema, read_toml
from fieldbench.catalog.typeset import require_whole
from fieldbench.errors import InputError

CLAIMS = "claims"  # the claims are a table too, under this ID
RUN = "run"  # DIR/run.csv holds the rows, so no table may have this ID

Positive = Annotated[float, Meta(gt=0, lt=1e12)]
Size = Annotated[int, Meta(gt=0)]
Words = Annotated[str, Meta(min_length=1)]
PlotName = Annotated[str, Meta(pattern=r"^[a-z0-9-]{0,40}\Z")]


class Choice(Schema, frozen=True, kw_only=True):
    """A choice holds some of what selects a figure. Each part of a table contributes one."""

    field: str | None = None
    curve: str | None = None
    size: Size | None = None
    platform: str | None = None
    impl: str | tuple[str, ...] | None = None
    tokens: str | None = None
    op: str | None = None
    mode: Literal["latency", "throughput"] | None = None


class Part(Choice, frozen=True, kw_only=True):
    over: Choice | None = None
    unit: str | None = None
    mhz: Positive | None = None
    absent: str | None = None


class Column(Part, frozen=True, kw_only=True):
    label: str = ""
    label_latex: str = ""
    group: str = ""
    group_latex: str = ""


class Line(Part, frozen=True, kw_only=True):
    label: str = ""
    label_latex: str = ""
    cells: dict[str, Part] = {}  # exceptions, by column


class Block(Part, frozen=True, kw_only=True):
    heading: str = ""
    heading_latex: str = ""
    rows: tuple[Line, ...] = ()
    columns: tuple[Column, ...] = ()
    published: tuple[tuple[str, ...], ...] | None = None
    rank: bool = False
    plot: PlotName = ""


class Table(Part, frozen=True, kw_only=True):
    title: str = ""
    title_latex: str = ""
    source: str = ""
    source_latex: str = ""
    brief: bool = False  # one number a cell, without cycles or intervals
    notes: tuple[str, ...] = ()
    notes_latex: tuple[str, ...] = ()
    rank: bool = False  # This and `plot` are a block's keys, for a table without blocks.
    plot: PlotName = ""
    rows: tuple[Line, ...] = ()
    columns: tuple[Column, ...] = ()
    blocks: tuple[Block, ...] = ()


class Case(Part, frozen=True, kw_only=True):
    label: str = ""
    at_least: Positive | None = None
    at_most: Positive | None = None
    sizes: Annotated[tuple[Size, ...], Meta(min_length=2, max_length=64)] | None = None
    sides: tuple[Words, Words] | None = None  # what the dividend and the divisor are called


class Claim(Case, frozen=True, kw_only=True):
    statement: str
    source: str
    published: str
    measure: str  # what our figure is, in words
    cases: tuple[Case, ...] = ()


class Papers:
    """Holds the bundled definitions and the user's own, which are read only when asked for."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.tables = Section("table", Table)
        self.claims = Section("claim", Claim)
        bundled: list[tuple[Any, ...]] = []
        for path in sorted((paths.CONFIGS / "papers").glob("*.toml")):
            file = read_toml(path)
            bundled.append((path, file.get("tables", {}), file.get("claims", {})))
        for path, tables, claims in [*bundled, *catalog.papers]:
            _require_whole_latex(tables, f"{path}: tables")
            self.tables.add(_on_one_line(tables), path)
            self.claims.add(_on_one_line(claims), path)
        for entry in self.tables.entries:
            if fold(entry.name) in (CLAIMS, RUN):
                raise InputError(f"{entry.path}: {entry.key}: the name is taken. Choose another.")


def _require_whole_latex(value: Any, where: str, is_latex: bool = False) -> None:
    if isinstance(value, dict):
        for key, inner in value.items():
            _require_whole_latex(inner, f"{where}.{key}", key.endswith("_latex"))
    elif isinstance(value, list):
        for number, inner in enumerate(value):
            _require_whole_latex(inner, f"{where}[{number}]", is_latex)
    elif is_latex and isinstance(value, str):
        try:
            require_whole(value)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None


def _on_one_line(value: Any) -> Any:
    """Returns the value without line breaks and no-break spaces, which would upset a table."""
    if isinstance(value, dict):
        return {key: _on_one_line(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_on_one_line, value))
    return " ".join(value.split()) if isinstance(value, str) else value


def chosen(section: Section[Any], names: Iterable[str]) -> list[ConfigItem[Any]]:
    """Returns the entries of these names, each once."""
    return list({entry.name: entry for entry in map(section.get, names)}.values())
