"""The user, for what is no answer to a request."""

import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener

# A fault that comes back after so long is news again.
_OVER_SECONDS = 3600
_UNRECORDED = ("store_busy", "store_damaged", "store_unavailable")


async def _nobody(_: str) -> bool | None:
    return None


@dataclass(frozen=True)
class Audience:
    """One for a window or a terminal, however many workspaces it has."""

    notice: Callable[[str], None] = Listener().notice
    changed: Callable[[], None] = lambda: None
    approves: Callable[[str], Awaitable[bool | None]] = _nobody
    """None if they did not say."""
    stays: bool = False
    """Whether this process lives long enough for slow work to be worth starting."""
    alert: Callable[[str], None] = Listener().notice
    """For what they must not miss."""
    _last_seen: dict[str, float] = field(default_factory=dict, init=False)
    _telling: threading.Lock = field(default_factory=threading.Lock, init=False)

    def trouble(self, error: TacitError) -> None:
        """Once for each kind, however many files and requests it touches. From any thread."""
        with self._telling:
            last, now = self._last_seen.get(error.code), time.monotonic()
            self._last_seen[error.code] = now
        if last is not None and now < last + _OVER_SECONDS:
            return
        if error.code in _UNRECORDED:
            self.alert(f"{error.message} Until then editing goes on, but is not recorded.")
        else:
            self.notice(error.message)
