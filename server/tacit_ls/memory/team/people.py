"""Users and their keys. Of a key itself only the digest is here."""

import time
import uuid

import sqlalchemy as sql
from pydantic import BaseModel

from tacit_ls.memory.team import audit
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.schema import keys, users


class Key(BaseModel, frozen=True):
    id: str
    user: str
    """An id. `name` is that user's name."""
    name: str
    label: str
    tier: str
    scopes: tuple[str, ...]
    repositories: tuple[str, ...]
    created: float
    expires: float | None = None
    revoked: float | None = None
    parent: str | None = None


class People:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_key(self, key: Key, digest: str, by: str | None) -> Key:
        """Its user is found by name, or else made."""
        new = {"id": uuid.uuid4().hex, "name": key.name, "created": time.time()}
        with self._database.transaction(writes=True) as connection:
            connection.execute(self._database.insert(users).values(new).on_conflict_do_nothing())
            user = connection.scalar(sql.select(users.c.id).where(users.c.name == key.name))
            key = key.model_copy(update={"user": user})
            connection.execute(keys.insert(), key.model_dump(exclude={"name"}) | {"digest": digest})
            audit.record(connection, by, "key.created", key.id)
        return key

    def key_with(self, digest: str) -> Key | None:
        return next(iter(self._keys(keys.c.digest == digest)), None)

    def key(self, id: str) -> Key | None:
        return next(iter(self._keys(keys.c.id == id)), None)

    def keys(self, user: str | None = None) -> list[Key]:
        return self._keys(sql.true() if user is None else keys.c.user == user)

    def revoke(self, id: str, by: str | None) -> None:
        """And those made with it, or a thief would only have to make another."""
        with self._database.transaction(writes=True) as connection:
            ids = [id]
            while ids:
                live = keys.c.id.in_(ids) & keys.c.revoked.is_(None)
                revoking = (
                    keys.update().where(live).values(revoked=time.time()).returning(keys.c.id)
                )
                for each in connection.scalars(revoking).all():
                    audit.record(connection, by, "key.revoked", each)
                ids = [*connection.scalars(sql.select(keys.c.id).where(keys.c.parent.in_(ids)))]

    def _keys(self, condition: sql.ColumnElement[bool]) -> list[Key]:
        query = sql.select(keys, users.c.name).join(users, users.c.id == keys.c.user)
        with self._database.transaction(writes=False) as connection:
            rows = connection.execute(query.where(condition).order_by(keys.c.created)).mappings()
            return [Key(**row) for row in rows]
