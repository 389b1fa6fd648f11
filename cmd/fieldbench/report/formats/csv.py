"""Writes the rows as CSV, which is the result file that `fieldbench.load` reads."""

from pandas import DataFrame

from fieldbench.store.cells import protect


def write(frame: DataFrame) -> str:
    cells = frame.astype(object).where(frame.notna(), "").map(_spell)
    cells.columns = cells.columns.map(_spell)
    return cells.to_csv(index=False, lineterminator="\n")


def _spell(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_spell, value))
    if isinstance(value, str):
        return protect(value)
    return str(value).removesuffix(".0")
