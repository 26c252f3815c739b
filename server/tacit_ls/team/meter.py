"""Counting what is used: for Prometheus at once, and for the database now and then."""

import asyncio
import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from tacit_ls.errors import TacitError
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.usage import Slot, Used, add_usage

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180)


class Meter:
    """No label holds anything that a caller wrote."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: dict[Slot, Used] = {}
        self._saving = asyncio.Lock()
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"tacit_{name}", meaning, labels, registry=registry)

        def histogram(name: str, meaning: str) -> Histogram:
            return Histogram(
                f"tacit_{name}", meaning, ["route"], registry=registry, buckets=_SECONDS
            )

        self.requests = counter("requests", "Requests answered.", "route", "status")
        self.seconds = histogram("request_seconds", "From a request to the end of its answer.")
        self.lessons = counter("lessons", "What happened to the team's lessons.", "event")
        self.running = Gauge("tacit_running_requests", "Requests under way.", registry=registry)
        self.upstreams = Gauge("tacit_upstream_up", "1 if it answers.", ["url"], registry=registry)
        self._tokens = counter("tokens", "Tokens read and written by models.", "kind")
        self._first_token = histogram("first_token_seconds", "From a request to its first token.")
        self._tool_calls = counter("tool_calls", "Tool calls that a model server parsed.")
        self._cached = counter("cached_answers", "Answers from the response cache.")

    def add(self, user: str, route: str, used: Used, tool_calls: int = 0) -> None:
        self._tokens.labels("prompt").inc(used.prompt_tokens)
        self._tokens.labels("completion").inc(used.completion_tokens)
        self._tool_calls.inc(tool_calls)
        self._cached.inc(used.cached)
        if used.streams:
            self._first_token.labels(f"/v1/{route}").observe(used.first_token_seconds)
        self._keep((int(time.time()) // 3600 * 3600, user, route), used)

    async def save(self) -> None:
        """While the database is down they wait here."""
        async with self._saving:
            saving, self._unsaved = self._unsaved, {}
            try:
                if saving:
                    await asyncio.to_thread(add_usage, self._database, saving)
            except TacitError:
                for slot, used in saving.items():
                    self._keep(slot, used)

    def _keep(self, slot: Slot, used: Used) -> None:
        self._unsaved[slot] = self._unsaved.get(slot, Used()) + used
