"""Recall and rewriting with 100,000 observations, 10,000 of them corrections, and 1,000 rules.

The store is filled by import and learned from like any other. Each request goes through the LSP,
and the server's own log times the two steps. With the extra `local`, the embedded model's worker
embeds every example and each query, and that is timed apart. The floor is the same requests with
an empty memory.
"""

import asyncio
import json
import os
import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.rig import scripted_user
from tacit_ls.assistant.lessons.archive import import_lines, open_lessons
from tacit_ls.memory.exchange import to_line
from tacit_ls.memory.observation import Observation

OBSERVATIONS, CORRECTIONS, RULES, REQUESTS = 100_000, 10_000, 1_000, 300
TEMPLATE = """\
def task(items, user, config):
    total = 0
    for item in items:
        LINE
    return total
"""
chance = random.Random(0)
WORDS = ["".join(chance.choices("abcdefghiklmnoprstu", k=7)) for _ in range(3000)]


def words(count: int) -> list[str]:
    """A few are common and most are rare, as in real code."""
    return chance.choices(WORDS, [1 / rank for rank in range(1, len(WORDS) + 1)], k=count)


def written_and_wanted(rule: int) -> tuple[str, str]:
    line = "{} = {}_{}({}.{}, {})"
    result, *arguments = words(4)
    old, new = (
        line.format(result, each, WORDS[rule], *arguments) for each in ("legacy", "current")
    )
    return old, new


def observations() -> Iterator[Observation]:
    above, below = TEMPLATE.split("        LINE\n")
    for number in range(OBSERVATIONS // 4):
        is_corrected = number % 5 < 2
        old, new = written_and_wanted(number // 5 % RULES)
        old = old if is_corrected else new
        fields: dict[str, Any] = {"path": f"app/{WORDS[number % 200]}.py", "language": "python"}
        fields |= {"instruction": " ".join(words(5)), "before": above, "after": below}
        fields |= {"target": "        pass\n", "shown_text": f"        {old}\n"}
        fields["time"] = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=number)
        yield Observation(kind="suggested", suggestion=f"ignored {number}", **fields)
        for kind in ("suggested", "accepted", "corrected" if is_corrected else "survived"):
            yield Observation(
                kind=kind, suggestion=str(number), final_text=f"        {new}\n", **fields
            )


async def requests(user: Any, *, is_taught: bool) -> list[float]:
    seconds = []
    for number in range(REQUESTS):
        old, new = written_and_wanted(chance.randrange(RULES))
        started = time.perf_counter()
        got = await user.gets(old, f"app/new{number}.py", TEMPLATE, " ".join(words(5)))
        seconds.append(time.perf_counter() - started)
        assert got == (new if is_taught else old), got
    return seconds


def logged() -> Iterator[dict[str, Any]]:
    lines = Path(os.environ["TACIT_HOME"], "logs", "lsp.jsonl").read_text().splitlines()
    return map(json.loads, lines)


def p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20)[-1]


async def measure(*, embeds: bool) -> float:
    async with scripted_user(embeddings=embeds) as user:
        root = user.editor.root
        root.mkdir()
        floor = await requests(user, is_taught=False)
        import_lines(root, "\n".join(map(to_line, observations())).encode())
        started = time.perf_counter()
        lessons = open_lessons(root)
        rules = len(lessons.library.catch_up().rewrites)
        print(f"{rules} rules learned from nothing in {time.perf_counter() - started:.0f} s")
        await user.ask("a = 1")
        while embeds and sum(each.get("count", 0) for each in logged()) < CORRECTIONS:
            await asyncio.sleep(5)
        await user.ask("a = 1")
        skipped = len([*logged()])
        whole = await requests(user, is_taught=True)
        spent: dict[str, dict[str, float]] = defaultdict(dict)
        for each in [*logged()][skipped:]:
            if "milliseconds" in each:
                spent[each["trace"]][each["event"]] = each["milliseconds"]
    steps = [each["lessons.recall"] + each["lessons.rewriting"] for each in spent.values()]
    print(
        f"recall and rewriting: p95 {p95(steps):.1f} ms, median {statistics.median(steps):.1f} ms"
    )
    if embeds:
        embedding = [each["lessons.embedding"] for each in spent.values()]
        print(f"the query's embedding: p95 {p95(embedding):.1f} ms")
    ratio = p95(whole) / p95(floor)
    print(f"a whole request: p95 {p95(whole) * 1000:.0f} ms, {ratio:.2f} times the floor")
    return p95(steps)


if __name__ == "__main__":
    sys.exit(asyncio.run(measure(embeds="--no-embeddings" not in sys.argv)) >= 10)
