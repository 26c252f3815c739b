"""A repository's place in its team: sharing lessons, and keeping a copy of the team's."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tacit_ls.assistant.lessons.decisions import Decisions
from tacit_ls.assistant.lessons.uploading import Uploader
from tacit_ls.background import Background
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.library import Library
from tacit_ls.learning.stripping import stripped
from tacit_ls.learning.team_copy import TeamCopy, remote_of
from tacit_ls.logs import log
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.model.team import TeamServer, team_url
from tacit_ls.privacy.mask import Mask
from tacit_ls.privacy.personal import strip
from tacit_ls.settings.schema import Settings
from tacit_ls.workspace.workspace import Workspace

_FRESH_SECONDS = 10
# A request waits this long for the team's news, or the second while there is no copy at all.
_MOMENT_SECONDS, _FIRST_SECONDS = 0.25, 1
_CLOSING_SECONDS = 2
_LATEST_OUTCOMES = 20
_PASSING = ("team_unreachable", "database_down", "draining", "no_upstream")


@dataclass(frozen=True)
class Shared:
    id: str
    state: str
    votes: int
    conflicts: list[str]
    text: str
    """As the team has it, once stripped."""


class Membership:
    def __init__(self, home: Home, store: Store, workspace: Workspace, library: Library) -> None:
        self._home, self._workspace, self._library = home, workspace, library
        self._store, self._uploader = store, Uploader(store, workspace)
        self._looked_at: object = None
        self.notice: Callable[[str], None] = lambda _: None
        self.changed: Callable[[], object] = lambda: None
        self._tasks = Background("team.failed")
        self._servers: list[tuple[Settings, TeamServer]] = []
        self._settings: Settings | None = None
        self._remote: str | None = None
        self._fetching: asyncio.Task[None] | None = None
        self._uploading: asyncio.Task[None] | None = None
        self._asked_at, self._is_answering = float("-inf"), True

    async def sync(self, settings: Settings, *, is_asked_for: bool = False) -> None:
        """Never fails, and takes a moment at most: the rest goes on in the background."""
        url = team_url(settings)
        if not settings.is_in_a_team or url is None:
            self._library.team = self._settings = None
            return
        if settings != self._settings or self._remote is None:
            self._remote = await asyncio.to_thread(remote_of, self._workspace.repository)
            self._settings, self._asked_at = settings, float("-inf")
        if (remote := self._remote) is None:
            return
        copy = self._library.team = TeamCopy.of(self._home, remote, url)
        is_due = is_asked_for or time.monotonic() > self._asked_at + _FRESH_SECONDS
        if is_due and (self._fetching is None or self._fetching.done()):
            self._asked_at = time.monotonic()
            self._fetching = self._tasks.start(self._fetch(settings, copy, remote))
        if self._looked_at != (stamp := self._store.stamp()) and stamp:
            self._looked_at = stamp
            with suppress(TacitError):  # Learning says what is wrong with the store.
                await asyncio.to_thread(self._start_judging, copy)
        if self._fetching and self._is_answering:
            seconds = _MOMENT_SECONDS if copy.exists() and not is_asked_for else _FIRST_SECONDS
            if left := max(0, self._asked_at + seconds - time.monotonic()):
                await asyncio.wait([self._fetching], timeout=left)

    async def share(
        self,
        settings: Settings,
        id: str,
        replaces: str | None = None,
        contradicts: Sequence[str] = (),
    ) -> Shared:
        """It needs no setting, since the user asked. Nothing is kept to be sent later."""
        body = await asyncio.to_thread(self._share_of, id, Mask(settings.secrets))
        try:
            server = await self._server(settings)
            body |= {"replaces": replaces, "contradicts": [*contradicts]}
            made = await server.ask("POST", "lessons", body)
        except TacitError as error:
            raise TacitError(error.code, f"Lesson {id} was not shared. {error.message}") from error
        against = [each["id"] for each in made["conflicts"]]
        return Shared(made["id"], made["state"], len(made["votes"]), against, made["text"])

    async def send_what_waits(self, settings: Settings) -> None:
        """Observations to upload, and those to delete there."""
        remote = await asyncio.to_thread(remote_of, self._workspace.repository)
        if remote and (url := team_url(settings)):
            copy = TeamCopy.of(self._home, remote, url)
            if copy.cursor() is not None or settings.team_observations:
                try:
                    server = await self._server(settings)
                    await self._uploader.catch_up(server, copy, remote, settings)
                except (TacitError, OSError) as error:
                    self._failed(error)

    def owes_deletions(self) -> bool:
        """Whether a team server still has Observations that were forgotten here. This blocks."""
        remote = remote_of(self._workspace.repository)
        copies = TeamCopy.every(self._home, remote) if remote else []
        return any(any(each.to_forget()) for each in copies)

    def send_soon(self, settings: Settings) -> None:
        if self._uploading is None or self._uploading.done():
            self._uploading = self._tasks.start(self.send_what_waits(settings))

    async def close(self) -> None:
        """What is not sent in time is sent by the next process."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_CLOSING_SECONDS):
                await self._tasks.finish(_CLOSING_SECONDS)
                if self._settings and self._is_answering:
                    await self.send_what_waits(self._settings)
        if running := [
            each for each in (self._fetching, self._uploading) if each and each.cancel()
        ]:
            await asyncio.wait(running)
        self._settings = self._fetching = self._uploading = None
        while self._servers:
            await self._servers.pop()[1].close()

    async def _fetch(self, settings: Settings, copy: TeamCopy, remote: str) -> None:
        try:
            server = await self._server(settings)
            version, _ = await asyncio.to_thread(copy.read)
            match await server.ask("GET", "lessons/active", repository=remote, version=version):
                case {"version": str(new), "lessons": list(lessons)}:
                    await asyncio.to_thread(copy.keep, new, lessons)
                    self.changed()
        except (TacitError, OSError) as error:
            if isinstance(error, TacitError) and error.code == "forbidden":
                copy.drop()
            self._is_answering = False
            self._failed(error)
        else:
            self._is_answering = True
            self.send_soon(settings)

    def _start_judging(self, copy: TeamCopy) -> None:
        """Only a rule that is in the store is judged, so a team's goes there once it has acted.

        It goes as an offer of the repository's, which acts only while the team has it.
        """
        judged = {each.id for each in self._library.book.learned}
        rules = {each.id: each for each in copy.read()[1] if not each.note}
        if not rules.keys() - judged:
            return
        keys = self._workspace.repository.checkout().keys
        outcomes = self._store.latest(keys, ("corrected", "survived"), _LATEST_OUTCOMES)
        used = rules.keys() & {id for each in outcomes for id in each.listed("lessons")}
        if used - judged:  # The book may be behind the store.
            judged = {each.id for each in self._library.catch_up().learned}
        for id in sorted(used - judged):
            content = rules[id].model_dump(mode="json", exclude_defaults=True)
            details: dict[str, Any] = {"lesson": id, "content": content, "origin": "repository"}
            self._library.record(Observation(kind="proposed", details=details))

    def _failed(self, error: Exception) -> None:
        """Being offline is no news."""
        log("team.not_synced", reason=getattr(error, "code", type(error).__name__))
        if isinstance(error, TacitError) and error.code not in _PASSING:
            self.notice(f"This repository is not in sync with its team. {error.message}")

    async def _server(self, settings: Settings) -> TeamServer:
        for known, server in self._servers:
            if known == settings:
                return server
        self._servers.append((settings, await asyncio.to_thread(TeamServer, settings, self._home)))
        return self._servers[-1][1]

    def _share_of(self, id: str, mask: Mask) -> dict[str, Any]:
        workspace, decisions = self._workspace, Decisions(self._library)
        if (remote := remote_of(workspace.repository)) is None:
            message = (
                "A team knows a repository by its remote, and this has none. Add one with git."
            )
            raise TacitError("no_remote", message)
        given = stripped(decisions.shareable(id), mask)
        evidence = [
            (each.path, each.before, each.after)
            for each in decisions.find(id).evidence[-10:]
            if not workspace.is_private_in_repository(each.path)
        ]
        content = given.model_dump(mode="json", exclude_defaults=True)
        return {
            "repository": remote,
            "lesson": content,
            "evidence": stripped_evidence(evidence, mask),
        }


def stripped_evidence(evidence: Sequence[tuple[str, str, str]], mask: Mask) -> list[dict[str, str]]:
    """Each is a path, and code before and after. The server does this again."""
    # A secret may be marked as one in one text, and stand bare in another.
    for _, before, after in evidence:
        mask.study(before)
        mask.study(after)
    return [
        {
            "path": strip(path, mask)[:1000],
            "before": strip(before, mask)[:4000],
            "after": strip(after, mask)[:4000],
        }
        for path, before, after in evidence
    ]
