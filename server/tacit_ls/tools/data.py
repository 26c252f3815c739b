"""Tools for tables, JSON, arithmetic and the time."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field

from tacit_ls.errors import TacitError
from tacit_ls.tools.calculating import calculated
from tacit_ls.tools.json_text import formatted, read_json
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tables import as_lines, read_table
from tacit_ls.tools.tool import Permission, tool


@tool("data", Permission.READ)
def read_csv(
    kit: Kit,
    path: str,
    start: Annotated[int, Field(ge=0)] = 1,
    rows: Annotated[int, Field(ge=0)] = 20,
) -> str:
    """Show a CSV file's columns, its row count and some rows."""
    name, start = kit.stage.name(path), max(start, 1)
    table = read_table(kit, name)
    count = len(table.rows)
    lines = as_lines(kit, table.columns, table.rows[start - 1 : start - 1 + rows])
    last = start + len(lines) - 2
    size = f"{name}: {count} rows, {len(table.columns)} columns."
    more = [f"Rows {start}-{last} are shown. For more, give start={last + 1}."]
    return "\n".join([size, *table.notes, *lines, *(more if start <= last < count else [])])


@tool("data", Permission.READ)
def query_json(kit: Kit, path: str, query: str = "@") -> str:
    """Query a JSON or JSON Lines file with JMESPath, such as items[?price > `5`].name."""
    from tacit_ls.tools.json_query import answer

    return answer(query, read_json(kit, kit.stage.name(path)), kit.room)


@tool("data", Permission.STAGE)
def format_json(kit: Kit, path: str, indent: Annotated[int, Field(ge=0, le=8)] = 2) -> str:
    """Indent a JSON file in place."""
    name = kit.stage.name(path)
    before = kit.stage.read(name)
    kit.stage.write(name, formatted(name, before, indent))
    return (
        f"{name} was formatted already." if kit.stage.peek(name) == before else f"Formatted {name}."
    )


@tool("data", Permission.READ)
def query_sql(kit: Kit, path: str, query: str) -> str:
    """Run a SELECT on a SQLite file, or on a CSV file as the table `data`."""
    from tacit_ls.tools.sql import answer

    return answer(kit, kit.stage.name(path), query)


@tool("data", Permission.READ)
def calculate(kit: Kit, expression: str) -> str:
    """Work out arithmetic, such as sqrt(2) * 10**3."""
    return calculated(expression)


@tool("data", Permission.READ)
def now(kit: Kit, timezone: str = "") -> str:
    """Tell the date and time, here or in a zone such as Asia/Tokyo."""
    try:
        zone = ZoneInfo(timezone) if timezone else None
    except (KeyError, ValueError, OSError):
        message = f"No time zone is called {timezone}. Give one such as Asia/Tokyo, or none."
        raise TacitError("bad_arguments", message) from None
    moment = datetime.now().astimezone(zone)
    return f"{moment.isoformat(timespec='seconds')} ({moment:%A}, {moment.tzname()})"
