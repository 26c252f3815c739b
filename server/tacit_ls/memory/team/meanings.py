"""Embeddings of the active lessons: in pgvector, or on SQLite compared here.

Each model has a table of its own, made on first use, since only then is a vector's size known.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence

import sqlalchemy as sql
from pydantic_core import to_json

from tacit_ls.logs import log
from tacit_ls.memory.team.database import Database

PREFIX = "meanings_"

_LEAST_SIMILARITY = 0.3
_MOST_COMPARED = 5000
_MOST_INDEXED_DIMENSIONS = 2000
_LOCK = 0x7AC18


class Meanings:
    def __init__(self, database: Database, model: str, size: int) -> None:
        self._database, self.size = database, size
        self.table = PREFIX + hashlib.sha256(f"{model} {size}".encode()).hexdigest()[:16]
        self._can_scan_on = False

    def prepare(self) -> bool:
        """False if PostgreSQL has no pgvector that we may use."""
        with self._database.transaction(writes=True) as connection:
            if self._database.is_postgres and not self._has_pgvector(connection):
                return False
            kind, cascade = "BLOB", ""
            if self._database.is_postgres:
                kind = f"vector({self.size})"
                cascade = "REFERENCES recall (lesson) ON DELETE CASCADE"
            connection.exec_driver_sql(
                f"CREATE TABLE IF NOT EXISTS {self.table} (lesson TEXT PRIMARY KEY {cascade},"
                f" repository TEXT NOT NULL, embedding {kind} NOT NULL)"
            )
            indexes = {"repository": "(repository)"}
            if self._database.is_postgres and self.size <= _MOST_INDEXED_DIMENSIONS:
                indexes["near"] = (
                    "USING hnsw (embedding vector_cosine_ops) WITH (m = 12, ef_construction = 32)"
                )
            for name, index in indexes.items():
                connection.exec_driver_sql(
                    f"CREATE INDEX IF NOT EXISTS {self.table}_{name} ON {self.table} {index}"
                )
        return True

    def lacking(self, most: int) -> dict[str, str]:
        """The ids and texts of lessons that have no embedding yet."""
        query = sql.text(
            f"SELECT lesson, text FROM recall WHERE NOT EXISTS"
            f" (SELECT 1 FROM {self.table} AS known WHERE known.lesson = recall.lesson) LIMIT :most"
        )
        with self._database.transaction(writes=False) as connection:
            return dict(connection.execute(query, {"most": most}).all())

    def keep(self, vectors: Mapping[str, Sequence[float]]) -> None:
        """A lesson may have been retired meanwhile."""
        from tacit_ls.memory.vectors import packed

        is_postgres = self._database.is_postgres
        value, lock = (
            ("CAST(:vector AS vector)", "FOR KEY SHARE") if is_postgres else (":vector", "")
        )
        adding = sql.text(
            f"INSERT INTO {self.table} SELECT lesson, repository, {value} FROM recall"
            f" WHERE lesson = :id {lock} ON CONFLICT DO NOTHING"
        )
        pack = json.dumps if is_postgres else packed
        with self._database.transaction(writes=True) as connection:
            rows = [{"id": id, "vector": pack(each)} for id, each in sorted(vectors.items())]
            connection.execute(adding, rows)

    def nearest(self, repository: str, vector: Sequence[float], most: int) -> list[str]:
        """Their texts, nearest first."""
        search = self._in_pgvector if self._database.is_postgres else self._compared_here
        # A prepared statement's one plan cannot suit both a large repository and a small one.
        setup = "SET plan_cache_mode = force_custom_plan; SET jit = off"
        if self._can_scan_on:  # Or the nearest could all be other repositories'.
            setup += "; SET hnsw.iterative_scan = relaxed_order"
        found = self._database.look_up(lambda each: search(each, repository, vector, most), setup)
        near = [(cosine, text) for text, cosine in found if _LEAST_SIMILARITY < cosine <= 1.01]
        return [text for _, text in sorted(near, reverse=True)[:most]]

    def _in_pgvector(
        self, connection: sql.Connection, repository: str, vector: Sequence[float], most: int
    ) -> Sequence[tuple[str, float]]:
        query = (
            "SELECT text, 1 - distance FROM recall JOIN (SELECT lesson,"
            f" embedding <=> CAST(%s AS vector) AS distance FROM {self.table}"
            " WHERE repository = %s ORDER BY distance LIMIT %s) AS near USING (lesson)"
        )
        return connection.exec_driver_sql(query, (to_json(vector).decode(), repository, most)).all()

    def _compared_here(
        self, connection: sql.Connection, repository: str, vector: Sequence[float], _: int
    ) -> Sequence[tuple[str, float]]:
        import numpy as np

        from tacit_ls.memory.vectors import packed

        query = sql.text(
            f"SELECT text, embedding FROM recall JOIN {self.table} USING (lesson)"
            " WHERE recall.repository = :repository ORDER BY number DESC LIMIT :most"
        )
        rows = connection.execute(query, {"repository": repository, "most": _MOST_COMPARED}).all()
        matrix = np.frombuffer(b"".join(each for _, each in rows), np.float32)
        asked = np.frombuffer(packed(vector), np.float32)
        cosines = np.einsum("ij,j->i", matrix.reshape(-1, self.size), asked).tolist()
        return [(text, cosine) for (text, _), cosine in zip(rows, cosines, strict=True)]

    def _has_pgvector(self, connection: sql.Connection) -> bool:
        connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_LOCK)))
        try:
            with connection.begin_nested():
                connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector")
        except sql.exc.DBAPIError:
            advice = "Install pgvector, and as a superuser run: CREATE EXTENSION vector"
            log("lessons.no_pgvector", effect="Lessons are recalled by words only.", advice=advice)
            return False
        asking = "SELECT extversion FROM pg_extension WHERE extname = 'vector'"
        version = str(connection.exec_driver_sql(asking).scalar())
        self._can_scan_on = [*map(int, version.split(".")[:2])] >= [0, 8]
        return True


def drop_strays(connection: sql.Connection) -> None:
    """Those of lessons that are no longer active, which PostgreSQL does by itself."""
    if connection.dialect.name == "sqlite":
        for name in sql.inspect(connection).get_table_names():
            if name.startswith(PREFIX):
                gone = "lesson NOT IN (SELECT lesson FROM recall)"
                connection.exec_driver_sql(f"DELETE FROM {name} WHERE {gone}")
