"""Definitions worked out into figures: for each cell of a table, the rows that it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Any, NamedTuple

from msgspec.structs import asdict

from fieldbench.catalog import papers
from fieldbench.catalog.config import Catalog, ConfigItem
from fieldbench.catalog.names import look_up, unknown
from fieldbench.catalog.ops import op_named
from fieldbench.catalog.typeset import maths, with_latex
from fieldbench.errors import InputError

_COUNTED = ("instructions", "operations")  # units that are also the names of their metrics
_UNITS = {name: name for name in ("ns", "us", "ms", "s", "cycles", *_COUNTED)} | {"µs": "us"}


class Need(NamedTuple):
    """A need is one operation on one subject, in the implementations that a pattern names."""

    field: str
    curve: str
    metric: str
    platform: str
    op: str
    mode: str
    impl: str

    def names(self, impl: str) -> bool:
        """Returns whether the pattern takes in the implementation, whichever build it is."""
        name, pattern = impl.casefold(), self.impl.casefold()
        spellings = (name, name.partition("@")[0], name.partition("/")[0])
        return any(fnmatchcase(spelling, pattern) for spelling in spellings)

    def counted(self) -> "Need":
        """Returns the need for the instruction count of the same operation."""
        return self._replace(metric="instructions", mode="throughput")


Term = tuple[Need, ...]  # the fastest of these


@dataclass(frozen=True)
class Figure:
    """A figure is the sum of the terms of `top`, divided by that of `bottom` if it has any."""

    unit: str
    top: tuple[Term, ...] = ()
    bottom: tuple[Term, ...] = ()
    is_ratio: bool = False
    mhz: float | None = None
    absent: str = ""  # why the cell is empty
    published: str | None = None  # as printed; then nothing is measured
    parts: tuple["Figure", ...] = ()  # if there are any, the figure is their geometric mean

    def needs(self) -> Iterator[Need]:
        for figure in self.parts or (self,):
            yield from (need for term in figure.top + figure.bottom for need in term)


class Heading(NamedTuple):
    label: str
    group: str = ""
    size: int | None = None

    @property
    def name(self) -> str:
        return f"{self.group} {self.label}".strip()


@dataclass(frozen=True)
class Block:
    heading: str
    rows: tuple[Heading, ...]
    columns: tuple[Heading, ...]
    figures: tuple[tuple[Figure, ...], ...]
    published: bool
    rank: bool
    plot: str


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    source: str
    notes: tuple[str, ...]
    blocks: tuple[Block, ...]
    brief: bool

    def needs(self) -> Iterator[Need]:
        lines = (line for block in self.blocks for line in block.figures)
        return (need for line in lines for figure in line for need in figure.needs())


@dataclass(frozen=True)
class Case:
    label: str
    figure: Figure
    at_least: float | None
    at_most: float | None
    sides: tuple[str, str] | None  # the names of the dividend and the divisor

    def needs(self) -> Iterator[Need]:
        """Yields the figure's needs, and the counts that explain it if its sides have names."""
        yield from self.figure.needs()
        if self.sides:
            yield from (need.counted() for need in self.figure.needs())


@dataclass(frozen=True)
class Claim:
    name: str
    statement: str
    source: str
    published: str
    measure: str
    cases: tuple[Case, ...]

    def needs(self) -> Iterator[Need]:
        return (need for case in self.cases for need in case.needs())


def table(entry: ConfigItem[papers.Table], catalog: Catalog) -> Table:
    given, blocks = entry.value, []
    rows, columns = given.rows, given.columns
    with entry.blamed():
        if not (given.title or given.title_latex):
            raise InputError("lacks `title`.")
        if given.blocks and (given.plot or given.rank):
            raise InputError("in a table with blocks, plot and rank belong to a block. Move them.")
    only = papers.Block(plot=given.plot, rank=given.rank)
    for number, block in enumerate(given.blocks or (only,)):
        rows, columns = block.rows or rows, block.columns or columns
        with entry.blamed(f".blocks[{number}]" * bool(given.blocks)):
            blocks.append(_block(given, block, rows, columns, catalog))
    plots = [block.plot for block in blocks if block.plot]
    if len(set(plots)) < len(plots):
        raise InputError(f"{entry.path}: {entry.key}: two plots have one name. Rename one.")
    title = with_latex(given.title, given.title_latex)
    source = with_latex(given.source, given.source_latex)
    notes = (
        with_latex(*pair) for pair in zip_longest(given.notes, given.notes_latex, fillvalue="")
    )
    return Table(entry.name, title, source, tuple(notes), tuple(blocks), given.brief)


def claim(entry: ConfigItem[papers.Claim], catalog: Catalog) -> Claim:
    given, cases = entry.value, []
    for number, case in enumerate(given.cases or (papers.Case(),)):
        with entry.blamed(f".cases[{number}]" * bool(given.cases)):
            cases.append(_case(_merged(given, case), catalog))
    return Claim(
        entry.name, given.statement, given.source, given.published, given.measure, tuple(cases)
    )


def _case(keys: dict[str, Any], catalog: Catalog) -> Case:
    least, most = keys.get("at_least"), keys.get("at_most")
    if not (least or most) or (least and most and least > most):
        raise InputError("give at_least, at_most, or both with the smaller first.")
    figure = _mean(keys, catalog) if "sizes" in keys else _figure(keys, catalog)
    if figure.unit == "operations":
        raise InputError("a claim needs one number. Choose another unit.")
    if "sides" in keys and (not figure.is_ratio or figure.unit in _COUNTED):
        raise InputError("sides are those of a ratio of times. Give over, or leave out sides.")
    return Case(keys.get("label") or _default_label(keys), figure, least, most, keys.get("sides"))


def _mean(keys: dict[str, Any], catalog: Catalog) -> Figure:
    """Returns the figure that is the geometric mean of a ratio over several sizes."""
    if (
        "size" in keys
        or "over" not in keys
        or "{size}" not in keys.get("curve", keys.get("field", ""))
    ):
        raise InputError("sizes needs over, a field or curve with {size} in it, and no size.")
    parts = tuple(_figure(keys | {"size": size}, catalog) for size in keys["sizes"])
    return Figure(_unit(keys), is_ratio=True, parts=parts)


def _block(
    table: papers.Table,
    block: papers.Block,
    rows: Sequence[papers.Line],
    columns: Sequence[papers.Column],
    catalog: Catalog,
) -> Block:
    if not rows or not columns:
        raise InputError("a table needs rows and columns. Give at least one of each.")
    lefts, tops = tuple(map(_heading, rows)), tuple(map(_heading, columns))
    printed = block.published
    if printed is not None and [len(line) for line in printed] != [len(tops)] * len(lefts):
        raise InputError(
            f"published needs {len(lefts)} lists of {len(tops)} figures, one list for each row. "
            'Write "" where none was printed.'
        )
    figures = []
    for i, row in enumerate(rows):
        for name in row.cells.keys() - {top.name for top in tops}:
            raise unknown("column", name, [top.name for top in tops], f"See row {lefts[i].label}.")
        line = []
        for j, column in enumerate(columns):
            keys = _merged(table, block, column, row, row.cells.get(tops[j].name))
            try:
                line.append(_published(keys, printed[i][j]) if printed else _figure(keys, catalog))
            except InputError as error:
                raise InputError(f"row {lefts[i].name}, column {tops[j].name}: {error}") from None
        figures.append(tuple(line))
    heading = with_latex(block.heading, block.heading_latex)
    return Block(heading, lefts, tops, tuple(figures), bool(printed), block.rank, block.plot)


def _heading(part: papers.Line | papers.Column) -> Heading:
    keys = _merged(part)
    plain = part.label or _default_label(keys)
    latex = part.label_latex or ("" if part.label else maths(plain))
    group = with_latex(keys.get("group", ""), keys.get("group_latex", ""))
    return Heading(with_latex(plain, latex), group, part.size)


def _default_label(keys: dict[str, Any]) -> str:
    for key in ("curve", "field", "size", "op", "impl", "tokens", "platform"):
        if key in keys:
            text = ", ".join(keys[key]) if isinstance(keys[key], tuple) else str(keys[key])
            return _sized(text, keys) if "size" in keys else text
    return ""


def _merged(*parts: papers.Choice | None) -> dict[str, Any]:
    """Returns the parts as one. Later ones override earlier ones, except that tokens add up."""
    keys: dict[str, Any] = {}
    for part in filter(None, parts):
        keys = _overridden(keys, part, "+".join(filter(None, [keys.get("tokens"), part.tokens])))
    return keys


def _overridden(keys: dict[str, Any], part: papers.Choice, tokens: str) -> dict[str, Any]:
    if part.field and part.curve:
        raise InputError("give a field or a curve, not both.")
    replaced = ("field", "curve") if part.field or part.curve else ()
    kept = {key: value for key, value in keys.items() if key not in (*replaced, "tokens")}
    given = {key: value for key, value in asdict(part).items() if value is not None}
    return kept | given | ({"tokens": tokens} if tokens else {})


def _unit(keys: dict[str, Any]) -> str:
    return look_up("unit", keys.get("unit", "ns"), _UNITS, f"The units are {', '.join(_UNITS)}.")


def _published(keys: dict[str, Any], text: str) -> Figure:
    return Figure(_unit(keys), is_ratio="over" in keys, mhz=keys.get("mhz"), published=text)


def _figure(keys: dict[str, Any], catalog: Catalog) -> Figure:
    unit, over = _unit(keys), keys.get("over")
    if keys.get("absent"):
        return Figure(unit, is_ratio=bool(over), absent=keys["absent"])
    top = _terms(keys, catalog)
    if unit == "operations" and (over or len(top) > 1):
        raise InputError("operation counts cannot be added or divided. Name one operation.")
    if over is None:
        return Figure(unit, top, mhz=keys.get("mhz"))
    tokens = keys.get("tokens", "") if over.tokens is None else over.tokens
    return Figure(unit, top, _terms(_overridden(keys, over, tokens), catalog), is_ratio=True)


def _terms(keys: dict[str, Any], catalog: Catalog) -> tuple[Term, ...]:
    for key in ("impl", "op"):
        if not keys.get(key):
            raise InputError(f"no {key} is given. Add one to the table, the row or the column.")
    field, curve = _subject(keys, catalog)
    platform = catalog.platform(keys.get("platform", "native")).name
    metric = _unit(keys) if _unit(keys) in _COUNTED else "time"
    mode = keys.get("mode", "throughput")
    terms = []
    for op in map(op_named, keys["op"].split("+")):
        if op.on_curve != bool(curve):
            raise InputError(f"{op.name} needs a {'curve' if op.on_curve else 'field'}. Give one.")
        if mode not in op.modes or (mode == "latency" and metric != "time"):
            raise InputError(f"{op.name} has no {mode} in this unit. Leave out the mode.")
        if metric == "operations" and not curve:
            raise InputError("operations are counted on curves only. Choose another unit.")
        needs = (Need(field, curve, metric, platform, op.name, mode, i) for i in _impls(keys))
        terms.append(tuple(needs))
    return tuple(terms)


def _subject(keys: dict[str, Any], catalog: Catalog) -> tuple[str, str]:
    if "curve" in keys:
        curve = catalog.curve(_sized(keys["curve"], keys))
        return curve.field.name, curve.name
    if "field" in keys:
        return catalog.field(_sized(keys["field"], keys)).name, ""
    raise InputError("no field or curve is given. Add one to the table, the row or the column.")


def _sized(text: str, keys: dict[str, Any]) -> str:
    if "{size}" in text and "size" not in keys:
        raise InputError(f"{text} needs a size. Give one to the row or the column.")
    return text.replace("{size}", str(keys.get("size")))


def _impls(keys: dict[str, Any]) -> list[str]:
    given = [keys["impl"]] if isinstance(keys["impl"], str) else keys["impl"]
    patterns = [part.strip() for text in given for part in text.split(",")]
    if not all(patterns) or "all" in patterns:
        raise InputError('impl takes LIBRARY, LIBRARY/VARIANT or a glob; "*" is any.')
    tokens = keys.get("tokens")
    return [f"{p}{'+' if '/' in p else '/'}{tokens}" if tokens else p for p in patterns]


@dataclass(frozen=True)
class Agenda:
    """An agenda holds the tables and claims that were asked for."""

    tables: tuple[Table, ...]
    claims: tuple[Claim, ...]

    def needs(self) -> list[Need]:
        askers: list[Table | Claim] = [*self.tables, *self.claims]
        return list(dict.fromkeys(need for asker in askers for need in asker.needs()))


def agenda(catalog: Catalog, names: Sequence[str] = ()) -> Agenda:
    """Returns the tables of these IDs, of which `claims` is one. No ID stands for all."""
    defined = papers.Papers(catalog)
    others = [name for name in names if name.casefold() != papers.CLAIMS]
    tables = papers.chosen(defined.tables, others) if names else defined.tables.entries
    claims = defined.claims.entries if not names or len(others) < len(names) else []
    return Agenda(
        tuple(table(entry, catalog) for entry in tables),
        tuple(claim(entry, catalog) for entry in claims),
    )


def claims_agenda(catalog: Catalog, names: Sequence[str] = ()) -> Agenda:
    defined = papers.Papers(catalog).claims
    entries = papers.chosen(defined, names) if names else defined.entries
    return Agenda((), tuple(claim(entry, catalog) for entry in entries))
