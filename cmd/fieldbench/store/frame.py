"""Converts rows to a DataFrame and back. The columns and their types follow from `Row`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from fieldbench.errors import InputError
from fieldbench.store.row import REQUIRED, Row

if TYPE_CHECKING:
    from pandas import DataFrame

TEXT, INTEGER, REAL, SAMPLES = "string", "Int64", "float64", "object"
_DTYPE_OF: dict[object, str] = {
    str: TEXT,
    int: INTEGER,
    int | None: INTEGER,
    float | None: REAL,
    tuple[float, ...]: SAMPLES,
}
DTYPES = {field.name: _DTYPE_OF[field.type] for field in fields(Row)}
DEFAULTS = vars(
    Row(machine="", platform="", field="", op="", mode="", impl="", library="", status="")
)
DECIMALS = 4
_SMALL = 0.1  # A GPU's nanoseconds lie below this, and need more decimals.


def to_frame(rows: Sequence[Row]) -> "DataFrame":
    """Returns a frame of the rows.

    Missing text is "", a missing number NA, and `samples` a tuple.
    """
    return frame_of([vars(as_stored(row)) for row in rows])


def as_stored(row: Row) -> Row:
    """Returns the row as it would come back from a file."""
    tidied: dict[str, Any] = {name: _tidy(value) for name, value in vars(row).items()}
    return Row(**tidied)


def frame_of(records: Sequence[Mapping[str, Any]], extra: Iterable[str] = ()) -> "DataFrame":
    """Returns a frame of `Row`'s columns, with defaults for gaps, and then the `extra` ones."""
    import pandas as pd

    def column(name: str, dtype: str) -> "pd.Series[Any]":
        default = DEFAULTS.get(name, "")
        return pd.Series([record.get(name, default) for record in records], dtype=dtype)

    dtypes = DTYPES | dict.fromkeys(extra, TEXT)
    return pd.DataFrame({name: column(name, dtype) for name, dtype in dtypes.items()})


def to_rows(frame: "DataFrame") -> list[Row]:
    """Returns the frame's rows, without the columns that `Row` does not have."""
    known = frame[[name for name in DTYPES if name in frame.columns]]
    rows = []
    for record in known.astype(object).where(known.notna(), None).to_dict("records"):
        given = {str(name): value for name, value in record.items() if value is not None}
        rows.append(Row(**DEFAULTS | given))
    return rows


def savable(rows: object) -> "DataFrame":
    """Returns a user's frame with any named index as columns, if a saved run can be made of it."""
    import pandas as pd

    if not isinstance(rows, pd.DataFrame):
        raise InputError(
            f"the rows must be a DataFrame, not {type(rows).__name__}. Give them first."
        )
    named = [name for name in rows.index.names if name and name not in rows.columns]
    frame = rows.reset_index(named) if named else rows
    if missing := [name for name in REQUIRED if name not in frame.columns]:
        raise InputError(
            f"the rows lack the columns {', '.join(missing)}, so no command could read them. "
            "Save them before choosing columns, or use the frame's to_csv."
        )
    if frame.empty:
        raise InputError("there are no rows to save.")
    return frame


def _tidy(value: object) -> object:
    """Returns the value as a file will hold it, so that a saved run and a fresh one are equal."""
    if isinstance(value, tuple):
        return tuple(_tidy(float(sample)) for sample in value)
    if isinstance(value, float):
        decimals = DECIMALS if value >= _SMALL else 2 * DECIMALS
        return round(float(value), decimals) if math.isfinite(value) else None
    return value.strip() if isinstance(value, str) else value
