"""Checks that two programs gave the same answer."""

import csv
import io
import math
from decimal import Decimal

from setting import Failure

EXACT_COLUMNS = {"calls", "total_ns", "min_ns", "max_ns", "value"}
RELATIVE_TOLERANCE = 1e-9


def read_answer(text: str) -> dict[str, dict[str, str]]:
    """Gives the rows by their first cell, since programs may order ties differently."""
    records = list(csv.reader(io.StringIO(text)))
    rows = {record[0]: dict(zip(records[0][1:], record[1:])) for record in records[1:]}
    if not rows or len(rows) != len(records) - 1:
        raise Failure(f"an answer is empty or repeats a row:\n{text[:500]}")
    return rows


def cells_agree(column: str, ours: str, theirs: str) -> bool:
    if theirs in ("", "NULL") or ours == "":
        return theirs in ("", "NULL") and ours == ""
    if column in EXACT_COLUMNS:
        return Decimal(ours) == Decimal(theirs)
    return math.isclose(float(ours), float(theirs), rel_tol=RELATIVE_TOLERANCE)


def check_agreement(our_text: str, their_text: str, subject: str) -> None:
    """Our answer may have further columns."""
    ours = read_answer(our_text)
    theirs = read_answer(their_text)
    if strays := ours.keys() ^ theirs.keys():
        raise Failure(f"{subject}: only one answer has the row {min(strays)}")
    for key, row in theirs.items():
        for column, their_cell in row.items():
            our_cell = ours[key].get(column)
            if our_cell is None or not cells_agree(column, our_cell, their_cell):
                raise Failure(f"{subject}: {column} of {key} is '{our_cell}' here and '{their_cell}' there")
