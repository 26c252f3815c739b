"""Recall from 100,000 of a team's lessons on PostgreSQL, by words and then with meaning too.

It times `Recaller.recall`, which is all that a request's lessons cost it. Nine in ten lessons are
of one repository, and most questions are about that one. Vectors are made up, in clusters, and a
question's is looked up, so no embedding model's time is in this. The floor is one `SELECT` of one
row through the same pool and thread, taken in turn with the questions.
"""

import asyncio
import json
import os
import random
import statistics
import struct
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.memory.team import recall
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.meanings import Meanings
from tacit_ls.model.embeddings import Embedder
from tacit_ls.settings.schema import Settings
from tacit_ls.team.recalling import Recaller
from tests.support.servers import Postgres

LESSONS, QUESTIONS, DIMENSIONS, TOPICS = 100_000, 400, 384, 2000
chance, noise = random.Random(0), np.random.default_rng(0)
WORDS = ["".join(chance.choices("abcfhiklmnoprtu", k=7)) for _ in range(20_000)]
ODDS = [*accumulate(1 / rank for rank in range(1, len(WORDS) + 1))]
Row = tuple[str, str, str]


def words(count: int) -> list[str]:
    """A few are common and most are rare, as in real text."""
    return chance.choices(WORDS, cum_weights=ODDS, k=count)


class KnownVectors(Embedder):
    def __init__(self, vectors: dict[str, list[float]]) -> None:
        super().__init__(Settings(), Home.find())
        self._vectors = vectors

    async def model(self, listener: Listener) -> str:
        return "made up"

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return [self._vectors.get(each, [1.0] * DIMENSIONS) for each in texts]


def packed(vector: Any) -> bytes:
    return struct.pack(">hh", len(vector), 0) + bytes(vector.astype(">f4").tobytes())


def fill(database: Database, lessons: list[Row], vectors: Any) -> None:
    """The vectors' index is built after loading them, which is much quicker."""
    meanings = Meanings(database, "made up", DIMENSIONS)
    meanings.prepare()
    with database.transaction(writes=True) as connection:
        recall.add(database, connection, lessons)
        raw: Any = connection.connection.driver_connection
        asking = "SELECT indexdef FROM pg_indexes WHERE indexname = %s"
        [index] = raw.execute(asking, [f"{meanings.table}_near"]).fetchone()
        raw.execute(f"DROP INDEX {meanings.table}_near")
        with raw.cursor().copy(f"COPY {meanings.table} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["text", "text", "bytea"])
            for (id, repository, _), vector in zip(lessons, vectors, strict=True):
                copy.write_row([id, repository, packed(vector)])
        raw.execute("SET maintenance_work_mem = '1GB'; SET max_parallel_maintenance_workers = 0")
        raw.execute(index)
        raw.execute("ANALYZE")
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql("VACUUM")  # Or it would start by itself, in mid-measurement.


async def measure(
    database: Database, embedder: Embedder | None, questions: list[Row]
) -> dict[str, object]:
    recaller, found = Recaller(database, embedder), 0
    if embedding := recaller.catch_up():
        await embedding
    times: dict[str, list[float]] = {"recall": [], "floor": []}
    for repository, question, wanted in questions:
        started = time.perf_counter()
        found += wanted in await recaller.recall(repository, question)
        between = time.perf_counter()
        await asyncio.to_thread(database.check)
        times["recall"].append(between - started)
        times["floor"].append(time.perf_counter() - between)
    await recaller.close()
    cuts = {name: statistics.quantiles(each, n=20) for name, each in times.items()}
    return {
        f"{name}_ms": {"p50": round(each[9] * 1000, 1), "p95": round(each[18] * 1000, 1)}
        for name, each in cuts.items()
    } | {"found": found / len(questions)}


def make_up(count: int) -> tuple[list[Row], Any, list[Row], dict[str, list[float]]]:
    """Lessons and their vectors, and questions and theirs."""
    lessons = [
        (str(at), f"host/team/{at % 200 if at % 10 == 0 else 'main'}", " ".join(words(12)))
        for at in range(count)
    ]
    topics = noise.standard_normal((TOPICS, DIMENSIONS), np.float32)
    vectors = topics[noise.integers(TOPICS, size=count)]
    vectors += 0.7 * noise.standard_normal(vectors.shape, np.float32)
    questions, known = [], {}
    for at in chance.sample(range(count), QUESTIONS):
        _, repository, text = lessons[at]
        question = " ".join([*chance.sample(text.split(), 4), *words(16)])
        known[question] = (vectors[at] + 0.5 * noise.standard_normal(DIMENSIONS)).tolist()
        questions.append((repository, question, text))
    return lessons, vectors, questions, known


def main(count: int) -> None:
    lessons, vectors, questions, known = make_up(count)
    with tempfile.TemporaryDirectory() as folder:
        postgres = Postgres(Path(folder) / "data").start()
        try:
            with closing(Database(postgres.new_database(), Path(folder))) as database:
                fill(database, lessons, vectors)
                for name, embedder in (("words", None), ("words and meaning", KnownVectors(known))):
                    result = asyncio.run(measure(database, embedder, questions))
                    print(
                        json.dumps(
                            {"by": name, "lessons": count, "load": round(os.getloadavg()[0], 1)}
                            | result
                        ),
                        flush=True,
                    )
        finally:
            postgres.stop()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else LESSONS)
