"""What a GPU's rows cost with their transfers, and from which batch size on it beats one core."""

from collections.abc import Mapping, Sequence

from fieldbench.report import digits, names
from fieldbench.report.layouts.cells import Cells
from fieldbench.report.quantities import TIME, fastest
from fieldbench.report.sheet import NAME, NOTHING, Block, Column, Sheet, SheetCell
from fieldbench.stats import Estimate
from fieldbench.store.row import PASSED, Row

_COLUMNS = (
    NAME,
    Column("resident", group="for each value"),
    Column("with transfers", group="for each value"),
    Column("a batch of one"),
    Column("beats a core from"),
)
_LEGEND = (
    "With transfers: operands go to the GPU and results come back, in the largest batch tried. "
    "Beats a core from: the least batch, a power of two, from which on that takes less time than "
    "the fastest row on one core of the same machine."
)


def break_even(transfer_ns: Sequence[float], core_ns: float) -> int | None:
    """Returns the least batch from which on every batch that was tried beats the core, if any."""
    lost = [power for power, ns in enumerate(transfer_ns) if ns >= core_ns * 2**power]
    first_won = max(lost, default=-1) + 1
    return 2**first_won if first_won < len(transfer_ns) else None


def transfers(places: Mapping[str, Sequence[Row]], cells: Cells) -> list[Sheet]:
    """Returns a table for each place whose rows were also timed with transfers."""
    every = [row for own in places.values() for row in own if row.status in PASSED]
    sheets = []
    for place, own in places.items():
        timed = [row for row in own if row.transfer_ns and row.status in PASSED]
        groups = names.grouped(timed, lambda row: (names.subject(row), row.op))
        blocks = [
            Block(
                f"{subject} {names.operation_label(op)}",
                [_line(row, every, cells) for row in sorted(rows, key=lambda row: row.ns or 0)],
            )
            for (subject, op), rows in groups.items()
        ]
        if blocks:
            cells.footnotes.explain(_LEGEND)
            sheets.append(Sheet(f"{place}, with transfers", _COLUMNS, blocks))
    return sheets


def _line(row: Row, every: Sequence[Row], cells: Cells) -> list[SheetCell]:
    def cell_of(other: Row) -> tuple[str, ...]:
        return other.machine, other.field, other.curve, other.op, other.mode

    on_a_core = (other for other in every if not other.on_gpu and cell_of(other) == cell_of(row))
    core, overtakes = fastest(on_a_core, TIME), NOTHING
    most = 2 ** (len(row.transfer_ns) - 1)
    if core and core.ns:
        batch = break_even(row.transfer_ns, core.ns)
        overtakes = SheetCell(f"{batch:,}" if batch else f"not up to {most:,}")
    largest = row.transfer_ns[-1] / most
    times = [_time(ns) if ns else NOTHING for ns in (row.ns, largest, row.transfer_ns[0])]
    return [cells.name([row]), *times, overtakes]


def _time(ns: float) -> SheetCell:
    unit = digits.time_unit([ns])
    value = ns / unit.ns
    return SheetCell(f"{digits.rounded(Estimate(value, value, value), 3)} {unit.name}")
