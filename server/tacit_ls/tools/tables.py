"""Reading a CSV file however it was saved, and showing rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from tacit_ls.errors import TacitError
from tacit_ls.privacy.secrets import find_secrets
from tacit_ls.text.tokens import count_tokens
from tacit_ls.tools.kit import Kit

HIDDEN = "(secret)"
SAMPLE_ROWS = 200
_MOST_COLUMNS = 2000
_LONGEST_CELL = 300
# The first wins a tie. A comma comes last, since it is the likeliest to stand inside values.
_SEPARATORS = "\t;|,"
_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum):?")
_DECLARED = re.compile(r'(?i)"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])')


@dataclass(frozen=True)
class Table:
    columns: list[str]
    """Each has a name of its own."""
    rows: list[list[str]]
    """One may be shorter than the columns."""
    notes: list[str]
    """What was odd, and how it was read."""


def read_table(kit: Kit, name: str) -> Table:
    """With its secrets masked."""
    text = kit.shown(name, kit.stage.peek(name)).removeprefix("\ufeff")
    declared = _DECLARED.match(text)
    text = text[declared.end() :] if declared else text
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda each: _fit(text, each))
    rows, notes = _all_rows(name, text, separator)
    if not rows:
        raise TacitError("bad_csv", f"{name} is empty, so there are no rows to read.")
    if titles := _titles(rows):
        notes.append(f"The lines above the header are left out, from {rows[0][0][:60]!r} on.")
    header, *rows = rows[titles:]
    width = max(map(_filled_width, [header, *rows]))
    if width > _MOST_COLUMNS:
        raise TacitError("bad_csv", f"{name} has over {_MOST_COLUMNS} columns. Read it as text.")
    fewest, most = _filled_width(header), len(header)
    odd = [n for n, row in enumerate(rows, 1) if len(row) < fewest or _filled_width(row) > most]
    if odd:
        notes.append(
            f"{len(odd)} rows have more or fewer cells than the header, first row {odd[0]}."
        )
    if rows and _TOTAL.fullmatch(rows[-1][0].strip()):
        notes.append(f"The last row, {rows[-1][0]!r}, may be the sum of the others.")
    table = Table(_names(header, width), [row[:width] for row in rows], notes)
    _hide_secret_columns(table)
    return table


def may_hold_secrets(column: str) -> bool:
    """Whether its name alone would make a random value a secret."""
    return holds_secrets(column, ["aB3dE6gH9jK2mN5pQ8sT"])


def holds_secrets(column: str, values: Iterable[object]) -> bool:
    """A cell stands far from its column's name, which is all that marks it as a password."""
    name = re.sub(r"\W+", "_", column)
    pairs = (f'{name} = "{str(each)[:200]}"' for each in values if each)
    # Where a value is a secret whatever it is called, masking finds it without help.
    return any(find_secrets(each) and not find_secrets(each[len(name) :]) for each in pairs)


def as_lines(kit: Kit, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """The header and as many rows as there is room for, which is at least one."""
    lines = [_line(kit, columns)]
    room = kit.room * 0.9 - 60 - count_tokens(lines[0])
    for row in rows:
        line = _line(kit, row)
        room -= count_tokens(line) + 1
        if room < 0 and len(lines) > 1:
            break
        lines.append(line)
    return lines


def _line(kit: Kit, row: Sequence[object]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, bytes):
            return f"({len(value)} bytes)"
        if isinstance(value, str) and len(value) > _LONGEST_CELL and len(row) > 1:
            return f"{kit.mask.hide(value)[:_LONGEST_CELL]}... ({len(value)} characters)"
        # Before its quotes are doubled, after which a secret in it would not be found.
        if isinstance(value, str) and '"' in value:
            return kit.mask.hide(value)
        return "NULL" if value is None else value

    line = io.StringIO()
    csv.writer(line).writerow(map(cell, row))
    return line.getvalue().removesuffix("\r\n")


def _rows(text: str, separator: str, *, has_quotes: bool = True) -> Iterator[list[str]]:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE,
        skipinitialspace=separator != " ",
        strict=True,
    )
    return (row for row in reader if "".join(row).strip())


def _all_rows(name: str, text: str, separator: str) -> tuple[list[list[str]], list[str]]:
    with suppress(csv.Error):
        return [*_rows(text, separator)], []
    with suppress(csv.Error):
        note = "Its quotes do not pair up, so they are read as plain text. Check the cells."
        return [*_rows(text, separator, has_quotes=False)], [note]
    raise TacitError("bad_csv", f"{name} has a cell too long for a table. Read it as text.")


def _fit(text: str, separator: str) -> float:
    """How well it splits the rows. `csv.Sniffer` fails on ragged ones and on decimal commas."""
    widths = [1]
    for has_quotes in (True, False):
        with suppress(csv.Error):
            rows = _rows(text[:500_000], separator, has_quotes=has_quotes)
            widths = [len(row) for row in islice(rows, SAMPLE_ROWS)] or [1]
            break
    split = [each for each in widths if each > 1]
    if len(split) * 2 <= len(widths) and widths[0] == 1:
        return -len(split)  # With one column, the best separator is one that splits nothing.
    share_alike = max(Counter(split).values()) / len(widths)
    return share_alike + 0.5 if has_quotes else share_alike


def _titles(rows: list[list[str]]) -> int:
    """How many lines of one cell stand above a header of several."""
    return next((n for n, row in enumerate(rows[:10]) if _filled_width(row) > 1), 0)


def _filled_width(row: list[str]) -> int:
    width = len(row)
    while width and not row[width - 1].strip():
        width -= 1
    return width


def _names(header: list[str], width: int) -> list[str]:
    names: dict[str, str] = {}
    for number, given in enumerate((header + [""] * width)[:width], 1):
        name = given.strip() or f"column_{number}"
        while name.lower() in names:
            name += f"_{number}"
        names[name.lower()] = name
    return [*names.values()]


def _hide_secret_columns(table: Table) -> None:
    for at, column in enumerate(table.columns):
        if may_hold_secrets(column):
            filled = [row for row in table.rows if at < len(row) and row[at]]
            if holds_secrets(column, (row[at] for row in filled[:SAMPLE_ROWS])):
                for row in filled:
                    row[at] = HIDDEN
