"""Writes the rows as a JSON array of objects. A missing number is null, `samples` an array."""

import json

from pandas import DataFrame


def write(frame: DataFrame) -> str:
    # DataFrame.to_json would print 1234567.1 as 1234567.1000000001, and escape every slash.
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return json.dumps(records, indent=2, allow_nan=False) + "\n"
