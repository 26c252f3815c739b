"""Who did what. An entry is written in the transaction of what it records, and holds only ids."""

import time
import uuid

import sqlalchemy as sql
from pydantic import BaseModel

from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.schema import audit, users


class AuditEntry(BaseModel):
    time: float
    user: str | None
    """A name. None for the command line, the server itself, and a user who was erased."""
    action: str
    subject: str


def record(connection: sql.Connection, user: str | None, action: str, subject: str) -> None:
    row = {"id": uuid.uuid4().hex, "time": time.time(), "user": user}
    connection.execute(audit.insert(), row | {"action": action, "subject": subject})


def entries(database: Database, most: int, before: float | None = None) -> list[AuditEntry]:
    """Newest first."""
    query = (
        sql.select(audit.c.time, users.c.name.label("user"), audit.c.action, audit.c.subject)
        .select_from(audit.outerjoin(users, users.c.id == audit.c.user))
        .where(sql.true() if before is None else audit.c.time < before)
        .order_by(audit.c.time.desc())
    )
    with database.transaction(writes=False) as connection:
        return [AuditEntry(**row) for row in connection.execute(query.limit(most)).mappings()]
